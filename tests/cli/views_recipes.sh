# Every recipe of docs/recipes.md works, and the one that scrubs leaves no secret in any output.
source "$(dirname "$0")/../support/lib.sh"
source "$SOURCE/tests/support/views.sh"
need_recording -e task:task_rename
MARKER=hush7marker

# Each block goes to a file named after its section, its number and its language.
awk '/^## / { section = $2 } /^```$/ { file = "" } file { print >file } /^```./ { file = sprintf("%s-%02d.%s", section, ++n, substr($0, 4)) }' \
	"$SOURCE/docs/recipes.md"
scrub=$(grep -l shared.data Edits-*.sh)

mkdir $MARKER
cp "$SOURCE/tests/programs/views/calls.c" $MARKER
cc -O1 -g -fno-omit-frame-pointer -o $MARKER/calls "$PWD/$MARKER/calls.c"
perf record -q -g -e cpu-clock -F 5000 -k mono --switch-events -o plain.data $MARKER/calls
perf2sqlite -q plain.data -o plain.db
samples=$(sql plain.db 'SELECT count(*) FROM samples')

cp plain.db perf.db
for recipe in Questions-*.sql; do
	[[ $(sql perf.db ".read $recipe") ]] || die "no answer from $(cat "$recipe")"
done
bash -e Questions-*.sh
contains perf.folded ';main;ping;spin [0-9]+$'

for recipe in Edits-*.sql; do
	cp plain.db perf.db
	sql perf.db ".read $recipe"
	sqlite2perf -q -f perf.db -o edited.data
	! cmp -s plain.data edited.data || die "no effect from $(cat "$recipe")"
	kept=$(perf script -G -F ip -i edited.data | wc -l)
	((kept > 0 && kept <= samples))
	equal "$kept" "$(sql perf.db 'SELECT count(*) FROM sample_view')"
done

for mode in file pipe; do
	options=(-q --call-graph 'dwarf,2048' -I -e cpu-clock/freq=2000/ -e task:task_rename)
	if [[ $mode == file ]]; then
		perf record "${options[@]}" -o secret.data $MARKER/calls $MARKER
	else
		perf record "${options[@]}" -o - $MARKER/calls $MARKER >secret.data
	fi
	perf2sqlite -q -f secret.data -o secret.db
	sql secret.db "UPDATE hostname SET hostname = '$MARKER'"
	for place in hostname.hostname cmdline.arg mmaps.filename comms.comm samples.raw samples.stack_user source_files.path; do
		equal "$place $(sql secret.db "SELECT count(*) > 0 FROM ${place%.*} WHERE instr(hex($place), hex('$MARKER'))")" "$place 1"
	done
	for suffix in data db pb pprof; do
		cp secret.db perf.db
		rm -f shared.*
		sed "s/shared.data/shared.$suffix/" "$scrub" | bash -e
		gzip -cdf shared.$suffix >unpacked
		lacks unpacked $MARKER
		perf2sqlite -q -f shared.$suffix -o check.db
		equal "$(sql check.db 'SELECT count(*) > 0 FROM sample_view')" 1
		[[ $mode$suffix != file@(db|pprof) ]] || contains unpacked pong
		[[ $suffix != data ]] || perf script -F ip -i shared.data >/dev/null
	done
done
