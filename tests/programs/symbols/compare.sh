# Sourced by the tests that compare tests/programs/symbols/symbolize with other tools.
# shellcheck shell=bash
# shellcheck disable=SC2034
PROGRAMS=$SOURCE/tests/programs/symbols
PATH=$BUILD/tests/programs/symbols:$PATH

# addresses BINARY [STEP]: every STEP-th address in each of its functions, in hex.
addresses() {
	nm -t d -S --defined-only -n "$1" | awk -v step="${2:-1}" 'NF >= 4 && $3 ~ /^[tTW]$/ && $1 != last {
		last = $1
		for (at = 0; at < $2 + 0; at += step) printf "0x%x\n", $1 + at
	}'
}

# Both print "ADDRESS NAME FILE:LINE START_LINE" for each inlined call or line. The real function goes without
# its name, since the tools choose differently among aliases.
without_real_names() {
	awk -F'\t' -v OFS='\t' 'function flush(is_inlined) {
		if (is_inlined || (NR > 1 && place !~ /:0$/)) print address, is_inlined ? name : "-", place, start
	}
	{ flush($1 == address); address = $1 ""; name = $2; place = $3; start = $4 }
	END { flush(0) }'
}

our_frames() {
	symbolize "$1" | cut -f1,3- | without_real_names
}

llvm_frames() {
	llvm-addr2line --obj="$1" -a -f -i --verbose --output-style=LLVM | awk -v OFS='\t' '
		/^0x/ { address = substr($0, 3); next }
		/^[^ ]/ { name = $0; start = 0 }
		/^  Filename:/ { file = substr($0, 13) }
		/^  Function start line:/ { start = $4 }
		/^  Line:/ { print address, name, file ":" $2, start }' | without_real_names
}

# same_as_llvm BINARY [STEP]: leaves the frames in ours.txt.
same_as_llvm() {
	addresses "$@" >addresses.txt
	our_frames "$1" <addresses.txt >ours.txt
	llvm_frames "$1" <addresses.txt >llvm.txt
	same_lines ours.txt llvm.txt
}

# same_stubs OBJDUMP BINARY: ours are the ones that objdump gives.
same_stubs() {
	"$1" -d "$2" | sed -n 's/^0*\([0-9a-f]*\) <\([a-z_]*@plt\)>:$/\1\t\2/p' >stubs.txt
	cut -f1 stubs.txt | symbolize "$2" | cut -f1,2 >our-stubs.txt
	same_lines our-stubs.txt stubs.txt
}

# unwinds ARCH BINARY [EMULATOR]: the stack of snapshot.c is whole, but for the C library's own functions.
unwinds() {
	"${@:3}" "./$2" >snapshot.bin
	symbolize --unwind "$1" "$2" <snapshot.bin | cut -f2 >stack.txt
	equal "$(grep -Ex 'leaf|compare|realigned|handler|interrupted|ends_in_call|main|_start' stack.txt | xargs)" \
		"leaf compare realigned handler interrupted ends_in_call main _start"
}
