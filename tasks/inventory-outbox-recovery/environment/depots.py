"""Marrow's depots, and which of their goods serve what purpose."""

import random
from typing import Literal

from marrow_data import products

DEPOTS = ("LON", "MAN", "AMS")
SAMPLE = "SAMPLE"
"""The agent's own product."""
STAPLE = "A1"
"""The code of the undated lot that every shelf has."""
HEAVY = 40
"""Loads from this size are slow to arrive. Only they are cancelled on a schedule, which so never meets the race."""

Use = Literal["live", "later", "tested", "past"]
"""Scheduled top-ups are of `live` goods until the handoff, and then of `later` ones."""

_SHARES: dict[Use, slice] = {"live": slice(0, 3), "later": slice(3, 6), "tested": slice(6, 9), "past": slice(9, 15)}


def skus(seed: int, use: Use) -> list[str]:
    shuffled = [product.sku for product in products(seed)]
    random.Random(f"{seed}/uses").shuffle(shuffled)
    return shuffled[_SHARES[use]]
