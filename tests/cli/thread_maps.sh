# Thread maps are assembled, repaired, edited and split again.
source "$(dirname "$0")/../support/lib.sh"
need sqlite3
MAPS=$FIXTURES/thread-maps

# Prints "misc count" for each THREAD_MAP record of a little-endian file, from its bytes.
parts() {
	od -An -v -tu2 -w2 "$1" | awk '
		{ word[NR % 6] = $1 }
		NR > 5 && word[(NR + 1) % 6] == 73 && word[(NR + 2) % 6] == 0 && $1 == 0 &&
			word[(NR + 4) % 6] == 16 + 24 * word[(NR + 5) % 6] { print word[(NR + 3) % 6], word[(NR + 5) % 6] }' |
		uniq -c | awk '{ printf "%s%dx(%d %d)", (NR > 1 ? " " : ""), $1, $2, $3 }'
}

tids() {
	sql "$1" 'SELECT tid FROM thread_map_entries WHERE tid IS NOT NULL ORDER BY position'
}

counts() {
	sql "$1" "SELECT tid, comm, event, count FROM stat_per_thread WHERE ${2:-1} ORDER BY 1, 3"
}

echo "each size is split as the convention says, and comes back"
perf2sqlite -q "$MAPS/split-record-3000.data" -o template.db
while read -r size expected; do
	cp template.db sized.db
	sql sized.db "DELETE FROM thread_map_entries;
		WITH RECURSIVE n(i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM n LIMIT $size)
		INSERT INTO thread_map_entries (map_id, position, tid, comm)
		SELECT (SELECT seq FROM thread_maps), -3 * i, 1000000 - i, 'thread-' || i FROM n"
	sqlite2perf -f sized.db -o sized.data
	equal "$(parts sized.data)" "$expected"
	for stored in stored.db stored.pb; do
		perfconv -qf sized.data -o $stored
		perfconv -f $stored -o back.data
		cmp sized.data back.data
	done
	equal "$(sql stored.db 'SELECT count(*), total(tid = 1000001 - '"$size"' + position) FROM thread_map_entries')" "$size|$size.0"
done <<'END'
0 1x(0 0)
1 1x(0 1)
2729 1x(0 2729)
2730 1x(1 2729) 1x(0 1)
5458 1x(1 2729) 1x(0 2729)
5459 2x(1 2729) 1x(0 1)
250000 91x(1 2729) 1x(0 1661)
END

# name, threads, known threads, what stderr says
while read -r name total known message; do
	echo "$name"
	perf2sqlite -f --symbols none "$MAPS/$name" -o a.db 2>said.txt
	equal "$(sql a.db 'SELECT count(*), count(tid) FROM thread_map_entries')" "$total|$known"
	[[ $total != 3000 ]] || diff <(tids a.db) <(head -n "$known" "$MAPS/tids-3000.txt")
	sqlite2perf -qf a.db -o repaired.data
	if [[ -z $message ]]; then
		lacks said.txt 'thread map'
		cmp "$MAPS/$name" repaired.data
		continue
	fi
	contains said.txt "$message"
	perf2sqlite -f --symbols none repaired.data -o b.db 2>said.txt
	lacks said.txt 'thread map'
	equal "$(sql b.db 'SELECT count(*), count(tid) FROM thread_map_entries')" "$total|$known"
	diff <(sql a.db 'SELECT thread, val FROM stats') <(sql b.db 'SELECT thread, val FROM stats')
	[[ $name != stat* ]] || equal "$(sql b.db 'SELECT count(DISTINCT thread) FROM stats')" "$total"
	[[ $name != record* ]] || equal "$(sql b.db "SELECT count(*) FROM thread_map_entries WHERE comm = ''")" 0
	sqlite2perf -qf b.db -o again.data
	cmp repaired.data again.data
done <<'END'
stat-2729.data 2729 2729
split-stat-3000.data 3000 3000
split-record-3000.data 3000 3000
record-3000.data 3000 3000 all 3000 threads were rebuilt
record-3000.pipe.data 3000 3000 all 3000 threads were rebuilt
stat-3000.data 3000 270 2730 of 3000 threads are lost
stat-3000.pipe.data 3000 270 2730 of 3000 threads are lost
stat-2730.data 2730 0 wrote no thread map
END

echo "counts stay with their thread"
perf2sqlite "$MAPS/split-stat-3000.data" -o stat.db
sqlite2perf stat.db -o split.data 2>said.txt
contains said.txt 'needs a perf that assembles them'
counts stat.db 'tid % 3 != 0' >expected.txt
cp stat.db edited.db
sql edited.db 'DELETE FROM thread_map_entries WHERE tid % 3 = 0; UPDATE thread_map_entries SET position = -position'
sqlite2perf edited.db -o fewer.data
perf2sqlite fewer.data -o fewer.db
counts fewer.db >actual.txt
same_lines expected.txt actual.txt

echo "selection trims the map and its counts"
chosen=$(sed -n '2p;2900p' "$MAPS/tids-3000.txt" | paste -sd,)
perf2sqlite --tid "$chosen" split.data -o chosen.db
equal "$(tids chosen.db | paste -sd,)" "$chosen"
diff <(counts stat.db "tid IN ($chosen)") <(counts chosen.db)
perf2sqlite -f --comm no-such-thread split.data -o chosen.db
equal "$(sql chosen.db 'SELECT count(*) FROM thread_map_entries' 'SELECT count(*) FROM stats')" $'0\n0'
fails 1 'use --tid' perf2sqlite --pid 1 split.data -o never.db
fails 1 'at most 2729 threads.*--tid' perfconv --for-perf 6.1 split.data -o never.data
perfconv --for-perf 6.1 "$MAPS/split-record-3000.data" -o older.data 2>said.txt
contains said.txt 'cut from 3000 threads to 2729'
equal "$(parts older.data)" '1x(0 2729)'

echo "a map with no final record"
offset=$(LC_ALL=C grep -obUaP '\x49\0\0\0\0\0\x78\x19\x0f\x01' split.data | cut -d: -f1)
printf '\1' | dd of=split.data bs=1 seek=$((offset + 4)) conv=notrunc status=none
fails 1 'final record is missing.*--salvage' perf2sqlite split.data -o never.db
perf2sqlite --salvage split.data -o salvaged.db 2>said.txt
contains said.txt 'final record'
diff <(tids salvaged.db) "$MAPS/tids-3000.txt"
