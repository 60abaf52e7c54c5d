# Files, lines, inlined calls and start lines equal llvm-addr2line's, however a C or C++ program was built.
source "$(dirname "$0")/../support/lib.sh"
source "$SOURCE/tests/programs/symbols/compare.sh"
need gcc g++ clang clang++ ld.lld llvm-addr2line nm objdump objcopy

while read -r -a command; do
	echo "${command[*]}"
	"${command[@]}" -O2 -ffunction-sections -Wl,--gc-sections "$PROGRAMS/inlines.c" -o program
	same_as_llvm program
	contains ours.txt $'\tinnermost\t.*inlines.c:9\t7$'
	same_stubs objdump program
done <<END
gcc -gdwarf-2
gcc -gdwarf-4 -gz=zlib-gnu -no-pie
gcc -gdwarf-5 -gz=zlib -fcf-protection -Wl,-z,ibtplt
gcc -gdwarf-5 -gdwarf64 -flto -Wl,-z,now
clang -gdwarf-4
clang -gdwarf-5 -fuse-ld=lld -fpie -pie
END

objcopy --compress-debug-sections=zstd program packed
our_frames packed <addresses.txt >packed.txt
same_lines packed.txt ours.txt

# A strong name wins over its weak alias.
symbolize program <addresses.txt >frames.txt
contains frames.txt $'\touter\t'
lacks frames.txt outer_weak_alias

for compiler in g++ clang++; do
	$compiler -O2 -g "$PROGRAMS/inlines.cc" -o program
	same_as_llvm program 3
	symbolize program <addresses.txt | cut -f2 | sort -u >names.txt
	contains names.txt '^shapes::work$'
	contains names.txt '^shapes::\(anonymous namespace\)::Counter::bump$'
	# The inlined and the out-of-line copy have one name.
	equal "$(grep both_ways names.txt)" 'shapes::both_ways<unsigned long>'
done

# Like the files of `perf inject --jit`, this has a unit with nothing but a line table.
gcc -shared -nostdlib "$PROGRAMS/bare_unit.s" -o bare.so
equal "$(addresses bare.so 100 | symbolize bare.so | cut -f2,4)" $'jitted\tscript.js:7'

# A module is named by offsets in .text, but only if that is its first code.
gcc -O0 -g -c "$PROGRAMS/inlines.c" -o module.ko
equal "$(nm module.ko | awk '$3 == "main" { print $1 }' | symbolize module.ko | cut -f2,4)" $'main\t:0'
gcc -O0 -ffunction-sections -c "$PROGRAMS/inlines.c" -o module.ko
equal "$(echo 0 | symbolize module.ko)" ""
