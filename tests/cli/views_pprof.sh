# function_totals equals pprof -top, before and after an edit.
source "$(dirname "$0")/../support/lib.sh"
source "$SOURCE/tests/support/views.sh"
need go
need_recording
build_calls calls
perf record -q -g -e cpu-clock -F 5000 -o a.data ./calls
perf2sqlite -q a.data -o a.db

same_as_pprof() {
	perf2pprof -q -f "$1" -o a.pprof
	go tool pprof -top -nodefraction=0 -nodecount=100000 -unit=ns -symbolize=none a.pprof 2>/dev/null |
		awk '$2 ~ /[0-9]%$/ && $6 !~ /^[[<]/ { sub(/ns/, "", $1); sub(/ns/, "", $4); print $6 "|" $1 "|" $4 }' | sort >theirs
	sql a.db 'SELECT function, sum(self_period), sum(total_period) FROM function_totals WHERE function IS NOT NULL
		GROUP BY 1' | sort >ours
	same_lines ours theirs
	contains ours '^spin\|[1-9]'
}

same_as_pprof a.data
sql a.db 'DELETE FROM samples WHERE seq % 3 = 0' 'UPDATE samples SET period = seq * 1000'
same_as_pprof a.db
