-- How many sessions wait for the session of this name, directly or through others.
WITH RECURSIVE queue (pid) AS (
    SELECT pid FROM pg_stat_activity WHERE application_name = %s
    UNION
    SELECT waiting.pid FROM queue, pg_locks waiting
    WHERE NOT waiting.granted AND queue.pid = ANY(pg_blocking_pids(waiting.pid))
)
SELECT count(*) - 1 FROM queue
