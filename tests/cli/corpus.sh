# Every public file has its listed number of samples and makes its listed round trip.
source "$(dirname "$0")/../support/lib.sh"
need sqlite3
need_corpus

count=0
while IFS=$'\t' read -r name samples trip _; do
	echo "$name"
	file=$CORPUS/$name
	perf2sqlite -qf --symbols none "$file" -o a.db
	equal "$(sql a.db 'SELECT count(*) FROM samples')" "$samples"
	equal "$(sql a.db 'SELECT count(*) FROM opaque_records WHERE type < 32768')" 0
	equal "$(sql a.db 'SELECT count(*) FROM features WHERE bytes IS NOT NULL AND (SELECT max(id) FROM features WHERE id < 256) < 128')" 0
	equal "$(sql a.db 'PRAGMA integrity_check')" ok
	sqlite2perf -qf a.db -o back.data
	if [[ $trip == bytes ]]; then
		cmp "$file" back.data
	else
		perfconv -qf --no-compress "$file" -o plain.data
		perfconv -qf --no-compress back.data -o plain-back.data
		cmp plain.data plain-back.data
		perf2sqlite -qf --symbols none back.data -o b.db
		equal "$(sql b.db 'SELECT compression FROM recording')" "$(sql a.db 'SELECT nullif(compression, 0) FROM recording')"
	fi
	count=$((count + 1))
done < <(tail -n +2 "$CORPUS/index.tsv")
((count > 0))
