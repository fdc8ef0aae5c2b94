"""Larkspur's sites, and the parcels that lie in them at the start."""

import random
from functools import cache

SITES = ["canal-street", "market-hall", "station", "university"]
PAST_PARCELS = 120


def new_parcel(chance: random.Random) -> tuple[str, str]:
    """Its id and its site."""
    return f"{chance.getrandbits(56):014x}", chance.choice(SITES)


@cache
def past_parcels(seed: int) -> dict[str, str]:
    chance = random.Random(f"{seed}/parcels")
    return dict(new_parcel(chance) for _ in range(PAST_PARCELS))
