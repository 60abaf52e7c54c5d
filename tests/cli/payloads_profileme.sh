# ProfileMe samples in the database: both layouts, the summaries, and edits.
source "$(dirname "$0")/../support/lib.sh"

for name in profileme profileme-draft; do
	perf2sqlite "$FIXTURES/$name.data" -o $name.db 2>/dev/null
	sqlite2perf $name.db -o $name.data
	cmp $name.data "$FIXTURES/$name.data"
	equal "$(sql $name.db "SELECT mode, iif(pal, printf('PAL+0x%x', pal_offset), pc_hex), trap,
		retired || killed || invalid || mispredicted || trapped, pctr1 FROM profileme ORDER BY seq")" \
		"user|0x120000a40|none|10000|14
kernel|0xfffffc0001234568|none|10000|2
user|0x120000a5c|none|10011|1
user|0x120000a60|none|01100|5
user|0x120000a64|none|00100|11
user|0x20000123450|dtb1|00001|1
user|0x120000b00|replay|00001|1
user|0x120000b10|arith|10001|23
PAL|PAL+0x581|itbmiss|10001|0
PAL|PAL+0x681|intr|01101|1048575
PAL|PAL+0x481|iacv|10011|9
PAL|PAL+0x2305|other|10001|6
kernel|0xfffffc0001300004|none|01000|3"

	# Without maps, all 13 are under one unknown symbol.
	sql $name.db 'DELETE FROM mmaps'
	perf2sqlite $name.db -f -o unmapped.db 2>/dev/null
	equal "$(sql unmapped.db 'SELECT * FROM profileme_summary')" \
		"0|cycles|||7|28.6|28.6|0.0|0.0|0.0|10.1|arith=1 iacv=1 other=1
1|retire delay|||4|25.0|25.0|25.0|50.0|50.0|262144.5|intr=1 itbmiss=1
2|bcache misses|||1|0.0|0.0|0.0|0.0|0.0|1.0|dtb1=1
3|mbox replays|||1|0.0|0.0|0.0|0.0|0.0|1.0|replay=1"
done

perf2sqlite "$FIXTURES/profileme.data" -o a.db 2>/dev/null
equal "$(sql a.db 'SELECT location, dso FROM profileme_instructions WHERE mispredicted_pct > 0')" '0x120000a5c|/usr/bin/loop'
equal "$(sql a.db "SELECT location, dso FROM profileme_instructions WHERE traps = 'intr=1'")" 'PAL+0x681|'
equal "$(sql a.db 'SELECT sum(samples), count(*) FROM profileme_instructions')" '13|13'

first=$(sql a.db 'SELECT min(seq) FROM samples')
sql a.db "UPDATE samples SET time = 77, tid = 5, raw = raw WHERE seq = $first"
equal "$(sql a.db "SELECT time, tid, pctr1 FROM profileme WHERE seq = $first")" '77|5|14'

# A new payload withdraws the decoded row, however it arrives, and a rebuild brings it back.
sql a.db "UPDATE samples SET raw = (SELECT raw FROM samples WHERE seq = $first + 1) WHERE seq = $first;
	UPDATE samples SET raw = x'00' WHERE seq = $first + 2;
	UPDATE samples SET raw = (SELECT raw FROM samples WHERE seq = $first + 1) WHERE seq = $first + 2;
	REPLACE INTO samples SELECT * FROM samples WHERE seq = $first + 3;
	DELETE FROM samples WHERE seq = $first + 4"
equal "$(sql a.db "SELECT min(seq) - $first, count(*) FROM profileme WHERE seq != $first + 1")" '5|8'
equal "$(sql a.db 'SELECT count(*) FROM payload_store_1')" 9
equal "$(sql a.db "SELECT group_concat(seq - $first) FROM edited_payloads")" 0,2,3
perf2sqlite a.db -o rebuilt.db 2>/dev/null
equal "$(sql rebuilt.db 'SELECT group_concat(pctr1) FROM (SELECT pctr1 FROM profileme ORDER BY seq LIMIT 5)')" 2,2,2,5,1

for statement in 'UPDATE profileme SET pctr1 = 0' 'DELETE FROM profileme' 'DELETE FROM profileme_summary' \
	'UPDATE payload_store_1 SET c0 = 0' 'DELETE FROM payload_store_1' 'DELETE FROM edited_payloads' \
	'INSERT INTO payload_store_1(seq, decoder) VALUES (999, 0)'; do
	! sql a.db "$statement" 2>refusal || die "not refused: $statement"
	contains refusal 'is derived: edit samples'
done

# The views are in every database.
perf2sqlite "$FIXTURES/little-endian.data" -o plain.db 2>/dev/null
for view in profileme profileme_summary profileme_instructions ibs_op ibs_fetch syscalls stat_per_thread stat_per_cpu; do
	equal "$(sql plain.db "SELECT count(*) FROM (SELECT * FROM $view)")" 0
done
