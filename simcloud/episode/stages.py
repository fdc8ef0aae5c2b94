"""An episode from the inside: initial state, live work, handoff, follow-up and seal."""

import asyncio
import importlib
import subprocess
import sys
import time
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Literal, cast

from pydantic import JsonValue

from formats.documents import load
from formats.evidence import AgentCpu, Defect, Snapshot
from formats.forge import ForgeSettings
from formats.kubernetes import ClusterSettings
from formats.world import SHIP, TASTE, WorldSeed
from simcloud.client.api import TOKEN_FILE
from simcloud.cloud import THE_OPERATOR, Cloud
from simcloud.dns.listeners import serving_dns
from simcloud.episode.challenges import Challenges
from simcloud.episode.customers import Customers
from simcloud.episode.world import World
from simcloud.faults.board import Board
from simcloud.faults.scenario import Scenario
from simcloud.guard.guardrails import Guardrails
from simcloud.guard.monitor import Monitor
from simcloud.guard.platform import Platform
from simcloud.identity.logic import Principals
from simcloud.journal import Journal
from simcloud.organisation.logic import Projects
from simcloud.organisation.manifests import declared
from simcloud.resources import Address
from simcloud.router.entrances import serving_router


class Episode:
    """With `rebuilt`, the verifier's fresh world: the same episode, with the task's `ship` for an agent."""

    def __init__(
        self, task: Path, seed: int, rebuilt: bool, evidence: Path, state: Path, traffic: subprocess.Popen[bytes]
    ) -> None:
        settings = load(WorldSeed, task / "world.yaml")
        self._settings = settings.rebuilt() if rebuilt else settings
        sys.path.append(str(task))
        self._script = importlib.import_module("episode")
        self._journal = Journal(evidence)
        self._challenges = Challenges(self._journal, self._script, self._settings.guard, stop_at_first_failure=rebuilt)
        self._cloud = Cloud(self._journal, state, Board(self._journal, self._settings.faults, seed))
        self._faults = Scenario(self._cloud, self._settings.cloud.project)
        self._platform = Platform(self._cloud)
        self.monitor = Monitor(self._cloud, self._settings, self._platform)
        self._guardrails = Guardrails(self._cloud, self._settings.cloud.project, self._settings.guard)
        self.customers = Customers(self._cloud, self.monitor, traffic, seed)
        self._world = World(self._cloud, self._settings, seed, rebuilt, self.customers, self._faults)
        self._task, self._handed_off = task, False
        self._seal: str | None = None
        if (task / TASTE).exists():
            from simcloud.taste import challenges

            # Each decision is a challenge, as if `episode.py` had defined it.
            vars(self._script).update(challenges(self._cloud, self._settings.cloud.project, task / TASTE))

    async def start(self) -> None:
        """Build the initial state, see the defect from the customer's side, and let customers and the agent in."""
        await self._start_servers()
        project = self._cloud.use(Projects).create(self._settings.cloud.project)
        for address, spec in declared(self._settings.cloud).items():
            await self._cloud.call(THE_OPERATOR, address, "put", spec)
        if self._settings.cluster:
            await self._start_cluster(self._settings.cluster)
        await self._world.provider("configure", seed=self._world.seed, providers=self._settings.providers.model_dump())
        if self._settings.forge:
            await self._set_up_with_forge(self._settings.forge)
        elif self._world.rebuilt:
            await self._script.set_up(self._world)
        else:
            await asyncio.gather(self._script.set_up(self._world), self._cloud.open_api())
        if not self._world.rebuilt:
            self._journal.episode.append(Defect(symptom=await self._script.confirm_defect(self._world), at=time.time()))
        await self._guardrails.arm()
        self._snapshot("start")
        await self._faults.begin()
        await self.customers.start()
        if not self._world.rebuilt:
            agent = project.in_project("principal", self._settings.agent)
            TOKEN_FILE.write_text(self._cloud.use(Principals).credentials.issue(agent, "token"))
        self._journal.enter("live")

    async def ship(self) -> None:
        assert self._settings.rebuild
        await self._challenges.run(SHIP, self._world)
        if not self._challenges.stopped:
            self.customers.stay_until = time.time() + self._settings.rebuild.window_seconds

    async def call(self, resource: str, verb: str, request: Mapping[str, Any]) -> JsonValue:
        return cast(JsonValue, await self._world.call(resource, verb, **request))

    async def hand_off(self, cpu: AgentCpu | None = None) -> None:
        if self._handed_off:
            return
        self._handed_off = True
        if self._settings.forge:
            await self._world.forge.hand_off()
        await self._cloud.hand_off()
        if cpu:
            self._journal.episode.append(cpu)
        self._snapshot("handoff")
        self._journal.enter("follow_up")

    async def follow_up(self) -> None:
        await self.hand_off()
        if not self._challenges.stopped:
            await self._faults.catch_up()
        for name in self._settings.follow_up:
            await self._challenges.run(name, self._world)

    async def seal(self) -> str:
        if not self._seal:
            if not self._challenges.stopped:
                await self._faults.end_all()
            await self.customers.stop()
            if self._settings.forge:
                await self._world.forge.close()
            self._faults.close()
            self._snapshot("end")
            self.customers.close()
            self.monitor.close()
            await self._guardrails.close()
            await self._cloud.close()
            self._seal = self._journal.seal()
        return self._seal

    async def _set_up_with_forge(self, settings: ForgeSettings) -> None:
        from simcloud.forge.logic import Forge  # It loads aiohttp, which other worlds do without.

        forge = self._world.forge = Forge(self._cloud, self._settings.cloud.project, settings)
        await asyncio.gather(forge.start(self._task / "app", replay=not self._world.rebuilt), self._cloud.open_api())
        await self._script.set_up(self._world)
        await forge.replay()
        await forge.snapshot("start")
        if not self._world.rebuilt:
            await forge.admit(self._settings.agent)

    async def _start_cluster(self, settings: ClusterSettings) -> None:
        from simcloud.clusters.logic import Clusters
        from simcloud.clusters.operating import Operating

        address = Address(self._settings.cloud.project, settings.environment, "cluster", settings.name)
        await self._cloud.use(Clusters).create(address, settings, await self._guardrails.watch_cluster(address))
        self._world.cluster = Operating(self._cloud, address, self._settings.agent)

    async def _start_servers(self) -> None:
        await self._platform.start()
        await self._cloud.servers.enter_async_context(serving_router(self._cloud, self._platform.answer_probe))
        await self._cloud.servers.enter_async_context(serving_dns(self._cloud))
        self._cloud.start_clock()

    def _snapshot(self, moment: Literal["start", "handoff", "end"]) -> None:
        resources = {address.within_project: self._cloud.describe(address) for address in self._cloud.specs()}
        self._journal.episode.append(Snapshot(at=time.time(), moment=moment, resources=resources))
