# Tracepoint columns and system calls agree with perf script on fresh recordings.
source "$(dirname "$0")/../support/lib.sh"

events=raw_syscalls:sys_enter,raw_syscalls:sys_exit,sched:sched_switch,sched:sched_wakeup,sched:sched_process_exec
events+=,sched:sched_process_fork
need_recording -e $events
workload=(sh -c 'cat /nonexistent 2>/dev/null; sleep 0.02 | cat; dd if=/dev/zero of=/dev/null count=300 2>/dev/null')

# compare EVENT SED FORMAT COLUMNS: perf's text for the event, after SED, is the columns in FORMAT.
compare() {
	sed -En "s/^ *([0-9]+) +\[0*([0-9]+)\] +([0-9]+)\.([0-9]{9}): +$1: /\1 \2 \3.\4 /p" script.txt | sed -E "$2" | sort >expected
	sql a.db "SELECT printf('%d %d %d.%09d $3', tid, cpu, time / 1000000000, time % 1000000000, $4) FROM tp_${1/:/_}" |
		sort >actual
	same_lines actual expected
}

check_recording() {
	perf2sqlite a.data -f -o a.db 2>/dev/null
	perf script -i a.data --ns -F trace:tid,cpu,time,event,trace >script.txt 2>/dev/null
	compare raw_syscalls:sys_enter '' 'NR %d (%x, %x, %x, %x, %x, %x)' \
		'id, args ->> 0, args ->> 1, args ->> 2, args ->> 3, args ->> 4, args ->> 5'
	compare raw_syscalls:sys_exit '' 'NR %d = %d' 'id, ret'
	compare sched:sched_switch 's/ prev_state=[^ ]*//' \
		'prev_comm=%s prev_pid=%d prev_prio=%d ==> next_comm=%s next_pid=%d next_prio=%d' \
		'prev_comm, prev_pid, prev_prio, next_comm, next_pid, next_prio'
	compare sched:sched_process_exec '' 'filename=%s pid=%d old_pid=%d' 'filename, pid, old_pid'
	compare sched:sched_process_fork '' 'comm=%s pid=%d child_comm=%s child_pid=%d' \
		'parent_comm, parent_pid, child_comm, child_pid'

	# perf script prints in time order, so an exit belongs to its thread's latest entry.
	awk '{ time = $3; gsub(/[.:]/, "", time); sub(/^0+/, "", time); low = substr(time, length(time) - 11) }
		/sys_enter:/ { start[$1] = time; start_low[$1] = low; number[$1] = $6 }
		/sys_exit:/ && $1 in start {
			if (number[$1] == $6 || $6 == -1)
				printf "%s|%s|%s|%.0f|%s\n", $1, number[$1], start[$1], (low - start_low[$1] + 1e12) % 1e12, $8
			delete start[$1]
		}' script.txt | sort >expected
	sql a.db 'SELECT tid, nr, enter_time, duration, ret FROM syscalls WHERE duration IS NOT NULL' | sort >actual
	same_lines actual expected
}

perf record -q -N -m 256 -e $events -o a.data "${workload[@]}"
check_recording
equal "$(sql a.db "SELECT count(*) >= 300 FROM syscalls WHERE name = 'write' AND ret = 512")" 1
equal "$(sql a.db "SELECT count(*), count(duration) FROM syscalls WHERE name = 'exit_group'")" '5|0'
equal "$(sql a.db 'SELECT count(*) FROM syscalls WHERE name IS NULL')" 0
sqlite2perf a.db -o again.data
cmp a.data again.data

perf record -q -N -m 256 -e $events -o - "${workload[@]}" >a.data
check_recording

perf record -q -N -e 'syscalls:sys_*_openat' -o named.data sh -c 'cat /nonexistent 2>/dev/null || true'
perf2sqlite named.data -o named.db 2>/dev/null
equal "$(sql named.db 'SELECT name, count(*) FROM syscalls WHERE ret = -2')" \
	"openat|$(perf script -i named.data | grep -c 'sys_exit_openat: 0xfffffffffffffffe')"
