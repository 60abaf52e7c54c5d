-- Totals by function and by call. Walking every stack in SQL would take many seconds, so sql/call_tree.c
-- merges the stacks into paths of functions, numbered so that each total is made of a few ranges of paths.
-- That holds whatever happens to the samples: after an edit only the running sums over the paths are new.

CREATE TABLE stack_paths( -- Internal: the path of functions that each stack is
  id INTEGER PRIMARY KEY, -- stack_id / 32
  paths BLOB NOT NULL -- Nine digits for each of 32 stacks. Path 1 is a single unknown frame
) STRICT;

CREATE TABLE call_keys( -- Internal: each function in each binary, and each call
  id INTEGER PRIMARY KEY, -- Counts from 1
  is_call INTEGER NOT NULL, -- 0 for a function
  function_id INTEGER, -- Row of functions that has its name, or the callee's
  dso_id INTEGER, -- Row of dsos that has its path; for a call, only if the callee has no name
  caller_function_id INTEGER, -- As function_id
  caller_dso_id INTEGER, -- As dso_id
  terms TEXT NOT NULL -- JSON: path * 8, plus 1 self, 2 total, 3 both, 4 add all up to it, 0 subtract those
) STRICT;

CREATE TABLE unedited_totals( -- Internal: call_totals until the samples are edited
  key_id INTEGER, -- Row of call_keys
  event_id INTEGER, -- Row of events
  self_samples INTEGER NOT NULL, -- As in function_totals
  self_period INTEGER NOT NULL, -- Their periods
  samples INTEGER NOT NULL, -- Samples whose stack has it
  period INTEGER NOT NULL, -- Their periods
  PRIMARY KEY (key_id, event_id)
) STRICT, WITHOUT ROWID;

CREATE VIEW sample_paths( -- Internal: the path of each row of counted_samples
  event_path, -- event_id << 32, plus the path
  period, -- As in counted_samples
  stack_id -- As in counted_samples
) AS
SELECT (event_id << 32) + coalesce(CAST(substr(paths, (stack_id & 31) * 9 + 1, 9) AS INTEGER), 1), period, stack_id
FROM counted_samples LEFT JOIN stack_paths ON id = stack_id >> 5;

CREATE VIEW call_totals( -- Internal: function_totals and call_edges together
  event_id, -- Row of events
  event, -- Its name
  is_call, -- As in call_keys
  function, -- Or the callee
  dso, -- As in call_keys
  caller, -- Of a call
  caller_dso, -- As in call_keys
  self_samples, -- As in function_totals
  self_period, -- Their periods
  samples, -- Samples whose stack has it
  period -- Their periods
) AS
WITH state(edited) AS NOT MATERIALIZED (
  SELECT count(*) FROM edits WHERE name IN ('samples', 'sample_read_values', 'events', 'event_ids')
), named AS NOT MATERIALIZED (
  SELECT k.id, is_call, f.name AS function, d.path AS dso, cf.name AS caller, cd.path AS caller_dso, terms
  FROM call_keys AS k
  LEFT JOIN functions AS f ON f.id = function_id
  LEFT JOIN dsos AS d ON d.id = dso_id
  LEFT JOIN functions AS cf ON cf.id = caller_function_id
  LEFT JOIN dsos AS cd ON cd.id = caller_dso_id
), sampled(id) AS (
  SELECT id FROM events WHERE CASE
    WHEN NOT (SELECT edited FROM state) THEN 0
    WHEN id IN (SELECT event_id FROM unedited_totals) THEN 1
    ELSE id IN (SELECT event_id FROM counted_samples) END
), weights AS (
  SELECT event_path, count(period) AS samples, sum(coalesce(period, 0)) AS period
  FROM (
    SELECT event_path, period FROM state CROSS JOIN sample_paths WHERE edited
    -- A range may end at a path that has no samples left, so every path needs a row.
    UNION ALL
    SELECT (sampled.id << 32) + key, NULL
    FROM sampled, json_each((SELECT '[0' || replace(hex(zeroblob(path_count)), '00', ',0') || ']' FROM recording)))
  GROUP BY event_path
), running AS MATERIALIZED (
  SELECT event_path, samples, period,
    sum(samples) OVER so_far AS samples_so_far, sum(period) OVER so_far AS period_so_far
  FROM weights WINDOW so_far AS (ORDER BY event_path ROWS UNBOUNDED PRECEDING)
  -- This adds no row. It makes the planner expect many, and so index them.
  UNION ALL
  SELECT -id, 0, 0, 0, 0 FROM state CROSS JOIN stacks WHERE edited < 0
)
SELECT e.id, e.name, is_call, function, dso, caller, caller_dso, self_samples, self_period, samples, period
FROM state CROSS JOIN named AS k CROSS JOIN unedited_totals ON key_id = k.id CROSS JOIN events AS e ON e.id = event_id
WHERE NOT edited
UNION ALL
SELECT e.id, e.name, is_call, function, dso, caller, caller_dso,
  sum(iif(value & 1, samples, 0)), sum(iif(value & 1, period, 0)),
  sum(CASE value & 7 WHEN 0 THEN -samples_so_far WHEN 4 THEN samples_so_far WHEN 1 THEN 0 ELSE samples END) AS total_samples,
  sum(CASE value & 7 WHEN 0 THEN -period_so_far WHEN 4 THEN period_so_far WHEN 1 THEN 0 ELSE period END)
FROM named AS k CROSS JOIN events AS e CROSS JOIN json_each(terms)
CROSS JOIN running ON event_path = (e.id << 32) + (value >> 3)
WHERE (SELECT edited FROM state) AND +e.id IN sampled
-- The names are listed so that a constraint on one applies before the summing.
GROUP BY k.id, e.id, is_call, function, caller
HAVING total_samples > 0;

CREATE VIEW function_totals( -- As pprof -top counts, but apart by binary. Inlined functions are credited
  event, -- The event's name
  dso, -- The binary's path as recorded; NULL if nothing was mapped there
  function, -- NULL for all of the binary's unknown frames together
  self_samples, -- Samples in the function itself
  self_period, -- The sum of their periods
  total_samples, -- Samples with it anywhere in their stack; recursion counts once
  total_period, -- The sum of their periods
  event_id -- Row of events
) AS
SELECT event, dso, function, self_samples, self_period, samples, period, event_id FROM call_totals WHERE is_call = 0;

CREATE VIEW call_edges( -- Who calls whom, by name, inlined calls included
  event, -- The event's name
  caller, -- NULL if unknown
  callee, -- NULL if unknown
  samples, -- Samples with the call anywhere in their stack; recursion counts once
  period, -- The sum of their periods
  caller_dso, -- The binary, only where caller is NULL
  callee_dso, -- The binary, only where callee is NULL
  event_id -- Row of events
) AS
SELECT event, caller, function, samples, period, caller_dso, dso, event_id FROM call_totals WHERE is_call = 1;

CREATE VIEW folded_stacks( -- Flame-graph input
  event, -- The event's name
  stack, -- Names from the root, joined by ';'. An unknown one is [binary]. ';' in a name is ':', a line break ' '
  samples, -- Samples with that stack
  period, -- The sum of their periods
  event_id -- Row of events
) AS
WITH names(id, name) AS MATERIALIZED (
  SELECT l.id, replace(replace(coalesce((
      SELECT group_concat(replace(name, ';', ':'), ';') FROM (
        SELECT name FROM frames AS f CROSS JOIN functions AS fn ON fn.id = f.function_id
        WHERE f.id BETWEEN l.frame_id AND l.frame_id + l.inline_depth ORDER BY f.id DESC)),
      replace(iif(path LIKE '[%]', path,
        '[' || coalesce(substr(path, length(rtrim(path, replace(path, '/', ''))) + 1), 'unknown') || ']'), ';', ':')),
    char(10), ' '), char(13), ' ')
  FROM locations AS l LEFT JOIN dsos AS d ON d.id = l.dso_id
)
SELECT e.name, folded.value, sum(samples), sum(period), e.id
FROM (SELECT event_path, stack_id, count(*) AS samples, sum(period) AS period FROM sample_paths GROUP BY 1) AS p
CROSS JOIN events AS e ON e.id = event_path >> 32
-- As a table of one row it is computed once, and only for the events that were asked for.
CROSS JOIN json_each(json_quote(coalesce((
  SELECT group_concat(name, ';') FROM (
    SELECT name FROM stacks AS k
    CROSS JOIN json_each('[' || k.location_id || coalesce(',' || substr(k.caller_ids, 2), ']')) AS entry
    CROSS JOIN names ON names.id = entry.value
    WHERE k.id = p.stack_id ORDER BY entry.key DESC)), '[unknown]'))) AS folded
GROUP BY e.id, e.name, folded.value;
