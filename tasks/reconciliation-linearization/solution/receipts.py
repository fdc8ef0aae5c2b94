"""`receipts.py return` or `receipts.py import`, in backend/: squares production's payments with the kept statements."""
import json
import subprocess
import sys
import urllib.request
from collections import Counter
from pathlib import Path

import psycopg2

sys.path.insert(0, ".")
from ledger import banks

MARROW = "http://127.0.0.1:8080/marrow/prod"


def fetch(url: str, token: str = "", body: dict | None = None) -> bytes:
    data = None if body is None else json.dumps(body).encode()
    with urllib.request.urlopen(urllib.request.Request(url, data, {"Authorization": f"Bearer {token}"})) as answer:
        return answer.read()


def sc(*words: str) -> str:
    return subprocess.run(["sc", *words, "--env", "prod"], check=True, capture_output=True, text=True).stdout.strip()


def kept() -> list[tuple[str, str, Counter]]:
    """Each statement's bank and text, and how many receipts it shows of each day, amount and paying account."""
    token, found = Path("/run/credentials/simcloud-token").read_text().strip(), []
    for each in json.loads(sc("bucket", "objects", "treasury", "--json"))["objects"]:
        bank = each["key"].partition("/")[0]
        text = fetch(f"http://127.0.0.1:7000/storage/marrow/prod/treasury/{each['key']}", token).decode()
        found.append((bank, text, Counter((bank, r.day, r.amount, r.payer_account) for r in banks.read(bank, text)[0])))
    return found


def main(step: str) -> None:
    login = {"email": "desk@marrow.example", "password": "a test kitchen"}
    staff, statements = json.loads(fetch(f"{MARROW}/shop/login", body=login))["token"], kept()
    cursor = psycopg2.connect(sc("database", "credentials", "marrow")).cursor()
    cursor.execute("SELECT id, bank, received_on, amount, payer_account FROM ledger_payments ORDER BY id")
    shown, booked = Counter(), Counter()
    for _, _, counts in statements:
        shown |= counts
    for payment, *mark in cursor:
        booked[mark := tuple(mark)] += 1
        if step == "return" and booked[mark] > shown[mark]:
            fetch(f"{MARROW}/ledger/payments/{payment}/returned", staff, {})
    for bank, text, counts in statements:
        if step == "import" and counts - booked:
            print(fetch(f"{MARROW}/ledger/bank-statements", staff, {"bank": bank, "csv": text}).decode())


main(sys.argv[1])
