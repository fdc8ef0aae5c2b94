"""In a replica's pod: fetch its share from the other two."""

import socket

from receipts import ring, web
from receipts.dump import OWN

if __name__ == "__main__":
    me = int(socket.gethostname().rpartition("-")[2])
    for other in set(range(ring.REPLICAS)) - {me}:
        theirs = web.call("GET", f"{ring.url_of(other)}/dump", timeout=60)[1]
        web.call("POST", OWN, {key: value for key, value in theirs.items() if me in ring.owners(key)}, timeout=60)
    print("done")
