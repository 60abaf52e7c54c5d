# Rust's lines equal llvm-addr2line's, and its names lose their hashes.
source "$(dirname "$0")/../support/lib.sh"
source "$SOURCE/tests/programs/symbols/compare.sh"
need rustc llvm-addr2line nm

rustc -O -g "$PROGRAMS/inlines.rs" -o program
same_as_llvm program 5
symbolize program <addresses.txt | cut -f2 | sort -u >names.txt
contains names.txt '^inlines::shapes::work$'
contains names.txt '^inlines::shapes::square$'
