# The programs' manners: usage, inputs of the wrong kind, and outputs that appear whole or not at all.
source "$(dirname "$0")/../support/lib.sh"
need sqlite3 gzip tar
mkdir work
cd work
export TMPDIR=$PWD
cp "$FIXTURES/little-endian.data" perf.data
cp "$FIXTURES/thread-maps/split-record-3000.data" large.data
chmod 600 perf.data

no_leftovers() {
	equal "$(find . -name '.perfconv-*' -o -name 'never*')" ''
}

for program in perfconv perf2sqlite perf2pprof perf2proto sqlite2perf proto2perf pprof2perf; do
	$program --help >help.txt
	contains help.txt "^Usage: $program .*"
	contains help.txt "^  .*$program "
	equal "$($program --version | cut -d' ' -f1,2)" "$program (perfconv)"
done
fails 1 'No space left' sh -c 'perfconv --help >/dev/full'

while IFS='|' read -r message arguments; do
	# shellcheck disable=SC2086
	fails 2 "$message" $arguments
	equal "$(wc -l <fails.err)" 1
done <<'END'
no output|perf2sqlite perf.data never.db
unknown option '--nonsense'|perf2sqlite --nonsense -o never.db
needs a value|perf2sqlite -o
names no format|perfconv -o never.txt
contradicts|perf2sqlite --to pprof -o never
not one of perf, sqlite|perfconv --to json -o never
not one of none, pid|perf2pprof --labels pid,colour -o never
not one of none, functions|perf2pprof --symbols all -o never
--jobs|perf2pprof --jobs 0 -o never
--pid: 'x'|perf2pprof --pid 1,x -o never
--cpu: '3-1'|perf2pprof --cpu 3-1 -o never
--time|perf2pprof --time 2,1 -o never
--time|perf2pprof --time 1.0000000001, -o never
--time|perf2pprof --time 60%/2 -o never
several inputs|perf2sqlite perf.data perf.data -o never.db
only for perf.data|perf2sqlite --compress -o never.db
the one known version is 6.1|perfconv --for-perf 5.4 -o never.data
END

echo "the name or the suffix chooses the format, and the content the reader"
while read -r suffix magic; do
	perfconv -q -o "out.$suffix"
	equal "$(head -c 2 "out.$suffix" | od -An -tx1 | tr -d ' ')" "$magic"
done <<'END'
data 5045
db 5351
sqlite 5351
pprof 1f8b
pgo 1f8b
pb.gz 1f8b
END
perfconv -o out.pb
mkdir 'é ü'
for input in out.db out.pb perf.data; do
	cp $input "é ü/a b?c#%41.txt"
	gzip -c $input >zipped
	pprof2perf -f -i "é ü/a b?c#%41.txt" -o "é ü/d e"
	cmp perf.data "é ü/d e"
	perfconv --mode file --to perf zipped -o - | cmp - perf.data
	perfconv --mode file --to perf - -o - <$input | cmp - perf.data
	perfconv --mode file --to perf <(cat zipped) -o - | cmp - perf.data
done
"$BUILD/libexec/perf_to_profile" -i perf.data -o linked -f -j 2>/dev/null
cmp linked out.pprof

echo "the same bytes whatever the number of threads"
for suffix in db pprof pb data; do
	perfconv -qf --jobs 1 large.data -o one.$suffix
	perfconv -qf --jobs 4 large.data -o four.$suffix
	cmp one.$suffix four.$suffix
	perfconv -qf - -o one.$suffix < <(cat large.data)
	perfconv -qf - -o four.$suffix < <(cat large.data)
	cmp one.$suffix four.$suffix
done

echo "inputs of the wrong kind"
: >empty
head -c 3000 perf.data >short
head -c 300 zipped >short.gz
echo 'workload 1234 5.678: 1000 cpu-clock: 401000 main (/bin/workload)' >script.txt
tar -cf archive.tar script.txt
printf 'BZh91AY&SY' >archive.tar.bz2
printf '\1\2\3\4\377\376' >noise
sql other.db 'CREATE TABLE samples (x)'
mkdir folder
while read -r input message; do
	fails 1 "^perf2pprof: $input: .*$message" perf2pprof "$input" -o never
	equal "$(wc -l <fails.err)" 1
done <<'END'
missing No such file
empty is empty
short cut short.*offset 3000.*--salvage
short.gz cut short
script.txt perf script
archive.tar perf archive
archive.tar.bz2 perf archive
noise is not a perf.data
other.db not one that perf2sqlite made
folder is a directory
/dev/zero is a device
END
fails 1 'standard input: is text' sh -c 'yes | perf2pprof - -o never'
fails 1 '--symfs nowhere: No such file' perf2pprof --symfs nowhere -o never
fails 1 'a\\x1b\[2J\\x0ab: cannot open' perf2pprof $'a\e[2J\nb' -o never
perf2sqlite --salvage short -o salvaged.db 2>said.txt
contains said.txt 'cut short'
equal "$(sql salvaged.db 'SELECT count(*) BETWEEN 1 AND 49 FROM samples')" 1
no_leftovers

echo "existing outputs"
cp out.db kept.db
fails 1 'already exists; -f' perf2sqlite -o kept.db
fails 1 'cut short' perf2sqlite -f short -o kept.db
cmp out.db kept.db
ln perf.data hard-link
fails 1 'is also the input' sqlite2perf -f perf.data -o hard-link
fails 1 'is also the input' sh -c 'sqlite2perf perf.data -o - >>perf.data'
fails 1 'swapped' perf2sqlite -f out.db -o perf.data
fails 1 'is a directory' perf2sqlite -f -o folder
fails 1 'cannot create' perf2sqlite -o missing/never.db
cmp perf.data out.data
ln -s kept.db soft-link
perf2proto -f -o soft-link
cmp kept.db out.pb

echo "an empty file and a FIFO are filled, not replaced"
exec 3<empty
fails 1 'cut short' perf2sqlite short -o empty
[[ ! -s empty ]]
perf2sqlite -q -o empty
cmp - out.db <&3
mkfifo fifo
cmp fifo out.db &
perf2sqlite -q -o fifo
wait $!
[[ -p fifo ]]

echo "privacy"
umask 022
equal "$(stat -c %a empty out.db out.pb out.pprof out.data | sort -u)" 600
for mode in 640 644; do
	chmod $mode perf.data
	perf2sqlite -qf -o out.db
	equal "$(stat -c %a out.db)" $mode
done
perf2sqlite -qf - -o out.db <perf.data
equal "$(stat -c %a out.db)" 600

echo "a write that fails at any point"
for suffix in db pprof pb data; do
	fails 1 'No space left' perfconv --to "$(sed 's/db/sqlite/; s/pb/proto/; s/data/perf/' <<<$suffix)" large.data -o /dev/full
	size_kib=$((($(stat -c %s one.$suffix) - 1) / 1024))
	for limit in $(seq 0 $((size_kib / 7 + 1)) $size_kib) $size_kib; do
		# stderr goes through a pipe, which the limit does not touch.
		fails 1 "never.$suffix: .*File too large" bash -o pipefail -c "(ulimit -f $limit; perfconv -q large.data -o never.$suffix) 2>&1 | cat >&2"
	done
done
fails 1 'standard output: .*Broken pipe' bash -o pipefail -c 'sqlite2perf large.data -o - | true'
no_leftovers

echo "signals"
cp out.db kept.db
for signal in INT TERM KILL; do
	env --default-signal perf2sqlite -f fifo -o kept.db & # A background job would ignore SIGINT.
	exec 4>fifo # This returns once the program has begun its output and opened its input.
	kill -$signal $!
	exec 4>&-
	wait $! 2>/dev/null || status=$?
	equal "$(kill -l "$status")" $signal
	cmp out.db kept.db
	[[ $signal == KILL ]] || no_leftovers
done
