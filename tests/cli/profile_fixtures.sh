# Counts of perf stat, and ProfileMe payloads, as profiles.
source "$(dirname "$0")/../support/lib.sh"
source "$SOURCE/tests/programs/resolve/judge.sh"
need go sqlite3

stat=$FIXTURES/thread-maps/split-stat-3000.data
perf2pprof "$stat" -o stat.pprof
perf2sqlite "$stat" -o stat.db
pprof -raw stat.pprof >raw.txt
contains raw.txt '^task_clock/nanoseconds\[dflt\]'
pprof -top -unit=ns stat.pprof | sed -nE 's/^ *([0-9]+)ns .*% +(.*)$/\1\t\2/p' | sum_by_name >ours.txt
sql -tabs stat.db "SELECT CAST(round(count * 1e6) AS INT), comm || '-' || tid FROM stat_per_thread
	WHERE event = 'task-clock'" | sum_by_name >view.txt
same_lines ours.txt view.txt

perf2pprof "$FIXTURES/profileme.data" -o alpha.pprof
perf2sqlite "$FIXTURES/profileme.data" -o alpha.db
for value in retired killed mispredicted trapped; do
	equal "$(pprof_total alpha.pprof $value)" "$(sql alpha.db "SELECT sum($value) FROM profileme")"
done
pprof -tags alpha.pprof >tags.txt
contains tags.txt '^ *outcome:'
contains tags.txt '^ *trap:'

# A profile as input keeps its header and values, and merges with a recording under the same names.
perf2pprof alpha.pprof -o again.pprof
equal "$(pprof -top again.pprof)" "$(pprof -top alpha.pprof)"
perf2pprof alpha.pprof "$FIXTURES/profileme.data" -o twice.pprof
equal "$(pprof_total twice.pprof retired)" $((2 * $(pprof_total alpha.pprof retired)))
equal "$(pprof -raw twice.pprof | grep -A1 ^Samples:)" "$(pprof -raw alpha.pprof | grep -A1 ^Samples:)"

perf2pprof "$FIXTURES/big-endian.data" -o big.pprof
perf2pprof "$FIXTURES/little-endian.data" -o little.pprof
equal "$(pprof_total big.pprof samples)" 50
equal "$(pprof -raw big.pprof | grep -v ^Time)" "$(pprof -raw little.pprof | grep -v ^Time)"

perf2pprof --pid 999999 "$FIXTURES/big-endian.data" -o empty.pprof 2>messages.txt
contains messages.txt 'no sample matches the selection'
equal "$(pprof_total empty.pprof samples)" 0
