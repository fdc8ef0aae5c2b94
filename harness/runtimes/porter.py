"""A container's first process: it runs programs and carries connections for the host, over its standard streams.

The engine's own `exec` takes a tenth of a second and cannot kill what it started. This file is sent to the image's
Python when the container starts, so it is no part of any image, and imports only the standard library. When its input
ends, it exits, and with it the container. It has one thread, because the container may have none to spare.
"""

import ctypes
import json
import os
import select
import signal
import socket
import struct
from contextlib import suppress
from typing import Any, NoReturn

HEADER = struct.Struct("!IBI")
"""A frame's channel, kind and length. A channel is one request, with its streams."""
INPUT, OUTPUT, ERRORS, CONTROL, TAKEN = range(5)
"""An empty frame ends its stream. A control frame holds JSON: the host's request, or the answer that ends a channel."""
WINDOW = 16
"""Each side may be this many frames ahead on a channel, so that one which nobody reads holds up no other.

The other side sends a byte in a `TAKEN` frame for each frame that it has passed on.
"""

_LIBC = ctypes.CDLL(None)
_PR_SET_DUMPABLE = 4
_CHUNK_BYTES = 2**16
_PIPE_BYTES = 2**20
_OOM_SCORE = b"100"  # When the container's memory runs out, this process is the last to go.


def _send(channel: int, kind: int, data: bytes) -> None:
    frame = memoryview(HEADER.pack(channel, kind, len(data)) + data)
    while frame:
        frame = frame[os.write(1, frame) :]


def _become(request: dict[str, Any], stdio: tuple[int, int, int]) -> NoReturn:
    try:
        os.setsid()
        for number in (signal.SIGPIPE, signal.SIGXFSZ):  # Python ignores these, and a program would inherit that.
            signal.signal(number, signal.SIG_DFL)
        for target, descriptor in enumerate(stdio):
            os.fchmod(descriptor, 0o666)
            os.dup2(descriptor, target)
        os.chdir(request["cwd"])
        os.closerange(len(stdio), 2**16)
        _LIBC.prctl(_PR_SET_DUMPABLE, 1, 0, 0, 0)  # Or /proc/self stays root's.
        os.write(os.open("/proc/self/oom_score_adj", os.O_WRONLY), _OOM_SCORE)
        os.execvpe(request["argv"][0], request["argv"], request["env"])
    except (OSError, ValueError) as error:
        os.write(2, f"cannot start {request['argv'][0]}: {error}\n".encode())
    os._exit(127)


def _read(request: dict[str, Any]) -> dict[str, Any]:
    texts, disk = {}, request["disk"] and os.statvfs(request["disk"])
    for path in request["files"]:
        with suppress(OSError), open(path) as file:  # noqa: PTH123 - pathlib is slow to import.
            texts[path.rpartition("/")[2]] = file.read()
    return {
        "texts": texts,
        "disk": disk and (disk.f_blocks * disk.f_frsize, disk.f_bavail * disk.f_frsize, disk.f_favail),
    }


class _Channel:
    def __init__(self, number: int) -> None:
        self.number = number
        self.child: int | None = None
        self.listener: socket.socket | None = None
        """While it waits for a connection."""
        self.sources: dict[int, int] = {}
        """Descriptors to read, each to the kind of its frames."""
        self.sink: int | None = None
        self.backlog = bytearray()
        self.input_ended = False
        self.frames_held = self.frames_ahead = 0

    def pass_on(self, source: int, size: int = _CHUNK_BYTES) -> None:
        try:
            data = os.read(source, size)
        except BlockingIOError:
            return
        except OSError:
            data = b""
        _send(self.number, self.sources[source], data)
        self.frames_ahead += 1
        if not data:
            del self.sources[source]
            os.close(source)

    def feed(self) -> None:
        assert self.sink
        try:
            del self.backlog[: os.write(self.sink, self.backlog[:_CHUNK_BYTES])]
        except BlockingIOError:
            return
        except OSError:
            self.backlog.clear()
            self.input_ended = True
        if self.frames_held and not self.backlog:
            _send(self.number, TAKEN, bytes(self.frames_held))
            self.frames_held = 0
        if self.input_ended and not self.backlog:
            os.close(self.sink)
            self.sink = None


class _Porter:
    def __init__(self) -> None:
        self._channels: dict[int, _Channel] = {}
        self._listeners: dict[int, socket.socket] = {}
        self._received = bytearray()
        self._signals, wake = os.pipe2(os.O_NONBLOCK | os.O_CLOEXEC)
        signal.set_wakeup_fd(wake, warn_on_full_buffer=False)
        signal.signal(signal.SIGCHLD, lambda *_: None)
        signal.signal(signal.SIGINT, signal.SIG_DFL)  # A first process gets only the signals that it handles.

    def serve(self) -> None:
        while True:
            channels, poll = list(self._channels.values()), select.poll()
            poll.register(self._signals, select.POLLIN)
            poll.register(0, select.POLLIN)
            for channel in channels:
                sources = [channel.listener.fileno()] if channel.listener else channel.sources
                for source in sources if channel.frames_ahead < WINDOW else ():
                    poll.register(source, select.POLLIN)
                if channel.sink and (channel.backlog or channel.input_ended):
                    poll.register(channel.sink, select.POLLOUT)
            ready = dict(poll.poll())
            for channel in channels:
                self._advance(channel, ready)
            if self._signals in ready:
                os.read(self._signals, _PIPE_BYTES)
                self._reap()
            if 0 in ready and not self._receive():
                return

    def _advance(self, channel: _Channel, ready: dict[int, int]) -> None:
        if channel.listener:
            with suppress(OSError):
                connection = channel.listener.accept()[0]
                connection.setblocking(False)
                connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                channel.listener, channel.sink = None, connection.detach()
                channel.sources[os.dup(channel.sink)] = OUTPUT
                _send(channel.number, ERRORS, b"connected")
            return
        for source in channel.sources.keys() & ready.keys():
            channel.pass_on(source)
        if channel.sink in ready:
            channel.feed()
            if not (channel.sink or channel.child):
                self._end(channel, {})

    def _sweep(self) -> None:
        """End every other process of the container. The signal finds one until it has been reaped."""
        with suppress(ProcessLookupError):
            while os.getpid() == 1:
                os.kill(-1, signal.SIGKILL)
                select.select([], [], [], 0.002)
                self._reap()

    def _reap(self) -> None:
        with suppress(ChildProcessError):
            while (ended := os.waitpid(-1, os.WNOHANG))[0]:
                for channel in [channel for channel in self._channels.values() if channel.child == ended[0]]:
                    for source in list(channel.sources):  # Once, because a background process may hold it open.
                        channel.pass_on(source, _PIPE_BYTES)
                    channel.child = None
                    self._end(channel, {"exit": os.waitstatus_to_exitcode(ended[1])})

    def _receive(self) -> bool:
        self._received += (data := os.read(0, _PIPE_BYTES))
        while len(self._received) >= HEADER.size:
            number, kind, length = HEADER.unpack_from(self._received)
            if len(self._received) < HEADER.size + length:
                break
            content = self._received[HEADER.size : HEADER.size + length]
            del self._received[: HEADER.size + length]
            channel = self._channels.get(number)
            if kind == CONTROL and content:
                self._begin(self._channels.setdefault(number, _Channel(number)), json.loads(content))
            elif channel and kind == CONTROL:
                self._end(channel, {})
            elif channel and kind == TAKEN:
                channel.frames_ahead -= len(content)
            elif channel and channel.sink and not channel.input_ended:
                channel.backlog += content
                channel.frames_held += 1
                channel.input_ended = not content
        return bool(data)

    def _begin(self, channel: _Channel, request: dict[str, Any]) -> None:
        try:
            if request["action"] == "run":
                self._run(channel, request)
            elif request["action"] == "accept":
                channel.listener = self._listeners[request["port"]]
            elif request["action"] == "listen":
                self._listeners[request["port"]] = socket.create_server(("127.0.0.1", request["port"]), backlog=128)
                self._listeners[request["port"]].setblocking(False)
                self._end(channel, {})
            elif request["action"] == "sweep":
                self._sweep()
                self._end(channel, {})
            elif request["action"] == "variables":
                self._end(channel, {name: os.environ[name] for name in request["names"] if name in os.environ})
            else:
                self._end(channel, _read(request))
        except OSError as error:
            self._end(channel, {"error": str(error)})

    def _run(self, channel: _Channel, request: dict[str, Any]) -> None:
        (stdin, channel.sink), (output, stdout), (errors, stderr) = os.pipe(), os.pipe(), os.pipe()
        channel.sources = {output: OUTPUT, errors: ERRORS}
        for own in (channel.sink, output, errors):
            os.set_blocking(own, False)
        try:
            channel.child = os.fork() or _become(request, (stdin, stdout, stderr))
        except OSError as error:  # As a shell would report it. The container has used up its processes or memory.
            _send(channel.number, ERRORS, f"cannot start {request['argv'][0]}: {error}\n".encode())
            self._end(channel, {"exit": 126})
        for descriptor in (stdin, stdout, stderr):
            os.close(descriptor)

    def _end(self, channel: _Channel, answer: dict[str, Any]) -> None:
        del self._channels[channel.number]
        if channel.child:
            os.kill(channel.child, signal.SIGKILL)
            with suppress(ProcessLookupError):
                os.killpg(channel.child, signal.SIGKILL)
        for descriptor in filter(None, [channel.sink, *channel.sources]):
            os.close(descriptor)
        _send(channel.number, CONTROL, json.dumps(answer).encode())


if __name__ == "__main__":
    _LIBC.prctl(_PR_SET_DUMPABLE, 0, 0, 0, 0)  # The programs run as its user, and must not reach into it.
    _send(0, CONTROL, b"{}")
    _Porter().serve()
