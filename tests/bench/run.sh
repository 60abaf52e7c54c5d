#!/bin/bash
# Times each conversion beside its peer, and prints a Markdown table of the ratios and their goals.
#
#   run.sh BUILD_DIRECTORY
#
#   BENCH_DIR   where the inputs are recorded and kept (default: BUILD_DIRECTORY/build/bench)
#   BENCH_ONLY  a regular expression: only the rows whose "MEASURE OURS INPUT PEER" matches it, such as
#               'time perf2pprof stacks samply', '^memory' or 'sqlite.* flat'
#   BENCH_RUNS  how often a command runs (default: 5); none starts again once its runs have taken 5 seconds
#
# A time is the median wall time with the input in the page cache, and memory is the highest peak resident set.
# Peers that are not installed are left out. Exits with 1 if a command failed; a missed goal only shows in the table.
set -euo pipefail
export LC_ALL=C
unset DEBUGINFOD_URLS

HERE=$(dirname "$0")
BUILD=$(realpath "$1")
INPUTS=$(realpath -m "${BENCH_DIR:-$BUILD/build/bench}")
PROGRAMS=(perf2sqlite perf2pprof perf2proto sqlite2perf proto2perf pprof2perf)
REPEAT_LIMIT_US=5000000
for tool in time perf; do
	type -P "$tool" >/dev/null || { echo "run.sh: $tool is not installed" >&2 && exit 1; }
done
mkdir -p "$INPUTS"
OUTPUTS=$(mktemp -d "$INPUTS/run.XXXXXX")
trap 'rm -rf "$OUTPUTS"' EXIT

# By "TOOL INPUT". A tool has either a problem or its figures.
declare -A problem microseconds kibibytes bytes
# What each input that was asked for holds.
declare -A about=()
table=()
status=0

# The tool whose output a tool reads. The others read the recording.
declare -A SOURCE=(
	[sqlite2perf]=perf2sqlite [proto2perf]=perf2proto [pprof2perf]=perf2pprof
	[perf_to_profile+pprof]=perf_to_profile [perf_converter-from-proto]=perf_converter
	[function_totals]=perf2sqlite [call_edges]=perf2sqlite
	[function_totals-edited]=perf2sqlite [call_edges-edited]=perf2sqlite
	[recursive-query]=export-to-sqlite
)

# prepare TOOL FROM TO: sets `command`, and does what it needs done first. Returns 77 if the tool is not installed.
# A query writes its answer to TO.
prepare() {
	local tool=$1 from=$2 to=$3 script pprof caller
	case $tool in
	*-edited)
		cp "$from" "$to.db" && sqlite3 -bail "$to.db" 'DELETE FROM samples WHERE seq % 100 = 0' || return
		prepare "${tool%-edited}" "$to.db" "$to"
		return
		;;
	function_totals)
		command=(sqlite3 -bail "$from" ".output '$to'"
			'SELECT function, total_period FROM function_totals ORDER BY total_period DESC LIMIT 20')
		;;
	call_edges)
		caller=$(sqlite3 -bail "$from" 'SELECT quote(caller) FROM call_edges WHERE caller IS NOT NULL
			GROUP BY caller ORDER BY count(*) DESC, caller LIMIT 1') || return
		command=(sqlite3 -bail "$from" ".output '$to'" "SELECT callee, period FROM call_edges WHERE caller = $caller")
		;;
	recursive-query) command=(sqlite3 -bail "$from" ".output '$to'" ".read '$HERE/inclusive_totals.sql'") ;;
	perf-script) command=(perf script -i "$from") ;;
	perf-report) command=(perf report -i "$from" --stdio --no-children -g none) ;;
	export-to-sqlite)
		script=$(perf --exec-path)/scripts/python/export-to-sqlite.py
		[[ -f $script ]] || return 77
		command=(perf script -i "$from" -s "$script" "$to" all calls callchains)
		;;
	samply) command=(samply import --save-only -o "$to" "$from") ;;
	perf_to_profile) command=(perf_to_profile -i "$from" -o "$to") ;;
	perf_to_profile+pprof)
		# Go builds pprof on first use, which must not be timed.
		pprof=$(go tool -n pprof) || return 77
		command=("$pprof" -symbolize=local -proto -output "$to" "$from")
		;;
	perf_converter) command=(perf_converter -i "$from" -I perf -o "$to" -O proto) ;;
	perf_converter-from-proto) command=(perf_converter -i "$from" -I proto -o "$to" -O perf) ;;
	perf2pprof-functions) command=("$BUILD/perf2pprof" --symbols functions -f "$from" -o "$to") ;;
	*) command=("$BUILD/$tool" -f "$from" -o "$to") ;;
	esac
	# One of ours that is missing fails when it is run.
	[[ ${command[0]} == "$BUILD"/* ]] || type -P "${command[0]}" >/dev/null || return 77
}

# output_path TOOL INPUT. samply compresses, as it does by default, only under such a name.
output_path() {
	echo "$OUTPUTS/$2.$1$([[ $1 == samply ]] && echo .json.gz)"
}

# repeat KEY OUTPUT: runs `command` and stores its figures. Fails unless every run succeeds and writes OUTPUT.
repeat() {
	local key=$1 output=$2 times=() total=0 peak=0 start rss
	while ((${#times[@]} < ${BENCH_RUNS:-5} && total < REPEAT_LIMIT_US)); do
		rm -f "$output"
		start=${EPOCHREALTIME/./}
		command time -f %M -o "$OUTPUTS/rss" "${command[@]}" </dev/null >/dev/null || return 1
		times+=($((${EPOCHREALTIME/./} - start)))
		[[ -s $output || ${command[*]} != *"$output"* ]] || { echo "it wrote nothing" >&2 && return 1; }
		rss=$(<"$OUTPUTS/rss")
		((total += times[-1], peak = rss > peak ? rss : peak))
	done
	mapfile -t times < <(printf '%s\n' "${times[@]}" | sort -n)
	microseconds[$key]=$(((times[${#times[@]} / 2] + times[(${#times[@]} - 1) / 2]) / 2))
	kibibytes[$key]=$peak
	[[ ! -f $output ]] || bytes[$key]=$(stat -c %s "$output")
}

# measure TOOL INPUT: gives the tool its figures or its problem, once.
measure() {
	local tool=$1 input=$2 key="$1 $2" source=${SOURCE[$1]:-} from=$INPUTS/$2.data to command result=0
	[[ -z ${problem[$key]:-}${bytes[$key]:-}${microseconds[$key]:-} ]] || return 0
	if [[ $source ]]; then
		measure "$source" "$input"
		problem[$key]=${problem[$source $input]:-}
		[[ -z ${problem[$key]} ]] || return 0
		from=$(output_path "$source" "$input")
	fi
	to=$(output_path "$tool" "$input")
	echo "timing $tool on $input" >&2
	# sync keeps the writing back of earlier outputs out of this time.
	{ prepare "$tool" "$from" "$to" && cat "$from" >/dev/null && sync -f "$OUTPUTS" && repeat "$key" "$to"; } \
		2>"$OUTPUTS/log" || result=$?

	if ((result == 77)) || grep -q "No module named 'PySide" "$OUTPUTS/log"; then
		problem[$key]="not installed"
	elif ((result)); then
		problem[$key]=FAILED
		status=1
		tail -n 5 "$OUTPUTS/log" | sed "s/^/$tool failed on $input: /" >&2
	elif [[ $tool == "$source"+* ]]; then
		# The second step of a pair stands for both.
		((microseconds[$key] += ${microseconds[$source $input]}))
		((${kibibytes[$key]} > ${kibibytes[$source $input]})) || kibibytes[$key]=${kibibytes[$source $input]}
	fi
}

# have_input INPUT: records it if need be.
have_input() {
	local size
	if [[ ! -v about[$1] ]]; then
		"$HERE/record.sh" "$INPUTS" "$1" || status=1
		about[$1]="left out"
		if [[ -f $INPUTS/$1.data ]]; then
			size=$(stat -c %s "$INPUTS/$1.data")
			bytes[recording $1]=$size
			about[$1]="$(figure size "recording $1"), $(<"$INPUTS/$1.about")"
		fi
	fi
	[[ -f $INPUTS/$1.data ]]
}

# value MEASURE KEY: in seconds or megabytes.
value() {
	case $1 in
	time) echo "${microseconds[$2]}e-6" ;;
	memory) echo "$((${kibibytes[$2]} * 1024))e-6" ;;
	size) echo "${bytes[$2]}e-6" ;;
	esac
}

# figure MEASURE KEY: the value as the table shows it, or what went wrong.
figure() {
	if [[ ${problem[$2]:-} ]]; then
		echo "${problem[$2]}"
	elif [[ $1 == time ]]; then
		printf '%.3f s, %.0f MB\n' "$(value "$@")" "$(value memory "$2")"
	else
		printf '%.1f MB\n' "$(value "$@")"
	fi
}

# row MEASURE OURS INPUT PEER GOAL. For time and memory the ratio is the peer's over ours, and GOAL is its least. For
# size it is ours over the peer's, and GOAL is its most, with 1 MB to spare.
row() {
	local measure=$1 ours="$2 $3" peer="$4 $3" goal="at least $5" verdict='|'
	[[ "$1 $2 $3 $4" =~ ${BENCH_ONLY:-.} ]] && have_input "$3" || return 0
	measure "$2" "$3"
	measure "$4" "$3"
	[[ $measure != size ]] || goal="at most $5, plus 1 MB"
	if [[ -z ${problem[$ours]:-}${problem[$peer]:-} ]]; then
		verdict=$(awk -v measure="$measure" -v goal="$5" -v ours="$(value "$1" "$ours")" -v peer="$(value "$1" "$peer")" '
			BEGIN {
				ratio = measure == "size" ? ours / peer : peer / ours
				met = measure == "size" ? ours <= goal * peer + 1 : ratio >= goal
				printf "%.2f | %s", ratio, met ? "met" : "**missed**"
			}')
	fi
	table+=("| $1 | $2 | $3 | $(figure "$1" "$ours") | $4 | $(figure "$1" "$peer") | $goal | $verdict |")
}

# large MEASURE OURS PEER GOAL_ON_STACKS GOAL_ON_FLAT
large() {
	row "$1" "$2" stacks "$3" "$4"
	row "$1" "$2" flat "$3" "$5"
}

large time perf2pprof samply 4 4
large time perf2pprof perf_to_profile+pprof 15 10
row time perf2pprof stacks perf-script 3
large time perf2sqlite export-to-sqlite 15 40
large time perf2proto perf_converter 6 6
large time sqlite2perf perf_converter-from-proto 4 4
large time proto2perf perf_converter-from-proto 4 4
row time perf2pprof-functions dwarf samply 2
row time perf2sqlite tracepoints perf-script 2
for program in "${PROGRAMS[@]}"; do row time "$program" small perf-script 2; done
for view in function_totals call_edges; do
	row time "$view" stacks perf-report 5
	row time "$view-edited" stacks recursive-query 5
done
for program in "${PROGRAMS[@]}"; do large memory "$program" perf_to_profile 5 5; done
for input in stacks flat dwarf tracepoints small; do row size perf2sqlite "$input" recording 1.5; done

((${#about[@]})) || { echo "run.sh: BENCH_ONLY matches no row" >&2 && exit 1; }
echo '| Measure | Ours | Input | Our figure | Peer | Its figure | Goal for the ratio | Ratio | |'
echo '|---|---|---|--:|---|--:|---|--:|---|'
printf '%s\n' "${table[@]}" ''
for input in "${!about[@]}"; do echo "- $input: ${about[$input]}"; done | sort
echo "- machine: $(nproc) cores, $(uname -m), $(perf --version)"
exit "$status"
