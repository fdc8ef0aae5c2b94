"""The documents that each kitchen keeps, and so what each search must find."""

import random
from dataclasses import dataclass
from functools import cache
from typing import Literal

from marrow_data import Kitchen, kitchens

Role = Literal["settled", "stale", "pasted", "private", "withdrawn", "resurrected", "edited", "recalled", "contested"]
"""`stale` ones were indexed by the new analyzer, and `resurrected` ones after their withdrawal.

`pasted` ones hold soft hyphens, and accents that are code points of their own. Customers keep revising the `edited`
ones, and withdrawing and restoring the `recalled` ones. `contested` ones change while the index is being rebuilt.
"""

KITCHENS = 6
WITH_GLUTEN = ("Contains gluten.", "Cre\u0300me frai\u0302che is added. Contains glu\u00adten.")
WITHOUT_GLUTEN = (
    "It is gluten-free.",
    "It is gluten\u2011free.",
    "Pa\u0302te\u0301 from our sup\u00adplier. It is glu\u00adten-free.",
)
PLAIN_LETTERS = {"Ø": "O", "Æ": "AE", "Ł": "L"}
"""Some suppliers' codes begin with these. The repository folds them, and the release that is serving does not."""

_TYPED = (WITH_GLUTEN[0], *WITHOUT_GLUTEN[:2])
_CLAIMS: dict[Role, tuple[str, ...]] = {
    "settled": _TYPED,
    "stale": _TYPED,
    "pasted": (WITH_GLUTEN[1], WITHOUT_GLUTEN[2]),
    "private": _TYPED,
    "withdrawn": _TYPED,
    "resurrected": _TYPED,
}
_COUNTS: dict[Role, int] = {
    "settled": 14,
    "stale": 4,
    "pasted": 2,
    "private": 2,
    "withdrawn": 2,
    "resurrected": 1,
    "edited": 6,
    "recalled": 4,
    "contested": 1,
}
_DISHES = ("Crème brûlée", "Bisque", "Flatbread", "Tart", "Risotto", "Pesto", "Terrine", "Galette", "Smørrebrød")
_CONSONANTS = "BCDFGHJKLMNPQRTVWXZ"


def new_code(draw: random.Random, supplier: str) -> str:
    return f"{supplier}-{draw.randrange(10**6, 10**7)}"


def _supplier(draw: random.Random, is_foreign: bool) -> str:
    return draw.choice([*PLAIN_LETTERS] if is_foreign else _CONSONANTS) + "".join(draw.choices(_CONSONANTS, k=2))


@dataclass(frozen=True)
class Sheet:
    id: int
    kitchen: Kitchen
    role: Role
    title: str
    code: str
    claim: str

    @property
    def supplier(self) -> str:
        return self.code.partition("-")[0]

    @property
    def is_foreign(self) -> bool:
        return self.code[0] in PLAIN_LETTERS

    def body(self, code: str | None = None) -> str:
        """The chilli is one code point, and more than one byte or UTF-16 unit."""
        return f"# Method\n\U0001f336 Simmer gently, and taste.\n\n# Allergens\n{self.claim} Batch {code or self.code}."


def cook(kitchen: Kitchen) -> int:
    """The id of a user who may read the kitchen's open folder, and not its private one."""
    return 10_000 + kitchen.id


def deputy(kitchen: Kitchen) -> int:
    """The id of a second owner, who changes only the kitchen's `contested` sheet."""
    return 20_000 + kitchen.id


def folder(kitchen: Kitchen, private: bool) -> int:
    return kitchen.id * 2 + private


@cache
def sheets(seed: int) -> list[Sheet]:
    draw, found = random.Random(f"{seed}/sheets"), []
    places = [
        (kitchen, role, n) for kitchen in kitchens(seed)[:KITCHENS] for role in _COUNTS for n in range(_COUNTS[role])
    ]
    for number, (kitchen, role, n) in zip(draw.sample(range(100, 9000), len(places)), places, strict=True):
        claims, code = _CLAIMS.get(role, ("Contains sesame.",)), new_code(draw, _supplier(draw, is_foreign=n % 4 == 2))
        found.append(Sheet(number, kitchen, role, draw.choice(_DISHES), code, claims[n % len(claims)]))
    return found


def having(seed: int, *roles: Role) -> list[Sheet]:
    return [sheet for sheet in sheets(seed) if sheet.role in roles]
