# Each way of recording decodes as it does in perf, and comes back from the database.
source "$(dirname "$0")/../support/lib.sh"
source "$SOURCE/tests/support/recording.sh"
source "$SOURCE/tests/support/values.sh"

# check bytes|records TABLE [perf record options]: TABLE is one that such a recording must fill.
check() {
	echo "perf record ${*:3}"
	record a.data "${@:3}"
	perf2sqlite -qf a.data -o a.db
	equal "$(sql a.db "SELECT count(*) > 0 FROM $2" 'SELECT count(*) FROM opaque_records')" $'1\n0'
	agree_with_perf a.data a.db
	sqlite2perf -f a.db -o back.data
	if [[ $1 == bytes ]]; then
		cmp a.data back.data
	else
		samples_of a.data >expected.txt
		samples_of back.data >actual.txt
		same_lines expected.txt actual.txt
	fi
}

check bytes 'samples WHERE callchain IS NOT NULL' -e cpu-clock -g
check records 'recording WHERE compression' -e cpu-clock -g -z
check records samples -e cpu-clock --threads
check records 'recording WHERE compression' -e cpu-clock --threads -z
check bytes sample_read_values -e '{cpu-clock,page-faults}:S'
check bytes 'mmaps WHERE build_id IS NOT NULL' -e cpu-clock --buildid-mmap
check bytes clock_data -e cpu-clock -k mono
check bytes switches -e cpu-clock:u,cpu-clock:k --switch-events -g
check bytes namespace_links -e cpu-clock --namespaces
check bytes cgroups -e cpu-clock --all-cgroups
check bytes 'samples WHERE addr AND data_src' -e page-faults -d --sample-cpu
check bytes 'samples WHERE coalesce(weight, var1_dw) IS NOT NULL' -e cpu-clock -W
check bytes 'samples WHERE regs_intr IS NOT NULL' -e cpu-clock -I
check bytes 'samples WHERE stack_dyn_size' -e cpu-clock --call-graph dwarf,1024

echo "from a live pipe"
perf record -q -e cpu-clock -g -o - ./workload | tee a.pipe | perf2sqlite -qf - -o a.db
agree_with_perf a.pipe a.db
sqlite2perf a.db -o - | cmp - a.pipe

echo "a directory's header, given alone"
record a.data -e cpu-clock --threads
samples_of a.data >expected.txt
perfconv -f a.data/data -o back.data
samples_of back.data >actual.txt
same_lines expected.txt actual.txt
fails 1 'is also the input' perfconv -f --to perf a.data -o a.data/data.0
cp a.data/data alone.data
fails 1 'give the directory' perf2sqlite alone.data -o never.db
rm a.data/data.*
fails 1 'files named data.N' perf2sqlite a.data -o never.db

echo "every change of container keeps every sample"
record a.data -e cpu-clock,page-faults -g
samples_of a.data >expected.txt
cp a.data step.data
for option in --mode=pipe --compress --mode=file --no-compress --compress --for-perf=6.1; do
	perfconv -q $option step.data -o next.data
	mv next.data step.data
	samples_of step.data >actual.txt
	same_lines expected.txt actual.txt
	case $option in
	--mode=file) diff <(perf buildid-list -i a.data) <(perf buildid-list -i step.data) ;;
	--compress) (($(stat -c %s step.data) < $(stat -c %s a.data) / 2)) ;;
	esac
done

echo "a recording that was killed"
rm a.data
perf record -q -e cpu-clock -F 5000 -g -m 4 -o a.data sh -c './workload; kill -9 $PPID' || true
perf2sqlite -f --symbols none a.data -o a.db 2>warnings.txt
equal "$(grep -c unfinished warnings.txt)" 1
sqlite2perf -f a.db -o back.data
equal "$(script back.data -G -F tid | wc -l)" "$(sql a.db 'SELECT nullif(count(*), 0) FROM samples')"
perf2sqlite -f --symbols none back.data -o b.db 2>warnings.txt
lacks warnings.txt unfinished
sqlite2perf -f b.db -o again.data
cmp back.data again.data
