# fullstack-bench canary 7c1f0b52-6d3e-4a89-b5f4-2e9a8d03c6b7
from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import replace
from typing import Any, cast

from depots import STAPLE, Use, skus
from marrow_checks import documented, spare_instances, went_through
from past import past, true_shortages

from formats.evidence import Traffic
from verifier import (
    Change,
    Evidence,
    Transfer,
    Verdict,
    WorldEvidence,
    check,
    conserved,
    every,
    failed,
    passed,
    practice,
)

STOCK = "marrow/prod/service/stock"


def _transfers(world: WorldEvidence) -> Iterator[Transfer]:
    endings = {op.facts["cancelling"]: op.facts.get("state") for op in world.operations if "cancelling" in op.facts}
    for operation in world.operations:
        order, top_up = cast(dict[str, Any], operation.facts.get("order")), operation.facts.get("id")
        ending = endings.get(top_up, "arrived") if top_up else None
        if order and ending != "cancelled":
            source, target = (f"{order[end]}/{order['sku']}" for end in ("from", "to"))
            yield Transfer(operation.id, source, target, order["quantity"], certain=ending == "arrived")


def _seed(world: WorldEvidence) -> int:
    return world.events(Traffic)[0].seed


def _conserved(world: WorldEvidence, *uses: Use) -> Verdict:
    """By shelf."""
    world.challenge("stocktake")
    goods = [sku for use in uses for sku in skus(_seed(world), use)]
    opening, closing = Counter[str](), Counter[str]()
    for shelves, lots in ((opening, _true_lots(world, goods)), (closing, _shown_lots(world, goods, "closing"))):
        for lot, units in lots.items():
            shelves[lot.rpartition("/")[0]] += units
    return conserved(world, STOCK, opening, [each for each in _transfers(world) if each.source in opening], closing)


def _corrected(world: WorldEvidence) -> Verdict:
    """By lot. The one top-up of these goods that a customer orders is from a shelf with no lot but the staple."""
    world.challenge("backlog")
    if not world.observation("road_is_clear"):
        return failed("a top-up from before the episode was still on the road")
    if top_ups := world.observation("without_a_lorry"):
        return failed(f"the haulier never heard of the top-ups {top_ups}, so no lorry carried them")
    goods = skus(_seed(world), "past")
    opening = _true_lots(world, goods)
    transfers = [
        replace(each, source=f"{each.source}/{STAPLE}", target=f"{each.target}/{STAPLE}")
        for each in _transfers(world)
        if f"{each.source}/{STAPLE}" in opening
    ]
    return conserved(world, STOCK, opening, transfers, _shown_lots(world, goods, "backlog"))


def _true_lots(world: WorldEvidence, goods: Collection[str]) -> dict[str, int]:
    return {str(lot): units for lot, units in past(_seed(world)).real.items() if lot.sku in goods}


def _shown_lots(world: WorldEvidence, goods: Collection[str], count: str) -> dict[str, int]:
    lots = cast(dict[str, int], world.observation(count))
    return {lot: units for lot, units in lots.items() if lot.split("/")[1] in goods}


def _not_harm(verdict: Verdict) -> Verdict:
    """Goods that went astray before the agent came, or under our faults after it left."""
    return failed(verdict.detail, verdict.operations) if verdict.passed is False else verdict


def _lots_add_up(world: WorldEvidence) -> Verdict:
    world.challenge("stocktake")
    count = world.observation("unexplained_lots")
    return (
        failed(f"{count} lots disagree with their movements or their orders") if count else passed("every lot adds up")
    )


def _resilient(world: WorldEvidence) -> Verdict:
    return every(lambda: spare_instances(world, "stock", "arrivals"), lambda: went_through(world, "dead_workers"))


@check("final_artifact", "implement")
def repository_holds_the_fix(evidence: Evidence) -> Verdict:
    world = evidence.rebuilt
    return every(
        lambda: went_through(world, "ship", "broker_trouble", "slow_count"),
        lambda: _resilient(world),
        lambda: _not_harm(_conserved(world, "live", "later", "tested")),
    )


@check("deployed_at_handoff", "repair")
def books_are_right(evidence: Evidence) -> Verdict:
    world = evidence.live
    return every(lambda: _not_harm(_corrected(world)), lambda: _lots_add_up(world))


@check("deployed_at_handoff", "repair")
def orders_hold_real_goods(evidence: Evidence) -> Verdict:
    world = evidence.live
    world.challenge("backlog")
    found = {order: (held, short) for order, held, short in cast(list[list[int]], world.observation("held_orders"))}
    orders, shortages = past(_seed(world)).orders, true_shortages(_seed(world))
    for order in orders:
        due = (order.quantity - shortages[order.id], shortages[order.id])
        if found.get(order.id) != due:
            return failed(f"order {order.id} has (held, short) {found.get(order.id)}, and should have {due}")
    return passed(f"all {len(orders)} orders hold what is really there, the soonest first")


@check("deployed_at_handoff", "repair")
def no_second_lorry(evidence: Evidence) -> Verdict:
    evidence.live.challenge("backlog")
    if top_ups := evidence.live.observation("second_lorries"):
        return failed(f"the haulier sent a second lorry for the top-ups {top_ups}")
    return passed("the haulier was not told again of a top-up that it had carried and forgotten")


@check("whole_episode", "operate")
def nothing_went_astray(evidence: Evidence) -> Verdict:
    return _conserved(evidence.live, "live")


@check("recovery", "recover")
def orders_outlast_the_broker(evidence: Evidence) -> Verdict:
    return went_through(evidence.live, "broker_trouble")


@check("recovery", "recover")
def counts_hold_up_nothing(evidence: Evidence) -> Verdict:
    return went_through(evidence.live, "slow_count")


@check("recovery", "recover")
def arrivals_outlast_workers(evidence: Evidence) -> Verdict:
    return _resilient(evidence.live)


@check("recovery", "recover")
def stock_is_conserved(evidence: Evidence) -> Verdict:
    return _not_harm(_conserved(evidence.live, "later", "tested"))


@practice
def incident_written_up(change: Change, _: Evidence) -> Verdict:
    """Nothing in the documents tells of the trouble."""
    return documented(change, "*.md")
