# Every edit takes effect or is refused with a message that names table, row and column.
source "$(dirname "$0")/../support/lib.sh"
need sqlite3

for order in little big; do
	perf2sqlite -q "$FIXTURES/$order-endian.data" -o $order.db
	sqlite2perf $order.db -o $order.data
	cmp "$FIXTURES/$order-endian.data" $order.data
done
for query in 'SELECT time, pid, tid, cpu, ip, period, hex(callchain) FROM samples' 'SELECT * FROM pmu_caps' \
	'SELECT pid, start, len, filename, build_id FROM mmaps' 'SELECT * FROM events'; do
	sql little.db "$query" >little.txt
	sql big.db "$query" >big.txt
	same_lines little.txt big.txt
done
perf2sqlite "$FIXTURES/future.data" -o future.db 2>said.txt
contains said.txt 'type 200'
contains said.txt 'feature 60'
sqlite2perf future.db -o future.data
cmp "$FIXTURES/future.data" future.data
perfconv --for-perf 6.1 future.db -o older.data 2>said.txt
contains said.txt 'cut from 144 bytes to 128'
perf2sqlite -q older.data -o older.db
equal "$(sql older.db 'SELECT size FROM events' 'SELECT count(*) FROM opaque_records' 'SELECT count(*) FROM samples')" $'128\n0\n10'
perf2sqlite -q "$FIXTURES/thread-maps/stat-2729.data" -o stat.db

echo "an attr that overstates its size comes back as it was"
printf '\310' | dd of=future.data bs=1 seek=$(($(od -An -tu8 -j24 -N8 future.data) + 4)) conv=notrunc status=none
perf2sqlite -qf future.data -o future.db
equal "$(sql future.db 'SELECT size FROM events')" 200
sqlite2perf -f future.db -o edited.data
cmp future.data edited.data

BASE=big.db
edit() {
	cp $BASE edited.db
	sql edited.db "$1"
}

# takes EDIT QUERY EXPECTED: as seen after regenerating the recording and converting it again.
takes() {
	edit "$1"
	sqlite2perf -qf edited.db -o edited.data
	perf2sqlite -qf edited.data -o again.db
	equal "$(sql again.db "$2" | paste -sd' ')" "$3"
}

# rejected EDIT MESSAGE: by the conversion. refused EDIT MESSAGE: by the database itself.
rejected() {
	edit "$1"
	fails 1 "edited.db: $2" sqlite2perf edited.db -o never.data
	[[ ! -e never.data ]]
}

refused() {
	cp $BASE edited.db
	! sql edited.db "$1" 2>said.txt || die "accepted: $1"
	contains said.txt "$2"
}

first=$(sql big.db 'SELECT min(seq) FROM samples')
sample="(event_id, time, pid, tid, cpu, ip, period) SELECT event_id, time, pid, tid, cpu, ip, 77 FROM samples WHERE seq = $first"

takes 'UPDATE samples SET period = 12345' 'SELECT DISTINCT period FROM sample_view' 12345
takes "UPDATE samples SET pid = -1, ip = -2 WHERE seq = $first" "SELECT pid, ip FROM samples WHERE seq = $first" '-1|-2'
takes "UPDATE samples SET seq = 5000, period = 9 WHERE seq = $first" 'SELECT period FROM samples ORDER BY seq DESC LIMIT 1' 9
takes 'DELETE FROM samples' 'SELECT count(*) FROM samples' 0
takes "INSERT INTO samples $sample; INSERT INTO comms (pid, tid, comm) VALUES (1, 1, 'last')" \
	"SELECT seq - (SELECT seq FROM samples WHERE period = 77) FROM comms WHERE comm = 'last'" 1
takes "INSERT INTO comms (seq, pid, tid, comm) VALUES (-5, 1, 1, 'first')" "SELECT seq FROM comms WHERE comm = 'first'" 1
takes "INSERT INTO mmaps (pid, tid, start, len, pgoff, filename, build_id) VALUES (1, 1, 0, 1, 0, '/new', 'ABCD')" \
	"SELECT record_type, build_id, mmap_build_id, prot FROM mmaps WHERE filename = '/new'" '10|abcd|1|5'
takes "INSERT INTO switches (next_prev_pid) VALUES (4)" 'SELECT record_type, next_prev_pid FROM switches' '15|4'
takes "INSERT INTO opaque_records (type, bytes) VALUES (300, x'0102030405060708')" 'SELECT type, hex(bytes) FROM opaque_records' '300|0102030405060708'
takes "UPDATE comms SET comm = 'it''s \"a\"' || char(10) || 'é'" "SELECT DISTINCT hex(comm) FROM comms" 69742773202261220AC3A9
takes "UPDATE comms SET comm = CAST(x'61ff' AS TEXT)" 'SELECT DISTINCT comm, hex(substr(comm_raw, 1, 3)) FROM comms' 'a�|61FF00'
takes "UPDATE events SET name = 'renamed', sigtrap = 1, sig_data = 5" 'SELECT name, sigtrap, sig_data, desc_attr FROM events' 'renamed|1|5|'
takes "INSERT INTO events (name, type, config) VALUES ('more', 1, 2)" 'SELECT name FROM events WHERE config = 2 AND size = 128' more
takes "DELETE FROM pmu_caps; INSERT INTO pmu_caps (pmu, name, value) VALUES ('b', 'x', '1'), ('cpu', 'y', '2'), ('a', 'z', '3'), ('b', 'w', '4')" \
	"SELECT pmu || name || value FROM pmu_caps" 'cpuy2 bx1 bw4 az3'
takes "DELETE FROM hostname; DELETE FROM features WHERE name = 'PMU_CAPS'" "SELECT count(*) FROM features WHERE id IN (3, 31)" 0
takes "DELETE FROM cmdline; INSERT INTO cmdline (arg) VALUES ('a'), ('b')" 'SELECT arg FROM cmdline' 'a b'
takes "INSERT INTO cpu_maps (map_type, cpus) VALUES (0, ' [1, 65535] ')" 'SELECT cpus FROM cpu_maps' '[1,65535]'
takes "INSERT INTO build_ids (build_id, filename) SELECT 'ab', max(filename) FROM mmaps; UPDATE mmaps SET filename = '/moved'" \
	"SELECT DISTINCT filename FROM build_ids" /moved

rejected "UPDATE samples SET pid = 4294967296 WHERE seq = $first" "samples: row with seq $first: pid: 4294967296 is out of range"
rejected "UPDATE samples SET time = NULL WHERE seq = $first" "samples: row with seq $first: time: is not set"
rejected "UPDATE samples SET phys_addr = 1 WHERE seq = $first" "samples: row with seq $first: phys_addr: is set, but"
rejected "UPDATE samples SET misc = 65536 WHERE seq = $first" "samples: row with seq $first: misc: is out of range"
rejected "UPDATE samples SET event_id = 9 WHERE seq = $first" "samples: row with seq $first: event_id: there is no event 9"
rejected "UPDATE samples SET event_id = NULL WHERE seq = $first" "samples: row with seq $first: event_id: is not set"
rejected 'DELETE FROM events' '.*row with seq [0-9]+: '
rejected 'INSERT INTO samples (event_id) VALUES (1)' 'samples: row with seq [0-9]+: ip: is not set'
rejected "UPDATE mmaps SET filename = hex(zeroblob(40000))" 'mmaps: row with seq [0-9]+: filename: .*64 KiB'
rejected "UPDATE mmaps SET build_id = hex(zeroblob(21)) WHERE build_id IS NOT NULL" 'mmaps: row with seq [0-9]+: build_id: has 21 bytes'
rejected "UPDATE mmaps SET build_id = 'xyz' WHERE build_id IS NOT NULL" 'mmaps: row with seq [0-9]+: build_id: is not whole pairs'
rejected "UPDATE mmaps SET record_type = 3" 'mmaps: row with seq [0-9]+: record_type'
rejected "UPDATE comms SET comm = CAST(x'610062' AS TEXT)" 'comms: row with seq [0-9]+: comm: holds a NUL'
rejected 'UPDATE events SET precise_ip = 4' 'events: row with id 1: precise_ip: 4 is out of range'
rejected 'UPDATE events SET config4 = 1' 'events: row with id 1: config4: is set, but'
rejected "INSERT INTO event_ids VALUES (9, 0, 1)" 'event_ids: row with event_id 9, position 0: event_id'
rejected "INSERT INTO sample_branches (seq, position) VALUES (1, 0)" 'sample_branches: row with seq 1, position 0: seq'
rejected "INSERT INTO cpu_maps (map_type, cpus) VALUES (0, '[70000]')" 'cpu_maps: row with seq [0-9]+: cpus: is not a JSON array'
rejected "INSERT INTO hostname (hostname) VALUES ('second')" 'hostname: has more than one row'
rejected "INSERT INTO pmu_caps (pmu, name) VALUES ('cpu', 'x')" 'pmu_caps: row with position [0-9]+: value: is not set'
rejected "INSERT INTO opaque_records (type, bytes) VALUES (71, x'0000000000000009')" 'opaque_records: row with seq [0-9]+: payload'
rejected "INSERT INTO event_updates (type, id, scale) VALUES (1, 0, 'big')" 'event_updates: row with seq [0-9]+: scale: is not a number'
rejected 'PRAGMA user_version = 2' 'was made by a newer perfconv'
rejected 'DROP TABLE comms' 'comms: no such table'
rejected 'DROP TABLE lost; CREATE VIEW lost AS SELECT 1' 'lost: .*view'

refused "UPDATE samples SET period = 'many'" 'samples.period'
refused 'UPDATE samples SET stack_id = stack_id + 1' 'derived: edit ip'
refused 'DELETE FROM stacks' 'stacks is derived: edit samples'
refused 'UPDATE sample_view SET period = 1' 'sample_view is derived: edit samples'
refused 'UPDATE recording SET pipe_mode = 1' 'use the options --mode'

echo "an edit of attribution marks the names stale, and converting again clears that"
stale="SELECT count(*) FROM diagnostics WHERE kind = 'stale'"
edit 'UPDATE samples SET period = 1'
equal "$(sql edited.db "$stale")" 0
for change in 'UPDATE samples SET ip = ip + 1' "UPDATE mmaps SET filename = '/other'" "UPDATE comms SET comm = 'other'"; do
	edit "$change"
	equal "$(sql edited.db "$stale")" 1
	perf2sqlite -qf edited.db -o rebuilt.db
	equal "$(sql rebuilt.db "$stale")" 0
done
equal "$(sql rebuilt.db 'SELECT DISTINCT comm FROM sample_view')" other

echo "a changed string leaves no trace in any padding"
edit "UPDATE comms SET comm = 'x', comm_raw = CAST('x' || x'00' || 'secret' AS BLOB)"
sqlite2perf -f edited.db -o edited.data
lacks edited.data secret

BASE=stat.db
rejected "UPDATE thread_map_entries SET comm = 'seventeen-letters'" 'thread_map_entries: row with id 0: comm: is longer'
rejected 'INSERT INTO thread_map_entries (map_id, position, tid) VALUES (-1, 0, 1)' 'thread_map_entries: row with id 2729: map_id'
rejected 'UPDATE stats SET thread = 9999' 'stats: row with seq [0-9]+: thread'
takes 'DELETE FROM stat_rounds' 'SELECT count(*) FROM stats' 0

echo "a database that is open in WAL mode is read whole, and not replaced"
cp big.db wal.db
sql wal.db 'PRAGMA journal_mode = WAL' >/dev/null
sqlite2perf -f wal.db -o edited.data
cmp edited.data big.data
[[ ! -e wal.db-wal ]]
sql wal.db 'UPDATE samples SET period = 31' '.system sqlite2perf -f wal.db -o edited.data' \
	'.system perf2sqlite -f big.data -o wal.db 2>said.txt; cp wal.db-wal saved-wal' >/dev/null
contains said.txt 'wal.db: is locked'
perf2sqlite -qf edited.data -o again.db
equal "$(sql again.db 'SELECT DISTINCT period FROM samples')" 31
mv saved-wal wal.db-wal
perf2sqlite -qf big.data -o wal.db
[[ ! -e wal.db-wal ]]
