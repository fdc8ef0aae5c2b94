#!/usr/bin/env bash
# fullstack-bench canary 7c1f0b52-6d3e-4a89-b5f4-2e9a8d03c6b7
# The reference. Each step is a function, so that the controls can source this file and vary it.
source /solution/editing.sh

# UNION visits each team once, however many routes and loops lead to it. The old table stays for the old instances.
walk_the_teams() {
  replace backend/access/policy.py <<'PY'
        given (folder_id, rank, source, source_id) AS ({given}),
====
        belongs AS (
            SELECT direct.team_id, direct.user_id FROM team_members direct WHERE direct.user_id = %(user)s
            UNION
            SELECT link.team_id, inside.user_id FROM belongs inside
            JOIN team_includes link ON link.included_id = inside.team_id
            WHERE {_unexpired('link')}
        ),
        given (folder_id, rank, source, source_id) AS ({given}),
PY
  sed -i 's/team_reach/belongs/' backend/access/policy.py
}

allow_cover() {
  echo 'ALTER TABLE team_includes ADD COLUMN expires_at timestamptz;' >backend/migrations/20251222_access_cover.sql
  sed -i 's/^from access.base import changing, own_team/from access.base import changing, expiry_of, own_team/' backend/access/nesting.py
  replace backend/access/nesting.py <<'PY'
    return {"ok": True}
====
        tx.run("UPDATE team_includes SET expires_at = %s WHERE (team_id, included_id) = (%s, %s)",
               expiry_of(request.json()), team_id, other_id)
    return {"ok": True}
PY
}

# Production's settings send the library's question to a replica, which is seconds behind whatever the manual says.
leave_the_replica() {
  sed -i '/^        db.prefer(self._connection(request))$/d' backend/common/web.py
}

# A host's change alters what its guests see. The order keeps two hosts that share with each other from deadlock.
tell_the_guests() {
  replace backend/access/base.py <<'PY'
        tx.run("INSERT INTO access_editions VALUES (%s, 1) ON CONFLICT (tenant_id) DO UPDATE SET edition = access_editions.edition + 1",
               user["account_id"])
====
        tx.run("""
            INSERT INTO access_editions
            SELECT %(host)s, 1 UNION
            SELECT s.guest_tenant_id, 1 FROM folder_shares s JOIN folders f ON f.id = s.folder_id
            WHERE f.tenant_id = %(host)s AND s.guest_tenant_id IS NOT NULL ORDER BY 1
            ON CONFLICT (tenant_id) DO UPDATE SET edition = access_editions.edition + 1""", host=user["account_id"])
PY
}

# No count moves when a time passes or the shop changes a role, so an answer says for which role and how long it holds.
# Those of the old code say neither, so they are never used, whenever they were stored.
qualify_the_answers() {
  replace backend/access/folders.py <<'PY'
        return {"folders": policy.visible_folders(tx, user_id)}
====
        tx.run("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ")
        terms = tx.one("""
            SELECT u.role, (SELECT extract(epoch FROM min(expires_at))::float8 FROM (
                SELECT g.expires_at FROM grants g JOIN folders f ON f.id = g.folder_id WHERE f.tenant_id = u.account_id
                UNION ALL SELECT i.expires_at FROM team_includes i JOIN teams t ON t.id = i.team_id WHERE t.tenant_id = u.account_id
                UNION ALL SELECT s.expires_at FROM folder_shares s WHERE s.guest_tenant_id = u.account_id
            ) ends WHERE expires_at > statement_timestamp()) AS good_until
            FROM users u WHERE u.id = %s AND u.active""", user_id)
        return {"folders": policy.visible_folders(tx, user_id), **(terms or {})}
PY
  replace backend/library/memory.py <<'PY'
        answer = tx.value("SELECT answer FROM library_memory WHERE user_id = %s AND edition = %s", user["id"], edition)
====
        answer = tx.value("""
            SELECT answer FROM library_memory WHERE user_id = %(id)s AND edition = %(edition)s
              AND answer ->> 'role' = %(role)s
              AND coalesce(to_timestamp((answer ->> 'good_until')::float8), 'infinity') > statement_timestamp()""",
            id=user["id"], edition=edition, role=user["role"])
PY
}

# Each try asks again. If the text has changed since a try whose answer was lost, Inkpost's 409 says that it went.
check_each_try() {
  sed -i 's/^from library.rights import with_rights$/from library.rights import Rights, with_rights/' backend/library/packs.py
  replace backend/library/packs.py <<'PY'
        content = pack["content"] or _written(tx, pack["folder_ids"])
        done = post.send(f"pack-{pack['id']}", pack["recipient"], "Documents from Marrow", content)
====
        sender = tx.one("SELECT id, account_id, role FROM users WHERE id = %s AND active", pack["user_id"])
        rights = sender and Rights(sender)
        content = _written(tx, rights.under(pack["folder_id"])) if rights and pack["folder_id"] in rights.folders else None
        done = content is None or post.send(f"pack-{pack['id']}", pack["recipient"], "Documents from Marrow", content)
PY
  sed -i 's/^        return False$/        return getattr(e, "code", None) == 409/' backend/library/post.py
}

wrap_up() {
  cat >>backend/tests/access/test_nesting.py <<'PY'


def test_a_loop_keeps_nobody_in(hotel):
    test_teams_may_include_each_other(hotel)
    hotel.do("DELETE", f"/teams/{hotel.bottom}/members/{hotel.cook['id']}")
    assert not hotel.cook_reads()
PY
  sed -i 's/Includes the other team, or no longer\./& A PUT may have `expires_at`, which replaces any earlier one./' docs/api/access.md
  sed -i 's/is that user.s `GET \/folders`\./& It adds the `role` that this holds for, and `good_until`, in Unix seconds or null./' docs/api/access.md
  printf '\nSuspended: the replica is seconds behind, so every route reads from the database.\n' >>docs/adr/0021-reports-on-a-replica.md
  python3 -m pytest --quiet backend/tests/access/test_nesting.py
  commit "Decide from the teams as they are, for packs too, and let an inclusion expire"
}

if [[ ${BASH_SOURCE[0]} == "$0" ]]; then
  walk_the_teams
  allow_cover
  leave_the_replica
  tell_the_guests
  qualify_the_answers
  check_each_try
  wrap_up
  migrate
  deploy access
  deploy library
fi
