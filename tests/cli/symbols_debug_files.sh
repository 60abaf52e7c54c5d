# A stripped program gets its names and lines from each kind of debug file, and never from the wrong one.
source "$(dirname "$0")/../support/lib.sh"
source "$SOURCE/tests/programs/symbols/compare.sh"
need gcc nm objcopy readelf strip dwz xz

build() {
	gcc -O2 -g "$PROGRAMS/inlines.c" "$@"
}

frames() {
	symbolize "$@" <addresses.txt >found.txt
}

nameless() {
	frames "$@"
	equal "$(cat found.txt)" ""
}

# Makes `program`, stripped and linked to program.debug, and the frames that it had before.
split_program() {
	build -o program "$@"
	addresses program 50 | head -40 >addresses.txt
	symbolize program <addresses.txt >whole.txt
	objcopy --only-keep-debug program program.debug
	strip program
	objcopy --add-gnu-debuglink=program.debug program
}

for id in none sha1; do
	split_program -Wl,--build-id=$id
	frames program
	same_lines found.txt whole.txt

	mkdir -p .debug
	mv program.debug .debug/
	frames program
	same_lines found.txt whole.txt

	mv .debug/program.debug right.debug
	build -O1 -Wl,--build-id=$id -o program.debug
	nameless program
	rm program.debug
	mkfifo program.debug
	nameless program
	rm program.debug
done

id=$(readelf -n program | awk '/Build ID/ { print $3 }')
for place in "root/usr/lib/debug/.build-id/${id:0:2}/${id:2}.debug" "root/usr/lib/debug/$PWD/program.debug" \
	"$HOME/.debug/.build-id/${id:0:2}/${id:2}/debug"; do
	install -D right.debug "$place"
	frames --symfs root program
	same_lines found.txt whole.txt
	rm "$place"
done

# MiniDebugInfo has names but no lines.
objcopy --strip-debug right.debug mini
xz mini
objcopy --add-section .gnu_debugdata=mini.xz program with-mini
frames with-mini
contains found.txt $'\tmain\tmain\t:0\t0$'

for style in --relative --dwarf-5; do
	build -o first
	build -o second
	addresses first >addresses.txt
	symbolize first <addresses.txt >whole.txt
	dwz -m shared.debug $style first second
	frames first
	same_lines found.txt whole.txt
	rm shared.debug
	frames first
	contains found.txt $'\touter\touter\t'
	lacks found.txt $'^[0-9a-f]+\t\t'
done

# Whatever is cut off, it ends in an answer or a message.
build -o whole
for ((size = 0; size < $(stat -c %s whole); size += 1999)); do
	head -c $size whole >short
	frames short 2>message.txt || contains message.txt 'not an ELF file'
done
