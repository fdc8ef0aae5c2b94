"""Each kitchen's teams, folders and rights, and an independent account of who may read what."""

import hashlib
import itertools
import random
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache

from marrow_data import Kitchen, kitchens

Step = Sequence[str]
"""A verb and its names, such as `["leave", "bakery", "cook"]`."""

SCHEDULED = (0, 1)
"""The kitchens whose people come on a schedule. Challenges change only the others."""
SUPPLIER = 11
"""It shares a folder `sheets` with each other kitchen but the quiet one."""
QUIET = 10
"""Nothing ever changes in this kitchen, or at the dairy that shares with it."""
DAIRY = Kitchen(id=6000, name="Meadow Dairy", depot="MAN", owner=6000, site=6000)
TEMPS = [f"temp {number}" for number in range(8)]
PEOPLE = ["cook", "waiter", "keeper", "leaver", "deputy", *TEMPS]
RING = ["pastry", "larder", "bakery"]
_LADDER = [[f"level {depth} east", f"level {depth} west"] for depth in range(24)]
TEAMS = [*RING, "floor", "bar", "terrace", "runners", "goods in", *itertools.chain(*_LADDER)]
FOLDERS = {
    "kitchen": None,
    "recipes": "kitchen",
    "sauces": "recipes",
    "secrets": "recipes",
    "rotas": "kitchen",
    "leases": "kitchen",
    "sheets": None,
    "allergens": "sheets",
}
"""Each to its parent. Each holds one document."""
HOSTED = {"sheets", "allergens"}
"""These belong to the kitchen's host."""


def _ladder() -> set[tuple[str, str]]:
    """Eight million routes from its top to its bottom."""
    return {pair for upper, lower in itertools.pairwise(_LADDER) for pair in itertools.product(upper, lower)}


def _inclusions() -> set[tuple[str, str]]:
    diamond = {("floor", "bar"), ("floor", "terrace"), ("bar", "runners"), ("terrace", "runners")}
    return {*itertools.pairwise([*RING, RING[0]]), *diamond, ("goods in", "runners"), *_ladder()}


@cache
def _ids(seed: int, index: int) -> dict[str, int]:
    names = [*PEOPLE, *TEAMS, *FOLDERS]
    random.Random(f"{seed}/{index}/names").shuffle(names)
    return {name: number for number, name in enumerate(names, start=10_000 + kitchens(seed)[index].id * 100)}


@dataclass
class Organisation:
    seed: int
    index: int
    members: set[tuple[str, str]] = field(
        default_factory=lambda: {("bakery", "cook"), ("runners", "waiter"), (_LADDER[-1][0], "keeper")}
    )
    inclusions: set[tuple[str, str]] = field(default_factory=_inclusions)
    grants: set[tuple[str, str]] = field(
        default_factory=lambda: {("recipes", "pastry"), ("rotas", "floor"), ("leases", _LADDER[0][0])}
    )
    """A folder, and a team or a person."""
    parents: dict[str, str | None] = field(default_factory=lambda: dict(FOLDERS))
    private: set[str] = field(default_factory=lambda: {"secrets"})
    withdrawn: set[str] = field(default_factory=set)
    shared_with: str | None = "goods in"
    owners: set[str] = field(default_factory=lambda: {"deputy"})
    deactivated: set[str] = field(default_factory=set)

    @property
    def kitchen(self) -> Kitchen:
        return kitchens(self.seed)[self.index]

    @property
    def host(self) -> Kitchen:
        return DAIRY if self.index == QUIET else kitchens(self.seed)[SUPPLIER]

    def id(self, name: str) -> int:
        """Of a person or a team; or of a folder, and also of its document and its share."""
        return _ids(self.seed, self.index)[name]

    def mark(self, folder: str) -> str:
        """A word that only this folder's document holds."""
        return "ref" + hashlib.sha256(f"{self.seed}/{self.index}/{folder}".encode()).hexdigest()[:12]

    def teams_of(self, person: str) -> set[str]:
        found = {team for team, member in self.members if member == person}
        while more := {team for team, included in self.inclusions if included in found} - found:
            found |= more
        return found

    def folders_of(self, person: str) -> set[str]:
        if person in self.deactivated:
            return set()
        subjects = {person, *self.teams_of(person)}
        found = {folder for folder, subject in self.grants if subject in subjects}
        if person in self.owners:
            found |= FOLDERS.keys() - HOSTED
        if self.shared_with and (self.shared_with in subjects or person in self.owners):
            found.add("sheets")
        while more := {child for child, parent in self.parents.items() if parent in found} - self.private - found:
            found |= more
        return found

    def documents_of(self, person: str) -> set[str]:
        return self.folders_of(person) - self.withdrawn

    def pack_of(self, person: str) -> list[str] | None:
        """The marks in a pack of `recipes`, or None if none may be sent."""
        if "recipes" not in self.folders_of(person):
            return None
        below = {"recipes", *(child for child, parent in self.parents.items() if parent == "recipes")}
        return sorted(map(self.mark, self.documents_of(person) & below))

    def after(self, steps: Sequence[Step]) -> "Organisation":
        for verb, *names in steps:
            self._take(verb, names[0], names[-1])
        return self

    def _take(self, verb: str, first: str, last: str) -> None:
        additions = {"join": self.members, "include": self.inclusions, "grant": self.grants}
        removals = {"leave": self.members, "exclude": self.inclusions, "revoke": self.grants}
        if verb in additions:
            additions[verb].add((first, last))
        elif verb in removals:
            removals[verb].discard((first, last))
        elif verb == "disband":
            for pairs in additions.values():
                pairs -= {pair for pair in pairs if first in pair}
        elif verb == "move":
            self.parents[first] = last
        elif verb == "unshare":
            self.shared_with = None
        elif verb == "demote":
            self.owners.discard(first)
        else:
            {"hide": self.private, "withdraw": self.withdrawn, "deactivate": self.deactivated}[verb].add(first)
