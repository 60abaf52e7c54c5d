# perf reads the stat files that we regenerate.
source "$(dirname "$0")/../support/lib.sh"
need perf sqlite3

report() {
	perf stat -x '|' report -i "$1" 2>&1 | cut -d'|' -f1-4 | sort
}

perf2sqlite "$FIXTURES/thread-maps/split-stat-3000.data" -o a.db
sql a.db 'DELETE FROM thread_map_entries WHERE position BETWEEN 500 AND 1499'
sqlite2perf a.db -o fewer.data
report fewer.data >report.txt
sql a.db "SELECT DISTINCT comm || '-' || tid FROM stat_per_thread" | sort >expected.txt
cut -d'|' -f1 report.txt | sort -u >actual.txt
equal "$(wc -l <expected.txt)" 2000
same_lines expected.txt actual.txt

for mode in pipe file; do
	perfconv --mode $mode fewer.data -o next.data
	mv next.data fewer.data
	report fewer.data >actual.txt
	same_lines report.txt actual.txt
done
