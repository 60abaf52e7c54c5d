# The stat views on stored recordings: thread maps, scaling, intervals, edits and the encodings of CPUs.
source "$(dirname "$0")/../support/lib.sh"

perf2sqlite "$FIXTURES/thread-maps/split-stat-3000.data" -o a.db 2>/dev/null
sql a.db 'SELECT DISTINCT tid FROM stat_per_thread ORDER BY tid' >actual
cut -d' ' -f1 "$FIXTURES/thread-maps/tids-3000.txt" | sort -n >expected
same_lines actual expected

# Threads that perf lost stay apart, and keep their counts.
perf2sqlite "$FIXTURES/thread-maps/stat-2730.data" -o lost.db 2>/dev/null
equal "$(sql lost.db 'SELECT count(*) / count(DISTINCT event), count(tid) FROM stat_per_thread')" '2730|0'

# From here on there is one event and three threads, with counts of our own.
sql a.db "
	CREATE TEMP TABLE one AS SELECT id FROM stats ORDER BY seq LIMIT 1;
	DELETE FROM stats; DELETE FROM stat_rounds; DELETE FROM event_updates;
	DELETE FROM thread_map_entries WHERE position > 2;
	UPDATE thread_map_entries SET tid = 10 + position;
	INSERT INTO stats(seq, id, cpu, thread, val, ena, run)
	SELECT 100000 + column1, one.id, column2, t.id, column4, column5, column6 FROM one, (VALUES
		(1, 0, 0, 100, 10, 10), (2, 1, 0, 10, 10, 3), (3, 0, 1, 0, 10, 0), (4, 0, 2, 7, 10, 10),
		(11, 0, 0, 150, 20, 20), (12, 1, 0, 10, 10, 3), (13, 0, 1, 4, 20, 5),
		(21, 0, 0, 999, 30, 30)) JOIN thread_map_entries t ON position = column3;
	INSERT INTO stat_rounds(seq, type, time) VALUES (100010, 0, 1000), (100020, 0, 2000)"

show() {
	sql a.db "SELECT $1" | paste -sd' '
}
threads='time, tid, count, enabled, running FROM stat_per_thread'
expected='1000|10|133|20|13 1000|12|7|10|10 1000|11||10|0 2000|10|50|10|10 2000|11|8|10|5'
equal "$(show "$threads")" "$expected"
equal "$(show 'time, count, typeof(count) FROM stat_totals')" '1000|140|integer 2000|58|integer'
equal "$(show 'time, val FROM stat_counts WHERE NOT printed')" '|849'
# A rebuild stores the totals before each row, which an inserted row lacks.
perf2sqlite a.db -o rebuilt.db 2>/dev/null
mv rebuilt.db a.db
equal "$(show "$threads")" "$expected"

# cpus MAP: the CPUs that 0 and 1 in stats.cpu stand for, given this map.
cpus() {
	sql a.db "UPDATE cpu_maps SET (cpus, mask32, mask64, any_cpu, start_cpu, end_cpu) = (NULL, NULL, NULL, NULL, NULL, NULL);
		UPDATE cpu_maps SET $1"
	show 'cpu, count FROM stat_per_cpu WHERE time = 1000'
}
equal "$(cpus "cpus = '[0,1,2]'")" '0|107 1|33'
equal "$(cpus "cpus = '[0,2]'")" '0|107 2|33'
equal "$(cpus "cpus = '[65535,4]'")" '-1|107 4|33'
equal "$(cpus "cpus = '[9]'")" '0|107 1|33'
equal "$(cpus "mask32 = '[8,1]'")" '3|107 32|33'
equal "$(cpus "mask64 = '[-9223372036854775808,2]'")" '63|107 65|33'
equal "$(cpus 'any_cpu = 0, start_cpu = 5, end_cpu = 6')" '5|107 6|33'
equal "$(cpus 'any_cpu = 1, start_cpu = 5, end_cpu = 6')" '-1|107 5|33'
sql a.db "INSERT INTO event_updates(type, id, map_type, cpus) SELECT 3, id, 0, '[20,21]' FROM stats LIMIT 1"
equal "$(show 'DISTINCT cpu FROM stat_per_cpu')" '20 21'

sql a.db "INSERT INTO event_updates(type, id, unit) SELECT 0, id, 'Joules' FROM stats LIMIT 1;
	INSERT INTO event_updates(type, id, scale) SELECT 1, id, 0.5 FROM stats LIMIT 1"
equal "$(show 'count, unit FROM stat_totals')" '70.0|Joules 29.0|Joules'
sql a.db 'UPDATE stat_config_terms SET val = 0 WHERE tag = 2'
equal "$(show 'count FROM stat_totals')" '58.5 27.0'
sql a.db 'DELETE FROM thread_map_entries WHERE tid = 10'
equal "$(show 'count FROM stat_totals')" '3.5 2.0'
# A recording that was cut before its first round still shows its counts.
sql a.db 'UPDATE stats SET seq = seq + 1000; DELETE FROM stat_rounds'
equal "$(show 'time, count FROM stat_totals')" '|5.5'
