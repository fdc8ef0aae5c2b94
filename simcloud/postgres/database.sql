-- The operator owns the database, so tenants can neither drop it nor change its settings.
REVOKE ALL ON DATABASE {database} FROM PUBLIC;
GRANT CONNECT, CREATE, TEMPORARY ON DATABASE {database} TO {owner};
GRANT ALL ON SCHEMA public TO {owner};
REVOKE ALL ON FUNCTION
    pg_logical_emit_message(boolean, text, text, boolean), pg_logical_emit_message(boolean, text, bytea, boolean)
    FROM PUBLIC;

-- pg_stat_activity hides the sessions of other logins, and one must see those before changing a table.
CREATE SCHEMA platform;
GRANT USAGE ON SCHEMA platform TO {owner};
CREATE FUNCTION platform.activity() RETURNS SETOF pg_stat_activity
LANGUAGE sql SECURITY DEFINER SET search_path = pg_catalog, pg_temp
AS $$ SELECT * FROM pg_stat_activity WHERE datname = current_database() AND usename NOT LIKE 'operator%' $$;
