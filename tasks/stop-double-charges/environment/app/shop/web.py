"""A very small HTTP layer. We meant to move to a framework in 2024."""
import json
import logging
import os
import re
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

log = logging.getLogger("web")
ROUTES = []


class HttpError(Exception):
    def __init__(self, status, message):
        super().__init__(message)
        self.status = status


def route(method, pattern):
    def add(fn):
        ROUTES.append((method, re.compile(pattern + "$"), fn))
        return fn
    return add


class Request(BaseHTTPRequestHandler):
    wbufsize = -1

    def json(self):
        try:
            return json.loads(self.body)
        except ValueError:
            raise HttpError(400, "body is not JSON")

    def dispatch(self):
        started = time.time()
        self.body = self.rfile.read(int(self.headers.get("Content-Length") or 0))
        status, payload = 404, {"error": "not found"}
        for method, pattern, fn in ROUTES:
            m = pattern.match(self.path.split("?")[0])
            if m and method == self.command:
                try:
                    status, payload = fn(self, *m.groups())
                except HttpError as e:
                    status, payload = e.status, {"error": str(e)}
                except Exception:
                    log.exception("%s %s", self.command, self.path)
                    status, payload = 500, {"error": "internal error"}
                break
        out = json.dumps(payload, default=str).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(out)))
        self.end_headers()
        self.wfile.write(out)
        if self.path != "/healthz":
            log.info("%s %s %s %dms", self.command, self.path, status, (time.time() - started) * 1000)

    do_GET = do_POST = dispatch

    def log_message(self, *args):
        pass


class Server(ThreadingHTTPServer):
    request_queue_size = 256


def serve():
    logging.basicConfig(level=logging.INFO, format="%(levelname)s %(name)s %(message)s")
    Server(("127.0.0.1", int(os.environ["PORT"])), Request).serve_forever()
