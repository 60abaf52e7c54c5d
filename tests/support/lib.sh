# Sourced by every command-line test. A test runs in an empty scratch directory, with the built programs
# first on PATH and a HOME of its own, and fails at the first command that fails.
# shellcheck shell=bash
set -Eeuo pipefail
trap 'echo "FAILED at ${BASH_SOURCE[0]}:$LINENO: $BASH_COMMAND" >&2' ERR

SOURCE=${PERFCONV_SOURCE:-$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)}
BUILD=${PERFCONV_BUILD:-$SOURCE}
# shellcheck disable=SC2034
FIXTURES=$SOURCE/tests/fixtures
SCRATCH=$(mktemp -d)
trap 'chmod -R u+w "$SCRATCH"; rm -rf "$SCRATCH"' EXIT
cd "$SCRATCH"
exec </dev/null # perf reads a pipe on stdin in place of perf.data.
export RUSTUP_HOME=${RUSTUP_HOME:-$HOME/.rustup} GOCACHE=${GOCACHE:-$BUILD/build/go-cache}
export PATH=$BUILD:$PATH HOME=$SCRATCH/home LC_ALL=C.UTF-8 PERF_PAGER=cat
unset DEBUGINFOD_URLS
mkdir "$HOME"

die() {
	echo "FAILED at line ${BASH_LINENO[-2]}: $*" >&2
	exit 1
}

# Skips the whole test, or fails it if PERFCONV_NO_SKIP is set.
skip() {
	[[ -z ${PERFCONV_NO_SKIP:-} ]] || die "would skip: $*"
	echo "skipped: $*"
	exit 77
}

need() {
	for program; do
		command -v "$program" >/dev/null || skip "$program is not installed"
	done
}

# Sets CORPUS to the directory of public test files, which is not part of the project.
need_corpus() {
	CORPUS=${PERFCONV_CORPUS:-}
	[[ -f $CORPUS/index.tsv ]] || skip "PERFCONV_CORPUS does not name the corpus"
}

# need_recording [perf record options]: skips unless perf may make such a recording here.
need_recording() {
	need perf
	perf record -q -N "${@:--ecpu-clock:k}" -o probe.data true >/dev/null 2>&1 || skip "perf may not record here"
	rm -f probe.data
}

# equal ACTUAL EXPECTED
equal() {
	[[ $1 == "$2" ]] || die "expected '$2', got '$1'"
}

# same_lines FILE FILE: they are equal and not empty.
same_lines() {
	[[ -s $1 ]] || die "$1 is empty"
	cmp -s "$1" "$2" || die "$1 and $2 differ: $(diff "$1" "$2" | head -20)"
}

# contains FILE PATTERN, lacks FILE PATTERN: extended regular expressions; the file may be binary.
contains() {
	grep -aEq -- "$2" "$1" || die "$1 lacks '$2': $(head -c 2000 "$1")"
}

lacks() {
	[[ -f $1 ]] || die "$1 does not exist"
	! grep -aEq -- "$2" "$1" || die "$1 holds '$2'"
}

# fails STATUS PATTERN COMMAND...: the command exits with STATUS and its stderr matches.
fails() {
	local status=0
	"${@:3}" >fails.out 2>fails.err || status=$?
	[[ $status == "$1" ]] || die "'${*:3}' exited with $status, not $1: $(cat fails.err)"
	contains fails.err "$2"
}

# sql DATABASE STATEMENT...
sql() {
	sqlite3 -batch -bail "$@"
}
