#!/bin/sh
# Usage: ./quickstart.sh [RECORDING]   installs what is missing, builds, and converts a recording
#        ./quickstart.sh check         installs what is missing, builds, and runs the tests
set -eu

PACKAGES='autoconf automake gcc libc6-dev make pkg-config sqlite3 protobuf-c-compiler libdebuginfod-dev libdw-dev
libelf-dev libglib2.0-dev libiberty-dev liblzma-dev libprotobuf-c-dev libsqlite3-dev libxxhash-dev libzstd-dev zlib1g-dev'

fail() {
	echo "quickstart.sh: $*" >&2
	exit 1
}

install_packages() {
	if ! command -v apt-get >/dev/null; then
		echo "This is not Debian or Ubuntu. The build needs what they call:" "$@" >&2
		return
	fi
	missing=
	for package; do
		dpkg-query -W -f '${Status}' "$package" 2>/dev/null | grep -q 'ok installed' || missing="$missing $package"
	done
	[ -n "$missing" ] || return 0
	as_root=
	if [ "$(id -u)" != 0 ]; then
		command -v sudo >/dev/null || fail "there is no sudo here; as root, run: apt-get install$missing"
		as_root=sudo
	fi
	echo "Installing:$missing"
	$as_root apt-get update -qq
	# shellcheck disable=SC2086
	$as_root env DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends $missing >/dev/null
}

build() {
	echo "Building"
	[ -x configure ] || ./autogen.sh >quickstart.log 2>&1 || fail "$(cat quickstart.log)"
	{ [ -f Makefile ] && [ "$1" = convert ]; } || ./configure --quiet >quickstart.log 2>&1 || fail "$(cat quickstart.log)"
	make -s -j "$(nproc)" >quickstart.log 2>&1 || fail "$(cat quickstart.log)"
}

convert() {
	mkdir -p build
	./perf2sqlite -f "$1" -o build/quickstart.db
	./perf2pprof -qf build/quickstart.db -o build/quickstart.pprof
	echo
	sqlite3 -header -column build/quickstart.db "
		SELECT event, self_samples AS self, total_samples AS total, substr(coalesce(function, '[unknown]'), 1, 50) AS function, dso
		FROM function_totals ORDER BY self_samples DESC LIMIT 10"
	cat <<-END

		Wrote:
		  $PWD/build/quickstart.db     (open it with sqlite3; see docs/recipes.md)
		  $PWD/build/quickstart.pprof  (open it with go tool pprof)
	END
}

[ $# -le 1 ] || fail "usage: ./quickstart.sh [RECORDING | check]"
case ${1:-} in
-h | --help) sed -n '2,3s/^# //p' "$0" && exit ;;
check | '') recording=examples/perf.data ;;
*)
	[ -e "$1" ] || fail "$1: no such file"
	recording=$(realpath -- "$1")
	;;
esac
cd "$(dirname "$0")"
# shellcheck disable=SC2086
if [ "${1:-}" = check ]; then
	install_packages $PACKAGES libcmocka-dev
	build check
	make -s -j "$(nproc)" check
else
	install_packages $PACKAGES
	build convert
	convert "$recording"
fi
