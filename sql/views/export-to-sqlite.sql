-- Presents a database from perf2sqlite in the shape that perf's export-to-sqlite.py gives to sampled data:
--
--   sqlite3 -init export-to-sqlite.sql perf.db
--
-- All of it is temporary, so the file does not change. While it is loaded, samples, dsos and comms are those
-- below; the recording's own tables are main.samples and so on. docs/schema.md lists the differences.

-- One symbol for each name in a binary, and for each address in it that has no name.
CREATE TEMP TABLE export_locations(id INTEGER PRIMARY KEY, dso_id, symbol_id, name, ip);
INSERT INTO export_locations
SELECT l.id, coalesce(min(d.id) OVER (PARTITION BY d.path), 0),
  iif(d.id IS NULL, 0, min(l.id) OVER (PARTITION BY d.path, coalesce(fn.name, l.id))),
  coalesce(fn.name, 'unknown'), iif(d.id IS NULL, l.address, 0)
FROM main.locations AS l
LEFT JOIN main.dsos AS d ON d.id = l.dso_id
LEFT JOIN main.frames AS f ON f.id = l.frame_id + l.inline_depth
LEFT JOIN main.functions AS fn ON fn.id = f.function_id;

-- A path is spelled as the locations that stand for its symbols, leaf first, each followed by a comma.
CREATE TEMP TABLE export_stacks(id INTEGER PRIMARY KEY, path TEXT);
INSERT INTO export_stacks
SELECT k.id, (
  SELECT group_concat(iif(l.symbol_id, l.symbol_id, l.id) || ',', '')
  FROM json_each('[' || k.location_id || coalesce(',' || substr(k.caller_ids, 2), ']')) AS entry
  CROSS JOIN export_locations AS l ON l.id = entry.value)
FROM main.stacks AS k;

CREATE TEMP TABLE export_paths(id INTEGER PRIMARY KEY, path TEXT UNIQUE);
INSERT INTO export_paths VALUES (1, '');
WITH RECURSIVE paths(path) AS (
  SELECT path FROM export_stacks UNION SELECT substr(path, instr(path, ',') + 1) FROM paths)
INSERT INTO export_paths (path) SELECT path FROM paths WHERE path != '';

CREATE TEMP TABLE call_paths(id INTEGER PRIMARY KEY, parent_id INTEGER, symbol_id INTEGER, ip INTEGER);
INSERT INTO call_paths VALUES (0, 0, 0, 0), (1, 0, 0, 0);
INSERT INTO call_paths
SELECT p.id, parent.id, l.symbol_id, l.ip
FROM export_paths AS p
CROSS JOIN export_paths AS parent ON parent.path = substr(p.path, instr(p.path, ',') + 1)
CROSS JOIN export_locations AS l ON l.id = CAST(p.path AS INTEGER);

CREATE TEMP TABLE threads(
  id INTEGER PRIMARY KEY, machine_id INTEGER, process_id INTEGER, pid INTEGER, tid INTEGER, UNIQUE (pid, tid));
INSERT INTO threads VALUES (0, 0, 0, -1, -1);
INSERT OR IGNORE INTO threads (machine_id, pid, tid)
SELECT DISTINCT 1, pid, iif(value, tid, pid)
FROM (SELECT DISTINCT pid, tid FROM main.counted_samples WHERE pid IS NOT NULL), json_each('[0,1]');
UPDATE threads SET process_id = (SELECT id FROM threads AS leader WHERE leader.pid = threads.pid AND leader.tid = threads.pid);

-- A sample's command is the program that its process last executed or was forked from, not the name of its thread.
CREATE TEMP TABLE export_comms(
  id INTEGER PRIMARY KEY, pid INTEGER, time INTEGER, comm TEXT, exec_flag INTEGER, parent_pid INTEGER);
CREATE INDEX export_comms_by_pid ON export_comms (pid, time);
CREATE TEMP TRIGGER export_comms_inherit AFTER INSERT ON export_comms WHEN NEW.parent_pid IS NOT NULL
BEGIN
  UPDATE export_comms SET comm = (SELECT comm FROM export_comms WHERE pid = NEW.parent_pid ORDER BY time DESC, id DESC LIMIT 1)
  WHERE id = NEW.id;
END;
INSERT INTO export_comms VALUES (0, NULL, 0, 'unknown', 0, NULL);
INSERT INTO export_comms (pid, time, comm, exec_flag, parent_pid)
SELECT pid, coalesce(time, 0), comm, comm_exec, ppid
FROM (
  SELECT seq, pid, time, comm, comm_exec, NULL AS ppid FROM main.comms WHERE comm_exec OR (pid = tid AND NOT time)
  UNION ALL
  SELECT seq, pid, time, NULL, 0, ppid FROM main.forks WHERE pid = tid AND NOT fork_exec)
ORDER BY time, seq;
DELETE FROM export_comms WHERE comm IS NULL;
INSERT INTO export_comms (pid, time, comm, exec_flag)
SELECT pid, 0, comm, 0
FROM (SELECT pid, comm_id, min(coalesce(time, 0)) AS first FROM main.counted_samples GROUP BY pid) AS s
JOIN main.thread_names ON id = comm_id
WHERE NOT EXISTS (SELECT 1 FROM export_comms WHERE pid = s.pid AND time <= first);

CREATE TEMP VIEW selected_events(id, name) AS SELECT 0, 'unknown' UNION ALL SELECT id, name FROM main.events;

CREATE TEMP VIEW machines(id, pid, root_dir) AS VALUES (0, 0, 'unknown'), (1, -1, '');

CREATE TEMP VIEW branch_types(id, name) AS VALUES (0, 'no branch');

CREATE TEMP VIEW comms(id, comm, c_thread_id, c_time, exec_flag, has_calls) AS
SELECT c.id, comm, coalesce(t.id, 0), time, exec_flag, iif(c.id, NULL, 1)
FROM export_comms AS c LEFT JOIN threads AS t ON t.pid = c.pid AND t.tid = c.pid;

CREATE TEMP VIEW comm_threads(id, comm_id, thread_id) AS
SELECT row_number() OVER (ORDER BY c.id, t.id), c.id, t.id FROM export_comms AS c JOIN threads AS t USING (pid);

CREATE TEMP TABLE dsos(id INTEGER PRIMARY KEY, machine_id INTEGER, short_name TEXT, long_name TEXT, build_id TEXT);
INSERT INTO temp.dsos VALUES (0, 0, 'unknown', 'unknown', '');
INSERT INTO temp.dsos
SELECT min(id), 1, substr(path, length(rtrim(path, replace(path, '/', ''))) + 1), path, coalesce(build_id, '')
FROM main.dsos GROUP BY path;

CREATE TEMP TABLE symbols(
  id INTEGER PRIMARY KEY, dso_id INTEGER, sym_start INTEGER, sym_end INTEGER, binding INTEGER, name TEXT);
INSERT INTO symbols VALUES (0, 0, 0, 0, 0, 'unknown');
INSERT INTO symbols (id, dso_id, name) SELECT id, dso_id, name FROM export_locations WHERE id = symbol_id;

CREATE TEMP VIEW samples(id, evsel_id, machine_id, thread_id, comm_id, dso_id, symbol_id, sym_offset, ip, time, cpu,
  to_dso_id, to_symbol_id, to_sym_offset, to_ip, period, weight, transaction_, data_src, branch_type, in_tx,
  call_path_id, insn_count, cyc_count, flags) AS
SELECT 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0
UNION ALL
SELECT s.seq, s.event_id, 1, coalesce(t.id, 0),
  coalesce((SELECT id FROM export_comms WHERE pid = s.pid AND time <= coalesce(s.time, 0) ORDER BY time DESC, id DESC LIMIT 1), 0),
  coalesce(l.dso_id, 0), coalesce(l.symbol_id, 0), NULL, coalesce(s.ip, 0), coalesce(s.time, -1), coalesce(s.cpu, -1),
  0, 0, 0, coalesce(r.addr, 0), s.period, coalesce(r.weight, r.var1_dw, 0), coalesce(r.transaction_flags, 0),
  coalesce(r.data_src, 0x5080021), 0, 0, coalesce(p.id, 0), 0, 0, 0
FROM main.counted_samples AS s
LEFT JOIN main.samples AS r ON r.seq = s.seq
LEFT JOIN threads AS t ON t.pid = s.pid AND t.tid = s.tid
LEFT JOIN main.stacks AS k ON k.id = s.stack_id
LEFT JOIN export_locations AS l ON l.id = k.location_id
LEFT JOIN export_stacks AS spelled ON spelled.id = s.stack_id
LEFT JOIN export_paths AS p ON p.path = spelled.path;

DELETE FROM export_comms WHERE id NOT IN (SELECT comm_id FROM temp.samples);

CREATE TEMP VIEW machines_view AS SELECT *, iif(id, 'host', 'unknown') AS host_or_guest FROM machines;

CREATE TEMP VIEW dsos_view AS
SELECT id, machine_id, iif(machine_id, 'host', 'unknown') AS host_or_guest, short_name, long_name, build_id
FROM temp.dsos;

CREATE TEMP VIEW symbols_view AS
SELECT s.id, name, short_name AS dso, dso_id, sym_start, sym_end, iif(binding = 0, 'local', NULL) AS binding
FROM symbols AS s LEFT JOIN temp.dsos AS d ON d.id = dso_id;

CREATE TEMP VIEW threads_view AS
SELECT id, machine_id, iif(machine_id, 'host', 'unknown') AS host_or_guest, process_id, pid, tid FROM threads;

CREATE TEMP VIEW comm_threads_view AS
SELECT c.id AS comm_id, comm AS command, t.id AS thread_id, pid, tid FROM export_comms AS c JOIN threads AS t USING (pid);

CREATE TEMP VIEW call_paths_view(id, ip, symbol_id, symbol, dso_id, dso_short_name, parent_id, parent_ip,
  parent_symbol_id, parent_symbol, parent_dso_id, parent_dso_short_name) AS
SELECT p.id, printf('%x', p.ip), s.id, s.name, s.dso_id, d.short_name, p.parent_id, printf('%x', up.ip),
  up_symbol.id, up_symbol.name, up_symbol.dso_id, up_dso.short_name
FROM call_paths AS p
LEFT JOIN symbols AS s ON s.id = p.symbol_id
LEFT JOIN temp.dsos AS d ON d.id = s.dso_id
LEFT JOIN call_paths AS up ON up.id = p.parent_id
LEFT JOIN symbols AS up_symbol ON up_symbol.id = up.symbol_id
LEFT JOIN temp.dsos AS up_dso ON up_dso.id = up_symbol.dso_id;

CREATE TEMP VIEW samples_view(id, time, cpu, pid, tid, command, event, ip_hex, symbol, sym_offset, dso_short_name,
  to_ip_hex, to_symbol, to_sym_offset, to_dso_short_name, branch_type_name, in_tx, insn_count, cyc_count, IPC, flags) AS
SELECT s.id, s.time, cpu, t.pid, t.tid, c.comm, coalesce(e.name, 'unknown'), printf('%x', ip), y.name, sym_offset,
  d.short_name, printf('%x', to_ip), 'unknown', 0, 'unknown', 'no branch', 0, 0, 0, 0.0, 0
FROM temp.samples AS s
LEFT JOIN threads AS t ON t.id = thread_id
LEFT JOIN export_comms AS c ON c.id = comm_id
LEFT JOIN main.events AS e ON e.id = evsel_id
LEFT JOIN symbols AS y ON y.id = symbol_id
LEFT JOIN temp.dsos AS d ON d.id = s.dso_id;
