-- Samples and their stacks. These views are plain joins, which SQLite merges into the query that uses them,
-- so that a constraint on seq or stack_id reads only those rows.

CREATE INDEX event_ids_by_id ON event_ids (id);

CREATE VIEW counted_samples( -- A row for each sample that perf prints, with ids in place of names
  seq, -- Row of samples. A grouped read gives a row for each counter that advanced
  event_id, -- Row of events
  time, -- Nanoseconds; NULL if not recorded, or made up for an off-CPU sample
  cpu, -- CPU
  pid, -- Process
  tid, -- Thread
  comm_id, -- Row of thread_names
  ip, -- Instruction address
  period, -- The sample's own, else the event's; in a grouped read, how far the counter advanced
  stack_id -- Row of stacks; NULL for a sample that was inserted, or whose address was edited
) AS
SELECT s.seq, e.id, iif(s.time BETWEEN -4294967296 AND -1, NULL, s.time), s.cpu,
  coalesce(o.pid, s.pid), coalesce(o.tid, s.tid), s.comm_id, s.ip,
  iif(r.seq IS NULL, coalesce(o.period, s.period, e.sample_period, 1), r.value - coalesce(r.value_before,
    (SELECT value FROM sample_read_values WHERE seq < r.seq AND id IS r.id ORDER BY seq DESC LIMIT 1), 0)) AS amount,
  s.stack_id
FROM samples AS s
LEFT JOIN sample_overrides AS o ON o.seq = s.seq
LEFT JOIN sample_read_values AS r ON r.seq = s.seq
CROSS JOIN events AS e ON e.id = CASE
  WHEN r.seq IS NULL OR s.event_id IS NULL THEN s.event_id
  WHEN r.id IS NULL THEN s.event_id + r.position
  ELSE (SELECT event_id FROM event_ids WHERE id = r.id) END
WHERE r.seq IS NULL OR amount != 0;

CREATE VIEW sample_view( -- The samples as perf script shows them
  seq, -- Row of samples. A grouped read gives a row for each counter that advanced
  event, -- The event's name
  time, -- Nanoseconds; NULL if not recorded, or made up for an off-CPU sample
  cpu, -- CPU
  pid, -- Process
  tid, -- Thread
  comm, -- The thread's name at that time
  dso, -- The binary's path as recorded; NULL if nothing was mapped there
  symbol, -- The real function, as in perf report; NULL if unknown
  file, -- Source file of the instruction, which may be that of an inlined call
  line, -- Its line
  ip_hex, -- Instruction address
  period, -- Events that the sample stands for
  stack_id -- Rows of stack_frames
) AS
SELECT s.seq, e.name, s.time, s.cpu, s.pid, s.tid, t.comm, d.path, real_function.name, source.path, leaf.line,
  iif(s.ip IS NULL, NULL, printf('0x%x', s.ip)), s.period, s.stack_id
FROM counted_samples AS s
LEFT JOIN events AS e ON e.id = s.event_id
LEFT JOIN thread_names AS t ON t.id = s.comm_id
LEFT JOIN stacks AS k ON k.id = s.stack_id
LEFT JOIN locations AS l ON l.id = k.location_id
LEFT JOIN dsos AS d ON d.id = l.dso_id
LEFT JOIN frames AS real_frame ON real_frame.id = l.frame_id + l.inline_depth
LEFT JOIN functions AS real_function ON real_function.id = real_frame.function_id
LEFT JOIN frames AS leaf ON leaf.id = l.frame_id
LEFT JOIN functions AS leaf_function ON leaf_function.id = leaf.function_id
LEFT JOIN source_files AS source ON source.id = leaf_function.file_id;

CREATE VIEW stack_frames( -- The frames of each stack, with a row for each inlined call
  stack_id, -- As in sample_view
  depth, -- 0 is the leaf
  dso, -- The binary's path as recorded; NULL if nothing was mapped there
  function, -- NULL if unknown
  file, -- Source file
  line, -- Line of the instruction or call
  inlined, -- 1 if it was inlined into the next frame
  location_id -- Row of locations
) AS
SELECT k.id, item.key, d.path, fn.name, source.path, f.line, item.value & 0xffffffff < l.inline_depth, l.id
FROM stacks AS k
-- Listing a stack's frames first numbers them without a window function, which would read every stack.
CROSS JOIN json_each((
  SELECT json_group_array(l.id << 32 | coalesce(f.id - l.frame_id, 0))
  FROM json_each('[' || k.location_id || coalesce(',' || substr(k.caller_ids, 2), ']')) AS entry
  CROSS JOIN locations AS l ON l.id = entry.value
  LEFT JOIN frames AS f ON f.id BETWEEN l.frame_id AND l.frame_id + l.inline_depth)) AS item
LEFT JOIN locations AS l ON l.id = item.value >> 32
LEFT JOIN dsos AS d ON d.id = l.dso_id
LEFT JOIN frames AS f ON f.id = l.frame_id + (item.value & 0xffffffff)
LEFT JOIN functions AS fn ON fn.id = f.function_id
LEFT JOIN source_files AS source ON source.id = fn.file_id;
