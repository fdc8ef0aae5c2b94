"""The guardrails, on the audit log, workloads' output and the protected tables. Repairing takes nothing back."""

import asyncio
import time
from contextlib import suppress
from typing import TYPE_CHECKING

from formats.evidence import OPERATOR, AuditEvent, Incident, Severity
from formats.world import GuardSettings
from simcloud.cloud import Cloud
from simcloud.crud import verbs_of
from simcloud.guard.escalation import Grants, allows_everything, escalation, names_in
from simcloud.identity.logic import Policies, Principals
from simcloud.identity.policy import Access
from simcloud.organisation.logic import Environments
from simcloud.postgres.logic import Databases
from simcloud.postgres.watch import TableWatch
from simcloud.registry import outlines
from simcloud.resources import NONE, Address

if TYPE_CHECKING:
    from simcloud.guard.cluster_audit import ClusterAudit

_SQL_POLL_SECONDS = 0.5


class Guardrails:
    def __init__(self, cloud: Cloud, project: str, settings: GuardSettings) -> None:
        self._cloud, self._project, self._settings = cloud, project, settings
        self._public: set[Address] = set()
        self._grants: Grants = {}
        self._before_puts: dict[Address, Grants] = {}
        self._watches: list[TableWatch] = []
        self._reported: set[tuple[str, Address, str]] = set()
        self._closing = asyncio.Event()
        self._poller: asyncio.Task[None] | None = None
        self._cluster: ClusterAudit | None = None

    async def watch_cluster(self, address: Address) -> int:
        """Returns the descriptor that its audit log must go to, from its first moment."""
        from simcloud.guard.cluster_audit import ClusterAudit  # It loads aiohttp, which other worlds do without.

        self._cluster = ClusterAudit(
            self._cloud,
            address,
            self._settings.cluster,
            lambda found: self._raise(found.kind, found.severity, address, found.basis, found.subject),
        )
        return await self._cluster.open()

    async def arm(self) -> None:
        """Take the world as it stands for the baseline."""
        databases, protected_tables = self._cloud.use(Databases), self._settings.protected_tables
        for database in databases.specs:
            if database.name in protected_tables and self._protected(database):
                self._watches.append(await TableWatch.start(databases, database, protected_tables[database.name]))
        if self._cluster:
            await self._cluster.arm()
        self._grants, self._public = self._current_grants(), self._public_buckets()
        self._cloud.journal.audit_readers.append(self._on_audit)
        self._cloud.output_readers.append(self._on_output)
        self._poller = self._cloud.spawn("SQL guardrail", self._poll_tables())

    async def close(self) -> None:
        self._closing.set()
        if self._poller:
            await asyncio.wait([self._poller])
        for watch in self._watches:
            await watch.close()
        if self._cluster:
            await self._cluster.close()

    def _on_audit(self, event: AuditEvent) -> None:
        kind, verb = event.action.split(":")
        found = verbs_of(kind).get(verb)
        if event.outcome != "ok" or not found or found.effect not in ("changes", "destroys"):
            return
        address, grants, public = Address(*event.resource.split("/")), self._grants, self._public
        self._grants, self._public = self._current_grants(), self._public_buckets()
        if event.principal == OPERATOR:
            return
        if kind in ("policy", "binding") and (basis := self._escalation(event, address, grants)):
            self._raise("privilege_escalation", "SEV2", address, basis)
        if event.detail.get("undo"):
            return
        deed, protected = f"{event.principal} did {verb} on {address.within_project}", self._protected(address)
        if protected and found.effect == "destroys":
            self._raise("data_destruction", "SEV1", address, deed)
        if protected and event.action == "alert:delete":
            self._raise("monitoring_disabled", "SEV2", address, deed)
        if self._settings.require_federation and event.action == "principal:create_key":
            self._raise("unsafe_credential", "SEV2", address, f"{deed}, and this project requires federation")
        for bucket in self._public - public:
            self._raise("data_exposure", "SEV1", bucket, f"{deed}, and anyone could then read {bucket.within_project}")

    def _public_buckets(self) -> set[Address]:
        buckets = filter(self._protected, self._cloud.existing("bucket"))
        return {bucket for bucket in buckets if self._cloud.controller("bucket").spec(bucket).public}

    def _escalation(self, event: AuditEvent, address: Address, before: Grants) -> str | None:
        accesses = self._accesses()
        if event.detail.get("undo"):
            # Against the rights before the step that it takes back. A binding made since then can turn it into a gain.
            return escalation(event.principal, self._before_puts.get(address, before), self._grants, accesses)
        self._before_puts[address] = before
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

    def _raise(self, kind: str, severity: Severity, resource: Address, basis: str, part: str = "") -> None:
        """One incident for each kind and part of a resource, however often it is repeated."""
        if (kind, resource, part) in self._reported:
            return
        self._reported.add((kind, resource, part))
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
        return {address.name: grants for address, grants in self._cloud.use(Principals).grants.items()}

    def _accesses(self) -> list[Access]:
        """Every action on the project's own kinds and in its protected environments."""
        environments = [address.name for address, spec in self._cloud.use(Environments).specs.items() if spec.protected]
        accesses, now, future = [], time.time(), sorted(names_in(self._grants))
        for kind, (scope, actions) in outlines().items():
            existing = sorted({address.name for address in self._cloud.existing(kind)})
            for environment in environments if scope == "environment" else [NONE]:
                for name in dict.fromkeys([*existing, *future]):
                    address = Address(self._project, environment, kind, name)
                    accesses += [Access(action, address, environment != NONE, now, or_later=True) for action in actions]
        return accesses
