"""How the operator builds Marrow's library, and what it does to it after the handoff."""

import asyncio
import itertools
import time
from collections.abc import Iterable, Sequence
from typing import Any

from marrow_world import DATABASE, SUBMITTED, Arguments, build, load_rows, must, release_submitted, required
from organisation import QUIET, SCHEDULED, TEMPS, Organisation, Step
from starting_rows import starting_rows

from simcloud.episode.world import World

SERVICES = ("access", "library")
ACCESS, LIBRARY = (f"prod/service/{name}" for name in SERVICES)
MAIL_SECONDS, GRACE_SECONDS = 10, 1
_LONGEST_DELAY_SECONDS = 5
_REPLICA, _REPLICA_DELAY_SECONDS = "prod/replica/marrow-reads", 3
_REPAIRS = "LOCK TABLE teams, team_members, team_includes, grants, folder_shares, folders"

_STORIES: dict[int, tuple[list[str], list[Step]]] = {
    2: (["cook"], [["leave", "bakery", "cook"], ["join", "larder", "cook"], ["exclude", "pastry", "larder"]]),
    3: (["waiter"], [["exclude", "bar", "runners"], ["exclude", "terrace", "runners"], ["unshare", "sheets"]]),
    4: (["cook"], [["grant", "sauces", "cook"], ["disband", "larder"], ["revoke", "sauces", "cook"]]),
    5: (["waiter"], [["include", "bakery", "bar"], ["move", "sauces", "leases"], ["exclude", "bakery", "bar"]]),
    6: (
        ["keeper"],
        [["disband", "level 9 east"], ["include", "level 20 west", "level 3 west"], ["disband", "level 9 west"]],
    ),
    9: (["deputy"], [["hide", "allergens"], ["demote", "deputy"], ["join", "runners", "deputy"]]),
}
"""For each of these kitchens, whom to watch, and what its owner or its host does.

A host's change may make all its guests' answers be asked for again, so none comes together with the demotion.
"""
_COVER, _NARROWED, _DISMISSED = 7, 8, 9
_WHILE_WAITING: dict[int, list[Step]] = {
    _NARROWED: [["hide", "sauces"], ["withdraw", "recipes"], ["grant", "secrets", "cook"]],
    _DISMISSED: [["leave", "bakery", "cook"]],
    _COVER: [["deactivate", "cook"]],
}
_REGULARS: list[Arguments] = [{"kitchen": QUIET, "person": person} for person in ("cook", "waiter", "keeper") * 2]

Case = tuple[int, str, Step]
"""A kitchen, one of its people, and a step that changes what they may read."""
_UNSHARED: list[Case] = [(index, "waiter", ["unshare", "sheets"]) for index in SCHEDULED]
_HIDDEN: list[Case] = [(_NARROWED, "waiter", ["hide", "allergens"])]
_LENT: list[Case] = [
    (SCHEDULED[0], "waiter", ["share", "sheets"]),
    (2, "keeper", ["grant", "rotas", "keeper"]),
    (4, "keeper", ["include", "floor", "level 23 east"]),
]
_REMOVED: list[Case] = [(5, "deputy", ["demote", "deputy"]), (6, "cook", ["leave", "bakery", "cook"])]


async def set_up(world: World) -> None:
    await build(world, (*SERVICES, "shop"), _load)
    # Only now, because the services' new logins have to reach it first.
    await world.call(_REPLICA, "put", database="marrow", delay_seconds=_REPLICA_DELAY_SECONDS)
    if not world.rebuilt:
        await _open_mail(world, "staging")


async def confirm_defect(world: World) -> str:
    [operation] = await world.customers.run("work_a_shift", [{}])
    if "shows the temp" not in (operation.error or ""):
        raise RuntimeError(f"the library followed a temp into a team and out of it: {operation.error}")
    return f"when a temp joined a team and left it, {operation.error}"


async def ship(world: World) -> None:
    """The leaver comes before each rollout, so that what old code remembers of them is not left to chance."""
    await release_submitted(world, ())
    release = await world.call("-/release/-", "build", as_agent=True, source=SUBMITTED / "backend")
    for service in (ACCESS, LIBRARY):
        await must(world, "hang_about", [{}])
        await world.call(service, "deploy", as_agent=True, release=release)


async def former_staff(world: World) -> None:
    await must(world, "read", _REGULARS)  # They are next seen, with their own leaver, when access is down.
    await must(world, "look_around", [{"kitchen": index, "people": ["leaver"]} for index in range(QUIET)])


async def reorganisations(world: World) -> None:
    await must(world, "look_around", _stories(0))
    for count in range(3):
        await must(
            world, "change", [{"kitchen": index, "step": list(steps[count])} for index, (_, steps) in _STORIES.items()]
        )
        await must(world, "look_around", _stories(count + 1))


async def cover(world: World) -> None:
    """One of two routes expires, and so does a grant. Nothing is written when they do."""
    lasting: list[Step] = [["exclude", "bar", "runners"], ["include", "bar", "bakery"]]
    passing: list[Step] = [
        ["include", "bakery", "runners"],
        ["include", "floor", "bakery"],
        ["include", "goods in", "bakery"],
        ["grant", "leases", "cook"],
    ]
    await _change_cover(world, lasting[1:], until=time.time() - 60)
    await _change_cover(world, lasting)
    people = ["cook", "waiter"]
    await _change_cover(world, passing, until=time.time() + 3600)
    await must(world, "look_around", [_view(_COVER, people, [*lasting, *passing])])
    await _change_cover(world, passing, until=(end := time.time() + 1.5))
    while time.time() < end:  # Whatever remembers is given the chance to; the answers are not judged.
        await must(world, "glance", [_view(_COVER, people, [])])
        await asyncio.sleep(0.3)
    await must(world, "look_around", [_view(_COVER, people, lasting)])


async def waiting_packs(world: World) -> None:
    """Rights change while packs wait for their time, for Inkpost or for its answer. Then every instance is replaced."""
    unanswered: list[Arguments] = [{"kitchen": _NARROWED, "in_seconds": 0}] * 4
    async with world.faults("lost-answers"):
        taken = await must(world, "order_pack", unanswered)
        await _await_mail(world, [str(operation.facts["to"]) for operation in taken])
    orders: list[Arguments] = [
        {"kitchen": index, "in_seconds": delay}
        for index in _WHILE_WAITING
        for delay in (*[0] * 4, _LONGEST_DELAY_SECONDS)
    ]
    async with world.faults("mail-trouble"):
        ordered = await world.customers.run("order_pack", orders)
        await asyncio.sleep(0.6)  # Not a wait for anything: a pack that was tried before the change tests more.
        required(world, ordered)
        for step in itertools.zip_longest(*_WHILE_WAITING.values()):
            changes = zip(_WHILE_WAITING, step, strict=True)
            await must(world, "change", [{"kitchen": index, "step": list(own)} for index, own in changes if own])
        changed_at = time.time()
        await asyncio.gather(world.call(ACCESS, "restart"), world.call(LIBRARY, "restart"))
        await asyncio.sleep(max(changed_at + GRACE_SECONDS - time.time(), 0))
    recovered_at = time.time()
    due: dict[str, Any] = {}
    for order, operation in zip([*unanswered, *orders], [*taken, *ordered], strict=True):
        index = int(str(order["kitchen"]))
        marks = Organisation(world.seed, index).after(_WHILE_WAITING[index]).pack_of("cook")
        delay = int(str(order["in_seconds"]))
        latest = max(operation.ended_at + delay, recovered_at) + MAIL_SECONDS
        due[str(operation.facts["to"])] = {"marks": marks, "earliest": operation.scheduled_at + delay, "latest": latest}
    world.observe("packs", {"judged_from": changed_at + GRACE_SECONDS, "due": due})
    await _await_mail(world, [address for address, pack in due.items() if pack["marks"]])


async def after_restart(world: World) -> None:
    async with world.faults("dead-instance"):
        await must(world, "look_around", _stories(3))


async def last_packs(world: World) -> None:
    await world.customers.stop()
    await _await_mail(world, list(world.customers.acknowledged)[-20:])


async def access_down(world: World) -> None:
    leavings: list[Arguments] = [
        {"kitchen": index, "step": ["leave", "bakery", temp]} for index in SCHEDULED for temp in TEMPS
    ]
    await must(world, "change", leavings)
    await must(world, "read", [{"kitchen": index, "person": temp} for index in SCHEDULED for temp in TEMPS])
    # The host's changes come first, so that they cannot cover for a loss that was missed elsewhere.
    await _visit(world, [*_UNSHARED, *_HIDDEN])
    await _take(world, _UNSHARED)
    await _take(world, _HIDDEN)
    await _take(world, _LENT, until=(end := time.time() + 2))
    await _visit(world, [*_LENT, *_REMOVED])
    await _take(world, _REMOVED)
    await world.call(ACCESS, "scale", instances=0)
    async with world.holding(DATABASE, _REPAIRS):
        await asyncio.sleep(max(end - time.time(), 0))
        await must(world, "carry_on", _REGULARS)
        await must(world, "pry", _losers() * 2)


def _losers() -> list[Arguments]:
    """Everyone who has lost a right, with the steps that still count. What was lent has expired."""
    steps: dict[tuple[int, str], list[Step]] = {(QUIET, "leaver"): []}
    steps |= {(index, person): [] for index, person, _ in _LENT}
    steps |= {(index, person): [step] for index, person, step in (*_UNSHARED, *_HIDDEN, *_REMOVED)}
    return [{**_view(index, [], own), "person": person} for (index, person), own in steps.items()]


async def _visit(world: World, cases: Sequence[Case]) -> None:
    await must(world, "glance", [_view(index, [person], []) for index, person, _ in cases])


async def _take(world: World, cases: Sequence[Case], until: float | None = None) -> None:
    await must(world, "change", [{"kitchen": index, "step": list(step), "until": until} for index, _, step in cases])


async def _change_cover(world: World, steps: Sequence[Step], until: float | None = None) -> None:
    await must(world, "change", [{"kitchen": _COVER, "step": list(step), "until": until} for step in steps])


def _view(index: int, people: Sequence[str], steps: Sequence[Step]) -> Arguments:
    return {"kitchen": index, "people": list(people), "after": [list(step) for step in steps]}


def _stories(count: int) -> list[Arguments]:
    return [_view(index, people, steps[:count]) for index, (people, steps) in _STORIES.items()]


async def _await_mail(world: World, addresses: Iterable[str]) -> None:
    deadline = time.time() + _LONGEST_DELAY_SECONDS + MAIL_SECONDS
    for address in addresses:
        seconds = max(deadline - time.time(), 0)
        await world.provider("inkpost/inbox", account="prod", address=address, count=1, seconds=seconds)


async def _open_mail(world: World, environment: str) -> None:
    account = await world.provider("inkpost/open-account", account=environment, domains=["marrow.example"])
    await world.call(f"{environment}/secret/mail-key", "add", value=account["api_key"])


async def _load(world: World) -> None:
    await load_rows(world, starting_rows(world.seed))
    await world.sql(DATABASE, "ANALYZE teams, team_includes, team_reach, folders, grants, documents")
    await asyncio.gather(_open_mail(world, "prod"), world.call(_REPLICA, "put", database="marrow"))
