# IBS, odd tracepoint names, system calls under edits, and data sources, on made-up recordings.
source "$(dirname "$0")/../support/lib.sh"

"$BUILD/tests/programs/make_payloads"
for name in ibs odd-names syscalls; do
	perf2sqlite $name.data -o $name.db 2>$name.err
	sqlite2perf $name.db -o again.data -f 2>/dev/null
	cmp again.data $name.data
	perf2proto $name.data -o - 2>/dev/null | proto2perf - -o again.data -f 2>/dev/null
	cmp again.data $name.data
done

equal "$(sql ibs.db 'SELECT time, sample_period, cnt_ctl, opcurcnt, comp_to_ret_ctr, tag_to_ret_ctr, data_source,
	st_op, mem_width_bytes, op_rip_hex, dc_linaddr_hex, branch_target_hex FROM ibs_op')" \
	'10|10000000|1|158|2|11|local node cache|1|4|0xffffffff81000000|0x7000|'
equal "$(sql ibs.db 'SELECT sample_period, fetch_lat, fetch_comp, page_size, rand_en, ic_miss, itlb_refill_lat FROM ibs_fetch')" \
	'1048560|7|1|4K|1|0|5'
contains ibs.err 'too short for ibs_op'
equal "$(sql ibs.db "SELECT count FROM diagnostics WHERE kind = 'payloads_not_decoded'")" 1

view='"tp_x""; DROP TABLE samples; --_it'\''s %s"'
equal "$(sql odd-names.db "SELECT cpu, field_cpu, \"a\"\");--\", \"select\", field_true, text, array ->> 0, hex(bytes),
	typeof(outside) FROM $view")" '5|1|2|3|4|hi|-2|FFFE00|null'
equal "$(sql odd-names.db "SELECT group_concat(name || ':' || type) FROM pragma_table_info('tp_never_sampled')")" \
	seq:INTEGER,time:INTEGER,cpu:INTEGER,tid:INTEGER,a:INTEGER,common_flags:INTEGER,common_preempt_count:INTEGER,common_pid:INTEGER
! sql odd-names.db 'INSERT INTO tp_never_sampled(a) VALUES (1)' 2>refusal || die 'an insert was not refused'
contains refusal 'is derived: edit samples'
# Recordings may have hundreds of idle tracepoints, so those are kept small.
equal "$(sql odd-names.db "SELECT count(*) FROM sqlite_schema WHERE tbl_name = 'tp_never_sampled'")" 2

calls() {
	sql syscalls.db 'SELECT tid, name, enter_time, duration, ret FROM syscalls ORDER BY seq' | paste -sd' '
}
equal "$(calls)" '7|close|100|5|-9 7|close|200|5|-9 7|close|300|| 8||400|5|-9'
contains syscalls.err 'records were lost while they ran'
sql syscalls.db 'UPDATE samples SET time = 450 WHERE time = 405'
# What is left of the first two calls must not become one.
sql syscalls.db 'DELETE FROM samples WHERE time IN (105, 200, 300)'
equal "$(calls)" '7|close|100|| 8||400|50|-9'
sql syscalls.db 'UPDATE samples SET raw = zeroblob(20) WHERE time = 450'
equal "$(calls)" '7|close|100|| 8||400||'

source_of() {
	sql ibs.db "UPDATE samples SET data_src = $1 WHERE time = 10;
		SELECT op, level, result, remote, hops, snoop, locked, tlb_level, tlb_result, blocked, region FROM data_sources"
}
equal "$(source_of 0x1e05080021)" '|||0|||||||'
equal "$(source_of 0x1e31080024)" 'store|||0||||L1|miss||'
equal "$(source_of 0x68100142)" 'load|L1|hit|0||none|0|L1 L2|hit||'
equal "$(source_of 0x8042)" 'load|any cache|hit|1|||0||||'
equal "$(source_of 0x25a7a02800042)" 'load|RAM|hit|1|socket|HITM forward|1|||data|memory 1'
