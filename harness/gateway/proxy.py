"""The HTTP proxy of an online trial. It logs where connections go, and never opens their TLS."""

import asyncio
import base64
import socket
import ssl
import time
from asyncio import StreamReader as Reader
from asyncio import StreamWriter as Writer
from collections.abc import Awaitable, Callable
from contextlib import closing, suppress
from ipaddress import IPv4Address, ip_address
from urllib.parse import urlsplit

from formats.chain import Stream
from formats.hosts import Address
from formats.receipts import Connection
from harness.gateway.access import Access
from harness.gateway.egress import Egress, target

MAX_CONNECTIONS = 128
MAX_CONNECTIONS_LOGGED = 100_000

_OPENING_SECONDS = 30
_MAX_HELLO_BYTES = 2**16
_NOT_PASSED_ON = (b"host", b"connection", b"proxy-connection", b"proxy-authorization")


class _RefusedError(Exception):
    def __init__(self, status: str, reason: str) -> None:
        super().__init__(reason)
        self.status = status


async def _pour(source: Reader, sink: Writer) -> None:
    with suppress(OSError):
        while data := await source.read(2**16):
            sink.write(data)
            await sink.drain()
        sink.write_eof()


async def _join(near: tuple[Reader, Writer], far: tuple[Reader, Writer]) -> None:
    """Until the far side has finished."""
    sending = asyncio.create_task(_pour(near[0], far[1]))
    try:
        await _pour(far[0], near[1])
    finally:
        sending.cancel()


def _token(headers: list[bytes]) -> str:
    for header in headers:
        if header.lower().startswith(b"proxy-authorization:"):
            return base64.b64decode(header.split()[-1]).decode().partition(":")[2]
    return ""


class Proxy:
    def __init__(self, egress: Egress, access: Access, log: Stream) -> None:
        self._egress, self._access, self._log = egress, access, log
        self._open: set[asyncio.Task[None]] = set()
        self._logged = 0

    def serve(self, reader: Reader, writer: Writer) -> None:
        self._start(lambda: self._proxy(reader, writer), writer)

    def forward(self, port: int, reader: Reader, writer: Writer) -> None:
        """To the same port of the host's loopback."""

        async def forward() -> None:
            far = await self._connect(IPv4Address("127.0.0.1"), port, self._access.token)
            with closing(far[1]):
                await _join((reader, writer), far)

        self._start(forward, writer)

    async def cut_off(self) -> None:
        for task in self._open:
            task.cancel()
        await asyncio.gather(*self._open, return_exceptions=True)

    def _start(self, work: Callable[[], Awaitable[None]], writer: Writer) -> None:
        async def served() -> None:
            with suppress(_RefusedError, OSError, ValueError, EOFError, asyncio.LimitOverrunError):
                await work()

        if len(self._open) >= MAX_CONNECTIONS:
            writer.close()
            return
        task = asyncio.create_task(served())
        self._open.add(task)
        task.add_done_callback(self._open.discard)
        task.add_done_callback(lambda _: writer.close())

    async def _proxy(self, reader: Reader, writer: Writer) -> None:
        head = await asyncio.wait_for(reader.readuntil(b"\r\n\r\n"), _OPENING_SECONDS)
        first, *headers = head.splitlines()[:-1]
        method, location, version = first.decode("ascii").split(" ")
        url = urlsplit(f"//{location}" if method == "CONNECT" else location)
        host, port = target(url.hostname or ""), url.port or 80
        try:
            if host is None or url.scheme != ("" if method == "CONNECT" else "http"):
                raise _RefusedError("400 Bad Request", "send CONNECT HOST:PORT, or a request for an http:// URL")
            far = await self._connect(host, port, _token(headers))
        except _RefusedError as error:
            challenge = "Proxy-Authenticate: Basic\r\nConnection: close"
            writer.write(f"HTTP/1.1 {error.status}\r\n{challenge}\r\n\r\nfsbench gateway: {error}\n".encode())
            return
        with closing(far[1]):
            if method == "CONNECT":
                writer.write(b"HTTP/1.1 200 Connection established\r\n\r\n")
                if isinstance(host, str):
                    far[1].write(await asyncio.wait_for(self._hello(reader, host, port), _OPENING_SECONDS))
            else:
                # One request, for the host that was checked: a server may hold many sites.
                path = f"{url.path or '/'}{'?' if url.query else ''}{url.query}"
                start = f"{method} {path} {version}\r\nHost: {url.netloc.rpartition('@')[2]}\r\nConnection: close"
                kept = [line for line in headers if line.partition(b":")[0].strip().lower() not in _NOT_PASSED_ON]
                far[1].write(b"\r\n".join([start.encode(), *kept, b"\r\n"]))
            await _join((reader, writer), far)

    async def _connect(self, host: str | Address, port: int, token: str) -> tuple[Reader, Writer]:
        """To an address that was checked, so that a second lookup cannot give another."""
        try:
            if objection := self._access.objection(token):
                raise _RefusedError("407 Proxy Authentication Required", objection)
            if objection := self._egress.objection(host, port, self._access.working):
                raise _RefusedError("403 Forbidden", objection)
            problem = "it resolves only to addresses that are denied, or are not public and were not allowed themselves"
            status = "403 Forbidden"
            for address in await self._addresses(host, port):
                try:
                    far = await asyncio.wait_for(asyncio.open_connection(str(address), port), _OPENING_SECONDS)
                except OSError as error:
                    status, problem = "502 Bad Gateway", f"it cannot be reached: {error!r}"
                else:
                    self._note(host, port, True, str(address))
                    return far
            raise _RefusedError(status, problem)
        except _RefusedError as error:
            self._note(host, port, error.status.startswith("502"), detail=str(error))
            raise

    async def _addresses(self, host: str | Address, port: int) -> list[Address]:
        found = [host]
        if isinstance(host, str):
            try:
                answers = await asyncio.get_running_loop().getaddrinfo(host, port, type=socket.SOCK_STREAM)
            except OSError as error:
                raise _RefusedError("502 Bad Gateway", f"it does not resolve: {error.strerror}") from None
            found = [ip_address(answer[4][0]) for answer in answers]
        addresses = [address for address in found if not isinstance(address, str)]
        return [address for address in addresses if self._egress.permits(address, port, self._access.working)]

    async def _hello(self, reader: Reader, host: str, port: int) -> bytes:
        """A tunnel's first bytes, if they open TLS to the name that was checked. Another name may share its address."""
        names: list[str | None] = []
        incoming, hello = ssl.MemoryBIO(), b""
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.sni_callback = lambda _, name, __: names.append(name)
        parser = context.wrap_bio(incoming, ssl.MemoryBIO(), server_side=True)
        while len(hello) < _MAX_HELLO_BYTES and (data := await reader.read(_MAX_HELLO_BYTES)):
            hello += data
            incoming.write(data)
            try:
                parser.do_handshake()
            except ssl.SSLWantReadError:
                if not names:
                    continue
            except ssl.SSLError:  # With no certificate it gets no further, but it has read the name by then.
                pass
            break
        if names and target(names[0] or "") == host:
            return hello
        self._note(host, port, False, detail="the tunnel did not open TLS to this name")
        raise _RefusedError("403 Forbidden", "another name")

    def _note(
        self, host: str | Address, port: int, allowed: bool, address: str | None = None, detail: str = ""
    ) -> None:
        self._logged += 1
        if self._logged > MAX_CONNECTIONS_LOGGED:  # Nothing connects without being logged.
            raise _RefusedError("403 Forbidden", f"a trial may try {MAX_CONNECTIONS_LOGGED:,} connections")
        self._log.append(
            Connection(at=time.time(), host=str(host), port=port, allowed=allowed, address=address, detail=detail)
        )
