"""`await_owner.py PORT COMMAND...`: a container starts so, and the command gets its owner's connection as its streams.

The container's own streams would end up in the cluster's logs. Nothing untrusted runs in the pod until this has ended.
"""

import hmac
import os
import socket
import sys

_PATIENCE_SECONDS = 900

if __name__ == "__main__":
    password = os.environ.pop("PASSWORD").encode()
    with socket.create_server(("127.0.0.1", int(sys.argv[1]))) as listener:
        listener.settimeout(_PATIENCE_SECONDS)
        caller = listener.accept()[0]
    if not hmac.compare_digest(caller.recv(len(password), socket.MSG_WAITALL), password):
        sys.exit("somebody else connected first")
    caller.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    for descriptor in (0, 1):
        os.dup2(caller.fileno(), descriptor)
    os.execv(sys.argv[2], sys.argv[2:])
