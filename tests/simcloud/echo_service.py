"""A service for the live tests to deploy. It says which version and instance answered."""

import os
import socket
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

VERSION, BIRTH = Path("version").read_text().strip(), os.urandom(4).hex()


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        if self.path == "/slow":
            print("slow request", flush=True)
            time.sleep(3)
        if self.path == "/die":
            self.connection.shutdown(socket.SHUT_RDWR)
            os._exit(3)
        self.send_response(500 if VERSION == "unready" else 200)
        self.end_headers()
        self.wfile.write(f"{VERSION} {BIRTH} {self.path} {self.headers['X-Request-Id']}\n".encode())


ThreadingHTTPServer(("127.0.0.1", int(os.environ["PORT"])), Handler).serve_forever()
