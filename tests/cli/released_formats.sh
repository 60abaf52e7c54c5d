# A database and a protobuf of each released format keep opening, whole.
source "$(dirname "$0")/../support/lib.sh"
need sqlite3 gzip

perf2sqlite -q "$SOURCE/examples/perf.data" -o today.db
named='SELECT count(*), count(symbol), count(DISTINCT symbol), sum(period) FROM sample_view'
equal "$(sql today.db 'SELECT count(symbol) > 100 FROM sample_view')" 1
for directory in "$FIXTURES"/format-*; do
	for stored in recording.db.gz recording.pb.gz; do
		perfconv -f "$directory/$stored" -o back.data
		cmp "$SOURCE/examples/perf.data/data" back.data
	done
	perf2sqlite -qf "$directory/recording.db.gz" -o rebuilt.db
	equal "$(sql rebuilt.db "$named")" "$(sql today.db "$named")"
done
