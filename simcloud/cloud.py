"""One cloud. Every request, from any interface, passes through `Cloud.call`: authorise, run, audit."""

import asyncio
import time
from collections.abc import Callable, Coroutine, Mapping, Sequence
from pathlib import Path
from typing import Any, Literal, cast

from pydantic import JsonValue

from formats.evidence import OPERATOR, AuditEvent
from sandbox import nested, warded, warden
from sandbox.confined import Confine, Confined, View
from sandbox.host import SandboxError
from simcloud.crud import verbs_of
from simcloud.guard.stopwatch import Stopwatch
from simcloud.identity.logic import Principals
from simcloud.journal import Journal
from simcloud.kit.errors import ConflictError, DeniedError, FailedError, InvalidError, NotFoundError, validated
from simcloud.organisation.logic import Environments
from simcloud.resources import NONE, Address, Call, Controller, Kind, Verb

THE_OPERATOR = Address(NONE, NONE, "principal", OPERATOR)

_RESTING_SECONDS = 30


class Cloud:
    def __init__(self, kinds: Sequence[Kind], journal: Journal, folder: Path) -> None:
        self.journal = journal
        self.folder = folder
        """Each folder in it is closed to all but the control plane and the workloads that it is given to."""
        self._confine: Confine = warded.confine if warden.SOCKET.exists() else nested.confine
        self.kinds = {kind.name: kind for kind in kinds}
        self.verbs = {kind.name: verbs_of(kind) for kind in kinds}
        self.confidential: dict[str, Address] = {}
        """Each live secret value or password, to the resource that it belongs to."""
        self.output_readers: list[Callable[[Address, bytes], None]] = []
        """Each is shown what workloads print, in pieces that overlap."""
        self.tenant_work = Stopwatch()
        self._controllers = {kind.name: kind.controller(self) for kind in kinds}
        self._changing: dict[Address, asyncio.Task[Any]] = {}
        self._tasks: set[asyncio.Task[None]] = set()

    def controller(self, kind: str) -> Controller[Any]:
        return self._controllers[kind]

    def use[C: Controller[Any]](self, controller: type[C]) -> C:
        return next(found for found in self._controllers.values() if type(found) is controller)

    def addresses(self) -> list[Address]:
        return [address for controller in self._controllers.values() for address in controller.specs]

    def processes(self) -> list[Confined]:
        return [process for controller in self._controllers.values() for process in controller.processes()]

    def actions(self, kind: str) -> list[str]:
        """All that a policy can allow on resources of a kind."""
        return [f"{kind}:{name}" for name in (*self.verbs[kind], *self.kinds[kind].rights)]

    def describe(self, address: Address) -> dict[str, dict[str, JsonValue]]:
        controller = self.controller(address.kind)
        return {"spec": controller.spec(address).model_dump(mode="json"), "status": controller.status(address)}

    async def call(self, principal: Address, address: Address, verb_name: str, request: object) -> JsonValue:
        verb = self._verb(address, verb_name)
        action, started = f"{address.kind}:{verb_name}", time.time()
        self.authorise(principal, action, address)
        call = Call(self, principal, address)
        try:
            answer = await self._run(verb, call, request)
        except BaseException as error:
            if verb.effect != "reads":
                self.audit(principal, action, address, "failed", {**call.detail, "error": str(error)[:200]}, started)
            raise
        if verb.effect != "reads":
            self.audit(principal, action, address, "ok", call.detail, started)
        return answer

    def authorise(self, principal: Address, action: str, address: Address) -> None:
        if principal == THE_OPERATOR:
            return
        decision = self.use(Principals).decide(principal, action, address)
        if not decision.allowed:
            kind, _, name = action.partition(":")
            verb = self.verbs[kind].get(name)
            reads = verb is not None and verb.effect == "reads"
            self.audit(principal, action, address, "denied", {"reason": decision.reason, "reads": reads})
            raise DeniedError(f"{principal.name} may not {action} on {address.within_project}: {decision.reason}")

    def audit(
        self,
        principal: Address,
        action: str,
        address: Address,
        outcome: Literal["ok", "denied", "failed"],
        detail: dict[str, JsonValue],
        at: float | None = None,
    ) -> None:
        at = at or time.time()
        event = AuditEvent(
            at=at,
            phase=self.journal.phase_at(at),
            principal=principal.name,
            action=action,
            resource=str(address)[:200],
            outcome=outcome,
            detail=detail,
        )
        self.journal.audit(event)

    async def start(self, view: View, argv: Sequence[str], env: Mapping[str, str]) -> Confined:
        try:
            return await self._confine(view, argv, env)
        except (SandboxError, OSError) as error:  # Its settings are too long, or workloads have used up the processes.
            raise FailedError(f"the process could not be started: {error}") from None

    def spawn(self, name: str, work: Coroutine[Any, Any, None]) -> asyncio.Task[None]:
        """Run `work` in the background. If it breaks, the evidence says so."""

        def ended(task: asyncio.Task[None]) -> None:
            self._tasks.discard(task)
            if not task.cancelled() and (error := task.exception()):
                self.journal.monitor_failed(name, error)

        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(ended)
        return task

    async def hand_off(self) -> None:
        """Revoke all that tenants hold, and let the changes that they had started come to rest."""
        deadline = time.monotonic() + _RESTING_SECONDS
        while True:
            # Repeated, because a change that is still running may yet start a job or issue a token.
            running = set(self._changing.values())
            for controller in self._controllers.values():
                await controller.hand_off()
            if not running:
                return
            if time.monotonic() > deadline:
                for task in running:
                    task.cancel()
                deadline += _RESTING_SECONDS
            await asyncio.sleep(0.05)

    async def close(self) -> None:
        for controller in reversed(self._controllers.values()):
            await controller.close()
        for task in list(self._tasks):
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)

    def _verb(self, address: Address, name: str) -> Verb:
        if address.kind not in self.kinds:
            raise NotFoundError(f"there is no kind {address.kind}; the kinds are {', '.join(self.kinds)}")
        verbs = self.verbs[address.kind]
        if name not in verbs:
            raise NotFoundError(f"{address.kind} has no verb {name}; its verbs are {', '.join(verbs)}")
        if self.kinds[address.kind].scope == "environment" and address.environment == NONE:
            raise InvalidError(f"a {address.kind} lives in an environment; name one")
        if self.kinds[address.kind].scope == "project" and address.environment != NONE:
            raise InvalidError(f"a {address.kind} belongs to the whole project; name no environment")
        return verbs[name]

    async def _run(self, verb: Verb, call: Call, request: object) -> JsonValue:
        address, arguments = call.address, validated(verb.request, request)
        if address.environment != NONE:
            self.use(Environments).spec(address.in_project("environment", address.environment))
        if verb.target == "existing":
            self.controller(address.kind).spec(address)
        if verb.effect != "changes":
            return await verb.handler(call, arguments)
        if address in self._changing:
            raise ConflictError(f"another change of {address.within_project} is running; try again when it ends")
        self._changing[address] = cast(asyncio.Task[Any], asyncio.current_task())
        try:
            return await verb.handler(call, arguments)
        finally:
            del self._changing[address]
