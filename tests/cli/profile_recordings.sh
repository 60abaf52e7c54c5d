# Each way of recording gives perf's totals and whole stacks.
source "$(dirname "$0")/../support/lib.sh"
source "$SOURCE/tests/programs/resolve/judge.sh"
need gcc go
need_recording

build_busy busy

# has_totals NAME EVENT COUNT_TYPE SUM_TYPE
has_totals() {
	equal "$(pprof_total "$1.pprof" "$3") $(pprof_total "$1.pprof" "$4")" "$(perf_totals "$1.data" "$2")"
}

# Unlike events stay apart, whether they are sampled or read together. The busiest is the default.
perf record -q -N -e '{cpu-clock,page-faults}:S' -g -o group.data ./busy
perf record -q -N -e page-faults/period=20/ -e cpu-clock -F 999 -o two.data ./busy
for name in group two; do
	perf2pprof $name.data -o $name.pprof
	has_totals $name cpu-clock cpu_clock_samples cpu_clock
done
has_totals group page-faults page_faults_samples page_faults
has_totals two page-faults/period=20/ page_faults_period_20_samples page_faults_period_20
pprof -raw two.pprof >raw.txt
contains raw.txt ' page_faults_period_20/count cpu_clock_samples/count cpu_clock/nanoseconds\[dflt\]$'

perf record -q -N -e cpu-clock:u,cpu-clock:k --switch-events -g -o switches.data ./busy
perf2pprof switches.data -o switches.pprof
has_totals switches cpu-clock:u cpu_clock_u_samples cpu_clock_u
has_totals switches cpu-clock:k cpu_clock_k_samples cpu_clock_k

# Neither of these has build ids, so the files are known by their inodes.
record packed.data -z -g ./busy
perf2pprof packed.data -o packed.pprof
perf record -q -N -e cpu-clock -g -o - ./busy | tee piped.data | perf2pprof - -o piped.pprof
for name in packed piped; do
	has_totals $name cpu-clock samples cpu
	same_counts $name.data $name.pprof "${TAB}spin\$"
done
perf2pprof piped.data -o stored.pprof
perf2pprof - -o again.pprof < <(cat piped.data)
cmp again.pprof piped.pprof
equal "$(stacks piped.pprof)" "$(stacks stored.pprof)"

# Unwinding reaches main, also from the kernel, at least as often as perf's does.
build_busy frameless -fomit-frame-pointer
record dwarf.data -F 500 -m 8M --call-graph dwarf,4096 ./frameless
perf2pprof dwarf.data -o dwarf.pprof
has_totals dwarf cpu-clock samples cpu
stacks dwarf.pprof >stacks.txt
contains stacks.txt '^(mix \(inline\);)?spin;spin_and_exit;ends_in_call;main;.*;_start;$'
contains stacks.txt '(ksys|vfs)_read;.*;read_random;main;'
ours=$(pprof -top -sample_index=0 dwarf.pprof | awk '$6 == "main" { print $4 }')
theirs=$(perf script -i dwarf.data --no-inline -F ip,sym | awk '$2 == "main" { count++ } END { print count + 0 }')
((ours >= theirs)) || die "main is in $ours stacks, and in $theirs of perf's"

# Inputs merge, and share their binaries.
perf2pprof packed.data piped.data dwarf.data -o merged.pprof
equal "$(pprof_total merged.pprof cpu)" \
	$(($(pprof_total packed.pprof cpu) + $(pprof_total piped.pprof cpu) + $(pprof_total dwarf.pprof cpu)))
equal "$(pprof_counts merged.pprof)" "$(for name in packed piped dwarf; do pprof_counts $name.pprof; done | sum_by_name)"
equal "$(pprof -raw merged.pprof | grep -c " $PWD/busy ")" 1
