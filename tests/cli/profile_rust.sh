# A Rust program has perf's counts and llvm's lines.
source "$(dirname "$0")/../support/lib.sh"
source "$SOURCE/tests/programs/resolve/judge.sh"
need rustc go readelf llvm-addr2line
need_recording -e cpu-clock:u

rustc -O -g -C force-frame-pointers=yes "$PROGRAMS/busy.rs" -o busy
record perf.data -g ./busy
perf2pprof -o busy.pprof
# An old perf cannot demangle every scheme, so this goes by the function's own name.
equal "$(pprof_counts busy.pprof | grep "${TAB}busy::checksum$" | cut -f1)" "$(perf_counts perf.data | grep checksum | cut -f1)"
same_lines_as_llvm busy.pprof busy
stacks busy.pprof >stacks.txt
contains stacks.txt 'fold.* \(inline\);busy::checksum;'
