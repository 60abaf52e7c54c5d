# Once a thread is renamed or cut out, no other part of the recording gives its name away.
source "$(dirname "$0")/../support/lib.sh"
need_recording -e sched:sched_process_exec

perf record -q -N -e sched:sched_process_exec -o recorded.data sh -c '/bin/true; /bin/true'
perf2sqlite -q recorded.data -o recorded.db
pid=$(sql recorded.db 'SELECT max(pid) FROM samples')

# The tracing data ends with the names that the kernel happened to save. Selecting empties that list; put in a known one.
perf2sqlite -q --pid "$(sql recorded.db 'SELECT group_concat(DISTINCT pid) FROM samples')" recorded.data -o known.db
sql known.db "UPDATE tracing_data SET data = CAST(substr(data, 1, length(data) - 8) || x'0d00000000000000' || '99 bystander' || x'0a' AS BLOB);
	INSERT INTO cgroups (id, path) VALUES (77, '/unrelated-group')"
perf script -i recorded.data -F trace:pid,event,trace | awk -v pid="$pid" '$1 == pid' >expected.txt

for mode in file pipe; do
	echo "$mode mode"
	sqlite2perf -qf --mode $mode known.db -o whole.data
	perfconv -qf --time 0%-100% whole.data -o by-time.data
	contains by-time.data bystander
	contains whole.data unrelated-group

	perfconv -f --pid "$pid" whole.data -o by-pid.data 2>messages.txt
	contains messages.txt 'list of thread names is left out'
	lacks by-pid.data 'bystander|unrelated-group'
	perf script -i by-pid.data -F trace:pid,event,trace >actual.txt
	same_lines expected.txt actual.txt

	perf2sqlite -qf whole.data -o edited.db
	sql edited.db "UPDATE comms SET comm = 'anonymous'"
	sqlite2perf -qf edited.db -o by-sql.data
	lacks by-sql.data bystander
	perf script -i by-sql.data -F trace:pid,event,trace | awk -v pid="$pid" '$1 == pid' >actual.txt
	same_lines expected.txt actual.txt
done
