-- Summaries that are computed whenever they are asked for.

CREATE VIEW line_totals( -- Hot source lines: samples by the innermost frame of their leaf
  event, -- The event's name
  dso, -- The binary's path as recorded
  function, -- The function that the line is in, which may be inlined
  file, -- Source file; NULL if unknown
  line, -- NULL if unknown
  samples, -- Samples at that line
  period -- The sum of their periods
) AS
SELECT e.name, d.path, fn.name, source.path, f.line, sum(samples), sum(period)
FROM (
  SELECT event_id, location_id, count(*) AS samples, sum(period) AS period
  FROM counted_samples LEFT JOIN stacks ON id = stack_id GROUP BY 1, 2) AS s
CROSS JOIN events AS e ON e.id = s.event_id
LEFT JOIN locations AS l ON l.id = s.location_id
LEFT JOIN dsos AS d ON d.id = l.dso_id
LEFT JOIN frames AS f ON f.id = l.frame_id
LEFT JOIN functions AS fn ON fn.id = f.function_id
LEFT JOIN source_files AS source ON source.id = fn.file_id
GROUP BY e.id, 1, 2, 3, 4, 5;

CREATE VIEW thread_summary( -- Each thread that the recording mentions. A reused pid and tid are one row
  pid, -- Process
  tid, -- Thread
  comm, -- Its name at its latest sample, else the latest that it was given
  parent_pid, -- The process that started it: its own, for all but the main thread
  start_time, -- NULL if it ran before the recording
  exit_time, -- NULL if it outlived the recording
  first_sample_time, -- Nanoseconds
  last_sample_time, -- Nanoseconds
  samples -- Of all events
) AS
WITH facts(pid, tid, sample_seq, comm_seq, parent, started, exited, first, last, samples) AS (
  SELECT pid, tid, max(seq), NULL, NULL, NULL, NULL, min(time), max(time), count(*) FROM counted_samples GROUP BY 1, 2
  UNION ALL SELECT pid, tid, NULL, seq, NULL, NULL, NULL, NULL, NULL, 0 FROM comms
  -- perf makes up a FORK, and flags it, for each thread that ran already.
  UNION ALL SELECT pid, tid, NULL, NULL, ppid, iif(fork_exec, NULL, nullif(time, 0)), NULL, NULL, NULL, 0 FROM forks
  UNION ALL SELECT pid, tid, NULL, NULL, NULL, NULL, time, NULL, NULL, 0 FROM exits
)
SELECT t.pid, t.tid, coalesce(n.comm, c.comm), parent, started, exited, first, last, t.samples
FROM (
  SELECT pid, tid, max(sample_seq) AS sample_seq, max(comm_seq) AS comm_seq, max(parent) AS parent,
    min(started) AS started, max(exited) AS exited, min(first) AS first, max(last) AS last, sum(samples) AS samples
  FROM facts GROUP BY 1, 2) AS t
LEFT JOIN samples AS s ON s.seq = sample_seq
LEFT JOIN thread_names AS n ON n.id = s.comm_id
LEFT JOIN comms AS c ON c.seq = comm_seq;

CREATE VIEW process_summary( -- thread_summary by process
  pid, -- Process
  comm, -- The name of its main thread
  parent_pid, -- The process that started it
  start_time, -- NULL if it ran before the recording
  exit_time, -- Of its last thread; NULL if one outlived the recording
  first_sample_time, -- Nanoseconds
  last_sample_time, -- Nanoseconds
  samples, -- Of all events
  threads -- How many it has had
) AS
SELECT pid, max(comm) FILTER (WHERE tid = pid), max(parent_pid) FILTER (WHERE tid = pid),
  max(start_time) FILTER (WHERE tid = pid), iif(count(exit_time) = count(*), max(exit_time), NULL),
  min(first_sample_time), max(last_sample_time), sum(samples), count(*)
FROM thread_summary GROUP BY pid;

CREATE VIEW thread_timeline( -- What each thread did in each tenth of a second
  event, -- The event's name
  time, -- The start of that tenth, in nanoseconds
  pid, -- Process
  tid, -- Thread
  comm, -- Its name then
  samples, -- Samples in that time
  period -- The sum of their periods
) AS
SELECT e.name, tenth * 100000000, pid, tid, t.comm, samples, period
FROM (
  SELECT event_id, time / 100000000 AS tenth, pid, tid, comm_id, count(*) AS samples, sum(period) AS period
  FROM counted_samples WHERE time IS NOT NULL GROUP BY 1, 2, 3, 4, 5)
CROSS JOIN events AS e ON e.id = event_id
LEFT JOIN thread_names AS t ON t.id = comm_id;

CREATE VIEW off_cpu_intervals( -- Each time that a thread left a CPU and came back: perf record --switch-events
  pid, -- Process
  tid, -- Thread
  time, -- When it left
  duration, -- Nanoseconds until it ran again
  preempted, -- 1 if it could have run on; 0 if it blocked
  cpu, -- The one that it left
  seq -- Row of switches
) AS
SELECT pid, tid, time, next_time - time, switch_out_preempt, cpu, seq
FROM (
  SELECT *, lead(time) OVER thread AS next_time, lead(switch_out) OVER thread AS next_is_out
  FROM switches WHERE tid > 0 WINDOW thread AS (PARTITION BY tid ORDER BY time, seq))
WHERE switch_out AND NOT next_is_out;

CREATE VIEW branch_summary( -- The branches in the samples' branch stacks: perf record -b
  event, -- The event's name
  pid, -- Process
  from_hex, -- Address of the branch
  to_hex, -- Its target
  count, -- How often it is in a branch stack
  mispredicted, -- How many of those were mispredicted
  mean_cycles -- Since the branch before it; NULL if not measured
) AS
SELECT e.name, s.pid, printf('0x%x', from_ip), printf('0x%x', to_ip), count(*), sum(mispred), avg(nullif(cycles, 0))
FROM sample_branches AS b CROSS JOIN samples AS s USING (seq) CROSS JOIN events AS e ON e.id = s.event_id
WHERE from_ip OR to_ip
GROUP BY e.id, s.pid, from_ip, to_ip;

CREATE VIEW memory_summary( -- Sampled memory accesses by function and by where they were served: perf mem record
  event, -- The event's name
  dso, -- As in sample_view
  symbol, -- As in sample_view
  op, -- As in data_sources
  level, -- As in data_sources
  result, -- As in data_sources
  samples, -- How many
  mean_weight, -- Usually a latency in cycles
  max_weight -- The largest
) AS
SELECT event, dso, symbol, op, level, result, count(*), avg(weight), max(weight)
FROM data_sources CROSS JOIN sample_view USING (seq) GROUP BY 1, 2, 3, 4, 5, 6;

CREATE VIEW lost_counts( -- What the kernel dropped. The first two counts may be of the same losses
  event, -- The event's name; NULL if unknown
  lost_records, -- Records of any type that found the buffer full, under the event that wrote next
  lost_samples, -- Samples of this event that were dropped
  filtered_samples -- Samples that a BPF filter dropped on purpose
) AS
SELECT e.name, sum(records), sum(samples), sum(filtered)
FROM (
  SELECT id, lost AS records, 0 AS samples, 0 AS filtered FROM lost
  UNION ALL
  SELECT coalesce(identifier, id), 0, lost * (1 - lost_samples_bpf), lost * lost_samples_bpf FROM lost_samples) AS l
LEFT JOIN events AS e ON e.id = coalesce((SELECT event_id FROM event_ids WHERE id = l.id),
  (SELECT min(id) FROM events HAVING count(*) = 1))
GROUP BY e.id;

CREATE VIEW header( -- The facts about the machine and the command, as far as they were recorded
  key, -- What it is
  value -- Text or a number
) AS
SELECT * FROM (
  SELECT 'hostname' AS key, hostname AS value FROM hostname
  UNION ALL SELECT 'osrelease', osrelease FROM osrelease
  UNION ALL SELECT 'perf_version', perf_version FROM perf_version
  UNION ALL SELECT 'arch', arch FROM arch
  UNION ALL SELECT 'cpus_online', online FROM nrcpus
  UNION ALL SELECT 'cpus_available', available FROM nrcpus
  UNION ALL SELECT 'cpudesc', cpudesc FROM cpudesc
  UNION ALL SELECT 'cpuid', cpuid FROM cpuid
  UNION ALL SELECT 'total_mem_kb', total_mem FROM total_mem
  UNION ALL SELECT 'cmdline', group_concat(arg, ' ') FROM (SELECT arg FROM cmdline ORDER BY position)
  UNION ALL SELECT 'event', name FROM events
  UNION ALL SELECT 'clockid', clockid FROM clock_data
  UNION ALL SELECT 'reference_utc', datetime(wall_clock_ns / 1000000000, 'unixepoch') FROM clock_data
  UNION ALL SELECT 'first_sample_time', (SELECT min(time) FROM samples WHERE time >= 0)
  UNION ALL SELECT 'last_sample_time', (SELECT max(time) FROM samples WHERE time >= 0)
  UNION ALL SELECT 'byte_order', iif(big_endian, 'big', 'little') FROM recording
  UNION ALL SELECT 'mode', iif(pipe_mode, 'pipe', 'file') FROM recording
  UNION ALL SELECT 'features', group_concat(name, ' ') FROM features)
WHERE value IS NOT NULL;
