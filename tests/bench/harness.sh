#!/bin/bash
# The benchmark shows a figure only for a command that worked. Stand-ins play our programs and the peers.
# shellcheck source=tests/support/lib.sh
source "$(dirname "$0")/../support/lib.sh"
[[ $(type -P time) ]] || skip "GNU time is not installed"

mkdir ours peers inputs
export BENCH_DIR=$PWD/inputs BENCH_RUNS=2 PATH=$PWD/peers:$PATH
head -c 1000000 /dev/zero >inputs/small.data
echo '5 samples' >inputs/small.about

# stand_in PATH SCRIPT
stand_in() {
	printf '#!/bin/sh\n%s\n' "$2" >"$1"
	chmod +x "$1"
}

bench() {
	BENCH_ONLY=$1 "$SOURCE/tests/bench/run.sh" ours
}

stand_in peers/perf "echo $PWD/peers"
# shellcheck disable=SC2016
{
	stand_in ours/perf2sqlite 'head -c "${DATABASE_BYTES:-1}" /dev/zero >"$4"'
	stand_in ours/sqlite2perf 'true'
	stand_in ours/perf2proto 'echo partial >"$4"; echo out of luck >&2; exit 1'
	stand_in ours/proto2perf 'echo whole >"$4"'
}

fails 1 'perf2proto failed on small: out of luck' bench '^time .* small'
contains fails.out '\| perf2sqlite \| small \| [0-9.]+ s, [0-9]+ MB \| perf-script \| [0-9.]+ s, [0-9]+ MB \| at least 2 \| [0-9.]+ \|'
# In turn: it wrote nothing, it exited with 1, its input was not made, and it does not exist.
for program in sqlite2perf perf2proto proto2perf perf2pprof; do
	contains fails.out "\| $program \| small \| FAILED \|.*\| at least 2 \| +\| +\|$"
done

DATABASE_BYTES=2400000 bench 'size .* small' >table
contains table '\| 2.4 MB \| recording \| 1.0 MB \|.*\| 2.40 \| met \|'
DATABASE_BYTES=2600000 bench 'size .* small' >table
contains table '\| 2.60 \| \*\*missed\*\* \|'

cp inputs/small.data inputs/flat.data
cp inputs/small.about inputs/flat.about
bench 'flat export-to-sqlite' >table
contains table '\| export-to-sqlite \| not installed \| at least 40 \| +\| +\|$'

fails 1 'matches no row' bench nothing
