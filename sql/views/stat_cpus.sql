-- The counts of perf stat record by CPU. Old versions of perf wrote an index where newer ones write the CPU.

CREATE VIEW cpu_map_entries AS -- The CPUs in cpu_maps and event_updates, whatever their encoding
WITH RECURSIVE maps AS (
  SELECT seq, cpus, mask32, mask64, any_cpu, start_cpu, end_cpu FROM cpu_maps
  UNION ALL
  SELECT seq, cpus, mask32, mask64, any_cpu, start_cpu, end_cpu FROM event_updates WHERE type = 3
), bits(bit) AS (
  SELECT 0 UNION ALL SELECT bit + 1 FROM bits WHERE bit < 63
), ranges(seq, cpu, end_cpu) AS (
  SELECT seq, start_cpu, end_cpu FROM maps WHERE start_cpu <= end_cpu
  UNION ALL
  SELECT seq, cpu + 1, end_cpu FROM ranges WHERE cpu < min(end_cpu, 65535)
), entries(seq, rank, cpu) AS (
  SELECT seq, key, iif(value = 65535, -1, value) FROM maps, json_each(cpus)
  UNION ALL
  SELECT seq, key * 64 + bit, key * iif(mask32 IS NULL, 64, 32) + bit
  FROM maps, json_each(coalesce(mask32, mask64)), bits WHERE value >> bit & 1
  UNION ALL
  SELECT seq, -1, -1 FROM maps WHERE any_cpu
  UNION ALL
  SELECT seq, cpu, cpu FROM ranges
)
SELECT seq -- The record that holds the map
, row_number() OVER (PARTITION BY seq ORDER BY rank) - 1 AS position
, cpu -- -1 is any CPU
FROM entries;

CREATE VIEW stat_per_cpu AS -- As perf stat --no-aggr prints: each interval, event and CPU
WITH entries AS MATERIALIZED (SELECT * FROM cpu_map_entries
), used AS MATERIALIZED (
  SELECT DISTINCT e.event_id, s.cpu AS stored, coalesce(e.cpus_seq, (SELECT min(seq) FROM cpu_maps)) AS map
  FROM (SELECT DISTINCT id, cpu FROM stats) s JOIN stat_events e USING (id)
), meanings AS MATERIALIZED (
  -- They are indexes if they all fit the map as such, and not as CPUs. Where both fit, both agree.
  SELECT u.event_id, u.stored
  , iif(min(by_index.cpu IS NOT NULL) OVER event AND max((u.map, u.stored) NOT IN (SELECT seq, cpu FROM entries)) OVER event,
        by_index.cpu, u.stored) AS cpu
  FROM used u LEFT JOIN entries by_index ON by_index.seq = u.map AND by_index.position = u.stored
  WINDOW event AS (PARTITION BY u.event_id)
)
SELECT time -- End of the interval, in nanoseconds since counting began
, event
, m.cpu -- -1 where threads were counted on any CPU
, iif(sum(running) > 0, sum(estimate) * scale, NULL) AS count -- In the unit; NULL if not counted
, unit
, sum(enabled) AS enabled -- Nanoseconds for which the counters were enabled
, sum(running) AS running -- Nanoseconds for which they were counting
FROM stat_counts c CROSS JOIN meanings m ON m.event_id = c.event_id AND m.stored = c.cpu
WHERE printed
GROUP BY time, c.event_id, m.cpu
ORDER BY time, c.event_id, m.cpu;
