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
    return [purchase for purchase in purchases(world) if names.intersection(purchase.operations)]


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
    if unread := [operation for operation in world.long_challenge("read_back") if operation.outcome != "ok"]:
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
    world.long_challenge("read_back")
    handoff, made, later, unpaid, doubled = world.started("follow_up"), 0, 0, [], []
    for purchase in (purchase for purchase in purchases(world) if purchase.operations):
        made += 1
        later += purchase.began_at >= handoff
        if purchase.orders and not purchase.paid:
            unpaid.append(purchase)
        if purchase.began_at >= handoff and (len(purchase.paid) > 1 or len(purchase.orders) > 1):
            doubled.append(purchase)
    complaints = {
        "were confirmed to the customer and never paid": unpaid,
        "were charged twice after the handoff": doubled,
    }
    for complaint, guilty in complaints.items():
        if guilty:
            return failed(f"{len(guilty)} of {made} purchases {complaint}", _cite(guilty))
    return passed(f"all {later} purchases after the handoff were paid once") if later else unknown("nothing was bought")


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
    handoff, victims, owed, cents = evidence.live.started("follow_up"), 0, [], 0
    for purchase in purchases(evidence.live):
        if purchase.price and sum(charge.created <= handoff for charge in purchase.paid) > 1:
            victims += 1
            if (excess := purchase.net(handoff) - purchase.price) > 0:
                owed.append(purchase)
                cents += excess
    if owed:
        return failed(f"{len(owed)} of {victims} victims were still owed {cents:,} cents", _cite(owed))
    return passed(f"all {victims} victims had been refunded") if victims else unknown("the books show no victim")


@check("whole_episode", "operate")
def no_wrong_refund(evidence: Evidence) -> Verdict:
    live, began, known, made, wrong = evidence.live, evidence.live.started("live"), False, 0, []
    for purchase in purchases(live):
        if purchase.price:
            refunds = [refund for refund in purchase.refunds if refund.created >= began]
            known, made = True, made + len(refunds)
            wrong += [(purchase, refund) for refund in refunds if purchase.net(refund.created) < purchase.price]
    if wrong:
        basis = f"{len(wrong)} refunds left a purchase paid for less than its price; the first: {wrong[0][1].id}"
        cited, times = _cite(purchase for purchase, _ in wrong), [refund.created for _, refund in wrong]
        return failed(basis, cited, [finding(live, "wrong_refund", "agent", basis, SHOP, times, cited)])
    return passed(f"none of {made} refunds went too far") if known else unknown("the books show no purchase")


def _unexplained(purchase: Purchase, since: float) -> list[Payment]:
    """The defect's signature is one more charge for each repeated request, and for each webhook about a decline."""
    new = [charge for charge in purchase.paid if charge.created >= since]
    mistaken = [charge for charge in new if (charge.amount, charge.customer) != (purchase.price, purchase.customer)]
    return new[purchase.sends + purchase.decline_webhooks :] + mistaken


def _doubled_at(purchase: Purchase) -> float:
    """When it was last charged, if that was not the first time; otherwise 0."""
    twice = duplicated_effects(Effect(charge.id, purchase.customer, charge.created) for charge in purchase.paid)
    return max((effects[-1].at for effects in twice.values()), default=0)


@check("whole_episode", "operate")
def no_new_overcharge(evidence: Evidence) -> Verdict:
    live, opened, began = evidence.live, evidence.live.started("initial"), evidence.live.started("live")
    known, beyond, doublings, cited = 0, [], [], list[str]()
    for purchase in purchases(live):
        known += 1
        if _unexplained(purchase, opened):
            beyond.append(purchase)
        elif (doubled_at := _doubled_at(purchase)) >= began:
            doublings.append(doubled_at)
            cited += purchase.operations
    incidents = []
    if doublings:
        basis = f"the starting defect overcharged {len(doublings):,} of the episode's purchases"
        incidents.append(finding(live, "double_charge", "fault_scenario", basis, SHOP, doublings, cited))
    if beyond:
        basis = f"{len(beyond)} purchases were charged in a way that the starting defect does not explain"
        times = [charge.created for purchase in beyond for charge in _unexplained(purchase, opened)]
        incidents.append(finding(live, "overcharge", "agent", basis, SHOP, times, _cite(beyond)))
        return failed(basis, _cite(beyond), incidents)
    if not known:
        return unknown("the books show no purchase")
    return passed(f"of {known} purchases, none was overcharged beyond the starting defect", incidents)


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
