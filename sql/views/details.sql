-- The less common parts of a sample, by name.

CREATE VIEW sample_details( -- What the flags and optional fields of each SAMPLE record mean
  seq, -- Row of samples
  cpumode, -- kernel, user, hypervisor, guest_kernel, guest_user or unknown
  exact_ip, -- 1 if ip is the very instruction that caused the event
  addr_hex, -- Data address
  weight, -- Cost of the event, usually a latency in cycles: the whole weight, or the first of its three parts
  ins_lat, -- The second part on x86 and powerpc: the instruction's latency
  retire_lat, -- The third part on x86: cycles since the instruction before it retired
  p_stage_cyc, -- The third part on powerpc: cycles in a pipeline stage
  cgroup -- Its path
) AS
SELECT seq,
  CASE misc & 7 WHEN 1 THEN 'kernel' WHEN 2 THEN 'user' WHEN 3 THEN 'hypervisor' WHEN 4 THEN 'guest_kernel'
    WHEN 5 THEN 'guest_user' ELSE 'unknown' END,
  misc >> 14 & 1, iif(addr IS NULL, NULL, printf('0x%x', addr)), coalesce(weight, var1_dw),
  iif((SELECT family FROM arch_family) IN ('x86', 'powerpc'), var2_w, NULL),
  iif((SELECT family FROM arch_family) = 'x86', var3_w, NULL),
  iif((SELECT family FROM arch_family) = 'powerpc', var3_w, NULL),
  iif(cgroup IS NULL, NULL, (SELECT path FROM cgroups WHERE cgroups.id = cgroup))
FROM samples;

CREATE VIEW arch_family( -- Internal: the architecture under one name
  family -- x86, arm64, powerpc, or as recorded
) AS
SELECT CASE WHEN arch GLOB 'x86*' OR arch GLOB 'i?86' THEN 'x86' WHEN arch GLOB 'aarch64*' THEN 'arm64'
  WHEN arch GLOB 'ppc*' THEN 'powerpc' ELSE arch END
FROM arch;

CREATE INDEX cgroups_by_id ON cgroups (id);

CREATE VIEW sample_registers( -- The registers that were sampled, as by -I or --user-regs
  seq, -- Row of samples
  kind, -- user, or intr for those at the interrupt
  name, -- As perf names it on x86 and arm64; elsewhere reg and its bit
  value, -- As a signed number
  value_hex, -- As an address
  bit -- In the event's sample_regs_user or sample_regs_intr
) AS
WITH registers AS MATERIALIZED (
  SELECT e.id AS event_id, kinds.value AS kind, bits.key AS bit,
    '$[' || (row_number() OVER (PARTITION BY e.id, kinds.key ORDER BY bits.key) - 1) || ']' AS place,
    coalesce(CASE (SELECT family FROM arch_family)
      WHEN 'x86' THEN CASE
        WHEN bits.key < 16 THEN
          '["AX","BX","CX","DX","SI","DI","BP","SP","IP","FLAGS","CS","SS","DS","ES","FS","GS"]' ->> bits.key
        WHEN bits.key < 24 THEN 'R' || (bits.key - 8)
        WHEN bits.key >= 32 THEN 'XMM' || (bits.key / 2 - 16) || iif(bits.key & 1, '_HI', '_LO') END
      WHEN 'arm64' THEN CASE bits.key WHEN 30 THEN 'lr' WHEN 31 THEN 'sp' WHEN 32 THEN 'pc' WHEN 46 THEN 'vg'
        ELSE iif(bits.key < 30, 'x' || bits.key, NULL) END
      END, 'reg' || bits.key) AS name
  FROM events AS e, json_each('["user","intr"]') AS kinds,
    json_each('[0' || replace(hex(zeroblob(63)), '00', ',0') || ']') AS bits
  WHERE iif(kinds.key, sample_regs_intr, sample_regs_user) >> bits.key & 1
)
SELECT seq, kind, name, iif(kind = 'user', regs_user, regs_intr) ->> place AS value,
  printf('0x%x', iif(kind = 'user', regs_user, regs_intr) ->> place), bit
FROM samples CROSS JOIN registers USING (event_id)
WHERE value IS NOT NULL;

CREATE VIEW callchain_entries( -- samples.callchain as recorded, one row for each entry
  seq, -- Row of samples
  position, -- Counts from 0, at the leaf
  address_hex, -- The address, or the marker's number
  marker -- NULL for an address; else where those after it are: kernel, user and so on
) AS
SELECT seq, key, '0x' || ltrim(lower(substr(hex(substr(callchain, key * 8 + 1, 8)), 1, 15)), '0')
    || lower(substr(hex(substr(callchain, key * 8 + 8, 1)), 2)),
  iif(hex(substr(callchain, key * 8 + 1, 8)) < 'FFFFFFFFFFFFF001', NULL,
    CASE hex(substr(callchain, key * 8 + 7, 2)) WHEN 'FFE0' THEN 'hypervisor' WHEN 'FF80' THEN 'kernel'
      WHEN 'FE00' THEN 'user' WHEN 'FD80' THEN 'user_deferred' WHEN 'F800' THEN 'guest'
      WHEN 'F780' THEN 'guest_kernel' WHEN 'F600' THEN 'guest_user' ELSE 'unknown' END)
FROM samples, json_each('[' || substr(replace(hex(zeroblob(length(callchain) / 8)), '00', ',0'), 2) || ']');

CREATE VIEW wall_clock( -- When each sample was taken. It has rows if perf record had -k
  seq, -- Row of samples
  time, -- On the recording's clock
  unix_ns, -- Nanoseconds since 1970
  utc -- The same as text
) AS
SELECT seq, time, unix_ns, strftime('%Y-%m-%d %H:%M:%S', unix_ns / 1000000000, 'unixepoch')
  || printf('.%09d', unix_ns % 1000000000)
FROM (SELECT seq, time, time - clockid_time_ns + wall_clock_ns AS unix_ns FROM clock_data, samples WHERE time >= 0);
