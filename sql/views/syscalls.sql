-- System calls, from the pairs of samples that the conversion found.

CREATE VIEW syscalls AS -- One row for each entry to a system call
SELECT e.tid
, iif(e.pid IN (SELECT pid FROM mmaps WHERE filename = '[vdso]' AND start BETWEEN 0 AND 0xffffffff)
      AND (SELECT arch FROM arch) IN ('x86_64', 'aarch64', 'arm64'), NULL, n.name)
  AS name -- NULL if unknown, as in a 32-bit process on a 64-bit machine, which has other numbers
, e.time AS enter_time -- Nanoseconds
, x.time - e.time AS duration -- Nanoseconds; NULL if the exit is missing or not certain
, iif(x.seq IS NULL, NULL, p.ret) AS ret -- What it returned, -errno on failure; NULL as for duration
, p.nr -- The call's number
, e.pid
, p.seq -- The sample of the entry: join the tracepoint's view on it for the arguments
, x.seq AS exit_seq -- The sample of the exit
FROM syscall_pairs p
CROSS JOIN samples e USING (seq)
LEFT JOIN samples x ON x.seq = p.seq + p.exit_distance AND x.tid = e.tid AND x.time >= e.time
  AND x.seq NOT IN edited_payloads
LEFT JOIN syscall_names n USING (nr);
