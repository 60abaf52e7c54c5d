# Every public recording survives protobuf, and quipper's own protobufs agree with ours.
source "$(dirname "$0")/../support/lib.sh"
source "$SOURCE/tests/support/protobuf.sh"
need perf
need_corpus

while IFS=$'\t' read -r file _ round_trip _; do
	echo "$file"
	expected=$CORPUS/$file
	options=()
	if [[ $round_trip != bytes ]]; then
		options=(--no-compress)
		perfconv -f --no-compress "$expected" -o plain.data 2>/dev/null
		expected=plain.data
	fi
	perf2sqlite -f --symbols none "$CORPUS/$file" -o a.db 2>/dev/null
	for input in "$CORPUS/$file" a.db; do
		perf2proto -f "$input" -o a.pb 2>/dev/null
		proto2perf -f "${options[@]}" a.pb -o back.data 2>/dev/null
		cmp "$expected" back.data
	done
done < <(tail -n +2 "$CORPUS/index.tsv")

# The schema without our own fields, which protoc then prints by number, as it does those that only quipper has.
mkdir proto
grep -Ev ' = 10[0-9]{2}\b' "$SOURCE/proto/perf_data.proto" >proto/perf_data.proto

# quipper sorts the records by time, and gives zeros to the fields that an old attr lacks.
shared_fields() {
	SOURCE=. decode "$1" | awk '
		unknown { if ($0 == unknown) unknown = ""; next }
		/^ *[0-9]+ \{$/ { unknown = $0; sub(/[0-9].*/, "}", unknown); next }
		!/^ *([0-9]+: |sample_(regs|stack)_user: 0$)/' | one_line_each | sort
}

for theirs in "$CORPUS"/quipper-proto/*.pb; do
	original=$CORPUS/perf_data_converter/$(basename "$theirs" .pb)
	echo "$theirs"
	proto2perf -f "$theirs" -o back.data
	perf script -f -i "$original" 2>/dev/null | sort >expected
	perf script -f -i back.data 2>/dev/null | sort >actual
	same_lines expected actual

	perf2proto -f "$original" -o ours.pb
	shared_fields "$theirs" >expected
	shared_fields ours.pb >actual
	same_lines expected actual
done
