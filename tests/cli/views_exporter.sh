# Queries written for perf's export-to-sqlite.py give the same answers through our script.
source "$(dirname "$0")/../support/lib.sh"
source "$SOURCE/tests/support/recording.sh"
source "$SOURCE/tests/support/views.sh"

# Only user space: perf and we may choose different aliases of a kernel function.
record a.data -g -e cpu-clock:u --sample-cpu
perf script -i a.data -s "$(perf --exec-path)/scripts/python/export-to-sqlite.py" theirs.db all calls callchains \
	>export.log 2>&1 || skip "perf's export-to-sqlite.py does not run: $(tail -1 export.log)"
perf2sqlite -q a.data -o ours.db
cp ours.db before.db

same_answer() {
	sql theirs.db "$1" | sort >theirs
	sql ours.db ".read '$SOURCE/sql/views/export-to-sqlite.sql'" "$1" | sort >ours
	same_lines ours theirs
}

for name in selected_events machines threads comms comm_threads dsos symbols branch_types samples call_paths \
	{machines,dsos,symbols,threads,comm_threads,call_paths,samples}_view; do
	same_answer "SELECT cid, name FROM pragma_table_info('$name')"
done
same_answer 'SELECT time, cpu, pid, tid, command, event, ip_hex, dso_short_name FROM samples_view'
same_answer 'SELECT time, period, weight, data_src, name FROM samples JOIN selected_events e ON e.id = evsel_id'
same_answer "SELECT symbol, count(*) FROM samples_view WHERE dso_short_name = 'workload' AND symbol NOT LIKE '%@plt' GROUP BY 1"
same_answer 'SELECT long_name, build_id, count(*) FROM samples JOIN dsos d ON d.id = dso_id GROUP BY 1'
same_answer 'SELECT command, pid, tid FROM comm_threads_view'
same_answer 'SELECT t.tid, p.tid FROM threads t JOIN threads p ON p.id = t.process_id'
same_answer "SELECT * FROM machines_view"
same_answer "SELECT DISTINCT symbol, parent_symbol FROM call_paths_view WHERE symbol = 'spin' AND parent_dso_short_name = 'workload'"
same_answer "WITH RECURSIVE walk(sample, period, path) AS (
		SELECT id, period, call_path_id FROM samples
		UNION ALL SELECT sample, period, parent_id FROM walk JOIN call_paths ON id = path WHERE parent_id > 1)
	SELECT name, count(*), sum(period)
	FROM (SELECT DISTINCT sample, period, symbol_id FROM walk JOIN call_paths ON id = path)
	JOIN symbols_view ON id = symbol_id WHERE name IN ('main', 'work', 'spin') GROUP BY name"
cmp ours.db before.db
