"""`closed_network.py FD PORT COMMAND...`: runs a command with only loopback, and lends FD a socket on PORT."""

import os
import socket
import sys
from pathlib import Path

from sandbox import kernel

if __name__ == "__main__":
    uid, gid = os.getuid(), os.getgid()
    os.unshare(os.CLONE_NEWNET | (os.CLONE_NEWUSER if uid else 0))
    if uid:
        for name, text in {"setgroups": "deny", "uid_map": f"{uid} {uid} 1", "gid_map": f"{gid} {gid} 1"}.items():
            Path("/proc/self", name).write_text(text)
    kernel.raise_loopback()
    with (
        socket.socket(fileno=int(sys.argv[1])) as caller,
        socket.create_server(("127.0.0.1", int(sys.argv[2]))) as lent,
    ):
        socket.send_fds(caller, [b"."], [lent.fileno()])
    os.execv(sys.argv[3], sys.argv[3:])
