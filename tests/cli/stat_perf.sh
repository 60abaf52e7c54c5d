# The stat views agree with what perf stat printed while it made the recording.
source "$(dirname "$0")/../support/lib.sh"

need_recording -e task-clock
events=task-clock,page-faults,context-switches

# perf_rows FILE: perf's lines as comma-separated fields up to the event, without padding.
perf_rows() {
	tr -d ' ' <"$1" | sed -En 's/(task-clock|page-faults|context-switches).*/\1/; /,(task-clock|page-faults|context-switches)$/p' | sort
}

# compare PRINTED LEADING_COLUMNS VIEW [SED]
compare() {
	perf2sqlite a.data -f -o a.db 2>/dev/null
	perf_rows "$1" | sed -E "${4:-}" | sort >expected
	# SQLite and C round a half differently, so awk formats the milliseconds.
	sql -csv a.db "SELECT $2 iif(typeof(count) = 'real', printf('%!.17g', count), count), nullif(unit, ''), event FROM $3" |
		awk -F, -v OFS=, '{ n = NF - 2; $n = $n == "" ? "<notcounted>" : $(n + 1) == "msec" ? sprintf("%.2f", $n) : $n; print }' |
		sort >actual
	same_lines actual expected
}

# One process works and one never runs. Each ends by itself.
bash -c 'while ((SECONDS < 20)) && [[ ! -e stop && -d $0 ]]; do :; done' "$SCRATCH" &
busy=$!
sleep 20 &
idle=$!
while [[ $(<"/proc/$idle/comm") != sleep ]]; do sleep 0.01; done

seconds="printf('%d.%09d', time / 1000000000, time % 1000000000),"
perf stat record -o a.data -x, -e $events --per-thread -p $busy,$idle -- sleep 0.1 2>printed
compare printed "comm || '-' || tid," stat_per_thread
perf stat record -o a.data -x, -e $events --per-thread -I 100 -p $busy,$idle -- sleep 0.25 2>printed
compare printed "$seconds comm || '-' || tid," stat_per_thread
contains actual '<notcounted>'
equal "$(sql a.db 'SELECT count(*) FROM stat_counts WHERE NOT printed')" 6

# Software counters are never multiplexed, so make it look as if they were, and ask perf what that gives.
sql a.db 'UPDATE stats SET ena = ena * 7 / 3, ena_before = ena_before * 7 / 3'
sqlite2perf a.db -f -o a.data 2>/dev/null
perf stat report -i a.data 2>&1 | sed -E 's/^ *([0-9.]+) +([^ ]+) +(<not counted>|[0-9.]+) +(msec)? */\1,\2,\3,\4,/' >printed
compare printed "$seconds comm || '-' || tid," stat_per_thread

perf stat record -o a.data -x, -e $events -I 100 -p $busy,$idle -- sleep 0.25 2>printed
compare printed "$seconds" stat_totals
perf stat record -o - -x, -e $events sh -c 'ls >/dev/null' >a.data
perf stat report -i - <a.data 2>&1 | sed -E 's/^ *([0-9.]+) +(msec)? */\1,\2,/' >printed
compare printed '' stat_totals
compare printed 'cpu,' stat_per_cpu 's/^/-1,/'
touch stop
kill $idle
