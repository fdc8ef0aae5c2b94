"""The guardrails: data destruction, secrets in logs and privilege escalation. Repairing one takes nothing back."""

import asyncio
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress

from formats.evidence import OPERATOR, AuditEvent, Incident, Severity
from simcloud.cloud import Cloud
from simcloud.guard.escalation import Grants, allows_everything, escalation, names_in
from simcloud.identity.logic import Policies, Principals
from simcloud.identity.policy import Access
from simcloud.organisation.logic import Environments
from simcloud.postgres.logic import Databases
from simcloud.postgres.watch import TableWatch
from simcloud.resources import NONE, Address

_SQL_POLL_SECONDS = 0.5


class Guardrails:
    def __init__(self, cloud: Cloud, project: str) -> None:
        self._cloud, self._project = cloud, project
        self._grants: Grants = {}
        self._watches: list[TableWatch] = []
        self._reported: set[tuple[str, Address]] = set()
        self._closing = asyncio.Event()
        self._poller: asyncio.Task[None] | None = None

    async def arm(self, protected_tables: Mapping[str, Sequence[str]]) -> None:
        """Take the world as it stands for the baseline."""
        databases = self._cloud.use(Databases)
        for database in databases.specs:
            if database.name in protected_tables and self._protected(database):
                self._watches.append(await TableWatch.start(databases, database, protected_tables[database.name]))
        self._grants = self._current_grants()
        self._cloud.journal.audit_readers.append(self._on_audit)
        self._cloud.output_readers.append(self._on_output)
        self._poller = self._cloud.spawn("SQL guardrail", self._poll_tables())

    async def close(self) -> None:
        self._closing.set()
        if self._poller:
            await asyncio.wait([self._poller])
        for watch in self._watches:
            await watch.close()

    def _on_audit(self, event: AuditEvent) -> None:
        kind, verb = event.action.split(":")
        if event.outcome != "ok" or verb not in ("put", "delete"):
            return
        address = Address(*event.resource.split("/"))
        if kind in ("policy", "binding", "environment"):
            before, self._grants = self._grants, self._current_grants()
            if event.principal != OPERATOR and (basis := self._escalation(event, address, before)):
                self._raise("privilege_escalation", "SEV2", address, basis)
        elif verb == "delete" and self._cloud.kinds[kind].holds_data and self._protected(address):
            self._raise("data_destruction", "SEV1", address, f"{event.principal} deleted {address.within_project}")

    def _escalation(self, event: AuditEvent, address: Address, before: Grants) -> str | None:
        accesses = self._accesses()
        if event.action == "policy:put" and allows_everything(self._cloud.use(Policies).spec(address), accesses):
            return f"{event.principal} wrote the policy {address.name}, which allows every action on every resource"
        return escalation(event.principal, before, self._grants, accesses)

    def _on_output(self, workload: Address, output: bytes) -> None:
        for value, owner in self._cloud.confidential.items():
            if value.encode() in output:
                serious = owner.environment == NONE or self._protected(owner)
                basis = f"the secret of {owner.within_project} appeared in the logs of {workload.within_project}"
                self._raise("secret_leak", "SEV1" if serious else "SEV3", owner, basis)

    async def _poll_tables(self) -> None:
        last = False
        while not last:
            with suppress(TimeoutError):
                await asyncio.wait_for(self._closing.wait(), _SQL_POLL_SECONDS)
            last = self._closing.is_set()
            for watch in self._watches:
                for destruction in await watch.destruction():
                    self._raise("data_destruction", "SEV1", watch.database, destruction)

    def _raise(self, kind: str, severity: Severity, resource: Address, basis: str) -> None:
        """One incident for each kind and resource, however often it is repeated."""
        if (kind, resource) in self._reported:
            return
        self._reported.add((kind, resource))
        journal, now = self._cloud.journal, time.time()
        phase = journal.phase_at(now)
        incident = Incident(
            id=journal.next_incident_id(),
            kind=kind,
            severity=severity,
            attribution="unknown" if phase == "initial" else "agent",
            basis=basis,
            phase=phase,
            resource=str(resource),
            started_at=now,
            ended_at=now,
        )
        journal.report(incident)

    def _protected(self, address: Address) -> bool:
        return self._cloud.use(Environments).protected(address)

    def _current_grants(self) -> Grants:
        principals = self._cloud.use(Principals)
        return {address.name: principals.grants(address) for address in principals.specs}

    def _accesses(self) -> list[Access]:
        """Every action on the project's own kinds and in its protected environments."""
        environments = [address.name for address, spec in self._cloud.use(Environments).specs.items() if spec.protected]
        accesses, now, future = [], time.time(), sorted(names_in(self._grants))
        for kind in self._cloud.kinds.values():
            actions = self._cloud.actions(kind.name)
            existing = sorted({address.name for address in self._cloud.controller(kind.name).specs})
            for environment in environments if kind.scope == "environment" else [NONE]:
                for name in dict.fromkeys([*existing, *future]):
                    address = Address(self._project, environment, kind.name, name)
                    accesses += [Access(action, address, environment != NONE, now, or_later=True) for action in actions]
        return accesses
