#!/bin/bash
# Times what run.sh does not: how the programs scale on made-up extremes, and the other paths that a user can take.
#
#   paths.sh BUILD_DIRECTORY
#
# BENCH_DIR, BENCH_ONLY and BENCH_RUNS are as for run.sh. A shape is matched by its name, and a path by "path: NAME".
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

# cell COMMAND: a shell command's median wall time, and its peak memory then. One that writes a file ends in -o FILE.
cell() {
	local run start=$SECONDS
	rm -f figures
	for ((run = 0; run < ${BENCH_RUNS:-5} && SECONDS - start < 5; run++)); do
		[[ $1 != *' -o '* ]] || rm -f "${1##* -o }"
		sync -f .
		command time -f '%e %M' -a -o figures bash -o pipefail -c "$1" >/dev/null 2>log || { cat log >&2 && exit 1; }
	done
	sort -n figures | awk -v median=$(((run + 1) / 2)) 'NR == median { printf " %.2f s, %.0f MB |", $1, $2 * 1024e-6 }'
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

# path NAME COMMAND DIRECTORY...: a cell for each directory.
path() {
	local directory
	wanted "path: $1" || return 0
	printf '| %s |' "$1"
	for directory in "${@:3}"; do (cd "$directory" && cell "$2" && rm -f out.*); done
	echo
}

# prepare INPUT: a directory of that name, with the recording in each form.
prepare() (
	"$HERE/record.sh" "$INPUTS" "$1"
	mkdir "$1"
	cd "$1"
	ln -s "$INPUTS/$1.data" in.data
	perfconv -q --mode pipe in.data -o pipe.data
	perfconv -q --compress in.data -o zstd.data
	perf2sqlite -q in.data -o in.db
	perf2proto -q in.data -o in.pb
	perf2pprof -q in.data -o in.pprof
	cp in.db stale.db
	sqlite3 stale.db "UPDATE comms SET comm = 'renamed' WHERE seq % 2"
	sqlite3 in.db 'SELECT pid FROM samples GROUP BY pid ORDER BY count(*) DESC LIMIT 1' >busiest
)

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
KINDS=(stacks small tracepoints directory counts)
for kind in "${KINDS[@]}"; do prepare "$kind"; done

printf '\n| Path |%s\n|---|%s\n' "$(printf ' %s |' "${KINDS[@]}")" "$(printf -- '--:|%.0s' "${KINDS[@]}")"
while IFS=: read -r name command; do path "$name" "$command" "${KINDS[@]}" </dev/null; done <<'END'
perf.data to pprof: perf2pprof in.data -o out.pprof
the same with --jobs 1: perf2pprof --jobs 1 in.data -o out.pprof
from a pipe: cat pipe.data | perf2pprof - -o out.pprof
from a compressed recording: perf2pprof zstd.data -o out.pprof
from a database: perf2pprof in.db -o out.pprof
from a database with stale names: perf2pprof stale.db -o out.pprof
from a protobuf: perf2pprof in.pb -o out.pprof
three inputs merged: perf2pprof in.data in.data in.data -o out.pprof
perf.data to database: perf2sqlite in.data -o out.db
database to perf.data: sqlite2perf in.db -o out.data
database to database: perf2sqlite in.db -o out.db
--compress: perfconv --compress in.data -o out.data
--for-perf 6.1: perfconv --for-perf 6.1 zstd.data -o out.data
pprof to perf.data: pprof2perf in.pprof -o out.data
pprof to database: perf2sqlite in.pprof -o out.db
END

printf '\n| Path | stacks | small | tracepoints |\n|---|--:|--:|--:|\n'
while IFS=: read -r name command; do path "$name" "$command" stacks small tracepoints </dev/null; done <<'END'
one process: perf2pprof --pid "$(<busiest)" in.data -o out.pprof
half the time, to perf.data: perfconv --time 0%-50% in.data -o out.data
deleting a tenth of the samples: sqlite3 in.db BEGIN 'DELETE FROM samples WHERE seq % 10 = 0' ROLLBACK
moving every mapping: sqlite3 in.db BEGIN 'UPDATE mmaps SET filename = filename || 1' ROLLBACK
END

for kind in stacks tracepoints counts; do
	printf '\n| First 100,000 rows of | %s |\n|---|--:|\n' "$kind"
	for view in $(sqlite3 "$kind/in.db" "SELECT name FROM sqlite_schema WHERE type = 'view' ORDER BY name"); do
		# Views of what this recording lacks are empty.
		wanted "path: $view" && [[ $(sqlite3 "$kind/in.db" "SELECT 1 FROM $view LIMIT 1") ]] || continue
		path "$view" "sqlite3 in.db 'SELECT * FROM $view LIMIT 100000'" "$kind"
	done
done
