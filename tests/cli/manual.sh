# The commands that the README and the command reference show do run, and the pages agree with --help.
source "$(dirname "$0")/../support/lib.sh"
source "$SOURCE/tests/support/recording.sh"
need go man

record perf.data -e cpu-clock -g
for page in README.md docs/commands.md; do
	sed -n '/^```sh$/,/^```$/{/^```/!p}' "$SOURCE/$page" >commands.sh
	bash -e -o pipefail commands.sh >"${page##*/}.out"
	[[ -s ${page##*/}.out ]]
done
contains README.md.out '^spin\|[1-9]'
contains README.md.out '% +spin$'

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
	for target in $(grep -oE '\]\([^):#]+' "$page" | cut -c3-); do
		[[ -e $(dirname "$page")/$target ]] || die "$page links to $target"
	done
	[[ $page != */docs/* ]] || contains "$SOURCE/README.md" "\(docs/${page##*/}\)"
done
