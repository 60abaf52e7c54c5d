# Every threaded path gives the same bytes as one thread does. CI also runs this under ThreadSanitizer.
source "$(dirname "$0")/../support/lib.sh"
source "$SOURCE/tests/support/recording.sh"

perf record -q -e cpu-clock -F 10000 -g -o a.data sh -c 'for i in 1 2 3 4 5 6; do ./workload; done; cc -c -o w.o "$0"' \
	"$SOURCE/tests/programs/core/workload.c"
record dwarf.data -e cpu-clock --call-graph dwarf
perf2sqlite -q a.data -o a.db
perf2proto -q a.data -o a.pb
for input in a.data dwarf.data a.db a.pb; do
	for suffix in db pprof pb data; do
		perfconv -qf --jobs 1 $input -o one.$suffix
		perfconv -qf --jobs 4 $input -o four.$suffix
		cmp one.$suffix four.$suffix
	done
done
fails 1 'No space left' perf2proto --jobs 4 dwarf.data -o /dev/full
fails 1 'No space left' perf2pprof --jobs 4 a.data -o /dev/full
