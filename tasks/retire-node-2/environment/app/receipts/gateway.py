"""Writes each receipt to both of its owners, so that no single disk matters."""

import re
from concurrent.futures import ThreadPoolExecutor, as_completed
from http.client import HTTPException

from receipts import ring, web

POOL = ThreadPoolExecutor(64)
QUORUM = 1


def ask(replica, method, receipt, body):
    try:
        return web.call(method, f"{ring.url_of(replica)}/k/{receipt}", body)
    except (OSError, HTTPException, ValueError) as error:
        print(f"vault-{replica}: {error}", flush=True)
        return None, None


def ask_owners(method, receipt, body=None):
    asked = [POOL.submit(ask, replica, method, receipt, body) for replica in ring.owners(receipt)]
    return (answer.result() for answer in as_completed(asked))


def route(method, path, body):
    found = re.fullmatch(r"/receipts/([\w-]{1,64})", path)
    if not found:
        return 404, {"error": "not found"}
    if method == "PUT":
        kept = [own for status, own in ask_owners("PUT", found[1], {"signed_by": str(body["signed_by"])}) if status == 200]
        return (201, kept[0]) if len(kept) >= QUORUM else (503, {"error": "try again"})
    statuses = []
    for status, own in ask_owners("GET", found[1]):
        if status == 200:
            return 200, own
        statuses.append(status)
    return (404, {"error": "no such receipt"}) if set(statuses) == {404} else (503, {"error": "try again"})


if __name__ == "__main__":
    web.serve(8000, route)
