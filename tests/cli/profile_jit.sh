# Code that Node.js and Java compile as they run has perf's names and counts.
source "$(dirname "$0")/../support/lib.sh"
source "$SOURCE/tests/programs/resolve/judge.sh"
need node java javac go sqlite3
need_recording -e cpu-clock:u

# check NAME COMMAND...
check() {
	local map
	record "$1.data" -g "${@:2}"
	perf2sqlite "$1.data" -o "$1.db"
	perf2pprof "$1.data" -o "$1.pprof"
	map=$(sql "$1.db" "SELECT DISTINCT dso FROM sample_view WHERE dso GLOB '/tmp/perf-*.map'")
	same_counts "$1.data" "$1.pprof" fibonacci
	rm "$map"
	stacks "$1.pprof" >stacks.txt
	contains stacks.txt '^[^;]*fibonacci[^;]*;[^;]*fibonacci'
}

check node node --perf-basic-prof "$PROGRAMS/busy.js"
javac -d . "$PROGRAMS/Busy.java"
check java java -XX:+PreserveFramePointer -XX:+UnlockDiagnosticVMOptions -XX:+DumpPerfMapAtExit Busy
