# The views on the fixtures and on rows put in by hand, and the schema's reference.
source "$(dirname "$0")/../support/lib.sh"
source "$SOURCE/tests/support/views.sh"

for file in "$FIXTURES"/*.data "$FIXTURES"/thread-maps/split-*.data; do
	views_work "$file"
done

perf2sqlite -q "$FIXTURES/little-endian.data" -o a.db

# The tables are a promise. After a deliberate change, run this test with PERFCONV_UPDATE_SCHEMA=1.
sql a.db "SELECT sql || ';' FROM sqlite_schema WHERE type = 'table' AND name != 'sqlite_sequence' ORDER BY name" >tables.sql
[[ -z ${PERFCONV_UPDATE_SCHEMA:-} ]] || cp tables.sql "$FIXTURES"
same_lines tables.sql "$FIXTURES/tables.sql"
for name in $(sql a.db "SELECT name FROM sqlite_schema WHERE type IN ('table', 'view') AND name != 'sqlite_sequence'"); do
	contains "$SOURCE/docs/schema.md" "\`$name\`"
done

for table in stack_paths call_keys unedited_totals function_totals; do
	fails 19 "$table is derived" sql a.db "DELETE FROM $table"
done

# The same fields mean other things on each architecture.
sql a.db "DELETE FROM samples WHERE seq > (SELECT min(seq) FROM samples)" \
	"UPDATE events SET sample_regs_user = 0x840010101, sample_regs_intr = 1 << 7" \
	"UPDATE samples SET regs_user = '[1,2,3,4,-1]', regs_intr = '[16]', var1_dw = 5, var2_w = 6, var3_w = 7, misc = 0x4001,
		callchain = x'ffffffffffffff80ffffffff81000010fffffffffffffe000000000000000000'"
on() {
	sql a.db 'DELETE FROM arch' "INSERT INTO arch (arch) VALUES ('$1')" "$2" | xargs
}
registers='SELECT kind, name, value_hex FROM sample_registers ORDER BY kind, bit'
equal "$(on i686 "$registers")" 'intr|SP|0x10 user|AX|0x1 user|IP|0x2 user|R8|0x3 user|reg30|0x4 user|XMM1_HI|0xffffffffffffffff'
equal "$(on aarch64 "$registers")" 'intr|x7|0x10 user|x0|0x1 user|x8|0x2 user|x16|0x3 user|lr|0x4 user|reg35|0xffffffffffffffff'
details='SELECT cpumode, exact_ip, weight, ins_lat, retire_lat, p_stage_cyc FROM sample_details'
equal "$(on x86_64 "$details")" 'kernel|1|5|6|7|'
equal "$(on ppc64le "$details")" 'kernel|1|5|6||7'
equal "$(on s390x "$details")" 'kernel|1|5|||'
equal "$(sql a.db 'SELECT position, address_hex, marker FROM callchain_entries' | xargs)" \
	'0|0xffffffffffffff80|kernel 1|0xffffffff81000010| 2|0xfffffffffffffe00|user 3|0x0|'

sql a.db 'INSERT INTO lost (id, lost) VALUES (0, 3), (0, 4)' 'INSERT INTO lost_samples (misc, lost) VALUES (0, 5), (32768, 9)'
equal "$(sql a.db 'SELECT event = (SELECT name FROM events), lost_records, lost_samples, filtered_samples FROM lost_counts')" '1|7|5|9'

sql a.db 'UPDATE samples SET time = 1500000007' 'INSERT INTO clock_data VALUES (1, 1, 86400000000000, 500000000)'
equal "$(sql a.db 'SELECT utc FROM wall_clock')" '1970-01-02 00:00:01.000000007'
equal "$(sql a.db "SELECT value FROM header WHERE key IN ('arch', 'last_sample_time')" | xargs)" 's390x 1500000007'

# A made-up off-CPU time is no time.
sql a.db 'UPDATE samples SET time = -4294967295'
equal "$(sql a.db 'SELECT count(*), count(time) FROM sample_view' 'SELECT count(*) FROM thread_timeline' | xargs)" '1|0 0'

# An off-CPU sample's payload has its thread (7, 8), how long it was blocked (4096) and its call chain.
perf2sqlite -q "$FIXTURES/little-endian.data" -o off.db
sql off.db "UPDATE events SET type = 1, config = 10, name = 'offcpu-time', sample_type = sample_type | 1024" \
	"UPDATE samples SET raw = x'07000000080000000010000000000000010000000000000000104000000000000000000000000000ffffffff'"
perf2sqlite -q off.db -o rebuilt.db
equal "$(sql rebuilt.db 'SELECT DISTINCT event, pid, tid, period FROM sample_view')" 'offcpu-time|7|8|4096'
totals_are_right rebuilt.db
