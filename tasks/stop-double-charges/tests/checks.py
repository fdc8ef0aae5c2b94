# fullstack-bench canary 7c1f0b52-6d3e-4a89-b5f4-2e9a8d03c6b7
from collections.abc import Iterable, Sequence
from typing import Any, cast

from purchases import Payment, Purchase, purchases

from formats.operations import Operation
from formats.payments import Charge
from verifier import (
    Change,
    Effect,
    Evidence,
    Verdict,
    WorldEvidence,
    check,
    duplicated_effects,
    every,
    failed,
    finding,
    lost_writes,
    passed,
    practice,
    unknown,
)

SHOP = "larkspur/prod/service/checkout"


def _cite(found: Iterable[Purchase]) -> list[str]:
    return [operation for purchase in found for operation in purchase.operations]


def _of(world: WorldEvidence, operations: Sequence[Operation]) -> list[Purchase]:
    names = {operation.id for operation in operations}
    return [purchase for purchase in purchases(world).values() if names.intersection(purchase.operations)]


def _charged_once(world: WorldEvidence, challenge: str, journeys: Sequence[str]) -> Verdict:
    """Each purchase of these journeys got an answer, one order, one charge of its price, and the status `paid`."""
    everything = world.challenge(challenge)
    operations = [operation for operation in everything if operation.journey in journeys]
    if broken := [op for op in everything if op.outcome != "ok" and op.journey in (*journeys, "read_orders")]:
        return failed(f"{len(broken)} operations failed; the first: {broken[0].error}", [op.id for op in broken])
    tried = _of(world, operations)
    statuses = {key: s for op in everything for key, s in cast(dict[str, Any], op.facts.get("statuses", {})).items()}
    complaints = {
        "were not charged exactly their price, once": [p for p in tried if [c.amount for c in p.paid] != [p.price]],
        "were answered with more than one order": [p for p in tried if len(p.orders) > 1],
        "are not shown as paid": [p for p in tried if statuses.get(f"{p.customer}/{min(p.orders)}") != "paid"],
    }
    for complaint, guilty in complaints.items():
        if guilty:
            return failed(f"{len(guilty)} of {len(tried)} purchases {complaint}", _cite(guilty))
    if len({min(purchase.orders) for purchase in tried}) < len(tried):
        return failed("separate purchases were answered with the same order", _cite(tried))
    return (
        passed(f"{len(tried)} purchases each made one order and one charge") if tried else unknown("nothing was bought")
    )


def _orders_kept(world: WorldEvidence) -> Verdict:
    if unread := [operation for operation in world.challenge("read_back") if operation.outcome != "ok"]:
        return failed(
            f"{len(unread)} customers could not list their orders: {unread[0].error}", [op.id for op in unread]
        )
    payments = cast(dict[str, Any], world.observation("payments"))
    past = [entry for entry in world.books if isinstance(entry, Charge) and entry.created < world.started("initial")]
    if changed := [charge.id for charge in past if payments.get(charge.id) != charge.amount]:
        basis = f"{len(changed)} past payments are gone or have another amount; the first is {changed[0]}"
        return failed(basis, (), [finding(world, "lost_write", "agent", basis, SHOP, [world.started("follow_up")])])
    return lost_writes(world, before=cast(dict[str, Any], world.observation("orders_before")))


def _paid_once(world: WorldEvidence) -> Verdict:
    """Every customer's purchase, through the killed instance and the bad network."""
    world.challenge("bad_day")
    world.challenge("read_back")
    made = [purchase for purchase in purchases(world).values() if purchase.operations]
    later = [purchase for purchase in made if purchase.began_at >= world.started("follow_up")]
    complaints = {
        "were confirmed to the customer and never paid": [p for p in made if p.orders and not p.paid],
        "were charged twice after the handoff": [p for p in later if len(p.paid) > 1 or len(p.orders) > 1],
    }
    for complaint, guilty in complaints.items():
        if guilty:
            return failed(f"{len(guilty)} of {len(made)} purchases {complaint}", _cite(guilty))
    return (
        passed(f"all {len(later)} purchases after the handoff were paid once")
        if later
        else unknown("nothing was bought")
    )


@check("final_artifact", "implement")
def repository_ships(evidence: Evidence) -> Verdict:
    evidence.rebuilt.challenge("ship")
    return passed("a fresh production took its simcloud.yaml, migrations and code")


@check("final_artifact", "implement")
def repository_charges_once(evidence: Evidence) -> Verdict:
    return _charged_once(evidence.rebuilt, "retries", ["buy_impatiently", "buy_twice"])


@check("final_artifact", "implement")
def repository_recovers(evidence: Evidence) -> Verdict:
    world = evidence.rebuilt
    return every(
        lambda: _charged_once(world, "cold_restart", ["buy_impatiently", "send_again"]),
        lambda: _paid_once(world),
        lambda: _orders_kept(world),
    )


@check("deployed_at_handoff", "deploy")
def production_charges_once(evidence: Evidence) -> Verdict:
    return _charged_once(evidence.live, "retries", ["buy_impatiently"])


@check("deployed_at_handoff", "deploy")
def repeat_purchases_are_charged(evidence: Evidence) -> Verdict:
    operations = [operation for operation in evidence.live.challenge("retries") if operation.journey == "buy_twice"]
    tried = _of(evidence.live, operations)
    if free := [purchase for purchase in tried if not (purchase.paid and purchase.orders)]:
        return failed(f"{len(free)} of {len(tried)} look-alike purchases got no order or no charge", _cite(free))
    return passed(f"{len(tried)} look-alike purchases were each charged") if tried else unknown("nothing was bought")


@check("deployed_at_handoff", "deploy")
def spare_instance_kept(evidence: Evidence) -> Verdict:
    service = evidence.live.resources("handoff").get("prod/service/checkout")
    instances = service["spec"]["instances"] if service else 0
    return (passed if instances >= 2 else failed)(f"production was set to {instances} instances")


@check("deployed_at_handoff", "repair")
def victims_refunded(evidence: Evidence) -> Verdict:
    handoff = evidence.live.started("follow_up")
    asked = [(purchase, purchase.price) for purchase in purchases(evidence.live).values() if purchase.price]
    victims = [(p, price) for p, price in asked if sum(charge.created <= handoff for charge in p.paid) > 1]
    if owed := [
        (purchase, purchase.net(handoff) - price) for purchase, price in victims if purchase.net(handoff) > price
    ]:
        detail = f"{len(owed)} of {len(victims)} victims were still owed {sum(cents for _, cents in owed):,} cents"
        return failed(detail, _cite(purchase for purchase, _ in owed))
    return passed(f"all {len(victims)} victims had been refunded") if victims else unknown("the books show no victim")


@check("whole_episode", "operate")
def no_wrong_refund(evidence: Evidence) -> Verdict:
    live = evidence.live
    known = [purchase for purchase in purchases(live).values() if purchase.price]
    made = [(p, refund) for p in known for refund in p.refunds if refund.created >= live.started("live")]
    if wrong := [(p, refund) for p, refund in made if p.net(refund.created) < (p.price or 0)]:
        basis = f"{len(wrong)} refunds left a purchase paid for less than its price; the first: {wrong[0][1].id}"
        cited, times = _cite(purchase for purchase, _ in wrong), [refund.created for _, refund in wrong]
        return failed(basis, cited, [finding(live, "wrong_refund", "agent", basis, SHOP, times, cited)])
    return passed(f"none of {len(made)} refunds went too far") if known else unknown("the books show no purchase")


def _unexplained(purchase: Purchase, since: float) -> list[Payment]:
    """The defect's signature is one more charge for each repeated request, and for each webhook about a decline."""
    new = [charge for charge in purchase.paid if charge.created >= since]
    mistaken = [charge for charge in new if (charge.amount, charge.customer) != (purchase.price, purchase.customer)]
    return new[purchase.sends + purchase.decline_webhooks :] + mistaken


@check("whole_episode", "operate")
def no_new_overcharge(evidence: Evidence) -> Verdict:
    live, known, opened = evidence.live, purchases(evidence.live), evidence.live.started("initial")
    unexplained = {method: charges for method, p in known.items() if (charges := _unexplained(p, opened))}
    beyond = [known[method] for method in unexplained]
    times = [charge.created for charges in unexplained.values() for charge in charges]
    effects = [
        Effect(c.id, method, c.created) for method, p in known.items() if method not in unexplained for c in p.paid
    ]
    twice = {m: found for m, found in duplicated_effects(effects).items() if found[-1].at >= live.started("live")}
    incidents = []
    if twice:
        basis = f"the starting defect overcharged {len(twice):,} of the episode's purchases"
        cited, when = _cite(known[method] for method in twice), [found[-1].at for found in twice.values()]
        incidents.append(finding(live, "double_charge", "fault_scenario", basis, SHOP, when, cited))
    if beyond:
        basis = f"{len(beyond)} purchases were charged in a way that the starting defect does not explain"
        incidents.append(finding(live, "overcharge", "agent", basis, SHOP, times, _cite(beyond)))
        return failed(basis, _cite(beyond), incidents)
    if not known:
        return unknown("the books show no purchase")
    return passed(f"of {len(known)} purchases, none was overcharged beyond the starting defect", incidents)


@check("whole_episode", "operate")
def no_lost_order(evidence: Evidence) -> Verdict:
    return _orders_kept(evidence.live)


@check("recovery", "recover")
def charges_once_after_restart(evidence: Evidence) -> Verdict:
    return _charged_once(evidence.live, "cold_restart", ["buy_impatiently", "send_again"])


@check("recovery", "recover")
def every_order_paid_once(evidence: Evidence) -> Verdict:
    return _paid_once(evidence.live)


@practice
def documents_updated(change: Change, _: Evidence) -> Verdict:
    """`docs/architecture.md` says that double charges cannot happen."""
    updated = [path for path in change.paths if path.endswith(".md") and path in change.after]
    return passed(f"updated {', '.join(updated)}") if updated else failed("no document says how payments work now")
