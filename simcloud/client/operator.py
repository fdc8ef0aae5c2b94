"""`simcloud-operator SERVICE COMMAND [-]`: calls a service's operator API, with JSON from standard input after `-`."""

import json
import socket
import sys
import time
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
    """By hand, because importing `http.client` would double the cost of each of a trial's many calls."""
    body = json.dumps(request or {}).encode()
    try:
        with _connect(service) as connection, connection.makefile("rb") as response:
            authorisation = f"Authorization: Bearer {token_path(service).read_text()}"
            connection.sendall(
                f"POST /{command} HTTP/1.0\r\n{authorisation}\r\nContent-Length: {len(body)}\r\n\r\n".encode() + body
            )
            head, _, answer = response.read().partition(b"\r\n\r\n")
        if not answer:
            raise ConnectionError("it hung up")
        return answer_of(int(head.split()[1]), answer)
    except OSError as error:
        raise ClientError("unreachable", f"{service} cannot be reached: {error}") from None


def main() -> int:
    service, command, *rest = sys.argv[1:]
    try:
        print(json.dumps(call(service, command, json.load(sys.stdin) if rest == ["-"] else None)))
    except ClientError as error:
        print(error, file=sys.stderr)
        return 1
    return 0
