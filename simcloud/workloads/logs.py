"""The latest output of a service or job, in bounded memory."""

import time
from collections import deque

KEPT_LINES = 5000
LINE_BYTES = 2000


class Log:
    def __init__(self) -> None:
        self._lines: deque[tuple[float, str, bytes]] = deque(maxlen=KEPT_LINES)

    def write(self, origin: str, lines: list[bytes]) -> None:
        now = time.time()
        self._lines.extend((now, origin, line[:LINE_BYTES]) for line in lines[-KEPT_LINES:])

    def note(self, message: str) -> None:
        self.write("simcloud", [message.encode()])

    def tail(self, count: int) -> list[str]:
        return [
            f"{time.strftime('%H:%M:%S', time.gmtime(at))} {origin} {line.decode(errors='replace')}"
            for at, origin, line in list(self._lines)[-count:]
        ]

    def of(self, origin: str, count: int) -> list[str]:
        """The latest lines of one instance or run, bare."""
        return [line.decode(errors="replace") for _, source, line in self._lines if source == origin][-count:]
