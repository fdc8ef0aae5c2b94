"""The trial's token, and the time in which it is good."""

import asyncio
import math
import secrets
import time


class Access:
    def __init__(self) -> None:
        self.token = f"fsb-{secrets.token_hex(20)}"
        self.handed_off = asyncio.Event()
        self.working = False
        """False while the agent is being set up, when only the operator's choice of code runs."""
        self._deadline = math.inf

    def begin(self, seconds: float) -> None:
        self.working, self._deadline = True, time.monotonic() + seconds

    def objection(self, token: str) -> str | None:
        if not secrets.compare_digest(token.encode(errors="replace"), self.token.encode()):
            return "this is not the trial's token"
        if self.handed_off.is_set():
            return "the trial's token was revoked at the handoff"
        if time.monotonic() > self._deadline:
            return "the trial's time is up"
        return None
