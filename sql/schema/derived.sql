-- The tables that follow from the recording and its binaries. They refuse edits.

CREATE TABLE recording( -- The form of the recording: one row
  big_endian INTEGER NOT NULL, -- Its byte order
  pipe_mode INTEGER NOT NULL, -- It was a stream, not a file with a header
  compression INTEGER NOT NULL, -- 0, or the type of its compressed records: 81 or 83
  altered INTEGER NOT NULL, -- Records were changed, dropped or moved before this database was made
  written_at INTEGER NOT NULL, -- When its file was last written, in nanoseconds since 1970
  last_seq INTEGER NOT NULL, -- Records with a higher seq were inserted
  sample_columns TEXT NOT NULL, -- The columns of samples that were written
  path_count INTEGER NOT NULL -- The highest path in stack_paths
) STRICT;

CREATE TABLE edits( -- What has been edited; triggers fill it
  name TEXT PRIMARY KEY -- A table; or 'attribution' once the stored names are stale; or 'sample_columns'
) STRICT, WITHOUT ROWID;

CREATE TABLE reported( -- What the conversion reported: see diagnostics
  kind TEXT NOT NULL, -- What it is about
  count INTEGER NOT NULL, -- How many things
  detail TEXT NOT NULL -- The message
) STRICT;

CREATE TABLE dsos( -- The binaries that samples hit, each once however many processes mapped it
  id INTEGER PRIMARY KEY, -- Counts from 1
  path TEXT, -- As recorded; [kernel.kallsyms] for the kernel
  build_id TEXT, -- Lowercase hex
  start INTEGER NOT NULL, -- A location's file offset is address - start + file_offset
  stop INTEGER NOT NULL, -- The end of that address range
  file_offset INTEGER NOT NULL, -- Of start
  flags INTEGER NOT NULL -- 1 has names, 2 has lines, 4 the file found was not the one that ran, 8 kernel
) STRICT;

CREATE TABLE source_files( -- Source files
  id INTEGER PRIMARY KEY, -- Has gaps
  path TEXT NOT NULL -- As the debug information gives it
) STRICT;

CREATE TABLE functions( -- Functions, once for each source file that their lines are in
  id INTEGER PRIMARY KEY, -- Counts from 1
  name TEXT NOT NULL, -- Demangled
  system_name TEXT, -- As in the binary, if that differs
  file_id INTEGER, -- Row of source_files
  start_line INTEGER -- Where it is declared
) STRICT;

CREATE TABLE frames( -- Source positions. That of an inlined call is followed by its caller's
  id INTEGER PRIMARY KEY, -- Counts from 1
  function_id INTEGER NOT NULL, -- Row of functions
  line INTEGER, -- Line
  line_column INTEGER -- Column
) STRICT;

CREATE TABLE locations( -- Code addresses, shared by all processes
  id INTEGER PRIMARY KEY, -- Counts from 1, the commonest callers first
  dso_id INTEGER, -- Row of dsos; NULL if nothing was mapped there
  address INTEGER NOT NULL, -- In the range of that row; a return address is moved back into its call
  frame_id INTEGER, -- Its innermost frame; NULL if it has no name
  inline_depth INTEGER NOT NULL -- The real function's frame is frame_id + inline_depth
) STRICT;

CREATE TABLE stacks( -- Distinct stacks: see stack_frames
  id INTEGER PRIMARY KEY, -- Counts from 1
  location_id INTEGER, -- The leaf
  caller_ids TEXT -- A JSON array of the other locations, nearest first; NULL if there are none
) STRICT;

CREATE TABLE thread_names( -- The names that threads had when they were sampled
  id INTEGER PRIMARY KEY, -- Has gaps
  comm TEXT NOT NULL -- As perf shows it
) STRICT;

CREATE TABLE labels( -- The labels of samples that came from a pprof profile
  label_set_id INTEGER NOT NULL, -- As in samples
  position INTEGER NOT NULL, -- Counts from 0
  key TEXT, -- The label's name
  text TEXT, -- Its value, if that is text
  number INTEGER, -- Its value, if that is a number
  unit TEXT, -- The number's unit
  PRIMARY KEY (label_set_id, position)
) STRICT, WITHOUT ROWID;

CREATE TABLE sample_overrides( -- Off-CPU samples, whose raw payload holds the fields that count
  seq INTEGER PRIMARY KEY, -- Row of samples
  pid INTEGER NOT NULL, -- The process that was blocked
  tid INTEGER NOT NULL, -- Its thread
  period INTEGER NOT NULL -- For how many nanoseconds
) STRICT;

CREATE VIEW diagnostics( -- What the conversion lost, repaired or left unresolved
  kind, -- What it is about
  count, -- How many things
  detail -- The message
) AS
SELECT kind, count, detail FROM reported
UNION ALL
SELECT 'stale', 1, 'an edit changed what samples are attributed to, so the stored names are stale: '
  || 'converters resolve them again, and perf2sqlite rebuilds this database'
FROM edits WHERE name = 'attribution'
UNION ALL
SELECT 'stale_payloads', count(*), 'edited samples are missing from the views of payloads until perf2sqlite '
  || 'rebuilds this database'
FROM edited_payloads HAVING count(*) > 0;
