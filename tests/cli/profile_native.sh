# A recording of several C and C++ processes has perf's samples, names and totals, and llvm's lines.
source "$(dirname "$0")/../support/lib.sh"
source "$SOURCE/tests/programs/resolve/judge.sh"
need gcc g++ go sqlite3 readelf llvm-addr2line
need_recording

build_busy busy
record perf.data -g sh -c './busy fork & ./busy; wait'
perf2sqlite -o perf.db
perf2pprof -o perf.pprof

perf script -G --ns -F tid,time,period,ip | tr -d '.:' | awk '{ sub(/^0+/, "", $2); print $1, $2, $3, $4 }' |
	sort >script.txt
sql -separator ' ' perf.db "SELECT tid, time, period, ltrim(ip_hex, '0x') FROM sample_view" | sort >view.txt
same_lines script.txt view.txt
same_counts_in perf.data perf.db perf.pprof "$PWD/busy"
equal "$(pprof_total perf.pprof samples) $(pprof_total perf.pprof cpu)" "$(perf_totals perf.data cpu-clock)"
same_lines_as_llvm perf.pprof busy

# The kernel has names, and leads to the user code that called it.
busiest=$(perf_counts perf.data --dsos '[kernel.kallsyms]' | sort -rn | sed -n '1s/.*\t//p')
same_counts perf.data perf.pprof "$TAB$busiest\$"
stacks perf.pprof >stacks.txt
contains stacks.txt '(ksys|vfs)_read;.*;main;'

# A child that only forked keeps its parent's maps, and copies of a PIE at two addresses are one binary.
contains stacks.txt '^(mix \(inline\);)?spin;in_child;main;'
pprof -raw perf.pprof >raw.txt
equal "$(grep -c " $PWD/busy " raw.txt)" 1
contains raw.txt "^1: .* $PWD/busy $(readelf -n busy | awk '/Build ID/ { print $3 }') \[FN\]\[FL\]\[LN\]\[IN\]"
contains raw.txt '\[kernel.kallsyms\]_s?text'
contains raw.txt '^samples/count cpu/nanoseconds\[dflt\]$'
contains raw.txt '^Period: 333333$'
contains raw.txt "^Time: $(date -r perf.data +%Y)"
contains raw.txt '^Duration: [0-9]'
equal "$(sql perf.db "SELECT count(DISTINCT pid) FROM sample_view WHERE symbol = 'spin'")" 3

# A call that ends its function is still that function's, and has its line.
contains stacks.txt 'spin;spin_and_exit;ends_in_call;main;'
equal "$(sql perf.db "SELECT DISTINCT line FROM stack_frames WHERE function = 'ends_in_call' AND depth > 0")" \
	"$(grep -n 'the last call' "$PROGRAMS/busy.c" | cut -d: -f1)"

# Labels.
child=$(sql perf.db "SELECT pid FROM sample_view JOIN stack_frames USING (stack_id) WHERE function = 'in_child' LIMIT 1")
equal "$(pprof_counts perf.pprof -tagfocus="pid=$child" | grep "${TAB}spin$")" \
	"$(sql -tabs perf.db "SELECT count(*), symbol FROM sample_view WHERE symbol = 'spin' AND pid = $child")"
pprof -tags perf.pprof >tags.txt
contains tags.txt ': busy$'
perf2pprof --labels mode -o mode.pprof
pprof -tags mode.pprof >tags.txt
contains tags.txt ': kernel$'
lacks tags.txt 'pid'

perf2pprof --jobs 1 -o one.pprof
perf2pprof --jobs 5 -o five.pprof
cmp one.pprof five.pprof

g++ -O2 -g -fno-omit-frame-pointer -no-pie "$PROGRAMS/busy.cc" -o sorter
record sorter.data -g ./sorter
perf2sqlite sorter.data -o sorter.db
perf2pprof sorter.data -o sorter.pprof
same_counts_in sorter.data sorter.db sorter.pprof "$PWD/sorter"
contains perf.counts 'std::__introsort_loop<'
same_lines_as_llvm sorter.pprof sorter
