# Holds profiles against perf, pprof and llvm-addr2line. Source it after lib.sh.
# shellcheck shell=bash
PROGRAMS=$SOURCE/tests/programs/resolve
TAB=$'\t'

# build_busy OUTPUT [compiler options]
build_busy() {
	gcc -O1 -g -fno-omit-frame-pointer -fPIE -pie -Wl,--build-id "$PROGRAMS/busy.c" -o "$@"
}

# record OUTPUT [perf record options] COMMAND...: it leaves the build-id cache alone.
record() {
	perf record -q -N -e cpu-clock -F 3000 -o "$@" >/dev/null
}

# It never looks at the binaries itself, and hides nothing.
pprof() {
	go tool pprof -symbolize=none -nodefraction=0 -nodecount=100000 "$@"
}

# Sums lines of COUNT <tab> NAME by name.
sum_by_name() {
	awk -F'\t' '$1 > 0 { sum[$2] += $1 } END { for (name in sum) print sum[name] "\t" name }' | sort -k2
}

# pprof_counts PROFILE [pprof options]: the samples in each named function.
pprof_counts() {
	pprof -top -noinlines -sample_index=0 "${@:2}" "$1" |
		sed -nE 's/^ *([0-9]+) +[0-9.e-]+% +[0-9.e-]+% +[0-9]+ +[0-9.e-]+% +(.*)$/\1\t\2/p' |
		{ grep -Ev "$TAB(\[[^ ]*\]|<unknown>)\$" || true; } | sum_by_name
}

# perf_counts RECORDING [perf report options]: the same from perf.
perf_counts() {
	perf report -i "$@" --stdio --no-children --no-inline -g none -F sample,sym 2>/dev/null |
		sed -nE 's/^ *([0-9]+) +\[.\] +(.*[^ ]) *$/\1\t\2/p' | grep -Ev "$TAB(0x[0-9a-f]+|0+)\$" | sum_by_name
}

# same_counts RECORDING PROFILE PATTERN: for the functions that match, as perf picks among aliases by its version.
same_counts() {
	perf_counts "$1" | grep -E -- "$3" >perf.counts
	pprof_counts "$2" | grep -E -- "$3" >pprof.counts
	same_lines perf.counts pprof.counts
}

# same_counts_in RECORDING DATABASE PROFILE DSO: every function of one binary.
same_counts_in() {
	perf_counts "$1" --dsos "$(basename "$4")" >perf.counts
	sql -tabs "$2" "SELECT count(*), symbol FROM sample_view WHERE dso = '$4' AND symbol NOT NULL GROUP BY 2" |
		sum_by_name >sql.counts
	same_lines perf.counts sql.counts
	pprof_counts "$3" >pprof.counts
	equal "$(grep -Fxvf pprof.counts perf.counts || true)" ""
}

# pprof_total PROFILE TYPE: the exact sum of a sample type.
pprof_total() {
	pprof -raw "$1" | awk -v type="$2" '
		previous == "Samples:" { for (i = 1; i <= NF; i++) if (index($i, type "/") == 1) column = i }
		/^Locations/ { exit }
		column && /^ *[-0-9 ]+:/ { sum += $column }
		{ previous = $0 }
		END { printf "%.0f\n", sum }'
}

# perf_totals RECORDING EVENT: its count of samples and its sum of periods.
perf_totals() {
	perf script -i "$1" -G -F event,period | awk -v event="$2:" '$2 == event { count++; sum += $1 }
		END { printf "%d %.0f\n", count, sum }'
}

# stacks PROFILE [pprof options]: each stack on one line, leaf first, as "leaf;caller;".
stacks() {
	pprof -traces -sample_index=0 "${@:2}" "$1" | awk '
		/^-+\+-+$/ { if (stack) print stack; stack = ""; started = 1; next }
		started && !/^ *[a-z_]+:  / { stack = stack substr($0, 14) ";" }'
}

# same_lines_as_llvm PROFILE PROGRAM: the file and line of every frame of the main binary, inlined ones too.
same_lines_as_llvm() {
	local start offset text_offset text_address address
	pprof -raw "$1" >raw.txt
	read -r start offset < <(sed -nE 's|^1: (0x[0-9a-f]+)/0x[0-9a-f]+/(0x[0-9a-f]+) .*|\1 \2|p' raw.txt)
	read -r text_offset text_address < <(readelf -lW "$2" | awk '$1 == "LOAD" && / E 0x/ { print $2, $3 }')
	awk '/^Locations/ { inside = 1; next } /^Mappings/ { exit }
		inside && $1 ~ /^[0-9]+:$/ { address = $3 == "M=1" ? $2 : "" }
		address && match($0, /[^ \/]+:[1-9][0-9]*(:[0-9]+)? s=[0-9]+/) {
			split(substr($0, RSTART, RLENGTH), parts, /[: ]/)
			print address, parts[1] ":" parts[2]
		}' raw.txt | while read -r address place; do
		printf '0x%x %s\n' $((address - start + offset - text_offset + text_address)) "$place"
	done >ours.lines
	cut -d' ' -f1 ours.lines | uniq | llvm-addr2line -a -i -s -e "$2" |
		awk '/^0x/ { address = $1; next } $1 !~ /:[0?]$/ { print address, $1 }' >llvm.lines
	same_lines ours.lines llvm.lines
	[[ -n $(cut -d' ' -f1 ours.lines | uniq -d) ]] || die "no location has an inlined call"
}
