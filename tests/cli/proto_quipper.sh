# Protobufs as quipper writes them, old and stripped ones too, and values that perf.data cannot hold.
source "$(dirname "$0")/../support/lib.sh"
source "$SOURCE/tests/support/protobuf.sh"
need perf

# IP, TID, TIME, CALLCHAIN, PERIOD, RAW, BRANCH_STACK and IDENTIFIER
attrs='file_attrs { attr { size: 96 sample_freq: 99 freq: true sample_type: 0x10d27 sample_id_all: true } ids: 1 }
file_attrs { attr { type: 1 config: 2 config1: 5 sample_type: 0x10d27 sample_id_all: true } ids: 2 }'
info='sample_info { pid: 7 tid: 7 sample_time_ns: 1000 id: 1 }'
sample='pid: 7 tid: 7 ip: 0x1100 sample_time_ns: 2000 period: 3 raw_size: 4 no_hw_idx: true branch_stack_hw_idx: 0'

encode theirs.pb <<END
$attrs
event_types { id: 0 name: "mine" }
event_types { id: 9 name: "not its name" }
metadata_mask: 0x8000
uint32_metadata { type: 7 data: 8 data: 4 }
string_metadata { hostname { value: "box" } }
build_ids { misc: 2 pid: 7 build_id_hash: "\\253\\315" filename: "/bin/x" }
events { header { type: 3 } comm_event { pid: 7 tid: 7 comm_md5_prefix: 0xabc $info } }
events { header { type: 1 misc: 2 } mmap_event { pid: 7 tid: 7 start: 0x1000 len: 0x1000 filename: "/bin/x" $info } }
events { header { type: 74 } }
events { header { type: 9 misc: 2 } sample_event { $sample id: 1 callchain: 0x1100 } }
events { header { type: 9 misc: 2 } sample_event { $sample id: 2 branch_stack { from_ip: 1 to_ip: 2 } } }
events { header { type: 4 } fork_event { pid: 7 tid: 7 ppid: 1 ptid: 1 fork_time_ns: 3000 sample_info { id: 1 sample_time_ns: 3000 } } }
END
proto2perf theirs.pb -o theirs.data 2>messages
contains messages 'dropped records of which the protobuf holds only the header'
perf script -i theirs.data -G -F comm,tid,event,period,ip,dso --show-task-events | tr -s ' ' >script
contains script '0000000000000abc 7 3 mine: 1100 \(/bin/x\)'
contains script ' 7 3 page-faults[a-zA-Z:]*: 1100'
contains script 'PERF_RECORD_EXIT\(7:7\):\(1:1\)'
perf report -i theirs.data --header-only >header
contains header 'hostname : box'
contains header 'nrcpus online : 4'
contains header 'sample_freq \} = 99'
contains header 'config1 \} = 0x5'
contains header 'contains samples with branch stack'
perf buildid-list -i theirs.data >ids
contains ids '^abcd0{36} /bin/x'

# refused PATTERN FIELDS
refused() {
	encode bad.pb <<<"$attrs $2"
	fails 1 "$1" proto2perf bad.pb -o no.data
}
ours='format_version: 1 record_count: 0'
refused 'raw_size: 70000 bytes do not fit' 'events { header { type: 9 } sample_event { raw_size: 70000 } }'
refused 'cycles: 70000 is out of range' "events { header { type: 9 } sample_event { $sample branch_stack { cycles: 70000 } } }"
refused 'addr: is set, but this record has no such field' "events { header { type: 9 } sample_event { $sample addr: 1 } }"
refused 'has no content for its type' 'events { header { type: 9 } }'
refused 'header: is damaged or out of range' 'events { header { type: 9 misc: 70000 } }'
refused 'feature BUILD_ID: .*at most 20 bytes' 'build_ids { size: 21 }'
refused 'file_attrs item 2: has no attr' 'file_attrs { ids: 3 }'
refused 'cpus: 70000 is out of range' "$ours other_events { header { type: 74 } cpu_map_event { map_type: 0 cpus: 70000 } }"
refused 'part of the container' "$ours other_events { header { type: 81 } opaque_event {} }"
refused 'payload: is set' "$ours other_events { header { type: 200 } opaque_event { payload: 'x' } }"
refused 'body: 64 KiB' "$ours other_events { header { type: 200 } opaque_event { body: '$(printf '%070000d' 0)' } }"
refused 'id 999 is out of range' "$ours features { id: 999 }"
refused 'compression 5 is unknown' "$ours container { compression: 5 }"
refused 'too many items' "events { header { type: 9 } sample_event { $(printf 'branch_stack {} %.0s' {1..999}) } }"
