"""The library's rows as the agent finds them, with the index that the serving release made."""

import importlib
import sys
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path
from types import ModuleType
from typing import Any

from marrow_data import kitchens
from marrow_world import Row
from shelves import KITCHENS, Sheet, cook, deputy, folder, sheets

_CHUNK_CHARACTERS = 700


def _text_module(backend: Path, name: str) -> Any:
    """One of the application's pure modules, without the packages above it, which need its database."""
    for package in ("library", "library.text"):
        stand_in = sys.modules.setdefault(package, ModuleType(package))
        stand_in.__path__ = [str(backend / package.replace(".", "/"))]
    return importlib.import_module(f"library.text.{name}")


def _index(backend: Path, sheet: Sheet) -> Iterator[Row]:
    """The rows that the application would have written."""
    analyzer, body = _text_module(backend, "compounds" if sheet.role == "stale" else "tokenizer"), sheet.body()
    for number, chunk in enumerate(_text_module(backend, "chunking").split(body, _CHUNK_CHARACTERS)):
        title = [token.term for token in analyzer.tokens("" if number else sheet.title)]
        terms = [*title, None, *(token.term for token in analyzer.tokens(body[chunk.start : chunk.end]))]
        place = {"start_offset": chunk.start, "end_offset": chunk.end, "heading": chunk.heading}
        chunk_id = sheet.id * 10 + number
        yield "chunks", {"id": chunk_id, "document_id": sheet.id, "version": 1, **place, "term_count": len(terms) - 1}
        for term in sorted(filter(None, set(terms))):
            positions = [position for position, other in enumerate(terms) if other == term]
            yield (
                "postings",
                {"tenant_id": sheet.kitchen.id, "term": term, "chunk_id": chunk_id, "positions": positions},
            )


def rows(backend: Path, seed: int) -> Iterator[Row]:
    for kitchen in kitchens(seed)[:KITCHENS]:
        for user, name, role in ((cook(kitchen), "Cook", "viewer"), (deputy(kitchen), "Deputy", "owner")):
            person = {"email": f"{name.lower()}@{kitchen.id}.example", "name": name, "role": role}
            yield "users", {"id": user, "account_id": kitchen.id, **person}
        for name, private in (("Kitchen", False), ("Office", True)):
            yield "folders", {"id": folder(kitchen, private), "tenant_id": kitchen.id, "name": name}
        yield "grants", {"folder_id": folder(kitchen, False), "user_id": cook(kitchen), "rank": 1}
    for sheet in sheets(seed):
        index = [] if sheet.role == "withdrawn" else list(_index(backend, sheet))
        counts = [int(str(row["term_count"])) for table, row in index if table == "chunks"]
        origin = {"created_by": sheet.kitchen.owner, "request_key": str(sheet.id)}
        is_withdrawn = sheet.role in ("withdrawn", "resurrected")
        document = {
            "id": sheet.id,
            "tenant_id": sheet.kitchen.id,
            "folder_id": folder(sheet.kitchen, sheet.role == "private"),
            "title": sheet.title,
            "kind": "allergen_sheet",
            "chunk_count": len(counts),
            "term_count": sum(counts),
            "withdrawn_at": datetime(2025, 10, 2, tzinfo=UTC) if is_withdrawn else None,
            "withdrawn_reason": "The supplier changed the recipe" if is_withdrawn else None,
        }
        yield "documents", document | origin
        yield (
            "document_versions",
            {"document_id": sheet.id, "version": 1, "body": sheet.body(), "request_hash": "", **origin},
        )
        yield from index
