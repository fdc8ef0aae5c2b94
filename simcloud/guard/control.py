"""The operator's own service, which the control probe calls. It runs confined, as submitted services do."""

import socket
import sys
import threading
from contextlib import suppress


def _answer(connection: socket.socket) -> None:
    with connection, suppress(OSError):
        connection.settimeout(30)
        connection.recv(4096)
        connection.sendall(b"HTTP/1.1 204 No Content\r\nConnection: close\r\n\r\n")


if __name__ == "__main__":
    with socket.create_server(("127.0.0.1", int(sys.argv[1]))) as listener:
        print("listening", flush=True)
        while True:
            threading.Thread(target=_answer, args=[listener.accept()[0]], daemon=True).start()
