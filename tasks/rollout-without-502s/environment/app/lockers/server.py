import json
import os
import re
import signal
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import psycopg2

from lockers import db, parcels

SITES = ["canal-street", "market-hall", "station", "university"]


def route(method, path, body):
    if path == "/healthz":
        db.query("SELECT 1")
        return 200, {"ok": True}
    if path == "/sites":
        return 200, {"sites": SITES}
    found = re.fullmatch(r"/parcels/([\w-]{1,64})", path)
    if found and method == "PUT":
        return 201, parcels.put(found[1], body)
    parcel = found and parcels.get(found[1])
    return (200, parcel) if parcel else (404, {"error": "not found"})


class Handler(BaseHTTPRequestHandler):
    def handle_any(self):
        sent = self.rfile.read(int(self.headers.get("Content-Length") or 0))
        try:
            status, body = route(self.command, self.path, json.loads(sent or "{}"))
        except (ValueError, KeyError):
            status, body = 400, {"error": "bad request"}
        except psycopg2.OperationalError as error:
            print(error, flush=True)
            status, body = 503, {"error": "no database"}
        text = json.dumps(body).encode()
        self.send_response_only(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(text)))
        self.end_headers()
        self.wfile.write(text)

    do_GET = do_PUT = handle_any


if __name__ == "__main__":
    # Graceful shutdown: without a handler, Kubernetes had to kill us.
    signal.signal(signal.SIGTERM, lambda *_: os._exit(0))
    ThreadingHTTPServer.request_queue_size = 128
    ThreadingHTTPServer(("", 8000), Handler).serve_forever()
