# What a pprof profile becomes in perf.data and in SQLite, and which profiles are refused.
source "$(dirname "$0")/../support/lib.sh"
source "$SOURCE/tests/support/protobuf.sh"
need perf sqlite3

strings=$(printf 'string_table: "%s" ' '' cpu nanoseconds allocs count main inlined leaf main.c /gone/app \
	pid tid comm worker tenant blue _Z3fooi 42 hello 'l.*f|main' '(' thread_comm '[vdso]' /gone/lib abcd)
# Ids are sparse, and two locations share an address.
tables="$strings
sample_type { type: 1 unit: 2 } sample_type { type: 3 unit: 4 }
period_type { type: 1 unit: 2 } period: 10 time_nanos: 5 comment: 18
mapping { id: 9 memory_start: 0x1000 memory_limit: 0x2000 filename: 9 has_functions: true }
mapping { id: 8 memory_start: 0x1000 memory_limit: 0x3000 file_offset: 0x5000 filename: 23 build_id: 24 }
mapping { id: 7 memory_start: 0x7000 memory_limit: 0x8000 filename: 22 }
function { id: 50 name: 5 filename: 8 } function { id: 2 name: 6 filename: 8 } function { id: 3 name: 7 filename: 8 }
function { id: 4 name: 16 system_name: 16 }
location { id: 1 mapping_id: 9 address: 0x1010 line { function_id: 2 line: 20 } line { function_id: 50 line: 10 } }
location { id: 2 line { function_id: 3 line: 30 } }
location { id: 3 line { function_id: 4 } }
location { id: 4 mapping_id: 9 address: 0x1020 }
location { id: 5 mapping_id: 8 address: 0x2020 }
location { id: 6 mapping_id: 7 address: 0x7020 }
location { id: 70 address: 0x9999 }"
samples='
sample { location_id: [2, 1] value: [100, 1] label { key: 10 num: 40 } label { key: 11 str: 17 }
	label { key: 21 str: 13 } label { key: 12 str: 5 } label { key: 1 num_unit: 4 } label { key: 14 str: 15 } }
sample { location_id: [1] value: [20, 0] label { key: 12 str: 15 } label { key: 14 } }
sample { location_id: [3, 2, 1] value: [0, 7] }
sample { location_id: [4, 5, 6, 70, 1] value: [3, 0] }'

encode_profile a.pprof <<<"$tables $samples"
pprof2perf a.pprof -o a.data 2>messages
contains messages 'no place for source files and lines'
contains messages 'lost their labels other than'

# One line for each sample.
script_of() {
	perf script -i "$1" -F comm,pid,tid,event,period,ip,sym "${@:2}" 2>warnings |
		sed -E 's/^\t *[0-9a-f]+ //' | awk -v RS= '{ $1 = $1; print }'
	[[ ! -s warnings ]] || die "$(cat warnings)"
}
script_of a.data >actual
cat >expected <<'END'
worker 40/42 100 cpu: leaf inlined main
worker 40/42 1 allocs: leaf inlined main
blue 44/44 20 cpu: inlined main
app 43/43 7 allocs: foo leaf inlined main
app 43/43 3 cpu: [unknown] [unknown] [[vdso]] <unknown> inlined main
END
same_lines expected actual
perf script -i a.data -F tid,cpu,ip,dso --show-mmap-events | tr -s ' \t' ' ' >script
contains script '^ 42 \[000\]'
contains script '^ 20 \(/gone/app\)'
contains script '^ 6020 \(/gone/lib\)'
contains script 'MMAP2 43/43: .* <abcd>\]: r-xp /gone/lib'
perf report -i a.data --stdio --header >report 2>warnings
lacks warnings 'Kernel address maps'
contains report 'time_nanos=5 period=10 period_type=cpu period_unit=nanoseconds comment=hello'

gzip <a.pprof | perf2sqlite - -o a.db 2>messages
lacks messages 'no place'
equal "$(sql a.db "SELECT function, file, line, inlined FROM stack_frames
	WHERE stack_id = (SELECT stack_id FROM sample_view WHERE period = 7) ORDER BY depth" | xargs)" \
	'foo|||0 leaf|main.c|30|0 inlined|main.c|20|1 main|main.c|10|0'
equal "$(sql a.db "SELECT self_period, total_period FROM function_totals WHERE event = 'cpu' AND function = 'inlined'")" \
	'20|123'
perf2pprof a.db -o again.pprof
zcat again.pprof >again
contains again tenant

# Frames are dropped as pprof drops them: not those at the root.
encode_profile b.pprof <<<"$tables $samples drop_frames: 19"
pprof2perf b.pprof -o b.data 2>/dev/null
script_of b.data >actual
contains actual ' 7 allocs: inlined main$'
encode_profile b.pprof <<<"$tables $samples drop_frames: 19 keep_frames: 7"
pprof2perf -f b.pprof -o b.data 2>/dev/null
script_of b.data >actual
same_lines expected actual

encode_profile c.pprof <<<"$tables drop_frames: 20 sample { value: [-5, 0] }
	sample { location_id: [$(printf '1, %.0s' {1..5000}) 2] value: [0, 1] }"
pprof2perf c.pprof -o c.data 2>messages
contains messages 'negative values'
contains messages 'too deep'
contains messages 'not a valid pattern'
perf2sqlite c.pprof -o c.db
equal "$(sql c.db "SELECT period FROM sample_view WHERE event = 'cpu'")" -5
equal "$(sql c.db 'SELECT max(depth) FROM stack_frames')" 10000

# A long string costs its length once, however often it is named.
{
	echo "sample_type { type: 1 } string_table: '' string_table: '_Z$(printf '1a%.0s' {1..200000})'"
	seq 40000 | sed 's/.*/function { id: & system_name: 1 } mapping { id: & filename: 1 } location { id: & mapping_id: & }/'
} | encode_profile long.pprof
(ulimit -t 5 && pprof2perf long.pprof -o long.data 2>/dev/null)

# refused PATTERN FIELDS
refused() {
	encode_profile bad.pprof <<<"$2"
	fails 1 "$1" pprof2perf bad.pprof -o no.data
}
refused 'sample at offset [0-9]+: has 1 values for 2 sample types' "$tables sample { value: 1 }"
refused 'there is no location 99' "$tables sample { location_id: 99 value: [1, 1] }"
refused 'there is no function 99' "$tables location { id: 99 line { function_id: 99 } }"
refused 'string 99 is not in the table' "$tables sample { value: [1, 1] label { key: 99 } }"
refused 'id 9 is zero or used twice' "$tables mapping { id: 9 }"
refused 'more than 65536 locations' "$tables sample { location_id: [$(printf '1, %.0s' {1..65536}) 1] value: [1, 1] }"
refused 'the first string is not empty' 'sample_type { type: 1 } string_table: "x"'
refused 'no string table' 'sample_type { type: 1 }'
head -c 100 a.pprof >cut.pprof
fails 1 'cut short' pprof2perf cut.pprof -o no.data
cat a.pprof a.pprof >twice.pprof
fails 1 'concatenated' pprof2perf twice.pprof -o no.data
