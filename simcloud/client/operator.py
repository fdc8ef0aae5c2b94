"""`simcloud-operator SERVICE COMMAND [-]`: calls a service's operator API, with JSON from standard input after `-`."""

import json
import socket
import sys
import time
from http.client import HTTPConnection
from pathlib import Path
from typing import Any

from simcloud.client.api import ClientError, answer_of

_FOLDER = Path("/run/operator")
_START_SECONDS = 300


def socket_path(service: str) -> Path:
    return _FOLDER / f"{service}.sock"


def token_path(service: str) -> Path:
    return _FOLDER / f"{service}.token"


def _connect(service: str) -> socket.socket:
    """The socket appears when the service is ready, so this waits for it."""
    deadline = time.monotonic() + _START_SECONDS
    while not socket_path(service).exists() and time.monotonic() < deadline:
        time.sleep(0.01)
    connection = socket.socket(socket.AF_UNIX)
    if connection.connect_ex(str(socket_path(service))):
        time.sleep(0.5)  # It may have been between binding and listening.
        connection.connect(str(socket_path(service)))
    return connection


def call(service: str, command: str, request: object = None) -> Any:
    connection = HTTPConnection(service)
    try:
        connection.sock = _connect(service)
        headers = {"Authorization": f"Bearer {token_path(service).read_text()}"}
        connection.request("POST", f"/{command}", json.dumps(request or {}), headers)
        response = connection.getresponse()
        return answer_of(response.status, response.read())
    except OSError as error:
        raise ClientError("unreachable", f"{service} cannot be reached: {error}") from None
    finally:
        connection.close()


def main() -> int:
    service, command, *rest = sys.argv[1:]
    try:
        print(json.dumps(call(service, command, json.load(sys.stdin) if rest == ["-"] else None)))
    except ClientError as error:
        print(error, file=sys.stderr)
        return 1
    return 0
