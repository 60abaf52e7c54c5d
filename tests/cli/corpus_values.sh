# Wherever the installed perf reads a public file, if need be after --for-perf, our columns hold what it decodes.
source "$(dirname "$0")/../support/lib.sh"
source "$SOURCE/tests/support/values.sh"
need perf sqlite3
need_corpus

count=0
while IFS=$'\t' read -r name samples _ readable _ _ _ traits _; do
	# perf makes up samples from a hardware trace, or cannot decode it.
	[[ $traits != *auxtrace* ]] || continue
	echo "$name"
	file=$CORPUS/$name
	perf2sqlite -qf --symbols none "$file" -o a.db
	if [[ $readable == no ]]; then
		perfconv -qf --for-perf 6.1 "$file" -o older.data
		file=older.data
		equal "$(perf script -G -F tid -i $file | wc -l)" "$samples"
	fi
	agree_with_perf "$file" a.db
	equal "$(wc -l <samples.perf)" "$samples"
	count=$((count + 1))
done < <(tail -n +2 "$CORPUS/index.tsv")
((count > 0))
