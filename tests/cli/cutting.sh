# Cutting a recording, in SQL or by option, leaves exactly the kept samples, with their names and periods.
source "$(dirname "$0")/../support/lib.sh"
source "$SOURCE/tests/support/recording.sh"

seconds() {
	printf '%d.%09d' $(($1 / 1000000000)) $(($1 % 1000000000))
}

# cut AWK_CONDITION SQL_CONDITION OPTION...: the three say the same. In awk, $1 is comm, $2 pid/tid and $3 the time.
cut() {
	echo "keeping ${*:3}"
	awk "$1" all.txt >expected.txt
	(($(wc -l <expected.txt) < $(wc -l <all.txt)))
	perfconv -qf "${@:3}" a.data -o by-option.data
	samples_of by-option.data >actual.txt
	same_lines expected.txt actual.txt
	perf2sqlite -qf "${@:3}" a.db -o cut.db
	equal "$(sql cut.db 'SELECT count(*) FROM sample_view')" "$(wc -l <expected.txt)"
	[[ -n $2 ]] || return 0
	cp a.db cut.db
	sql cut.db "DELETE FROM samples WHERE NOT ($2)"
	sqlite2perf -qf cut.db -o by-sql.data
	samples_of by-sql.data >actual.txt
	same_lines expected.txt actual.txt
}

for events in cpu-clock,page-faults '{cpu-clock,page-faults}:S'; do
	record a.data -e "$events" -g --sample-cpu
	samples_of a.data >all.txt
	perf2sqlite -qf a.data -o a.db
	read -r start stop < <(sql -separator ' ' a.db 'SELECT (2 * min(time) + max(time)) / 3, (min(time) + 2 * max(time)) / 3 FROM samples')
	cut "\$3 >= \"$(seconds "$start"):\" && \$3 <= \"$(seconds "$stop"):\"" "time BETWEEN $start AND $stop" \
		--time "$(seconds "$start"),$(seconds "$stop")"
	range=$(sql -separator ' ' cut.db 'SELECT min(time), max(time) FROM samples')
	perf2sqlite -qf by-sql.data -o again.db
	equal "$(sql -separator ' ' again.db 'SELECT * FROM sample_time')" "$range"
	cut '/ page-faults[:S]* /' '' --event page-faults

	# perf 6.1 does not follow children when it reads a group.
	[[ $events != *:S ]] || continue
	pid=$(sql a.db "SELECT pid FROM comms WHERE comm = 'second-child'")
	tid=$(sql a.db "SELECT tid FROM comms WHERE comm = 'helper-thread'")
	cut "\$2 ~ /\\/$tid\$/" "tid = $tid" --tid "$tid"
	cut "\$2 ~ /^$pid\\//" "pid = $pid" --pid "$pid"
	lacks by-option.data 'first-child|helper-thread'
	cut '$1 == "first-child" || $1 == "parent"' '' --comm first-child --comms parent
done

echo "CPUs and percentages"
cpu=$(sql a.db 'SELECT min(cpu) FROM samples')
perf2sqlite -qf --cpu "$cpu-$cpu,4000" a.data -o cut.db
equal "$(sql cut.db 'SELECT count(*) FROM sample_view')" "$(sql a.db "SELECT count(*) FROM sample_view WHERE cpu = $cpu")"
total=0
for part in 25%/1 25%/2 50%-100%; do
	perf2sqlite -qf --time $part a.data -o cut.db
	total=$((total + $(sql cut.db 'SELECT nullif(count(*), 0) FROM samples')))
done
equal $total "$(sql a.db 'SELECT count(*) FROM samples')"

echo "edits show in perf"
record a.data -e cpu-clock,page-faults -g
perf2sqlite -qf a.data -o a.db
fails 1 'have no CPU' perfconv --cpu 0 a.data -o never.data
fails 1 "no event is named 'cycles'; it has cpu-clock, page-faults" perfconv --event cycles a.data -o never.data
sql a.db "UPDATE samples SET period = 12345; UPDATE comms SET comm = 'a much longer name' WHERE comm = 'parent';
	UPDATE events SET name = 'ticks' WHERE id = 1; UPDATE hostname SET hostname = 'elsewhere';
	UPDATE samples SET event_id = 1; DELETE FROM events WHERE id = 2;
	INSERT INTO mmaps (pid, tid, start, len, pgoff, filename) VALUES (7, 7, 4096, 4096, 0, '/added');
	INSERT INTO comms (pid, tid, comm) VALUES (7, 7, 'newcomer');
	INSERT INTO samples (event_id, time, pid, tid, ip, period) SELECT 1, max(time) + 1, 7, 7, 4100, 12345 FROM samples"
sqlite2perf -qf a.db -o edited.data
equal "$(script edited.data -G -F period,event | sort -u)" '12345 ticks:'
equal "$(script edited.data -G -F tid | wc -l)" "$(sql a.db 'SELECT count(*) FROM samples')"
equal "$(script edited.data -G -F comm,tid,ip,dso | tail -1)" 'newcomer 7 1004 (/added)'
script edited.data -G -F comm >comms.txt
contains comms.txt '^a much longer name$'
perf report --header-only -i edited.data >header.txt
contains header.txt 'hostname : elsewhere'

echo "a sample inserted into a recording of counters has its period"
record a.data -e '{cpu-clock,page-faults}:S'
perf2sqlite -qf a.data -o a.db
sql a.db 'INSERT INTO samples (event_id, time, pid, tid, ip, period) SELECT 1, max(time) + 1, 7, 7, 4100, 4321 FROM samples'
sqlite2perf -qf a.db -o edited.data
equal "$(script edited.data -F tid,period,ip | tail -1)" '7 4321 1004'
