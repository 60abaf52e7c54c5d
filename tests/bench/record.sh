#!/bin/bash
# Records the benchmark's inputs.
#
#   record.sh DIRECTORY INPUT...    INPUT is stacks, flat, dwarf, tracepoints, small, directory or counts
#
# Each becomes DIRECTORY/INPUT.data, unless that exists. INPUT.about says what it holds. Only processes started here
# are recorded. Their names also need perf's build-id cache and the JIT maps in /tmp: once those are cleared, or a
# workload's tool is upgraded, remove DIRECTORY.
set -euo pipefail
export WORKLOADS
WORKLOADS=$(realpath "$(dirname "$0")/workloads")
mkdir -p "$1"
cd "$1"
shift
export GOCACHE=$PWD/go-cache GOPROXY=off GOTOOLCHAIN=local CGO_ENABLED=0

# Each workload is named after the tool that it needs.
workload_go() {
	go build -a std
	go build -o reformat "$WORKLOADS/reformat.go"
	./reformat 8 "$(go env GOROOT)/src"
}

workload_node() {
	node --perf-basic-prof --no-logfile-per-isolate --logfile=node.log "$WORKLOADS/expressions.js" 7
}

workload_java() {
	java -XX:+PreserveFramePointer -XX:+UnlockDiagnosticVMOptions -XX:+DumpPerfMapAtExit "$WORKLOADS/Words.java" 8
}

workload_g++() {
	g++ -O1 -g -c -o templates.o "$WORKLOADS/templates.cc"
}

# About 130,000 system calls, with the context switches of a pipeline.
workload_dd() {
	find /usr/include -name '*.h' | sed -n 1,2000p | xargs -d '\n' -n 100 cat | wc
	dd if=/dev/urandom bs=512 count=20000 status=none | dd bs=512 status=none | cksum
}
export -f workload_go workload_node workload_java workload_g++ workload_dd

# record INPUT HERTZ ROUNDS 'TOOL...' [perf record options]: HERTZ is 0 for tracepoints.
record() {
	local input=$1 hertz=$2 rounds=$3 options=("${@:5}") tool present=() absent=() commands='' limit
	for tool in $4; do
		if command -v "$tool" >/dev/null; then present+=("$tool"); else absent+=("$tool"); fi
	done
	if ((${#present[@]} == 0)); then
		echo "$input is left out: it needs ${absent[*]}" >&2
		return
	fi
	if ((hertz)); then
		# Under a lower limit, more rounds give the same number of samples.
		limit=$(</proc/sys/kernel/perf_event_max_sample_rate)
		while ((hertz > limit)); do ((hertz /= 2, rounds *= 2)); done
		options+=(-e cpu-clock -F "$hertz")
	fi
	# The default ring overflows at these rates, but only root may lock a larger one.
	((EUID)) || options+=(-m 16M)
	while ((rounds--)); do commands+=$(printf 'workload_%s; ' "${present[@]}"); done

	echo "recording $input" >&2
	# A directory for each input, so that no recording replaces a binary that another one names.
	mkdir -p "$input.files"
	if ! perf record "${options[@]}" -o "$input.part" -- env -C "$input.files" bash -eo pipefail -c "$commands" \
		>/dev/null 2>"$input.log"; then
		echo "$input is left out: recording failed; see $PWD/$input.log" >&2
		rm -rf "$input.part"
		return
	fi
	perf report --stats -i "$input.part" | awk -v tools="${present[*]}${absent[*]:+ (not installed: ${absent[*]})}" \
		'/SAMPLE events/ && !seen++ { print $3 " samples of " tools }' >"$input.about"
	mv "$input.part" "$input.data"
}

# A hundred counters, read every millisecond.
record_counts() {
	echo "recording counts" >&2
	perf stat record -o counts.part -I 1 -e "cs$(printf ',cs%.0s' {2..100})" -- sleep 10 2>/dev/null
	mv counts.part counts.data
}

for input; do
	[[ ! -e $input.data ]] || continue
	case $input in
	stacks) record stacks 12000 1 'go node java g++' -g ;;
	flat) record flat 20000 1 'go node java g++' ;;
	dwarf) record dwarf 2000 3 g++ --call-graph dwarf ;;
	tracepoints) record tracepoints 0 4 dd -e 'raw_syscalls:*' -e sched:sched_switch -e sched:sched_wakeup ;;
	small) record small 1200 1 g++ -g ;;
	directory) record directory 20000 3 g++ -g --threads ;;
	counts) record_counts ;;
	*) echo "record.sh: no input is called $input" >&2 && exit 2 ;;
	esac
done
