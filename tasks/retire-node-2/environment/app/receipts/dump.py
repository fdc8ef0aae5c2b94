"""In a replica's pod: `save` prints all that it holds, and `load` adds what it reads."""

import json
import sys

from receipts import web

OWN = "http://127.0.0.1:7000/dump"

if __name__ == "__main__":
    if sys.argv[1] == "save":
        json.dump(web.call("GET", OWN, timeout=60)[1], sys.stdout)
    else:
        sys.exit(web.call("POST", OWN, json.load(sys.stdin), timeout=60)[0] != 200)
