# A debuginfod server, here a mock on the loopback interface, is asked only with --debuginfod.
source "$(dirname "$0")/../support/lib.sh"
source "$SOURCE/tests/programs/symbols/compare.sh"
need gcc nm strip
grep -q HAVE_DEBUGINFOD "$BUILD/Makefile" || skip "built without libdebuginfod"

gcc -O2 -g "$PROGRAMS/inlines.c" -Wl,--build-id -o whole
strip whole -o program
addresses whole 50 >addresses.txt
symbolize whole <addresses.txt >whole.txt

gcc "$PROGRAMS/server.c" -o server
coproc ./server whole requests.txt
read -r port <&"${COPROC[0]}"
export DEBUGINFOD_URLS=http://127.0.0.1:$port DEBUGINFOD_CACHE_PATH=$PWD/cache no_proxy=127.0.0.1

symbolize program <addresses.txt >found.txt
equal "$(cat found.txt requests.txt)" ""

symbolize --debuginfod program <addresses.txt >found.txt
same_lines found.txt whole.txt
contains requests.txt '^GET /buildid/[0-9a-f]{40}/debuginfo '
