-- Writes changes of the protected tables' definitions to the write-ahead log, where deletions are already.
-- The messages are transactional: what is rolled back is never seen. Tenants can neither drop nor disable any of this.
CREATE SCHEMA simcloud;

-- Position 0 is the table itself. Numbers, not names, so that renaming hides nothing.
CREATE TABLE simcloud.protected AS
SELECT attrelid AS relation, greatest(attnum, 0) AS position
FROM pg_attribute
WHERE attrelid = ANY ({tables}::regclass[]) AND (attnum > 0 OR attname = 'ctid') AND NOT attisdropped;

CREATE FUNCTION simcloud.report() RETURNS event_trigger
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    IF tg_event = 'sql_drop' THEN
        PERFORM pg_logical_emit_message(true, 'destroyed', format('%s %s was dropped', object_type, object_identity))
        FROM pg_event_trigger_dropped_objects()
        JOIN simcloud.protected ON classid = 'pg_class'::regclass AND objid = relation AND objsubid = position;
    ELSE
        PERFORM CASE relpersistence
            WHEN 'p' THEN pg_logical_emit_message(true, 'named', format('%s %s', oid, oid::regclass))
            ELSE pg_logical_emit_message(true, 'destroyed', format('table %s was made unlogged', oid::regclass))
        END
        FROM pg_class JOIN simcloud.protected ON oid = relation AND position = 0;
    END IF;
END $$;

CREATE EVENT TRIGGER simcloud_drop ON sql_drop EXECUTE FUNCTION simcloud.report();
CREATE EVENT TRIGGER simcloud_change ON ddl_command_end EXECUTE FUNCTION simcloud.report();
