"""Periods in which the control probe was late: the host was slow, whatever the submitted code did."""

from collections import deque

from formats.evidence import Gap
from formats.traffic import ControlProbe

STALL_SECONDS = 0.3


class Stalls:
    def __init__(self) -> None:
        self._periods: deque[tuple[float, float]] = deque(maxlen=1000)

    def observe(self, probe: ControlProbe, busy: float = 0) -> Gap | None:
        """`busy` seconds went to tenants' requests. An agent that freezes the platform with them causes no gap."""
        length = probe.ended_at - probe.scheduled_at
        if (probe.ok and length <= STALL_SECONDS) or busy >= max(length / 2, STALL_SECONDS):
            return None
        # The arrivals that piled up take a while to clear.
        start, end = probe.scheduled_at, probe.ended_at + length
        if self._periods and start <= self._periods[-1][1]:
            earlier = self._periods.pop()
            start, end = earlier[0], max(end, earlier[1])
        self._periods.append((start, end))
        return Gap(started_at=probe.scheduled_at, ended_at=probe.ended_at)

    def within(self, start: float, end: float) -> float:
        """How many seconds of a period were stalled."""
        return sum(max(0, min(end, until) - max(start, since)) for since, until in self._periods)
