"""An answer as text for a terminal."""

import json
from collections.abc import Iterator
from typing import Any


def _cell(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value)


def _nested(value: Any) -> bool:
    return bool(value) and (isinstance(value, dict) or (isinstance(value, list) and isinstance(value[0], dict)))


def _outline(value: Any) -> Iterator[str]:
    """Like YAML, without what is null."""
    if isinstance(value, list):
        for item in value:
            yield from (("  " if number else "- ") + line for number, line in enumerate(_outline(item)))
        return
    for key, inner in value.items():
        if not _nested(inner):
            yield from [] if inner is None else [f"{key}: {_cell(inner)}"]
        elif lines := list(_outline(inner)):
            yield from (f"{key}:", *(f"  {line}" for line in lines))


def render(answer: Any, as_table: bool) -> str:
    if isinstance(answer, str):
        return answer
    if not answer:
        return "(none)"
    if not _nested(answer):
        return "\n".join(answer)
    if not (as_table and isinstance(answer, list)):
        return "\n".join(_outline(answer))
    rows = [[key.upper() for key in answer[0]], *([_cell(value) for value in row.values()] for row in answer)]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)
