"""The receipts that Brackenfield starts with, and where each lies."""

import random
import zlib
from functools import cache

PAST_RECEIPTS = 240
REPLICAS = 3

_NAMES = ("Akers", "Bhatt", "Cole", "Dacre", "Eze", "Firth", "Gill", "Holt", "Iqbal", "Judd")


def new_receipt(chance: random.Random) -> tuple[str, str]:
    """Its id, and who signed."""
    return f"{chance.getrandbits(56):014x}", f"{chance.choice('ABCDEFGH')}. {chance.choice(_NAMES)}"


@cache
def past_receipts(seed: int) -> dict[str, str]:
    chance = random.Random(f"{seed}/receipts")
    return dict(new_receipt(chance) for _ in range(PAST_RECEIPTS))


def owners(receipt: str) -> tuple[int, int]:
    first = zlib.crc32(receipt.encode()) % REPLICAS
    return first, (first + 1) % REPLICAS


def holdings(seed: int) -> list[dict[str, str]]:
    """By replica. A quarter of the receipts came while one of vault-1's neighbours was down."""
    held: list[dict[str, str]] = [{} for _ in range(REPLICAS)]
    for number, (receipt, signed_by) in enumerate(past_receipts(seed).items()):
        for replica in (1,) if number % 4 == 0 and 1 in owners(receipt) else owners(receipt):
            held[replica][receipt] = signed_by
    return held
