# The commands that the manual shows do run, and its pages agree with --help. views_recipes.sh runs the recipes.
source "$(dirname "$0")/../support/lib.sh"
source "$SOURCE/tests/support/recording.sh"
need go man protoc
need_recording -e raw_syscalls:sys_enter

# What the pages take as given: an installation, a program, a running process and some files.
mkdir -p prefix/{libexec,share}/perfconv given
ln -s "$BUILD/libexec/perf_to_profile" prefix/libexec/perfconv
ln -s "$SOURCE"/proto/*.proto "$SOURCE/sql/views/export-to-sqlite.sql" prefix/share/perfconv
export PID=$$
record given/perf.data -e cpu-clock -g
(
	cd given
	cp ../workload program
	printf 'module example\ngo 1.21\n' >go.mod
	printf 'package main\nfunc main() {}\n' >main.go
	cp perf.data host1.data
	cp perf.data host2.data
	perf2sqlite -q -o yesterday.db
	perf2pprof -q -o heap.pprof
	perf2pprof -q "$FIXTURES/profileme.data" -o alpha.pprof
	cp yesterday.db ibs.db
)

for page in "$SOURCE"/README.md "$SOURCE"/docs/{commands,pprof,protobuf,raw-samples,schema,stat}.md; do
	name=$(basename "$page" .md)
	cp -r given "$name"
	[[ $name != protobuf ]] || cp given/heap.pprof protobuf/cpu.pprof
	[[ $name != schema ]] || cp given/yesterday.db schema/perf.db
	# Not every machine counts cycles. Go would rebuild its whole library with the profile, so it only plans that.
	sed -n '/^```sh$/,/^```$/{/^```/!p}' "$page" |
		sed "s|/usr/local|$PWD/prefix|; s/^perf record -g/& -e cpu-clock/; s/go build/& -n/" >"$name.sh"
	[[ -s $name.sh ]]
	(cd "$name" && bash -e -o pipefail "../$name.sh") >"$name.out" 2>"$name.err" || die "$page: $(tail "$name.err")"
	lacks "$name.err" '^(Parse |Runtime )?[Ee]rror'
done
contains README.out '^[1-9][0-9]*\|[0-9]+\|spin\|.*/workload$'
contains README.out '% +spin$'
contains raw-samples.out '^clock_nanosleep\|[1-9]'

options() {
	grep -oE -- '--[a-z][a-z-]+' | sort -u
}

perfconv --help | options >help.txt
MANWIDTH=1000 man --warnings -E ascii -l "$SOURCE/docs/man/perfconv.1" 2>warnings.txt | options >man.txt
options <"$SOURCE/docs/commands.md" >reference.txt
equal "$(cat warnings.txt)" ''
same_lines help.txt man.txt
same_lines help.txt reference.txt

echo "every link leads somewhere, and the README lists every page"
for page in "$SOURCE"/README.md "$SOURCE"/docs/*.md; do
	for target in $(grep -oE '\]\([^):#]+' "$page" | cut -c3- || true); do
		[[ -e $(dirname "$page")/$target ]] || die "$page links to $target"
	done
	[[ $page != */docs/* ]] || contains "$SOURCE/README.md" "\(docs/${page##*/}\)"
done
