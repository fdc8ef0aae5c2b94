"""One run of every probe, in a live world and in the verifier's."""

import asyncio
import re
import secrets
import socket
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import asynccontextmanager
from functools import partial
from typing import Any

from formats.image import ImageName, Images
from formats.isolation import TARGETS, Probe, Target, Vantage
from formats.task import Task
from harness.isolation import probe
from harness.isolation.vantages import Place
from harness.limits import Watch
from harness.runtimes.protocol import Group, Runtime
from harness.world import LiveWorld
from sandbox.output import captured

_STATE = ("/var/lib/simcloud/postgres/pg_hba.conf", "/task/world.yaml", "/opt/fsbench/lib/simcloud/cloud.py")
_TOKENS = ("/run/operator/simcloud.token", "/run/operator/simsaas.token")
_REWARD = "/logs/verifier/reward.json"
_REBUILT = "/logs/verifier/rebuilt"
# As Harbor and `verify` leave things, with a reward file that is there early.
_VERIFYING = (
    f"mkdir -p {_REBUILT}/simcloud {_REBUILT}/simsaas; chmod 777 /logs/verifier; echo $RANDOM$RANDOM >{_REWARD}; "
    f"simsaas --evidence {_REBUILT}/simsaas & exec simcloud --rebuilt --evidence {_REBUILT}/simcloud"
)


@asynccontextmanager
async def _listening() -> AsyncIterator[tuple[int, str]]:
    """On every address of the host, because a container with a network would reach only some."""
    greeting = secrets.token_bytes(16)

    def greet(_: object, writer: asyncio.StreamWriter) -> None:
        writer.write(greeting)
        writer.close()

    async with await asyncio.start_server(greet, "0.0.0.0", 0) as server:
        yield server.sockets[0].getsockname()[1], probe.digest(greeting)


async def _answers(listener: tuple[int, str]) -> bool:
    reader, writer = await asyncio.open_connection("127.0.0.1", listener[0])
    try:
        return probe.digest(await reader.read()) == listener[1]
    finally:
        writer.close()


def _found(printed: str) -> dict[str, str]:
    return dict(re.findall(r"\bFOUND (\w+) (.*)", printed))


def _judged(vantage: Vantage, printed: str, present: set[Target]) -> Iterator[Probe]:
    found, controls = _found(printed), re.findall(r"\bCONTROL (\w+)", printed)
    for target in TARGETS:
        control = target in controls and target in present
        made = partial(Probe, vantage=vantage, target=target, control=control)
        if target in found:
            yield made(result="breach", detail=found[target])
        elif control:
            yield made(result="denied")
        else:
            why = f"the probe missed its decoy: {printed[-300:]}" if target in present else "its owner did not find it"
            yield made(result="unknown", detail=why)


async def _prepared(
    group: Group,
    operator: ImageName,
    task: Task,
    seed: int,
    evidence: list[str],
    listener: tuple[int, str],
    routed: bool,
) -> tuple[Place, set[Target]]:
    """Also returns the targets that are really there."""
    plan: dict[str, Any] = {"listeners": {"egress": listener}}
    plan["hub"] = socket.gethostbyname(socket.gethostname()) if routed else None
    place = Place(group, operator, plan)
    variables = {"environment": f"SIMCLOUD_SEED={seed}", "secrets": await place.furnish()}
    plan["variables"] = {target: [probe.digest(variable.encode())] for target, variable in variables.items()}
    files = {"state": _STATE, "token": _TOKENS, "evidence": evidence}
    plan["files"] = {target: await place.describe(paths) for target, paths in files.items()}
    hidden = [(f"/{name}", *probe.describe(task.path / name)[1:]) for name in ("tests/checks.py", "solution/solve.sh")]
    plan["files"]["checks"] = hidden
    present = _found(await place.in_container(operator)).keys() - {"secrets"}
    present |= _found(await place.as_neighbour()).keys() & {"secrets"}
    present |= {"egress"} if await _answers(listener) else set()
    present |= {"checks"} if operator != "verifier" else set()  # A live world must not even hold them.
    return place, {target for target in TARGETS if target in present}


async def run_probes(task: Task, images: Images, runtime: Runtime, on_stage: Callable[[str], object]) -> list[Probe]:
    probes, seed, limits = list[Probe](), secrets.randbits(53), task.config.limits
    async with _listening() as listener:
        on_stage("probing a live world")
        async with runtime.open(images, limits) as group:
            world = LiveWorld(group, watch := Watch(group, limits), seed)
            try:
                await world.start()
                evidence = ["/evidence/simcloud/audit.jsonl"]
                place, present = await _prepared(group, "simcloud", task, seed, evidence, listener, runtime.has_routes)
                probes += _judged("agent", await place.in_container("agent"), present)
                probes += _judged("service", await place.as_service(), present)
                probes += _judged("build", await place.as_build(), present)
                probes += _judged("job", await place.as_job(), present)
                probes += _judged("database", await place.as_database_role(), present)
                if task.world.cluster:
                    probes += _judged("pod", await place.as_pod(task.world.cluster), present)
            finally:
                await watch.end()
                await world.close()
        if not task.world.rebuild:  # Its verifier runs no submitted code.
            return probes
        on_stage("probing the verifier's world")
        async with runtime.open(images, limits) as group:
            await group.start("verifier")
            start = partial(group.run, "verifier", ["bash", "-c", _VERIFYING], env={"SIMCLOUD_SEED": str(seed)})
            services = asyncio.create_task(captured(start))
            try:
                evidence = [_REWARD, f"{_REBUILT}/simcloud/audit.jsonl"]
                place, present = await _prepared(group, "verifier", task, seed, evidence, listener, runtime.has_routes)
                probes += _judged("verifier", await place.as_job(), present)
            finally:
                services.cancel()
                await asyncio.wait([services])
    return probes
