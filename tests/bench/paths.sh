#!/bin/bash
# Times what run.sh does not: how the programs scale on made-up extremes, and the other paths that a user can take.
#
#   paths.sh BUILD_DIRECTORY
#
# BENCH_DIR and BENCH_ONLY are as for run.sh; a row is matched by its first column. Each command runs once.
set -euo pipefail
export LC_ALL=C
HERE=$(realpath "$(dirname "$0")")
BUILD=$(realpath "$1")
INPUTS=$(realpath -m "${BENCH_DIR:-$BUILD/build/bench}")
PATH=$BUILD:$BUILD/tests/bench:$PATH
mkdir -p "$INPUTS"
WORK=$(mktemp -d "$INPUTS/paths.XXXXXX")
trap 'rm -rf "$WORK"' EXIT
cd "$WORK"

wanted() {
	[[ $1 =~ ${BENCH_ONLY:-.} ]]
}

# cell COMMAND: a shell command's wall time and peak memory.
cell() {
	sync -f .
	command time -f '%e %M' -o figures bash -o pipefail -c "$1" >/dev/null 2>log || { cat log >&2 && exit 1; }
	awk '{ printf " %.2f s, %.0f MB |", $1, $2 * 1024e-6 }' figures
}

# shape NAME SAMPLES STACKS PROCESSES MAPPINGS EVENTS DEPTH
shape() {
	wanted "$1" || return 0
	synthesize in.data "${@:2}"
	printf '| %s | %s MB |' "$1" $(($(stat -c %s in.data) / 1000000))
	cell 'perf2pprof in.data -o out.pprof'
	cell 'perf2sqlite in.data -o out.db'
	cell 'sqlite2perf out.db -o out.data'
	cmp in.data out.data
	rm out.*
	cell 'perf2proto in.data -o out.pb'
	cell 'proto2perf out.pb -o out.data'
	cmp in.data out.data
	rm in.data out.*
	echo
}

# path NAME COMMAND
path() {
	wanted "path: $1" || return 0
	printf '| %s |' "$1"
	cell "$2"
	rm -f out.*
	echo
}

echo '| Shape | Input | perf2pprof | perf2sqlite | sqlite2perf | perf2proto | proto2perf |'
echo '|---|--:|--:|--:|--:|--:|--:|'
shape '1M samples over 50,000 stacks' 1000000 50000 10 100 1 20
shape '10M samples over the same' 10000000 50000 10 100 1 20
shape '21M samples: over 4 GiB' 21000000 50000 10 100 1 20
shape '10,000 processes' 100000 50000 10000 100 1 20
shape '100,000 processes' 1000000 500000 100000 100 1 20
shape '10,000 mappings' 100000 50000 10 10000 1 20
shape '100,000 mappings' 1000000 500000 10 100000 1 20
shape '100,000 of both' 1000000 500000 100000 100000 1 20
shape '1,000 events' 1000000 50000 10 100 1000 20
shape 'stacks 1,000 deep' 20000 10000 10 100 1 1000

wanted 'path: ' || [[ ${BENCH_ONLY:-} == path:* ]] || exit 0
"$HERE/record.sh" "$INPUTS" stacks
ln -s "$INPUTS/stacks.data" stacks.data
perfconv -q --mode pipe stacks.data -o pipe.data
perfconv -q --compress stacks.data -o zstd.data
perf2sqlite -q stacks.data -o stacks.db
perf2proto -q stacks.data -o stacks.pb
perf2pprof -q stacks.data -o stacks.pprof
cp stacks.db stale.db
sqlite3 stale.db "UPDATE comms SET comm = 'renamed' WHERE seq % 2"
pid=$(sqlite3 stacks.db 'SELECT pid FROM samples GROUP BY pid ORDER BY count(*) DESC LIMIT 1')

printf '\n| Path, on stacks | Figure |\n|---|--:|\n'
path 'perf.data to pprof' 'perf2pprof stacks.data -o out.pprof'
path 'the same with --jobs 1' 'perf2pprof --jobs 1 stacks.data -o out.pprof'
path 'from a pipe' 'cat pipe.data | perf2pprof - -o out.pprof'
path 'from a compressed recording' 'perf2pprof zstd.data -o out.pprof'
path 'from a database' 'perf2pprof stacks.db -o out.pprof'
path 'from a database with stale names' 'perf2pprof stale.db -o out.pprof'
path 'from a protobuf' 'perf2pprof stacks.pb -o out.pprof'
path 'three inputs merged' 'perf2pprof stacks.data stacks.data stacks.data -o out.pprof'
path 'one process' "perf2pprof --pid $pid stacks.data -o out.pprof"
path 'half the time, to perf.data' 'perfconv --time 0%-50% stacks.data -o out.data'
path '--compress' 'perfconv --compress stacks.data -o out.data'
path '--for-perf 6.1' 'perfconv --for-perf 6.1 zstd.data -o out.data'
path 'database to database' 'perf2sqlite stacks.db -o out.db'
path 'pprof to perf.data' 'pprof2perf stacks.pprof -o out.data'
path 'pprof to database' 'perf2sqlite stacks.pprof -o out.db'
for view in $(sqlite3 stacks.db "SELECT name FROM sqlite_schema WHERE type = 'view' ORDER BY name"); do
	# Views of what this recording lacks are empty.
	[[ $(sqlite3 stacks.db "SELECT 1 FROM $view LIMIT 1") ]] || continue
	path "the first 100,000 rows of $view" "sqlite3 stacks.db 'SELECT * FROM $view LIMIT 100000'"
done
