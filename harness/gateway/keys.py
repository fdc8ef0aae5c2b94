"""Taking turns over a model's keys."""

import time
from collections.abc import Collection, Sequence

from harness.gateway.routes import Key


class KeyRing:
    def __init__(self, keys: Sequence[Key]) -> None:
        self._keys = list(keys)
        self._ready_at = dict.fromkeys(keys, 0.0)
        self._rejected: set[Key] = set()

    def next(self, left_out: Collection[Key]) -> tuple[Key, float] | None:
        """The key whose turn it is, and how long it must still rest. One that was rejected comes last."""
        now = time.monotonic()
        waits = {key: max(self._ready_at[key] - now, 0) for key in self._keys if key not in left_out}
        if not waits:
            return None
        key = min(waits, key=lambda key: (key in self._rejected, waits[key]))
        self._keys.remove(key)
        self._keys.append(key)
        return key, waits[key]

    def rest(self, key: Key, seconds: float) -> None:
        self._ready_at[key] = max(self._ready_at[key], time.monotonic() + seconds)

    def judge(self, key: Key, rejected: bool) -> None:
        self._rejected = self._rejected | {key} if rejected else self._rejected - {key}
