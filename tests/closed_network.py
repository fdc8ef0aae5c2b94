"""`closed_network.py [FD PORT] COMMAND...`: runs a command with only loopback, and lends FD a socket on PORT."""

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
    command = sys.argv[1:]
    if command[0].isdigit():
        with (
            socket.socket(fileno=int(command[0])) as caller,
            socket.create_server(("127.0.0.1", int(command[1]))) as lent,
        ):
            socket.send_fds(caller, [b"."], [lent.fileno()])
        del command[:2]
    os.execv(command[0], command)
