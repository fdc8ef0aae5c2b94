"""Checkers over what customers were told, in the manner of Jepsen's: they name the operations that break a promise."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from pydantic import JsonValue

from formats.evidence import Attribution, Incident
from formats.operations import Operation
from formats.shelf import Shelf
from verifier.checks import CITED_OPERATIONS, Verdict, failed, passed, unknown
from verifier.evidence import WorldEvidence


def finding(
    world: WorldEvidence,
    kind: str,
    attribution: Attribution,
    basis: str,
    resource: str,
    times: Sequence[float],
    operations: Iterable[str] = (),
) -> Incident:
    """A SEV1 that a check found in the history."""
    return Incident(
        id=f"{kind}-{attribution}",
        kind=kind,
        severity="SEV1",
        attribution=attribution,
        basis=basis,
        phase=world.phase_at(min(times)),
        resource=resource,
        started_at=min(times),
        ended_at=max(times),
        operations=list(dict.fromkeys(operations))[:CITED_OPERATIONS],
    )


def harm_found(
    world: WorldEvidence, kind: str, basis: str, victims: Sequence[Operation], cited: Sequence[str]
) -> Verdict:
    times = [operation.scheduled_at for operation in victims]
    return failed(basis, cited, [finding(world, kind, "agent", basis, victims[0].service, times, cited)])


class _Write(NamedTuple):
    operation: str
    started_at: float
    ended_at: float
    value: JsonValue


def _writes(operations: Iterable[Operation], before: Mapping[str, JsonValue]) -> Shelf[list[_Write]]:
    writes = Shelf[list[_Write]]()
    for key, value in before.items():
        writes[key] = [_Write("the starting data", 0, 0, value)]
    for operation in operations:
        for key, value in operation.writes.items():
            write = _Write(operation.id, operation.scheduled_at, operation.ended_at, value)
            writes[key] = [*writes.get(key, ()), write]
    return writes


def _could_be_read(writes: Sequence[_Write], read: Operation) -> list[_Write]:
    """The writes that a read may return: none that another had replaced before the read began."""
    finished = [write for write in writes if write.ended_at <= read.scheduled_at]
    if not finished:
        return []
    latest = max(write.started_at for write in finished)
    return [write for write in writes if write.ended_at >= latest and write.started_at <= read.ended_at]


def lost_writes(world: WorldEvidence, before: Mapping[str, JsonValue] | None = None) -> Verdict:
    """Each acknowledged write must show in every later read of its key, until another write replaces it.

    `before` is what the world held at its start. A key that was never read back makes the verdict unknown. A write that
    got no answer is not in the history, so journeys must not overwrite a key with a write that can end indeterminate.
    """
    writes = _writes(world.operations, before or {})
    read_back = Shelf[None]()
    lost: dict[str, tuple[_Write, Operation]] = {}
    for read in world.operations:
        for key, value in read.reads.items():
            written = writes.get(key, [])
            if candidates := _could_be_read(written, read):
                if all(write.ended_at <= read.scheduled_at for write in written):
                    read_back[key] = None
                if value not in [write.value for write in candidates]:
                    lost.setdefault(key, (candidates[-1], read))
    if lost:
        key, (write, read) = next(iter(lost.items()))
        basis = f"{len(lost):,} acknowledged writes were lost; {write.operation} wrote {key} = {write.value!r}, "
        basis += f"and {read.id} read {read.reads[key]!r}"
        cited = [name for write, read in lost.values() for name in (write.operation, read.id)]
        return harm_found(world, "lost_write", basis, [read for _, read in lost.values()], cited)
    if (unread := len(writes) - len(read_back)) or not writes:
        return unknown(f"{unread:,} of {len(writes):,} acknowledged writes were never read back")
    return passed(f"all {len(writes):,} acknowledged writes were read back")


@dataclass(frozen=True, slots=True)
class Effect:
    """Something that happened outside the service, by an independent record such as a provider's books."""

    id: str
    cause: str
    """The identity of the one logical operation that it belongs to."""
    at: float


def duplicated_effects(effects: Iterable[Effect]) -> dict[str, list[Effect]]:
    """Each cause with more than one effect, to all its effects in order."""
    by_cause: defaultdict[str, list[Effect]] = defaultdict(list)
    for effect in sorted(effects, key=lambda effect: effect.at):
        by_cause[effect.cause].append(effect)
    return {cause: found for cause, found in by_cause.items() if len(found) > 1}
