-- The 20 functions with the most inclusive time, in a database from perf's export-to-sqlite.py. Each distinct stack
-- is walked once, and a recursive function counts once in it.
WITH RECURSIVE walk(leaf, period, parent_id, symbol_id) AS (
	SELECT id, period, parent_id, symbol_id
	FROM (SELECT call_path_id, sum(period) AS period FROM samples GROUP BY call_path_id)
	JOIN call_paths ON id = call_path_id
	UNION ALL
	SELECT leaf, period, caller.parent_id, caller.symbol_id
	FROM walk JOIN call_paths AS caller ON caller.id = walk.parent_id
	WHERE walk.parent_id > 0
)
SELECT name, total_period
FROM (
	SELECT symbol_id, sum(period) AS total_period
	FROM (SELECT DISTINCT leaf, period, symbol_id FROM walk WHERE symbol_id > 0)
	GROUP BY symbol_id
)
JOIN symbols ON id = symbol_id
ORDER BY total_period DESC
LIMIT 20;
