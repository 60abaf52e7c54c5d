# Every fixture survives protobuf, and what other parsers see in it is right.
source "$(dirname "$0")/../support/lib.sh"
source "$SOURCE/tests/support/protobuf.sh"

for input in "$FIXTURES"/*.data "$FIXTURES"/thread-maps/*.data; do
	perfconv -f "$input" -o sound.data 2>/dev/null
	perf2proto -f "$input" -o a.pb 2>/dev/null
	proto2perf -f a.pb -o back.data 2>/dev/null
	cmp sound.data back.data

	# A protobuf library writes the fields in another order.
	decode a.pb 2>warnings | encode sorted.pb
	[[ ! -s warnings ]] || die "$input: $(cat warnings)"
	proto2perf -f sorted.pb -o back.data 2>/dev/null
	cmp sound.data back.data

	perf2sqlite -f "$input" -o a.db 2>/dev/null
	perf2proto -f a.db -o a.pb 2>/dev/null
	proto2perf -f a.pb -o back.data 2>/dev/null
	cmp sound.data back.data
done

text_of() {
	perf2proto -f "$FIXTURES/$1" -o a.pb 2>/dev/null
	decode a.pb | one_line_each
}

# Typed fields do not depend on the byte order.
text_of big-endian.data | grep -E '^(events|file_attrs|build_ids|cpu_pmu_caps)' >big
text_of little-endian.data | grep -E '^(events|file_attrs|build_ids|cpu_pmu_caps)' >little
same_lines big little
equal "$(grep -c sample_event.ip little)" 50

# What quipper would refuse is never in `events`.
text_of future.data >future
contains future '^other_events header.type: 200 .* opaque_event.body'
contains future '^features id: 60 opaque: '
contains future '^file_attrs .* attr.size: 96 .* attr.recorded_size: 144 '
lacks future '^events header.type: 200'
text_of thread-maps/split-stat-3000.data >split
lacks split '^events header.type: 73'
equal "$(grep '^other_events header.type: 73' split | grep -o 'entries.pid' | wc -l)" 3000
text_of thread-maps/stat-2729.data >whole
equal "$(grep '^events header.type: 73' whole | grep -o 'entries.pid' | wc -l)" 2729

text_of profileme.data >profileme
equal "$(grep -c 'profileme.pmpc' profileme)" 13
contains profileme 'profileme.outcome: "mispredicted"'

# Compressed input, and standard streams.
original=$FIXTURES/little-endian.data
perf2proto -f "$original" -o a.pb
gzip <a.pb | proto2perf -f - -o back.data
cmp "$original" back.data
perf2proto "$original" -o - | cmp - a.pb

# Edits take effect.
decode a.pb | sed -E 's/^( *filename): ".*"$/\1: "an edited, longer name"/' | encode edited.pb
proto2perf -f edited.pb -o edited.data
contains edited.data 'an edited, longer name'
# Text that is not UTF-8 is kept beside a valid string.
decode a.pb | sed -E 's/^( *)filename: ".*"$/\1filename: "caf\\351"/' | encode edited.pb 2>/dev/null
proto2perf -f edited.pb -o edited.data 2>/dev/null
perf2proto -f edited.data -o edited.pb
decode edited.pb 2>warnings >edited
[[ ! -s warnings ]] || die "$(cat warnings)"
contains edited 'filename: "caf.357.277.275"'
contains edited 'filename_original: "caf.351'
proto2perf -f edited.pb -o back.data
cmp edited.data back.data

decode a.pb | sed 's/^record_count: .*/record_count: 9999/' | encode edited.pb
proto2perf -f edited.pb -o edited.data 2>messages
contains messages 'written with 9999 records'
decode a.pb | sed '/^ *ip: /d' | encode edited.pb
fails 1 'events item [0-9]+ \(SAMPLE\) at offset [0-9]+: ip: is not set' proto2perf edited.pb -o no.data
decode a.pb | sed 's/^format_version: 1/format_version: 2/' | encode edited.pb
fails 1 'format_version 2 needs a newer perfconv' proto2perf edited.pb -o no.data

for length in 1 3 100 $(($(stat -c %s a.pb) - 3)) $(($(stat -c %s a.pb) - 1)); do
	head -c "$length" a.pb >cut.pb
	fails 1 'cut short' proto2perf cut.pb -o no.data
done
cat a.pb a.pb >twice.pb
fails 1 'a second protobuf starts' proto2perf twice.pb -o no.data
[[ ! -e no.data ]] || die "a failed run left its output"
fails 1 'No space left' perf2proto "$original" -o /dev/full
