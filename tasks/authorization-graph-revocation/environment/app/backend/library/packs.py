"""An export by email. It is queued, because inspectors want theirs on the morning of the visit and Inkpost has bad days."""
import re
import threading
import time
import traceback

from common import HttpError, checks, db
from library import export, post
from library.rights import with_rights

WEEK = 7 * 86400


@with_rights
def order(request, rights, folder_id):
    data, key = request.json(), checks.text(request.headers, "Idempotency-Key")
    to, delay = checks.text(data, "to"), checks.integer(data, "in_seconds", 0, high=WEEK)
    if not re.fullmatch(r"[\w.+-]+@[\w-]+(\.[\w-]+)+", to, re.ASCII):
        raise HttpError(400, "invalid", "to must be an email address")
    with db.tx() as tx:
        return {"id": tx.value("""
            INSERT INTO library_packs (user_id, request_key, folder_id, folder_ids, recipient, due_at)
            VALUES (%s, %s, %s, %s, %s, now() + make_interval(secs => %s))
            ON CONFLICT (user_id, request_key) DO UPDATE SET request_key = excluded.request_key RETURNING id""",
            request.user["id"], key, folder_id, rights.under(folder_id), to, delay)}, 202


def _written(tx: db.Tx, folder_ids: list[int]) -> str:
    return "".join(f"== {d['title']} ==\n{d['body']}\n\n" for d in export._collect(tx, folder_ids)) or "The folder is empty."


def carry_one() -> bool:
    with db.tx() as tx:
        pack = tx.one("""SELECT * FROM library_packs WHERE finished_at IS NULL AND due_at <= now()
                         ORDER BY due_at LIMIT 1 FOR UPDATE SKIP LOCKED""")
        if pack is None:
            return False
        content = pack["content"] or _written(tx, pack["folder_ids"])
        done = post.send(f"pack-{pack['id']}", pack["recipient"], "Documents from Marrow", content)
        tx.run("""UPDATE library_packs SET content = %s, due_at = now() + interval '0.5 s', finished_at = CASE WHEN %s THEN now() END
                  WHERE id = %s""", content, done, pack["id"])
    return True


def _courier() -> None:
    while True:
        try:
            if carry_one():
                continue
        except Exception:
            traceback.print_exc()
        time.sleep(0.25)


def with_courier(serve):
    def both():
        threading.Thread(target=_courier, name="courier", daemon=True).start()
        serve()
    return both


ROUTES = [("POST", "/folders/<int:folder_id>/packs", order)]
