# Runs the fuzz targets from seeds that it makes, and from tests/fuzz/inputs, which keeps what once failed.
#   FUZZ_SECONDS  how long each runs; by default each makes a short, repeatable pass
#   FUZZ_TARGETS  which, such as "perf_data proto"; by default all
# An input that fails is left in the build tree as fuzz-TARGET-*.
source "$(dirname "$0")/../support/lib.sh"
need_recording -e sched:sched_switch
need cc go objcopy sqlite3

targets=${FUZZ_TARGETS:-$(cd "$SOURCE/tests/fuzz" && ls fuzz_*.c | sed 's/^fuzz_//; s/\.c$//')}
for source in "$SOURCE"/tests/fuzz/fuzz_*.c; do
	mkdir "$(basename "$source" .c | cut -d_ -f2-)"
done

seed_recordings() {
	perf record -q -N -B -e sched:sched_switch,sched:sched_process_exec,raw_syscalls:sys_enter -c 8 -g -o traced.data true
	perf record -q -N -B -e '{cpu-clock,page-faults}:S' -c 40 --user-regs -d --switch-events -o - true >perf_data/grouped
	perf stat record -e task-clock -o perf_data/counted true 2>/dev/null
	cp "$FIXTURES"/*.data traced.data perf_data
	perfconv -q --compress --to perf "$FIXTURES/big-endian.data" -o perf_data/compressed
	for recording in perf_data/*; do
		perf2proto -q "$recording" -o "proto/${recording#*/}"
		perf2pprof -q "$recording" -o - | gunzip >"pprof/${recording#*/}"
	done
	perf2sqlite -q traced.data -o traced.db
	sql traced.db "SELECT writefile('tracing_data/traced', data) FROM tracing_data" >/dev/null
}

seed_binaries() {
	for version in 4 5; do
		cc -O2 -gdwarf-$version -shared -fPIC -nostdlib -Wl,-z,noseparate-code -o elf/dwarf-$version "$SOURCE/tests/programs/symbols/inlines.c"
		for section in info abbrev aranges line str line_str str_offsets addr ranges rnglists; do
			objcopy --dump-section .debug_"$section"=section elf/dwarf-$version unused 2>/dev/null || true
			size=$(stat -c %s section 2>/dev/null || echo 0)
			printf '%b' "$(printf '\\x%02x\\x%02x' $((size % 256)) $((size / 256)))"
			[[ ! -f section ]] || { cat section && rm section; }
		done >debug_info/dwarf-$version
	done
	go build -o go-program "$SOURCE/tests/programs/symbols/inlines.go"
	objcopy --dump-section .gopclntab=go_table/whole go-program unused
}

seed_recordings
seed_binaries
for target in $targets; do
	limit=-runs=$([[ $target == database ]] && echo 100 || echo 2000)
	[[ -z ${FUZZ_SECONDS:-} ]] || limit=-max_total_time=$FUZZ_SECONDS
	[[ ! -d $SOURCE/tests/fuzz/inputs/$target ]] || cp "$SOURCE/tests/fuzz/inputs/$target"/* "$target"
	"$BUILD/tests/fuzz/fuzz_$target" "$limit" -seed=1 -timeout=60 -len_control=0 -max_len="$([[ $target == perf_data ]] && echo 40000 || echo 0)" -artifact_prefix="$BUILD/fuzz-$target-" \
		"$PWD/$target" 2>log.txt || die "fuzz_$target: $(tail -n 60 log.txt)"
	echo "fuzz_$target: $(grep DONE log.txt | cut -c1-60); $(tail -n 1 log.txt)"
done
