# The views agree with perf on fresh recordings, and stay right through edits.
source "$(dirname "$0")/../support/lib.sh"
source "$SOURCE/tests/support/recording.sh"
source "$SOURCE/tests/support/views.sh"
need objcopy

# same_as_script RECORDING DATABASE
same_as_script() {
	script "$1" -G -F comm,tid,time,period,event,ip | sort >theirs
	sql "$2" "SELECT printf('%s %d %d.%09d: %d %s: %s', comm, tid, time / 1000000000, time % 1000000000, period, event,
		substr(ip_hex, 3)) FROM sample_view" | sort >ours
	same_lines ours theirs
}

# edit DATABASE STATEMENT: a copy gives the same samples as the recording made from it.
edit() {
	cp "$1" edited.db
	sql edited.db "$2"
	totals_are_right edited.db
	sqlite2perf -q -f edited.db -o edited.data
	same_as_script edited.data edited.db
}

record a.data -g -e cpu-clock -e page-faults/period=20/ -k mono --switch-events
perf2sqlite -q a.data -o a.db
same_as_script a.data a.db
totals_are_right a.db
perf report -i a.data -n --no-children -g none -s sym -d workload -t '|' --stdio 2>/dev/null |
	awk -F '|' '/\[\.\] (spin|work)/ { split($3, words, " "); n[words[2]] += $2 } END { for (name in n) print name "|" n[name] }' |
	sort >theirs
sql a.db "SELECT symbol, count(*) FROM sample_view WHERE symbol IN ('spin', 'work') GROUP BY 1" >ours
same_lines ours theirs

edit a.db 'DELETE FROM samples WHERE seq % 2'
edit a.db "DELETE FROM samples WHERE pid = (SELECT pid FROM process_summary WHERE comm = 'first-child')"
edit a.db 'UPDATE samples SET period = seq WHERE period IS NOT NULL'
edit a.db 'UPDATE samples SET event_id = 1, period = 5 WHERE event_id = 2 AND seq % 2'
edit a.db "UPDATE events SET name = 'it''s' WHERE id = 1"
equal "$(sql edited.db 'SELECT DISTINCT event FROM function_totals WHERE event_id = 1')" "it's"
sql edited.db 'INSERT INTO samples (event_id, time, pid, tid, ip, period) VALUES (1, 1, 1, 1, 1, 7)' \
	'REPLACE INTO samples SELECT * FROM samples LIMIT 3' 'UPDATE samples SET ip = 2 WHERE seq % 7 = 0'
totals_are_right edited.db

# An event with few of the stacks is summed another way.
edit a.db 'DELETE FROM samples WHERE event_id = 2 AND seq != (SELECT max(seq) FROM samples WHERE event_id = 2)'
perf2sqlite -q edited.db -o rebuilt.db
totals_are_right rebuilt.db

equal "$(sql a.db 'SELECT comm, threads, start_time < first_sample_time, parent_pid IN (SELECT pid FROM samples)
	FROM process_summary WHERE samples ORDER BY comm' | xargs)" 'first-child|1|1|1 parent|2|| second-child|1|1|1'
same_rows a.db 'SELECT tid, sum(samples) FROM thread_timeline GROUP BY 1' 'SELECT tid, samples FROM thread_summary WHERE samples'
script a.data --show-switch-events -G -F tid,time | awk '
	/SWITCH OUT/ { left[$1] = $2 } /SWITCH IN/ && left[$1] { print $1, left[$1], $2; left[$1] = "" }' | tr -d .: | sort >theirs
sql a.db -separator ' ' "SELECT tid, printf('%010d', time), printf('%010d', time + duration) FROM off_cpu_intervals" | sort >ours
same_lines ours theirs
TZ=UTC script a.data -G -F tod | cut -d ' ' -f 1,2 | sort >theirs
sql a.db 'SELECT utc FROM wall_clock' | sort >ours
same_lines ours theirs

record group.data -g -e '{cpu-clock,page-faults}:S' --no-inherit
perf2sqlite -q group.data -o group.db
same_as_script group.data group.db
totals_are_right group.db
edit group.db 'DELETE FROM samples WHERE seq % 3 = 0'
edit group.db 'UPDATE sample_read_values SET value = value + 10 * (seq % 2)'

# Without PERIOD in the samples, the event's counts.
record fixed.data -e cpu-clock/period=500000/ --no-period -I
perf2sqlite -q fixed.data -o fixed.db
edit fixed.db 'UPDATE events SET sample_period = 123'
script fixed.data -F iregs | tr ' ' '\n' | grep -v '^ABI' | sort >theirs
sql fixed.db "SELECT name || ':' || value_hex FROM sample_registers" | sort >ours
same_lines ours theirs

build_calls calls
objcopy --strip-debug --redefine-sym $'pong=it\'s;"a\nname' calls odd
perf record -q -g -e cpu-clock -F 5000 -o odd.data ./odd
perf2sqlite -q odd.data -o odd.db
equal "$(sql odd.db "SELECT DISTINCT callee FROM call_edges WHERE caller = 'ping' AND callee LIKE 'it%'")" $'it\'s;"a\nname'
sql odd.db 'SELECT stack FROM folded_stacks' >folded
contains folded ";ping;it's:\"a name;ping"
