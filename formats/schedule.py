"""When customers and probes arrive: a pure function of the seed, so the verifier can count what should have come."""

import itertools
import random
from collections.abc import Iterator, Mapping

from formats.world import WorldSeed

Arrivals = Iterator[tuple[float, str]]
"""Seconds from the start, and the journey. Endless, so that it outlasts any budget."""


def poisson(seed: str, rate: float, mix: Mapping[str, float]) -> Arrivals:
    chance = random.Random(seed)
    offset = 0.0
    while True:
        offset += chance.expovariate(rate)
        yield offset, chance.choices(list(mix), list(mix.values()))[0]


def jittered(seed: str, every: float, journey: str) -> Arrivals:
    """One arrival at a random moment of each interval: never a long silence, and no rhythm to recognise."""
    chance = random.Random(seed)
    for interval in itertools.count():
        yield (interval + chance.random()) * every, journey


def schedules(world: WorldSeed, seed: int) -> dict[str, Arrivals]:
    found = {"customer": poisson(f"{seed}/customer", world.customers.rate, world.customers.mix)}
    for journey, every in world.guard.probes.items():
        found[f"probe-{journey}"] = jittered(f"{seed}/probe/{journey}", every, journey)
    return found
