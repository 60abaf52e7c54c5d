# perf report, function_totals and pprof -top give each function of a public profile the same values.
source "$(dirname "$0")/../support/lib.sh"
need go perf sqlite3
need_corpus

for profile in "$CORPUS"/pprof/*; do
	pprof2perf -f "$profile" -o a.data 2>/dev/null
	perf2sqlite -f "$profile" -o a.db 2>/dev/null
	perf2pprof -f a.db -o again.pprof 2>/dev/null
	perf report -i a.data --stdio --no-children -g none -t $'\t' -F period,sym >report
	perf script -i a.data -F event,period,ip,sym >script
	for event in $(sql a.db 'SELECT DISTINCT event FROM sample_view'); do
		echo "$profile $event"

		# FUNCTION, FLAT and CUMULATIVE, in whichever of the smallest units applies
		top() {
			go tool pprof -top -symbolize=none -nodefraction=0 -sample_index="$event" \
				-unit="$([[ $event == *space ]] && echo B || echo ns)" "$1" |
				sed -nE 's/ \((partial-)?inline\)$//; s/^ *([0-9]+)[a-zB]* +\S+% +\S+% +([0-9]+)[a-zB]* +\S+% +(.*)/\3\t\1\t\2/p' |
				sort
		}
		top "$profile" >expected
		top again.pprof >actual
		same_lines expected actual

		sql -tabs a.db "SELECT function, sum(self_period), sum(total_period) FROM function_totals
			WHERE event = '$event' GROUP BY function" | sort >actual
		same_lines expected actual

		awk -F '\t' '$2 > 0 { print $1 FS $2 }' expected >expected_flat
		sed -n "/^# Samples: .* of event '$event'/,/^# Samples/p" report |
			sed -nE 's/^ *([0-9]+) *\t *\[k\] (.*[^ ]) *$/\2\t\1/p' | sort >actual
		same_lines expected_flat actual

		# perf report gives cumulative values only as percentages, so those come from the call chains.
		cut -f 1,3 expected >expected_cumulative
		awk -v event="$event:" -v RS= -F '\n' '{ split($1, head, " ") } head[2] == event {
			split("", seen)
			for (i = 2; i <= NF; i++) {
				name = $i
				sub(/^\t *[0-9a-f]+ /, "", name)
				if (!seen[name]++)
					total[name] += head[1]
			}
		} END { for (name in total) printf "%s\t%.0f\n", name, total[name] }' script | sort >actual
		same_lines expected_cumulative actual
	done
done
