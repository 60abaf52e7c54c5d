# Input past a limit is refused quickly, in little memory. So is a count that the file has no room for.
source "$(dirname "$0")/../support/lib.sh"
need sqlite3 gzip timeout

# AddressSanitizer reserves terabytes of address space.
confine='ulimit -v 400000'
(eval "$confine" && perfconv --version) >/dev/null 2>&1 || confine=true

refused() {
	fails 1 "$1" timeout 60 bash -c "$confine; exec perf2sqlite --jobs 1 $2 -o never.db"
	equal "$(find . -name '.perfconv-*' -o -name never.db)" ''
}

# patched OFFSET HEX [FILE]: a fixture with those bytes.
patched() {
	cp "$FIXTURES/${3:-little-endian.data}" patched.data
	chmod u+w patched.data
	printf '%b' "$(sed 's/../\\x&/g' <<<"$2")" | dd of=patched.data bs=1 seek="$1" conv=notrunc status=none
}

word_at() {
	od -An -tu8 -j "$1" -N8 "$FIXTURES/little-endian.data" | tr -d ' '
}

attrs=$(word_at 24)
patched 32 0000000000000090
refused 'event [0-9]+: ' patched.data
patched $((attrs + $(word_at 16) - 8)) 00000000000000ff
refused 'event 1: cut short' patched.data
patched $((attrs + $(word_at 16) - 8)) 0000008000000000
truncate -s 3G patched.data
refused 'limit of 1 GiB' patched.data

# The thread of the first STAT record.
stat=$(LC_ALL=C grep -obUaP '\x4c\0\0\0\0\0\x30\0' "$FIXTURES/thread-maps/stat-2729.data" | sed -n '1s/:.*//p')
patched $((stat + 20)) feffff7f thread-maps/stat-2729.data
refused 'past the limit of 4194304' patched.data

# A pipe stream with one event too many.
printf '\100\0\0\0\0\0\110\0' >attr
head -c 64 /dev/zero >>attr
for _ in {1..17}; do cat attr attr >twice && mv twice attr; done
printf 'PERFILE2\20\0\0\0\0\0\0\0' | cat - attr >events.data
refused 'more than 65536 events' events.data

head -c 32M /dev/zero | gzip >zeros.gz
head -c 4096 "$FIXTURES/little-endian.data" | gzip >bomb.gz
for _ in {1..40}; do cat zeros.gz; done >>bomb.gz
refused 'grows more than 500-fold' bomb.gz

echo "running out of memory is an ordinary failure"
[[ $confine == true ]] || {
	perf2sqlite -q "$FIXTURES/little-endian.data" -o large.db
	sql large.db "INSERT INTO tracing_data VALUES (zeroblob(150000000))"
	refused 'out of memory' large.db

	# Wherever it strikes, in whichever thread, there is the whole result or none.
	for suffix in db pprof; do
		perfconv -qf "$SOURCE/examples/perf.data" -o whole.$suffix
		failures=0
		for ((limit = 16000; limit < 110000; limit += limit / 14)); do
			(ulimit -v $limit && perfconv --version) >/dev/null 2>&1 || continue
			status=0
			(ulimit -v $limit && exec timeout 60 perfconv -qf --jobs 3 "$SOURCE/examples/perf.data" -o tight.$suffix) 2>said.txt || status=$?
			if ((status == 0)); then
				cmp whole.$suffix tight.$suffix
				continue
			fi
			equal "$limit: $status $(wc -l <said.txt) $(find . -name '.perfconv-*')" "$limit: 1 1 "
			contains said.txt 'out of memory|creating thread'
			((++failures))
		done
		((failures > 0))
	done
}
