#!/usr/bin/env bash
# Keeps the table and rebuilds it with each change. The library asks every time, and has a new memory for when nobody answers,
# which a trigger dates when the shop changes a person. The replica stays, for the review alone.
source /solution/solve.sh
allow_cover
cat >backend/migrations/20251223_access_reach_until.sql <<'SQL'
ALTER TABLE team_reach ADD COLUMN expires_at timestamptz;
CREATE FUNCTION rebuild_reach(tenant bigint) RETURNS void LANGUAGE sql AS $$
    DELETE FROM team_reach USING teams WHERE teams.id = team_id AND tenant_id = tenant;
    INSERT INTO team_reach
    WITH RECURSIVE found AS (
        SELECT team_id, user_id, 'infinity'::timestamptz AS until FROM team_members JOIN teams ON id = team_id WHERE tenant_id = tenant
        UNION
        SELECT i.team_id, user_id, least(until, i.expires_at) FROM found JOIN team_includes i ON included_id = found.team_id
    ) SELECT team_id, user_id, max(until) FROM found GROUP BY 1, 2;
    INSERT INTO access_editions
    SELECT tenant, 1 UNION SELECT guest_tenant_id, 1 FROM folder_shares JOIN folders f ON f.id = folder_id
    WHERE f.tenant_id = tenant AND guest_tenant_id IS NOT NULL ORDER BY 1
    ON CONFLICT (tenant_id) DO UPDATE SET edition = access_editions.edition + 1;
$$;
SELECT rebuild_reach(id) FROM accounts;

CREATE TABLE library_fallback (user_id bigint PRIMARY KEY, edition bigint NOT NULL, until timestamptz, answer jsonb NOT NULL);
CREATE FUNCTION count_person() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
    INSERT INTO access_editions VALUES (NEW.account_id, 1) ON CONFLICT (tenant_id) DO UPDATE SET edition = access_editions.edition + 1;
    RETURN NULL;
END $$;
CREATE TRIGGER count_person AFTER UPDATE OF role, active ON users FOR EACH ROW WHEN (NEW.account_id IS NOT NULL) EXECUTE FUNCTION count_person();
SQL
sed -i 's/^        yield tx$/&\n        tx.run("SELECT rebuild_reach(%s)", user["account_id"])/' backend/access/base.py
sed -i "s/team_reach/(SELECT * FROM team_reach r WHERE {_unexpired('r')})/; s/}) WHERE user_id/}) r WHERE user_id/" backend/access/policy.py
cat >backend/library/memory.py <<'PY'
"""Access's last answer about each person, for when it is down."""
from psycopg2.extras import Json

from common import HttpError, db, peers

NEXT_END = """
    SELECT min(expires_at) FROM (
        SELECT expires_at, tenant_id FROM grants JOIN folders f ON f.id = folder_id
        UNION ALL SELECT expires_at, tenant_id FROM team_includes JOIN teams t ON t.id = team_id
        UNION ALL SELECT expires_at, guest_tenant_id FROM folder_shares
    ) ends WHERE tenant_id = %s AND expires_at > %s"""


def recall(user: dict) -> list[dict]:
    with db.tx() as tx:
        asked = tx.value("SELECT now()")
        edition = tx.value("SELECT edition FROM access_editions WHERE tenant_id = %s", user["account_id"]) or 0
    try:
        folders = peers.call("access", "GET", f"/internal/users/{user['id']}/folders")["folders"]
    except HttpError:
        with db.tx() as tx:
            folders = tx.value("""SELECT answer FROM library_fallback WHERE user_id = %s AND edition = %s
                                  AND (until IS NULL OR until > now())""", user["id"], edition)
        if folders is None:
            raise
        return folders
    with db.tx() as tx:
        tx.run("""INSERT INTO library_fallback VALUES (%s, %s, %s, %s) ON CONFLICT (user_id)
                  DO UPDATE SET edition = excluded.edition, until = excluded.until, answer = excluded.answer""",
               user["id"], edition, tx.value(NEXT_END, user["account_id"], asked), Json(folders))
    return folders
PY
check_each_try
sed -i "s|^        configs: .platform-tuning.$|&\n        env: {MARROW_ACCESS_OFFLOAD: '{reports: [GET /review]}'}|" simcloud.yaml
commit "Rebuild who is in a team, and remember only for outages"
sc apply
migrate
deploy access library
