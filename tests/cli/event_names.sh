# An event that the recording does not name gets the name that perf gives it.
source "$(dirname "$0")/../support/lib.sh"
need perf

perf2sqlite -q "$FIXTURES/little-endian.data" -o base.db

# check ASSIGNMENTS: for the event's row.
check() {
	cp base.db edited.db
	sql edited.db "UPDATE events SET exclude_guest = 1; UPDATE events SET $1; DELETE FROM features WHERE name = 'EVENT_DESC'"
	sqlite2perf -qf edited.db -o nameless.data
	lacks nameless.data cpu-clock
	perf2sqlite -qf nameless.data -o named.db
	equal "$(sql named.db 'SELECT name FROM events')" "$(perf evlist -i nameless.data)"
}

for config in {0..9}; do
	check "type = 0, config = $config"
	check "type = 1, config = $config"
done
for config in 0x0 0x10000 0x100 0x10100 0x200 0x10200 0x10001 0x2 0x3 0x4 0x5 0x6; do
	check "type = 3, config = $config"
done
check 'type = 4, config = 0x1a8'
for modifiers in exclude_kernel=1 exclude_user=1,exclude_hv=1 precise_ip=2 exclude_guest=0 exclude_guest=0,exclude_host=1 \
	exclude_guest=0,exclude_kernel=1,exclude_hv=1; do
	check "type = 0, config = 0, $modifiers"
done
