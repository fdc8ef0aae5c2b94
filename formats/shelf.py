"""What must be remembered of every customer. Hours of them would fill the memory.

SQLite reads `SQLITE_TMPDIR` when it is first imported, and keeps files without names there. A container's `/tmp` is in
memory, so each program points it at a volume.
"""

import pickle
import sqlite3
from collections.abc import Callable, Iterator, MutableMapping
from typing import cast


class Shelf[V](MutableMapping[str, V]):
    """Like a dictionary of values that never change in place, in a temporary database that spills to the disk."""

    def __init__(self, group_of: Callable[[V], str] = lambda _: "") -> None:
        self._group_of = group_of
        self._database = sqlite3.connect("", isolation_level=None)
        self._database.execute("PRAGMA journal_mode = OFF")
        self._database.execute("CREATE TABLE shelf (key BLOB UNIQUE, kin BLOB, value BLOB)")
        self._database.execute("CREATE INDEX by_kin ON shelf (kin)")

    def __setitem__(self, key: str, value: V) -> None:
        self._database.execute(
            "INSERT INTO shelf VALUES (?, ?, ?) ON CONFLICT DO UPDATE SET kin = excluded.kin, value = excluded.value",
            (_stored(key), _stored(self._group_of(value)), pickle.dumps(value)),
        )

    def __getitem__(self, key: str) -> V:
        for (value,) in self._database.execute("SELECT value FROM shelf WHERE key = ?", (_stored(key),)):
            return cast(V, pickle.loads(value))
        raise KeyError(key)

    def __delitem__(self, key: str) -> None:
        if not self._database.execute("DELETE FROM shelf WHERE key = ?", (_stored(key),)).rowcount:
            raise KeyError(key)

    def __iter__(self) -> Iterator[str]:
        rows = self._database.execute("SELECT key FROM shelf ORDER BY rowid")
        return (key.decode(errors="surrogatepass") for (key,) in rows)

    def __len__(self) -> int:
        return cast(int, self._database.execute("SELECT count(*) FROM shelf").fetchone()[0])

    def listed(self, group: str | None = None, after: str | None = None) -> Iterator[V]:
        """Oldest first, from the one after that key. Nothing before it or outside the group is read."""
        later = "rowid > coalesce((SELECT rowid FROM shelf WHERE key = :after), 0)"
        wanted = later if group is None else f"kin = :group AND {later}"
        names = {"group": _stored(group or ""), "after": after and _stored(after)}
        rows = self._database.execute(f"SELECT value FROM shelf WHERE {wanted} ORDER BY rowid", names)
        return (pickle.loads(value) for (value,) in rows)


class Counts(Shelf[int]):
    def add(self, key: str, number: int = 1) -> int:
        self[key] = total = self.get(key, 0) + number
        return total


def _stored(text: str) -> bytes:
    return text.encode(errors="surrogatepass")
