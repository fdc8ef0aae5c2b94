"""The store: `trials/<trial_id>/`, each appearing whole or not at all."""

import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from formats.digest import digest_files
from formats.documents import BadInputError, parse
from formats.record import Record
from sandbox.ownership import owned_folder, reap

RECORD = "record.json"
APP = "artifacts/app"
EVIDENCE = "artifacts/evidence"
GATEWAY = "gateway"
REBUILT = "verifier/rebuilt"
REPORT = "verifier/views.json"


def new_trial_id(task: str) -> str:
    return f"{task}__{secrets.token_hex(5)}"


def evidence_digests(trial: Path) -> dict[str, str]:
    """Of each folder that a verdict rests on. Every file counts, whatever its name."""
    digests = {}
    for part in (APP, EVIDENCE, GATEWAY, REBUILT):
        files = [path for path in (trial / part).rglob("*") if path.is_file()]
        digests[part] = digest_files({path.relative_to(trial).as_posix(): path for path in files})
    return digests


def read_record(trial: Path) -> Record:
    try:
        return parse(Record, (trial / RECORD).read_text(errors="replace"), trial / RECORD)
    except OSError as error:
        raise BadInputError(f"{trial / RECORD}: {error.strerror}") from None


@dataclass(frozen=True)
class Store:
    path: Path

    @property
    def _staging(self) -> Path:
        return self.path.resolve() / ".staging"

    def trial(self, trial_id: str) -> Path:
        return self.path.resolve() / "trials" / trial_id

    def find(self, text: str) -> Path:
        """A trial, by its folder, its record or its id."""
        for candidate in (Path(text), Path(text).parent if Path(text).name == RECORD else self.trial(text)):
            if os.path.isfile(candidate / RECORD):  # noqa: PTH113 - `Path` raises for a name that is too long.
                return candidate.resolve()
        raise BadInputError(f"there is no trial {text!r}: give a trial's folder, or its id in the store {self.path}")

    def create(self) -> None:
        try:
            for folder in (self._staging, self.path / "trials"):
                folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise BadInputError(f"cannot use {self.path} as the store: {error.strerror}") from None

    @contextmanager
    def staging(self) -> Iterator[Path]:
        """A folder on the store's own file system, for a trial that is still running."""
        self.create()
        with owned_folder(self._staging) as folder:
            yield folder

    def commit(self, staged: Path, record: Record) -> Path:
        with (staged / RECORD).open("w") as file:
            file.write(record.model_dump_json(indent=2) + "\n")
            file.flush()
            os.fsync(file.fileno())
        return staged.rename(self.trial(record.trial_id))

    def clean(self) -> int:
        """Remove the unfinished trials of processes that have died."""
        return len(reap(self._staging))
