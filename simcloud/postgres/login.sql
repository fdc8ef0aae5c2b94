-- Every login acts as the database's one owner, so what one creates another can change. The log keeps the login's name.
CREATE ROLE {login} LOGIN PASSWORD {password} CONNECTION LIMIT {connections} IN ROLE {owner};
ALTER ROLE {login} SET role = {owner};
ALTER ROLE {login} SET log_statement = {logged};
