# Sourced, after lib.sh, by the tests of the views.
# shellcheck shell=bash
need sqlite3

# same_rows DATABASE QUERY QUERY: they give the same rows, in any order, and at least one.
same_rows() {
	sql "$1" "$2" | sort >left.rows
	sql "$1" "$3" | sort >right.rows
	same_lines left.rows right.rows
}

# totals_are_right DATABASE: the totals equal those from walking each sample's stack.
totals_are_right() {
	local frames='WITH s AS MATERIALIZED (
		SELECT event_id, stack_id, count(*) AS n, sum(period) AS p FROM counted_samples GROUP BY 1, 2
	), f AS MATERIALIZED (
		SELECT event_id, s.stack_id, n, p, coalesce(depth, 0) AS depth, dso, function
		FROM s LEFT JOIN stack_frames USING (stack_id))'

	same_rows "$1" 'SELECT event_id, dso, function, self_samples, self_period, total_samples, total_period FROM function_totals' \
		"$frames SELECT event_id, dso, function, sum(n * leaf), sum(p * leaf), sum(n), sum(p)
		FROM (SELECT event_id, dso, function, n, p, min(depth) = 0 AS leaf FROM f GROUP BY 1, 2, 3, stack_id) GROUP BY 1, 2, 3"
	# The constant row stands in where there are no call chains.
	same_rows "$1" 'SELECT event_id, caller, caller_dso, callee, callee_dso, samples, period FROM call_edges
		UNION ALL SELECT 0, 0, 0, 0, 0, 0, 0' \
		"$frames, named AS (SELECT *, iif(function IS NULL, dso, NULL) AS binary FROM f), calls AS (
			SELECT event_id, stack_id, n, p, function, binary, lead(function) OVER up AS caller,
				lead(binary) OVER up AS caller_binary, lead(depth) OVER up IS NOT NULL AS is_call
			FROM named WINDOW up AS (PARTITION BY event_id, stack_id ORDER BY depth))
		SELECT event_id, caller, caller_binary, function, binary, sum(n), sum(p)
		FROM (SELECT DISTINCT * FROM calls WHERE is_call) GROUP BY 1, 2, 3, 4, 5 UNION ALL SELECT 0, 0, 0, 0, 0, 0, 0"
	for view in folded_stacks line_totals; do
		same_rows "$1" "SELECT event, sum(samples), sum(period) FROM $view GROUP BY 1" \
			'SELECT event, count(*), sum(period) FROM sample_view GROUP BY 1'
	done
}

# views_work FILE: every view of its database answers, and the totals are right both stored and recomputed.
views_work() {
	echo "$1"
	perf2sqlite -q -f "$1" -o any.db
	sql any.db "SELECT printf('SELECT * FROM \"%w\";', name) FROM sqlite_schema WHERE type = 'view'" >all.sql
	sql any.db '.read all.sql' ".read '$SOURCE/sql/views/export-to-sqlite.sql'" 'SELECT * FROM samples_view' >/dev/null
	[[ $(sql any.db 'SELECT count(*) FROM sample_view') != 0 ]] || return 0
	totals_are_right any.db
	sql any.db 'UPDATE events SET name = name' 'DELETE FROM samples WHERE seq % 3 = 0 AND seq > (SELECT min(seq) FROM sample_view)'
	totals_are_right any.db
}

# build_calls OUTPUT [cc options]
build_calls() {
	need cc
	cc -O1 -g -fno-omit-frame-pointer -o "$@" "$SOURCE/tests/programs/views/calls.c"
}
