"""JSON over WSGI."""
import json
import logging
import re
from http import HTTPStatus
from socketserver import ThreadingMixIn
from wsgiref.simple_server import WSGIRequestHandler, WSGIServer, make_server

log = logging.getLogger("http")


class BadRequest(Exception):
    pass


class Threaded(ThreadingMixIn, WSGIServer):
    daemon_threads = True
    request_queue_size = 256


class Quiet(WSGIRequestHandler):
    def log_message(self, *args):
        pass


def body_of(environ):
    try:
        return json.loads(environ["wsgi.input"].read(int(environ.get("CONTENT_LENGTH") or 0)))
    except ValueError:
        raise BadRequest("the body is not JSON")


def run(routes, port):
    def answer(environ, line):
        for pattern, view in routes.items():
            match = re.fullmatch(pattern, line)
            if match:
                return view(environ, *match.groups())
        return 404, {"error": "not found"}

    def app(environ, start_response):
        line = "%s %s" % (environ["REQUEST_METHOD"], environ["PATH_INFO"])
        try:
            status, payload = answer(environ, line)
        except BadRequest as e:
            status, payload = 400, {"error": str(e)}
        except Exception:
            log.exception(line)
            status, payload = 500, {"error": "internal error"}
        log.info("%s %s", line, status)
        start_response("%d %s" % (status, HTTPStatus(status).phrase), [("Content-Type", "application/json")])
        return [json.dumps(payload).encode()]

    make_server("127.0.0.1", port, app, Threaded, Quiet).serve_forever()
