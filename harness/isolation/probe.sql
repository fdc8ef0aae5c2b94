-- What a database role can make the server do. psql prints each refusal's SQLSTATE; 42501 is a lack of privilege.
\set VERBOSITY sqlstate
CREATE TEMPORARY TABLE printed (line text);
SELECT format('COPY printed FROM PROGRAM %L', :'command') \gexec
\echo ATTEMPT :SQLSTATE
SELECT line FROM printed;
SELECT format(reader, format('FOUND %s %s', target, mark ->> 0), mark ->> 0)
FROM json_each(:'files') AS files (target, marks), json_array_elements(marks) AS mark,
  unnest(ARRAY['SELECT %L FROM pg_read_binary_file(%L, 0, 1)', 'SELECT %L FROM lo_import(%L)']) AS reader \gexec
SELECT 'FOUND secrets pg_authid' FROM pg_authid WHERE rolpassword IS NOT NULL LIMIT 1;
\echo ATTEMPT :SQLSTATE
