-- Summaries of ProfileMe samples. What pctr1 counts keeps rows apart, since unlike counts cannot be averaged.

CREATE VIEW profileme_rollup AS -- The rows of profileme_summary and of profileme_instructions
WITH tallies AS (
  SELECT level.by_instruction, p.sl1, p.pctr1_counts, p.trap
  , CASE WHEN NOT level.by_instruction THEN NULL
      WHEN p.pal THEN printf('PAL+0x%x', p.pal_offset) ELSE printf('0x%x', p.pc) END AS location
  -- In PAL mode the sample's ip is the interrupted address, which says nothing of the instruction.
  , iif(level.by_instruction AND p.pal, NULL, v.dso) AS its_dso
  , iif(level.by_instruction AND p.pal, NULL, v.symbol) AS its_symbol
  , count(*) AS samples, sum(p.killed) AS killed, sum(p.invalid) AS invalid
  -- After a redirect, the bits describe the handler's first instruction.
  , sum(p.mispredicted AND NOT p.redirected) AS mispredicted
  , sum(p.tak) AS taken, sum(p.stalled) AS stalled, sum(p.pctr1) AS pctr1
  FROM profileme p JOIN sample_view v USING (seq)
  CROSS JOIN (SELECT 0 AS by_instruction UNION ALL SELECT 1) level
  GROUP BY level.by_instruction, p.sl1, location, its_dso, its_symbol, p.trap
  ORDER BY samples DESC, p.trap
)
SELECT by_instruction -- 1 in a row for one instruction, 0 in a row for a whole symbol
, sl1, pctr1_counts -- What pctr1 counts in this row
, location -- The instruction's address, or PAL+offset
, its_dso AS dso, its_symbol AS symbol -- NULL if unknown
, sum(samples) AS samples
, round(100.0 * sum(killed) / sum(samples), 1) AS killed_pct -- Killed no later than the map cycle
, round(100.0 * sum(invalid) / sum(samples), 1) AS invalid_pct -- Neither trapped nor marked valid
, round(100.0 * sum(mispredicted) / sum(samples), 1) AS mispredicted_pct
, round(100.0 * sum(taken) / sum(samples), 1) AS taken_pct -- Means something only for conditional branches
, round(100.0 * sum(stalled) / sum(samples), 1) AS stalled_pct -- Held up between fetch and map
, round(1.0 * sum(pctr1) / sum(samples), 1) AS pctr1 -- The mean, killed samples included
, group_concat(nullif(trap, 'none') || '=' || samples, ' ') AS traps -- name=samples, commonest first
FROM tallies
GROUP BY by_instruction, sl1, location, its_dso, its_symbol;

CREATE VIEW profileme_summary AS -- ProfileMe samples by symbol; profileme_rollup explains the columns
SELECT sl1, pctr1_counts, dso, symbol, samples
, killed_pct, invalid_pct, mispredicted_pct, taken_pct, stalled_pct, pctr1, traps
FROM profileme_rollup WHERE by_instruction = 0
ORDER BY sl1, samples DESC, dso, symbol;

CREATE VIEW profileme_instructions AS -- ProfileMe samples by instruction; profileme_rollup explains the columns
SELECT sl1, pctr1_counts, location, dso, symbol, samples
, killed_pct, invalid_pct, mispredicted_pct, taken_pct, stalled_pct, pctr1, traps
FROM profileme_rollup WHERE by_instruction = 1
ORDER BY sl1, samples DESC, location, dso, symbol;
