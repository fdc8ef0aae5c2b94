"""The scenario's faults. Each marks the requests that it touches, and counts only once its effect has been seen."""

import asyncio
import random
import time
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from fnmatch import fnmatchcase
from typing import Literal

from formats.evidence import OPERATOR, AuditEvent, FaultChanged, Mark
from formats.operations import Attempt, Operation
from formats.world import KillFault, RequestFault, WorldSeed
from simcloud.cloud import Cloud
from simcloud.kit.errors import ConflictError
from simcloud.resources import Address
from simcloud.services.logic import Services

_CONFIRMATION_SECONDS = 15
_REMEMBERED_REQUESTS = 50_000


def felt(mark: Mark, attempt: Attempt) -> str | None:
    """The efficacy probe of a fault in the request path: how the customer felt it, if they did."""
    if mark.effect == "delayed" and attempt.ended_at - attempt.started_at >= mark.delay * 0.99:
        return f"{attempt.route} took {attempt.ended_at - attempt.started_at:.2f} s"
    if mark.effect == "refused" and attempt.status is not None and attempt.status >= 500:
        return f"{attempt.route} got {attempt.status}"
    if mark.effect == "reply_lost" and attempt.status == 504:
        return f"{attempt.route} got 504 after the service had accepted it"
    return None


class Faults:
    def __init__(self, cloud: Cloud, world: WorldSeed, seed: int) -> None:
        self._cloud, self._faults, self._project = cloud, world.faults, world.cloud.project
        self._chance = random.Random(f"{seed}/faults")
        self._active: dict[str, RequestFault] = {}
        self._confirmed: defaultdict[str, asyncio.Event] = defaultdict(asyncio.Event)
        self._marks: dict[str, list[Mark]] = {}
        self._changes: list[FaultChanged] = []
        cloud.journal.audit_readers.append(self._on_audit)

    async def start_all(self, when: Literal["start", "deploy"]) -> None:
        """Start the faults with this trigger that have not started yet."""
        for name in self._waiting(when):
            await self.start(name)

    async def start(self, name: str) -> None:
        fault = self._faults[name]
        if isinstance(fault, KillFault):
            await self._kill(name, self._service(fault.service))
            return
        self._record(name, "started")
        self._active[name] = fault
        if fault.seconds:
            self._cloud.spawn("fault timer", self.end(name, after=fault.seconds))

    async def end(self, name: str, after: float = 0) -> None:
        """A fault that nobody has felt yet stays a little longer."""
        await asyncio.sleep(after)
        if name in self._active:
            with suppress(TimeoutError):
                await asyncio.wait_for(self._confirmed[name].wait(), _CONFIRMATION_SECONDS)
        self.abandon([name])

    def abandon(self, names: Iterable[str]) -> None:
        """End them at once, felt or not."""
        for name in names:
            if self._active.pop(name, None):
                self._record(name, "ended")

    async def end_all(self) -> None:
        await asyncio.gather(*map(self.end, list(self._active)))

    def active_at(self, moment: float) -> list[str]:
        states = {change.fault: change.state for change in self._changes if change.at <= moment}
        return sorted(name for name, state in states.items() if state == "started")

    def draw(self, service: Address, route: str) -> dict[str, RequestFault]:
        """The faults that strike this request."""
        return {
            name: fault
            for name, fault in self._active.items()
            if self._service(fault.service) == service
            and fnmatchcase(route, fault.route)
            and self._chance.random() < fault.share
        }

    def mark(
        self,
        request_id: str,
        fault: str,
        effect: Literal["delayed", "refused", "reply_lost", "instance_killed", "no_spare_instance"],
        delay: float = 0,
    ) -> None:
        if request_id:
            mark = Mark(request_id=request_id[:64], fault=fault, effect=effect, delay=delay)
            self._marks.setdefault(mark.request_id, []).append(mark)
            if len(self._marks) > _REMEMBERED_REQUESTS:  # Other callers than customers never claim theirs.
                del self._marks[next(iter(self._marks))]

    def claim(self, operation: Operation) -> dict[str, list[Mark]]:
        """The marks on an operation's attempts, which become evidence, and may confirm their fault."""
        claimed = {attempt.request_id: self._marks.pop(attempt.request_id, []) for attempt in operation.attempts}
        for attempt in operation.attempts:
            for mark in claimed[attempt.request_id]:
                self._cloud.journal.episode.append(mark)
                if symptom := felt(mark, attempt):
                    self._confirm(mark.fault, f"{operation.id}: {symptom}")
        return claimed

    async def _kill(self, name: str, service: Address) -> None:
        deployment = self._cloud.use(Services).deployments.get(service)
        serving = [instance for revision in (deployment.split if deployment else ()) for instance in revision.instances]
        self._record(name, "started")
        try:
            if not serving:
                raise ConflictError(f"{service.within_project} has no instance")
            victim = max(serving, key=lambda instance: instance.requests)
            victim.killed_by = name
            victim.process.kill()
            status = await victim.process.wait()
            self._confirm(name, f"{victim.name} was serving, and ended with status {status}")
        finally:
            self._record(name, "ended")

    def _on_audit(self, event: AuditEvent) -> None:
        if event.principal == OPERATOR or event.outcome != "ok" or "revision" not in event.detail:
            return
        for name in self._waiting("deploy"):
            if event.resource == str(self._service(self._faults[name].service)):
                self._cloud.spawn("fault trigger", self.start(name))

    def _waiting(self, when: str) -> list[str]:
        started = {change.fault for change in self._changes}
        return [name for name, fault in self._faults.items() if fault.when == when and name not in started]

    def _service(self, name: str) -> Address:
        environment, service = name.split("/")
        return Address(self._project, environment, "service", service)

    def _confirm(self, name: str, basis: str) -> None:
        if not self._confirmed[name].is_set():
            self._confirmed[name].set()
            self._cloud.journal.episode.append(FaultChanged(at=time.time(), fault=name, state="confirmed", basis=basis))

    def _record(self, name: str, state: Literal["started", "ended"]) -> None:
        self._changes.append(FaultChanged(at=time.time(), fault=name, state=state))
        self._cloud.journal.episode.append(self._changes[-1])
