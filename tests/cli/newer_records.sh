# What the installed perf cannot record is made in SQL: deferred call chains, branch counters, hardware traces.
source "$(dirname "$0")/../support/lib.sh"
need sqlite3

perf2sqlite -q "$SOURCE/examples/perf.data" -o base.db
read -r first second third < <(sql base.db 'SELECT seq FROM samples WHERE tid = (SELECT tid FROM samples GROUP BY 1 ORDER BY count(*) DESC) LIMIT 3' | xargs)

# derive NAME SQL: NAME.data and NAME.db are the example after that edit.
derive() {
	cp base.db edit.db
	sql edit.db "$2"
	sqlite2perf -qf edit.db -o "$1.data"
	perf2sqlite -qf "$1.data" -o "$1.db"
}

# after INPUT QUERY [OPTION...]: the query's answer once the input has been through perf.data.
after() {
	perfconv -f "${@:3}" "$1" -o after.data 2>said.txt
	perf2sqlite -qf after.data -o after.db
	sql after.db "$2" | paste -sd' '
}

echo "a deferred chain stays for as long as a sample uses it"
KERNEL=FFFFFFFFFFFFFF80FFFFFFFF81000000
derive deferred "UPDATE events SET defer_callchain = 1;
	UPDATE samples SET callchain = x'${KERNEL}FFFFFFFFFFFFFD800000000000000007' WHERE seq IN ($first, $second);
	UPDATE samples SET callchain = x'${KERNEL}FFFFFFFFFFFFFD800000000000000008' WHERE seq = $third;
	INSERT INTO deferred_callchains (cookie, ips, pid, tid, time)
	SELECT 7, x'00000000000010000000000000002000', pid, tid, time + 1 FROM samples WHERE seq = $second"
chains='SELECT count(*) FROM deferred_callchains'
cp deferred.db cut.db
equal "$(sql cut.db "DELETE FROM samples WHERE seq = $first; DELETE FROM deferred_callchains; $chains")" 1
equal "$(sql cut.db "DELETE FROM samples WHERE seq = $second; $chains")" 0
moment=$(sql deferred.db "SELECT printf('%d.%09d', time / 1000000000, time % 1000000000) FROM samples WHERE seq = $first")
equal "$(after deferred.data "$chains" --time "$moment,$moment")" 1
equal "$(after deferred.data "$chains" --time 99%-100%)" 0
equal "$(after deferred.data "SELECT hex(callchain) FROM samples WHERE seq IN ($second, $third); $chains; SELECT defer_callchain FROM events" \
	--for-perf 6.1)" "${KERNEL}FFFFFFFFFFFFFE0000000000000010000000000000002000 $KERNEL 0 0"
contains said.txt 'deferred call chains are merged.*\(3\)'

echo "an ip's copy in the call chain follows it"
derive moved "UPDATE samples SET ip = 0x0102030400ff0080 WHERE seq = $first"
equal "$(sql moved.db "SELECT hex(substr(callchain, 9, 8)), length(callchain) FROM samples WHERE seq = $first")" \
	"0102030400FF0080|$(sql base.db "SELECT length(callchain) FROM samples WHERE seq = $first")"

echo "branch counters, and side rows that go with their sample"
derive branches "UPDATE events SET sample_type = sample_type | 2048, branch_sample_type = 524288;
	INSERT INTO sample_branches VALUES ($first, 0, 1, 2, 1, 0, 0, 0, 3, 0, 0, 0, 0, NULL, 44),
		($second, 5, 6, 7, 0, 1, 0, 0, 8, 0, 0, 0, 0, NULL, 55)"
equal "$(sql branches.db 'SELECT sum(counters) FROM sample_branches')" 99
equal "$(after branches.data 'SELECT to_ip, counters FROM sample_branches' --for-perf 6.1)" '2| 7|'
sql branches.db "DELETE FROM samples WHERE seq = $first; UPDATE samples SET seq = 9000 WHERE seq = $second"
equal "$(after branches.db 'SELECT to_ip, seq = (SELECT max(seq) FROM samples) FROM sample_branches')" '7|1'

echo "the index of a hardware trace follows its records"
derive traced "INSERT INTO features (id, name) VALUES (18, 'AUXTRACE'); INSERT INTO auxtrace_infos (type) VALUES (1);
	INSERT INTO auxtraces (data) VALUES (CAST('first trace.....' AS BLOB)), (CAST('second..' AS BLOB))"
indexed_traces() {
	for place in $(sql after.db 'SELECT file_offset + size FROM auxtrace_index'); do
		tail -c +$((place + 1)) after.data | head -c 6
	done
}
perfconv -q --mode pipe traced.data -o piped.data
for change in 'traced.data --time 0%-50%' 'traced.db --compress' 'piped.data --mode file'; do
	# shellcheck disable=SC2086
	equal "$(after ${change%% *} 'SELECT count(*) FROM auxtraces' ${change#* })" 2
	equal "$(indexed_traces)" 'first second'
done

echo "what pipe mode cannot hold"
derive wide "INSERT INTO bpf_btfs (id, data) VALUES (1, zeroblob(70000))"
equal "$(after wide.data 'SELECT count(*) FROM bpf_btfs' --mode pipe)" 0
contains said.txt 'feature 26 is left out'
derive many "WITH RECURSIVE n(i) AS (SELECT 1000 UNION ALL SELECT i + 1 FROM n LIMIT 9000) INSERT INTO event_ids SELECT 1, i, i FROM n"
fails 1 'does not fit a record of pipe mode' perfconv --mode pipe many.data -o never.data

echo "a newer perf stat's aggregation mode"
perf2sqlite -qf "$FIXTURES/thread-maps/stat-2729.data" -o base.db
derive counted "UPDATE perf_version SET perf_version = '6.12'; UPDATE stat_config_terms SET val = 7 WHERE tag = 0;
	INSERT INTO stat_config_terms SELECT seq, 9, 3, 0 FROM stat_configs"
equal "$(after counted.data 'SELECT tag, val FROM stat_config_terms WHERE tag IN (0, 3)' --for-perf 6.1)" '0|5'

echo "counts are rebased when rounds go"
derive rounds "INSERT INTO stats (id, cpu, thread, val, ena, run) SELECT id, cpu, thread, val + 10, ena + 10, run + 10 FROM stats;
	INSERT INTO stat_rounds (type, time) SELECT 1, time + 5000000000 FROM stat_rounds"
equal "$(after rounds.data 'SELECT DISTINCT val FROM stats' --time 5,)" 10
sql rounds.db 'DELETE FROM stat_rounds WHERE seq = (SELECT min(seq) FROM stat_rounds)'
equal "$(after rounds.db 'SELECT DISTINCT val FROM stats')" 10
