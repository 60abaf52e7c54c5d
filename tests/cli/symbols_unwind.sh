# Stacks are unwound through signal handlers by .eh_frame, by .debug_frame and by the frame pointer.
source "$(dirname "$0")/../support/lib.sh"
source "$SOURCE/tests/programs/symbols/compare.sh"
need gcc

for flags in -O2 "-O2 -g -fno-asynchronous-unwind-tables -fno-unwind-tables" \
	"-O0 -fno-asynchronous-unwind-tables -fno-unwind-tables"; do
	# arm64's leaf functions keep no frame record.
	[[ $(uname -m) == x86_64 || $flags != -O0* ]] || continue
	# shellcheck disable=SC2086
	gcc $flags -D_GNU_SOURCE -static "$PROGRAMS/snapshot.c" -o program
	unwinds "$(uname -m)" program
done
