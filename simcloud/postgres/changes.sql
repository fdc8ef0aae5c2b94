-- Takes what was committed since the last call, and keeps the deletions and the messages of protect.sql.
SELECT min(number) AS first, line, count(*) AS times
FROM (
    SELECT number, xid, split_part(split_part(data, ': DELETE: ', 1), ': TRUNCATE: ', 1)
        || CASE WHEN data LIKE 'message:%' THEN '' WHEN data LIKE '%: DELETE: %' THEN ': DELETE' ELSE ': TRUNCATE' END
        AS line
    FROM pg_logical_slot_get_changes({slot}, NULL, NULL) WITH ORDINALITY AS changes (lsn, xid, data, number)
    WHERE data ~ '^(message:|table ("[^"]*"|[^:"])+: (DELETE|TRUNCATE): )'
) AS kept
GROUP BY xid, line
ORDER BY first;
