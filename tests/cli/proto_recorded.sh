# Fresh recordings, with the fields that quipper has no place for, survive protobuf.
source "$(dirname "$0")/../support/lib.sh"
source "$SOURCE/tests/support/protobuf.sh"
need_recording

spin=(sh -c 'i=0; while [ $i -lt 20000 ]; do i=$((i + 1)); done')
perf record -q -N -e '{cpu-clock,page-faults}:S' --call-graph dwarf,256 --switch-events -d -o file.data -- "${spin[@]}"
perf record -q -N -e cpu-clock -g -I -o - -- "${spin[@]}" >pipe.data

for input in file.data pipe.data; do
	perf2proto -f "$input" -o a.pb
	proto2perf -f a.pb -o back.data
	cmp "$input" back.data
	decode a.pb | one_line_each >"$input.text"
	lacks "$input.text" opaque
done
contains file.data.text 'sample_event.read_info.read_value.value: .* sample_event.regs_user: .* sample_event.stack_user: '
contains pipe.data.text '^stream_headers position: 0 misc: 0 attr_index: 0'

perf script -i pipe.data -G -F tid,ip | while read -r tid ip; do printf '%u %u\n' "$tid" "0x$ip"; done | sort >expected
sed -nE 's/.* sample_event.ip: ([0-9]+) .* sample_event.tid: ([0-9]+) .*/\2 \1/p' pipe.data.text | sort >actual
same_lines expected actual
