# arm64 programs are named and unwound on any host, also with signed return addresses.
source "$(dirname "$0")/../support/lib.sh"
source "$SOURCE/tests/programs/symbols/compare.sh"
need aarch64-linux-gnu-gcc aarch64-linux-gnu-objdump qemu-aarch64 llvm-addr2line nm

for flags in -fomit-frame-pointer -mbranch-protection=standard; do
	aarch64-linux-gnu-gcc -O2 $flags -D_GNU_SOURCE -static "$PROGRAMS/snapshot.c" -o program
	unwinds aarch64 program qemu-aarch64

	aarch64-linux-gnu-gcc -O2 -g $flags -ffunction-sections -Wl,--gc-sections "$PROGRAMS/inlines.c" -o program
	same_as_llvm program 4
	same_stubs aarch64-linux-gnu-objdump program
done
