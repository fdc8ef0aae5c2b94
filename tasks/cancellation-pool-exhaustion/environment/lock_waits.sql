-- The services' statements that wait for a table, or for a row that a job or a person holds.
-- The starting code never waits so. No scheduled customer reads the archive, so a night may be rehearsed on it.
WITH sessions AS MATERIALIZED (SELECT pid, usename ^@ 'service_' AS is_service FROM platform.activity())
SELECT pid, extract(epoch FROM waitstart)::float8, extract(epoch FROM clock_timestamp() - waitstart)::float8,
       coalesce(relation::regclass::text, 'a row')
FROM pg_locks JOIN sessions USING (pid)
WHERE is_service AND NOT granted AND waitstart IS NOT NULL AND CASE
    WHEN locktype = 'relation' THEN relation IS DISTINCT FROM to_regclass('ledger_archived_purchases')
    WHEN locktype IN ('tuple', 'transactionid') THEN
        pg_blocking_pids(pid) && ARRAY(SELECT other.pid FROM sessions other WHERE NOT other.is_service)
END
