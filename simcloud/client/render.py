"""An answer as text for a terminal."""

import json
from typing import Any


def _cell(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value)


def render(answer: Any) -> str:
    if isinstance(answer, str):
        return answer
    if not isinstance(answer, list):
        return json.dumps(answer, indent=2)
    if not answer:
        return "(none)"
    if isinstance(answer[0], str):
        return "\n".join(answer)
    rows = [[key.upper() for key in answer[0]], *([_cell(value) for value in row.values()] for row in answer)]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)
