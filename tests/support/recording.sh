# Sourced, after lib.sh, by tests that record the workload and let perf judge.
# shellcheck shell=bash
need cc sqlite3
need_recording
cc -O1 -g -fno-omit-frame-pointer -pthread -o workload "$SOURCE/tests/programs/core/workload.c"

# record OUTPUT [perf record options]
record() {
	rm -rf "$1"
	perf record -q -F 2000 -o "$@" ./workload 2>record.err || die "perf record $*: $(cat record.err)"
}

# script FILE [perf script options]: its lines, with single spaces.
script() {
	perf script --ns -i "$@" 2>script.err | awk 'NF { $1 = $1; print }' || die "perf script -i $*: $(cat script.err)"
}

# Every sample with its names and stack, as one line each.
samples_of() {
	perf script --ns -F comm,pid,tid,time,event,period,ip,sym,dso -i "$@" 2>script.err |
		awk '/^\t/ { $1 = $1; printf " | %s", $0; next } NF { $1 = $1; printf "%s%s", n++ ? "\n" : "", $0 } END { if (n) print "" }' |
		sort || die "perf script -i $*: $(cat script.err)"
}
