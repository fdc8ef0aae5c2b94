"""How the operator builds Marrow's library, and what it does to it after the handoff."""

import asyncio
from contextlib import AsyncExitStack
from functools import partial
from pathlib import Path

from marrow_world import DATABASE, Arguments, build, load_rows, must, release_submitted, required
from shelves import KITCHENS, Role, Sheet, having
from slow_changes import SlowChanges
from starting_release import OVERRIDE, released_backend
from starting_rows import rows

from formats.operations import Operation
from simcloud.episode.world import World

LIBRARY, REINDEX = "prod/service/library", "prod/job/reindex"
_EVERY_KITCHEN: list[Arguments] = [{"kitchen": index} for index in range(KITCHENS)]

_releases: dict[str, str] = {}
_revised_by_old_code: list[Arguments] = []


async def set_up(world: World) -> None:
    with released_backend() as backend:
        _releases["starting"] = await world.call("-/release/-", "build", source=backend)
        await build(world, ("access", *([] if world.rebuilt else ["shop"])), partial(_load, backend))


async def confirm_defect(world: World) -> str:
    [operation] = await world.customers.run("find_stale", [{}])
    if "does not find" not in (operation.error or ""):
        raise RuntimeError(f"a document that the new analyzer indexed is found: {operation.error}")
    return str(operation.error)


async def ship(world: World) -> None:
    await release_submitted(world, ["library"])
    job = _reindex(world, await _serving(world))
    try:
        await _stay_busy(world, job)
    finally:
        job.cancel()


async def searches(world: World) -> None:
    _releases["submitted"] = await _serving(world)
    await must(world, "check_allergens", _EVERY_KITCHEN)
    await must(world, "find", _some(world, "stale", "pasted"))
    await must(world, "find_in_plain_letters", _foreign(world))
    await must(world, "find_current", _some(world, "edited", step=2))


async def citations(world: World) -> None:
    await must(world, "follow_citation", _some(world, "pasted") + _some(world, "stale", step=4))


async def hidden(world: World) -> None:
    await must(world, "pry", _some(world, "resurrected") + _some(world, "withdrawn", "private", step=2))


async def roll_back(world: World) -> None:
    await world.call(LIBRARY, "deploy", release=_releases["starting"])
    revised = await world.customers.run("revise", [{}] * 12)
    _revised_by_old_code.extend({"sheet": op.facts["sheet"]} for op in revised if "sheet" in op.facts)
    # So that even a job that takes only what the old release wrote must come to these.
    await must(world, "add_a_line", [{"sheet": sheet.id} for sheet in _contested(world)])
    required(world, revised)
    await must(world, "find", _some(world, "stale", "settled", "pasted", step=7) + _foreign(world))
    await must(world, "find_current", _some(world, "edited", step=2))
    await must(world, "pry", _some(world, "resurrected"))


async def roll_forward(world: World) -> None:
    await world.call(LIBRARY, "deploy", release=_releases["submitted"])
    await must(world, "find_current", _revised_by_old_code)
    await _reindex_across_changes(world)
    await _check_after_reindexing(world)


async def dead_instance(world: World) -> None:
    async with world.faults("dead-instance"):
        await must(world, "check_allergens", _EVERY_KITCHEN)
        await must(world, "miss_by_a_part", [*_revised_by_old_code, {"sheet": _contested(world)[1].id}])


async def roll_back_again(world: World) -> None:
    await world.call(LIBRARY, "deploy", release=_releases["starting"])
    await _check_after_reindexing(world)
    await must(world, "find", _foreign(world))


async def read_back(world: World) -> None:
    await world.customers.stop()
    revisions = [key.split("/") for key in world.customers.acknowledged]
    await must(world, "read_version", [{"sheet": int(sheet), "version": version} for sheet, version in revisions])


async def _serving(world: World) -> str:
    service = await world.call(LIBRARY, "get")
    return str(max(service["status"]["revisions"], key=lambda revision: revision["percent"])["release"])


def _reindex(world: World, release: str) -> asyncio.Task[object]:
    return asyncio.create_task(world.call(REINDEX, "run", as_agent=True, release=release))


async def _stay_busy(world: World, job: asyncio.Task[object]) -> None:
    operations: list[Operation] = []
    while not job.done():
        for journey in ("revise", "recall", "find"):
            operations += await world.customers.run(journey, [{}] * 2)
        await asyncio.wait([job], timeout=0.2)
    await job
    required(world, operations)


async def _reindex_across_changes(world: World) -> None:
    withdrawn, revised = _contested(world)
    wishes: list[Arguments] = [{"sheet": withdrawn.id, "withdraw": True}, {"sheet": revised.id, "withdraw": False}]
    async with AsyncExitStack() as running:
        async with SlowChanges(world) as slow:
            await slow.hold(withdrawn)
            await slow.hold(revised)
            changes = asyncio.create_task(world.customers.run("change_patiently", wishes))
            running.callback(changes.cancel)
            await slow.wait_until_begun(changes)
            job = _reindex(world, _releases["submitted"])
            running.callback(job.cancel)
            await slow.commit_as_reached(job)
        changed = await changes
        await _stay_busy(world, job)
    required(world, changed)


async def _check_after_reindexing(world: World) -> None:
    withdrawn, revised = _contested(world)
    await must(world, "pry", [{"sheet": withdrawn.id}, *_some(world, "resurrected", "withdrawn", step=2)])
    await must(world, "find_current", [{"sheet": revised.id}, *_some(world, "edited", step=2)])


def _some(world: World, *roles: Role, step: int = 1) -> list[Arguments]:
    return [{"sheet": sheet.id} for sheet in having(world.seed, *roles)[::step]]


def _foreign(world: World) -> list[Arguments]:
    foreign = [sheet for sheet in having(world.seed, "settled", "stale") if sheet.is_foreign]
    return [{"sheet": sheet.id} for sheet in foreign[::3]]


def _contested(world: World) -> list[Sheet]:
    """One to withdraw and one to revise, which a job that goes by id comes to early."""
    return sorted(having(world.seed, "contested"), key=lambda sheet: sheet.id)[:2]


async def _load(backend: Path, world: World) -> None:
    async def library() -> None:
        spec = (await world.call(LIBRARY, "get"))["spec"]
        await world.call(LIBRARY, "put", **spec | {"env": OVERRIDE})
        await world.call(LIBRARY, "deploy", release=_releases["starting"])

    await asyncio.gather(library(), load_rows(world, rows(backend, world.seed)))
    await world.sql(DATABASE, "ANALYZE folders, documents, document_versions, chunks, postings")
