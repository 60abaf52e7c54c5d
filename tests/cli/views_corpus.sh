# Every view answers for every file of the corpus, and those of hardware features agree with perf.
source "$(dirname "$0")/../support/lib.sh"
source "$SOURCE/tests/support/views.sh"
need_corpus
need perf

branch_files=0 memory_files=0
while IFS=$'\t' read -r file _ _ perf_reads _; do
	views_work "$CORPUS/$file"
	[[ $perf_reads == yes && $(sql any.db 'SELECT count(*) FROM samples WHERE data_src OR seq IN (SELECT seq FROM sample_branches)') != 0 ]] ||
		continue
	perf2sqlite -q -f --symbols none "$CORPUS/$file" -o any.db
	if [[ $(sql any.db 'SELECT count(*) FROM branch_summary') != 0 ]]; then
		perf report -D -i - <"$CORPUS/$file" 2>/dev/null >dump || perf report -f -D -i "$CORPUS/$file" >dump 2>/dev/null
		sed -nE 's/^\.{5} +[0-9]+: 0*([0-9a-f]+) -> 0*([0-9a-f]+) .*/0x\1 0x\2/p' dump | grep -vx '0x0 0x0' | sort | uniq -c |
			awk '{ print $2, $3, $1 }' | sort >theirs
		sql any.db -separator ' ' 'SELECT from_hex, to_hex, sum(count) FROM branch_summary GROUP BY 1, 2' | sort >ours
		same_lines ours theirs
		((++branch_files))
	else
		same_rows any.db 'SELECT sum(samples), max(max_weight) FROM memory_summary' \
			'SELECT count(*), max(coalesce(weight, var1_dw)) FROM samples WHERE data_src IS NOT NULL'
		((++memory_files))
	fi
done < <(tail -n +2 "$CORPUS/index.tsv")
((branch_files > 0 && memory_files > 0))
