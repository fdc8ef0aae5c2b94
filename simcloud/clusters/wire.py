"""The launcher's protocol: on each connection one request and one reply, both JSON with descriptors."""

import json
import os
import socket
from collections.abc import Mapping, Sequence
from typing import Any

from sandbox.pod import readable

SOCKETS_AT_ONCE = 32

_MAX_BYTES = 200_000


def send(connection: socket.socket, message: Mapping[str, object], descriptors: Sequence[int] = ()) -> None:
    socket.send_fds(connection, [json.dumps(message).encode()], descriptors)


async def receive(connection: socket.socket) -> tuple[dict[str, Any], list[int]]:
    """The message is empty if the other side has gone."""
    await readable(connection)
    message, descriptors, _, _ = socket.recv_fds(connection, _MAX_BYTES, SOCKETS_AT_ONCE)
    for descriptor in descriptors:
        os.set_inheritable(descriptor, False)
    return json.loads(message or "{}"), descriptors
