-- samples.data_src, a perf_mem_data_src, part by part.

CREATE VIEW data_sources AS -- Where each sampled memory access was served. NULL is "not available"
SELECT seq, time, cpu, tid
, iif(addr IS NULL, NULL, printf('0x%x', addr)) AS addr_hex -- The data address
, coalesce(weight, var1_dw) AS weight -- Its cost, usually the latency in cycles
, nullif(trim(iif(data_src & 2, 'load ', '') || iif(data_src & 4, 'store ', '')
    || iif(data_src & 8, 'prefetch ', '') || iif(data_src & 16, 'exec', '')), '') AS op
, CASE data_src >> 33 & 15
    WHEN 1 THEN 'L1' WHEN 2 THEN 'L2' WHEN 3 THEN 'L3' WHEN 4 THEN 'L4' WHEN 5 THEN 'L2 MHB'
    WHEN 6 THEN 'MSC' WHEN 7 THEN 'L0' WHEN 8 THEN 'uncached' WHEN 9 THEN 'CXL' WHEN 10 THEN 'I/O'
    WHEN 11 THEN 'any cache' WHEN 12 THEN 'LFB' WHEN 13 THEN 'RAM' WHEN 14 THEN 'PMEM'
    -- Without a number, the older flags say it.
    ELSE nullif(rtrim(iif(data_src & 0x100, 'L1/', '') || iif(data_src & 0x200, 'LFB/', '')
      || iif(data_src & 0x400, 'L2/', '') || iif(data_src & 0x800, 'L3/', '')
      || iif(data_src & 0x7000, 'RAM/', '') || iif(data_src & 0x18000, 'any cache/', '')
      || iif(data_src & 0x20000, 'I/O/', '') || iif(data_src & 0x40000, 'uncached', ''), '/'), '')
  END AS level -- The level of the memory hierarchy
, CASE WHEN data_src & 0x40 THEN 'hit' WHEN data_src & 0x80 THEN 'miss' END AS result -- At that level
, data_src & 0x200001e000 != 0 AS remote -- 1 if that level is marked as remote
, CASE data_src >> 43 & 7
    WHEN 1 THEN 'core' WHEN 2 THEN 'node' WHEN 3 THEN 'socket' WHEN 4 THEN 'board'
  END AS hops -- The data came from another one of these
, nullif(trim(iif(data_src >> 20 & 1, 'none ', '') || iif(data_src >> 21 & 1, 'hit ', '')
    || iif(data_src >> 22 & 1, 'miss ', '') || iif(data_src >> 23 & 1, 'HITM ', '')
    || iif(data_src >> 38 & 1, 'forward ', '') || iif(data_src >> 39 & 1, 'peer', '')), '')
  AS snoop -- HITM is a hit on a line that another cache had modified
, iif(data_src >> 24 & 3 = 1, NULL, data_src >> 25 & 1) AS locked -- 1 for a locked access
, nullif(trim(iif(data_src >> 29 & 1, 'L1 ', '') || iif(data_src >> 30 & 1, 'L2 ', '')
    || iif(data_src >> 31 & 1, 'walker ', '') || iif(data_src >> 32 & 1, 'fault', '')), '') AS tlb_level
, CASE WHEN data_src >> 28 & 1 THEN 'miss' WHEN data_src >> 27 & 1 THEN 'hit' END AS tlb_result
, nullif(trim(iif(data_src >> 41 & 1, 'data ', '') || iif(data_src >> 42 & 1, 'address', '')), '')
  AS blocked -- Why the load waited: data could not be forwarded, or an address conflicted
, CASE data_src >> 46 & 31
    WHEN 2 THEN 'local shared' WHEN 3 THEN 'local unshared' WHEN 4 THEN 'other I/O'
    WHEN 5 THEN 'other shared' WHEN 6 THEN 'other unshared' WHEN 7 THEN 'MMIO'
    ELSE iif(data_src >> 49 & 3 = 1, 'memory ' || (data_src >> 46 & 7), NULL)
  END AS region
FROM samples WHERE data_src IS NOT NULL;
