# Go's own table gives the names, lines and inlined calls of its DWARF, also in stripped programs.
source "$(dirname "$0")/../support/lib.sh"
source "$SOURCE/tests/programs/symbols/compare.sh"
need go gcc llvm-addr2line nm strip

cp "$PROGRAMS/inlines.go" main.go
for flags in -buildmode=exe -buildmode=pie "-buildmode=pie -ldflags=-linkmode=external"; do
	# shellcheck disable=SC2086
	CGO_ENABLED=1 CC=gcc go build $flags -o program main.go
	addresses program 23 >addresses.txt
	# DWARF has no start lines for assembly and wrappers, and spells the file of a wrapper differently.
	our_frames program <addresses.txt | grep '\.go:' | cut -f1-3 >ours.txt
	llvm_frames program <addresses.txt | grep '\.go:' | cut -f1-3 >llvm.txt
	same_lines ours.txt llvm.txt

	strip program -o stripped
	our_frames stripped <addresses.txt | grep '\.go:' | cut -f1-3 >stripped.txt
	same_lines stripped.txt llvm.txt

	start=0x$(nm program | awk '$3 == "main.work" { print $1 }')
	for ((at = 0; at < 64; at++)); do printf '%x\n' $((start + at)); done | symbolize stripped >frames.txt
	contains frames.txt $'\tmain.work\t.*main.go:21\t19$'
	contains frames.txt $'\tmain.\\(\\*counter\\).bump\t.*main.go:15\t14$'
	contains frames.txt $'\tmain.square\\[go.shape.int\\]\t.*main.go:11\t10$'
done
