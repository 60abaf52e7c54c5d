# Names come from the file that ran, or not at all, and a database keeps them.
source "$(dirname "$0")/../support/lib.sh"
source "$SOURCE/tests/programs/resolve/judge.sh"
need gcc go sqlite3 ld.lld objcopy strip
need_recording -e cpu-clock:u

# has_stack INPUT [options]
has_stack() {
	perf2pprof -f -o out.pprof "$@"
	stacks out.pprof -noinlines >stacks.txt
	contains stacks.txt '^spin;spin_and_exit;ends_in_call;main;'
}

# Also pprof itself, when it looks for binaries, finds nothing to mislead it.
has_no_names() {
	perf2pprof -f -o out.pprof "$@" 2>messages.txt
	contains messages.txt "samples in $PWD/.* have no name"
	go tool pprof -top -nodefraction=0 out.pprof >top.txt 2>&1
	lacks top.txt ' (spin|impostor)$'
}

build_busy small -fuse-ld=lld
record lld.data -g ./small
has_stack lld.data

build_busy stripped
objcopy --only-keep-debug stripped stripped.debug
strip stripped
objcopy --add-gnu-debuglink=stripped.debug stripped
record stripped.data -g ./stripped
has_stack stripped.data

build_busy busy
perf record -q -e cpu-clock -g -o cached.data ./busy
record bare.data -B -g ./busy
mv "$HOME/.debug" cache
for name in cached bare; do
	perf2sqlite $name.data -o $name.db
	perf2pprof $name.data -o $name.pprof
done
mkdir -p "root$PWD"
mv busy "root$PWD"
build_busy busy -DSPIN=impostor

has_stack cached.data --buildid-dir cache
has_no_names cached.data
has_no_names bare.data
has_stack bare.data --symfs root

# A database needs no binaries, and gives the very same profile.
for name in cached bare; do
	perf2pprof $name.db -o stored.pprof -f
	cmp stored.pprof $name.pprof
done

# Its names obey --symbols too.
perf2pprof bare.db --symbols functions -o functions.pprof
equal "$(pprof_counts functions.pprof)" "$(pprof_counts bare.pprof)"
pprof -raw functions.pprof >raw.txt
lacks raw.txt 'busy\.c'

# After an edit, addresses are resolved again, and the stored names come first.
sql bare.db "UPDATE comms SET comm = 'renamed' WHERE comm = 'busy'"
has_stack bare.db
equal "$(pprof_counts out.pprof)" "$(pprof_counts bare.pprof)"
pprof -tags out.pprof >tags.txt
contains tags.txt ': renamed$'

# Only what the kept samples use is written.
sql cached.db "DELETE FROM samples WHERE seq IN (SELECT seq FROM sample_view WHERE dso IS NOT '$PWD/busy')"
has_stack cached.db
gzip -dc <out.pprof >plain.pb
lacks plain.pb 'kernel.kallsyms'

# Names that a database lacks can be filled in later, but only on someone's word.
perf2sqlite -q bare.data -o nameless.db
has_no_names nameless.db
has_stack nameless.db --symfs root

# An overwrite in place keeps the inode. Regenerated and copied recordings are younger than it.
cp "root$PWD/busy" overwritten
record early.data -B -k mono -g ./overwritten
record plain.data -B -g ./overwritten
has_stack plain.data
sleep 0.1
cat busy >overwritten
cp early.data copy.data
perf2proto plain.data -o plain.pb -f
proto2perf plain.pb -o regenerated.data
equal "$(stat -c %y plain.pb regenerated.data | uniq)" "$(stat -c %y plain.data)"
for input in copy.data plain.pb regenerated.data; do has_no_names $input; done

# perf lists only the build id of the second file.
perf record -q -e cpu-clock -k mono -g -o twice.data sh -c \
	"cat 'root$PWD/busy' >overwritten; ./overwritten; sleep 0.1; cat busy >overwritten; ./overwritten"
has_no_names twice.data

# Unmapped samples are kept and counted.
sql bare.db 'DELETE FROM mmaps'
perf2pprof bare.db -o unmapped.pprof 2>messages.txt
contains messages.txt "unmapped.*$(sql bare.db 'SELECT count(*) FROM samples')"
equal "$(pprof_total unmapped.pprof cpu)" "$(pprof_total bare.pprof cpu)"
equal "$(pprof_counts unmapped.pprof)" ""
