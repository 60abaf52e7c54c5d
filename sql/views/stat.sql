-- The counts of perf stat record, as perf stat printed them.

CREATE VIEW stat_events AS -- The event and unit behind each id in stats
WITH owners AS MATERIALIZED (
  SELECT id, min(event_id) AS event_id FROM event_ids
  WHERE id IN (SELECT id FROM stats UNION SELECT id FROM event_updates) GROUP BY id
), updates AS MATERIALIZED ( -- The last of each kind counts
  SELECT o.event_id, u.type, max(u.seq) AS seq, u.unit, u.scale
  FROM event_updates u JOIN owners o USING (id) GROUP BY o.event_id, u.type
)
SELECT i.id -- As in stats
, e.id AS event_id
, e.name AS event
, coalesce(units.unit, '') AS unit -- Such as msec; empty for a plain count
, coalesce(nullif(scales.scale, 1), 1) AS scale -- What to multiply a count by to get that unit
, cpus.seq AS cpus_seq -- The row of event_updates that gives the event CPUs of its own, or NULL
FROM (SELECT DISTINCT id FROM stats) i
LEFT JOIN owners o USING (id)
JOIN events e ON e.id = coalesce(o.event_id, (SELECT min(id) FROM events HAVING count(*) = 1))
LEFT JOIN updates units ON units.event_id = e.id AND units.type = 0
LEFT JOIN updates scales ON scales.event_id = e.id AND scales.type = 1
LEFT JOIN updates cpus ON cpus.event_id = e.id AND cpus.type = 3;

CREATE VIEW stat_counts AS -- What each row of stats adds to its counter
WITH differences AS (
  SELECT s.seq, s.id, s.cpu, s.thread
  , s.val - coalesce(s.val_before, p.val, 0) AS val
  , s.ena - coalesce(s.ena_before, p.ena, 0) AS enabled
  , s.run - coalesce(s.run_before, p.run, 0) AS running
  FROM stats s
  -- An inserted row does not say what the totals were before it.
  LEFT JOIN stats p ON p.seq = iif(s.val_before + s.ena_before + s.run_before IS NULL, (
    SELECT seq FROM stats WHERE seq < s.seq AND id = s.id AND cpu = s.cpu AND thread = s.thread
    ORDER BY seq DESC LIMIT 1), NULL)
)
SELECT d.seq
, (SELECT time FROM stat_rounds WHERE seq > d.seq ORDER BY seq LIMIT 1)
  AS time -- End of the interval, in nanoseconds since counting began; NULL if no round closes it
, d.seq < coalesce((SELECT max(seq) FROM stat_rounds), d.seq + 1)
  AS printed -- 0 for what was counted after the last interval, which perf stat -I does not print
, e.event_id, e.event, e.unit, e.scale -- See stat_events
, d.cpu -- As in stats
, d.thread, t.tid, t.comm -- The row of thread_map_entries
, d.val -- What was counted in the interval
, CASE
    WHEN d.running >= d.enabled AND d.running > 0 THEN d.val
    WHEN (SELECT val FROM stat_config_terms WHERE tag = 2 ORDER BY seq DESC) = 0 THEN d.val
    WHEN d.running = 0 THEN 0
    ELSE CAST(1.0 * d.val * d.enabled / d.running AS INTEGER)
  END AS estimate -- val scaled up to all the time that the counter was enabled, unless by --no-scale
, d.enabled -- Nanoseconds for which it was enabled
, d.running -- Nanoseconds for which it was counting
FROM differences d
CROSS JOIN stat_events e USING (id)
CROSS JOIN thread_map_entries t ON t.id = d.thread;

CREATE VIEW stat_per_thread AS -- As perf stat --per-thread prints: each interval, event and thread
SELECT time -- End of the interval, in nanoseconds since counting began
, event
, tid -- NULL if perf lost it; -1 where all threads were counted together
, comm
, iif(sum(running) > 0, sum(estimate) * scale, NULL) AS count -- In the unit; NULL if not counted
, unit
, sum(enabled) AS enabled -- Nanoseconds for which the counters were enabled
, sum(running) AS running -- Nanoseconds for which they were counting
FROM stat_counts WHERE printed
GROUP BY time, event_id, thread
ORDER BY time, event_id, count DESC, thread;

CREATE VIEW stat_totals AS -- As plain perf stat prints: each interval and event
SELECT time -- End of the interval, in nanoseconds since counting began
, event
, iif(sum(running) > 0, sum(estimate) * scale, NULL) AS count -- In the unit; NULL if not counted
, unit
, sum(enabled) AS enabled -- Nanoseconds for which the counters were enabled
, sum(running) AS running -- Nanoseconds for which they were counting
FROM stat_counts WHERE printed
GROUP BY time, event_id
ORDER BY time, event_id;
