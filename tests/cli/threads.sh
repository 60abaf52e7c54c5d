# Every threaded path gives the same bytes as one thread does. CI also runs this under ThreadSanitizer.
source "$(dirname "$0")/../support/lib.sh"
source "$SOURCE/tests/support/recording.sh"
need_recording -e raw_syscalls:sys_enter

perf record -q -e cpu-clock -F 10000 -g -o a.data sh -c 'for i in 1 2 3 4 5 6; do ./workload; done; cc -c -o w.o "$0"' \
	"$SOURCE/tests/programs/core/workload.c"
record dwarf.data -e cpu-clock --call-graph dwarf
perf record -q -N -e 'raw_syscalls:*' -m 8M -o calls.data dd if=/dev/zero of=/dev/null count=20000 status=none
perf2sqlite -q a.data -o a.db
perf2proto -q a.data -o a.pb
perf2pprof -q a.data -o a.pprof
for input in a.data dwarf.data calls.data "$FIXTURES/thread-maps/stat-2729.data" a.db a.pb a.pprof; do
	for suffix in db pprof pb data; do
		perfconv -qf --jobs 1 "$input" -o one.$suffix
		perfconv -qf --jobs 4 "$input" -o four.$suffix
		cmp one.$suffix four.$suffix
	done
done
perf2pprof -qf --jobs 1 a.data calls.data a.db -o one.pprof
perf2pprof -qf --jobs 4 a.data calls.data a.db -o four.pprof
cmp one.pprof four.pprof
fails 1 'File too large' bash -o pipefail -c '(ulimit -f 3000; perf2sqlite --jobs 4 calls.data -o never.db) 2>&1 | cat >&2'
fails 1 'No space left' perf2proto --jobs 4 dwarf.data -o /dev/full
fails 1 'No space left' perf2pprof --jobs 4 a.data -o /dev/full
