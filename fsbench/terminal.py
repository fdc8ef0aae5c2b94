"""Writing to the terminal: results on standard output, progress on standard error."""

import json
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager

from rich import box
from rich.console import Console, RenderableType
from rich.table import Table
from rich.text import Text

_PIPED_WIDTH = 120


def printable(text: str) -> str:
    """Details can quote an agent's words, which must not steer the terminal."""
    return "".join(character if character.isprintable() or character == "\n" else "?" for character in text)


def console(stderr: bool = False) -> Console:
    made = Console(stderr=stderr, highlight=False, markup=False, emoji=False)
    if not made.is_terminal:
        made.width = max(made.width, _PIPED_WIDTH)
    return made


def show(*parts: RenderableType) -> None:
    for part in parts:
        console().print(printable(part) if isinstance(part, str) else part, soft_wrap=isinstance(part, str))


def show_json(document: object) -> None:
    print(json.dumps(document, indent=2))


def note(message: str) -> None:
    console(stderr=True).print(printable(message), style="dim", soft_wrap=True)


def table(headings: Sequence[str], rows: Iterable[Sequence[str | Text]]) -> Table:
    built = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for heading in headings:
        built.add_column(heading, overflow="fold")
    for row in rows:
        built.add_row(*(Text(printable(cell)) if isinstance(cell, str) else cell for cell in row))
    return built


@contextmanager
def build_step(name: str) -> Iterator[None]:
    started = time.monotonic()
    note(f"building  {name}")
    yield
    note(f"built     {name} ({time.monotonic() - started:.1f} s)")
