# On recordings of other machines, samples have the threads and binaries that perf gives them.
source "$(dirname "$0")/../support/lib.sh"
source "$SOURCE/tests/programs/resolve/judge.sh"
need perf go sqlite3
need_corpus

# attribution FILE: as lines of TID COMM DSO, in ours.txt and perf.txt.
attribution() {
	perf2sqlite -q -f --symbols none "$1" -o out.db
	sql -separator ' ' out.db "SELECT tid, comm, coalesce(dso, '[unknown]') FROM sample_view" | sort >ours.txt
	perf script -f -i "$1" -G --no-itrace -F comm,tid,ip,dso 2>/dev/null |
		sed -E 's/^ *(.*[^ ]) +(-?[0-9]+) +[0-9a-f]+ \((.*)\)$/\2 \1 \3/' | sort >perf.txt
}

compared=0
while IFS=$TAB read -r file samples _ perf_reads _; do
	[[ $samples -gt 0 ]] || continue
	perf2pprof -q -f "$CORPUS/$file" -o out.pprof
	pprof -top out.pprof >top.txt 2>&1
	# perf drops simpleperf's kernel map when it cannot check it.
	[[ $perf_reads == yes && $file == perf_data_converter/* && $file != *intel_pt* ]] || continue
	attribution "$CORPUS/$file"
	same_lines perf.txt ours.txt
	compared=$((compared + 1))
done < <(tail -n +2 "$CORPUS/index.tsv")
((compared > 20)) || die "only $compared files were compared"

# raw_of FILE
raw_of() {
	perf2pprof -q -f "$CORPUS/$1" -o out.pprof
	pprof -raw out.pprof >raw.txt
}

raw_of perf_data_converter/perf.data.hybrid_topology
contains raw.txt 'cpu_core_cycles[a-z_]*/count\[dflt\]'
raw_of perf_data_converter/perf.data.lost_samples-4.4
contains raw.txt '^Comment: 2 samples were lost'
contains raw.txt 'M=[0-9]+ \[lost\]'
raw_of simpleperf/perf_with_two_event_types.data
contains raw.txt '^cycles[A-Z_]*_samples/count cycles.* cpu_clock[A-Z_]*/nanoseconds'
raw_of simpleperf/perf_with_jit_symbol.data
contains raw.txt 'debuggable.MainActivity.1.run'
