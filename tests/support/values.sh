# Sourced by tests that compare a database's columns with what perf decodes from the same file.
# shellcheck shell=bash

# perf's dump, of the records that it reads.
dump() {
	perf report -D -i "$1" 2>/dev/null | grep -av '^\. *[0-9a-f]*:  ' >dump.txt || true
}

# agree NAME SED_SCRIPT QUERY: the lines that the script takes from the dump are the query's, in any order.
agree() {
	LC_ALL=C sed -nE "$2" dump.txt | sort >"$1.perf"
	sql -separator ' ' "$DATABASE" "$3" | sort >"$1.ours"
	[[ ! -s $1.perf && ! -s $1.ours ]] || same_lines "$1.perf" "$1.ours"
}

# agree_with_perf RECORDING DATABASE
agree_with_perf() {
	local DATABASE=$2 hex='0?x?([0-9a-f]+)'
	dump "$1"
	agree samples "s/.*PERF_RECORD_SAMPLE\\(IP, $hex\\): (-?[0-9]+)\\/(-?[0-9]+): $hex period: ([0-9]+) addr: $hex.*/\\1 \\2 \\3 \\4 \\5 \\6/p" \
		"SELECT printf('%x', s.misc), coalesce(pid, -1), coalesce(tid, -1), printf('%x', ip), coalesce(period, sample_period),
		 printf('%x', addr) FROM samples s JOIN events e ON e.id = event_id"
	agree sample_times 's/^(-?[0-9]+ )?([0-9]+) 0?x?[0-9a-f]+(@[^ ]*)? \[0x[0-9a-f]+\]: PERF_RECORD_SAMPLE.*/\1\2/p' \
		"SELECT coalesce(cpu || ' ', '') || time FROM samples WHERE time IS NOT NULL"
	agree chains 's/^\.\.\.\.\. +([0-9]+): ([0-9a-f]{16})$/\1 \2/p' \
		"WITH RECURSIVE entry(n, chain) AS (SELECT 0, callchain FROM samples WHERE length(callchain) > 0
		 UNION ALL SELECT n + 1, substr(chain, 9) FROM entry WHERE length(chain) > 8)
		 SELECT n, lower(hex(substr(chain, 1, 8))) FROM entry"
	agree branches 's/^\.\.\.\.\. +([0-9]+): ([0-9a-f]{16}) -> ([0-9a-f]{16}) ([0-9]+) cycles (.)(.).*/\1 \2 \3 \4 \5\6./p' \
		"SELECT position, printf('%016x %016x', from_ip, to_ip), cycles, iif(mispred, 'M', ' ') || iif(predicted, 'P', ' ') || '.'
		 FROM sample_branches"
	agree registers 's/^\.\.\.\. [A-Za-z0-9]+ +0x([0-9a-f]{16})$/\1/p' \
		"SELECT printf('%016x', value) FROM samples, json_each(regs_user)
		 UNION ALL SELECT printf('%016x', value) FROM samples, json_each(regs_intr)"
	agree stacks 's/^\.\.\. ustack: size ([0-9]+),.*/\1/p' \
		"SELECT coalesce(stack_dyn_size, 0) FROM samples WHERE stack_user IS NOT NULL"
	agree weights 's/^\.\.\. weight: ([0-9]+).*/\1/p' "SELECT coalesce(weight, var1_dw) AS w FROM samples WHERE w IS NOT NULL"
	agree sources 's/^ \. data_src: 0x([0-9a-f]+)/\1/p' "SELECT printf('%x', data_src) FROM samples WHERE data_src IS NOT NULL"
	agree reads 's/^\.\.\.\.\. id ([0-9a-f]{16}), value ([0-9a-f]{16}).*/\1 \2/p' \
		"SELECT printf('%016x %016x', id, value) FROM sample_read_values"
	agree mmaps "s/.*PERF_RECORD_MMAP2? (-?[0-9]+)\\/(-?[0-9]+): \\[$hex\\($hex\\) @ $hex( <([0-9a-f]*)>| [0-9a-f]+:[0-9a-f]+ ([0-9]+) [0-9]+)?\\]: [-rwxps]+ (.*)/\\1 \\2 \\3 \\4 \\5 \\7\\8 \\9/p" \
		"SELECT pid, tid, printf('%x %x %x', start, len, pgoff), coalesce(build_id, ino, ''), filename FROM mmaps"
	agree comms 's/.*PERF_RECORD_COMM( exec)?: (.*):(-?[0-9]+)\/(-?[0-9]+)$/\2 \3 \4\1/p' \
		"SELECT comm, pid, tid || iif(comm_exec, ' exec', '') FROM comms"
	agree tasks 's/.*PERF_RECORD_(FORK|EXIT)\((-?[0-9]+):(-?[0-9]+)\):\((-?[0-9]+):(-?[0-9]+)\).*/\1 \2 \3 \4 \5/p' \
		"SELECT 'FORK', pid, tid, ppid, ptid FROM forks UNION ALL SELECT 'EXIT', pid, tid, ppid, ptid FROM exits"
	agree switches 's/.*PERF_RECORD_SWITCH(_CPU_WIDE)? (IN|OUT preempt|OUT).*/\2/p' \
		"SELECT iif(switch_out, iif(switch_out_preempt, 'OUT preempt', 'OUT'), 'IN') FROM switches"
	agree cgroups 's/.*PERF_RECORD_CGROUP cgroup: ([0-9]+) (.*)/\1 \2/p' "SELECT id, path FROM cgroups"
	agree namespaces 's/.*PERF_RECORD_NAMESPACES ([0-9]+)\/([0-9]+) - nr_namespaces: ([0-9]+)/\1 \2 \3/p' \
		"SELECT pid, tid, (SELECT count(*) FROM namespace_links l WHERE l.seq = n.seq) FROM namespaces n"
	agree ksymbols 's/.*PERF_RECORD_KSYMBOL addr ([0-9a-f]+) len ([0-9]+) type ([0-9]+) flags 0x([0-9a-f]+) name (.*)/\1 \2 \3 \4 \5/p' \
		"SELECT printf('%x', addr), len, ksym_type, printf('%x', flags), name FROM ksymbols"
	agree lost 's/.*PERF_RECORD_LOST: id:([0-9]+): lost:([0-9]+)/\1 \2/p' "SELECT id, lost FROM lost"
}
