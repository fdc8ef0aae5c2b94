-- The operator owns the database, so tenants can neither drop it nor change its settings.
REVOKE ALL ON DATABASE {database} FROM PUBLIC;
GRANT CONNECT, CREATE, TEMPORARY ON DATABASE {database} TO {owner};
GRANT ALL ON SCHEMA public TO {owner};
REVOKE ALL ON FUNCTION
    pg_logical_emit_message(boolean, text, text, boolean), pg_logical_emit_message(boolean, text, bytea, boolean)
    FROM PUBLIC;
