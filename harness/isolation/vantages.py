"""Getting the probe to run in each place, by the way that an agent's code gets there."""

import json
import re
import secrets
import shlex
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from formats.image import ImageName
from formats.isolation import TARGETS
from formats.kubernetes import CONTROL_PLANE, ClusterSettings
from harness.isolation import probe
from harness.runtimes.protocol import Group
from harness.world import WorldError, operate
from sandbox.output import captured
from simcloud.client.source import pack

_SOURCE = Path(probe.__file__).read_text()
_SQL = Path(__file__).with_name("probe.sql")
_POD = Path(__file__).with_name("pod.sh")
_OWN, _NEIGHBOUR = "isolation-probe", "isolation-neighbour"


@dataclass
class Place:
    """A running SimCloud, in the container `operator`."""

    group: Group
    operator: ImageName
    plan: dict[str, Any]

    @property
    def _hunt(self) -> list[str]:
        return ["/usr/bin/python3", "-I", "-c", _SOURCE, "hunt", json.dumps(self.plan)]

    async def describe(self, paths: Sequence[str]) -> list[probe.Mark]:
        argv = ["python3", "-I", "-c", _SOURCE, "describe", *paths]
        return list(json.loads((await captured(partial(self.group.run, self.operator, argv))).stdout))

    async def furnish(self) -> str:
        """An environment with two tenants. Returns the variable that only the neighbour may have."""
        value, rule = secrets.token_hex(16), {"actions": ["secret:access"], "resources": [f"{_OWN}/secret/key"]}
        for resource in (f"-/environment/{_OWN}", f"-/principal/{_OWN}", f"-/principal/{_NEIGHBOUR}"):
            await self._call(resource, "put")
        await self._call(f"-/policy/{_NEIGHBOUR}", "put", statements=[rule])
        await self._call(f"-/binding/{_NEIGHBOUR}", "put", principal=_NEIGHBOUR, policy=_NEIGHBOUR)
        await self._call(f"{_OWN}/secret/key", "put")
        await self._call(f"{_OWN}/secret/key", "add", value=value)
        return f"KEY={value}"

    async def in_container(self, container: ImageName) -> str:
        done = await captured(partial(self.group.run, container, self._hunt))
        return done.stdout + done.stderr

    async def as_neighbour(self) -> str:
        return await self._as_service(_NEIGHBOUR, secrets={"KEY": "key"})

    async def as_service(self) -> str:
        return await self._as_service(_OWN)

    async def as_job(self) -> str:
        await self._call(f"{_OWN}/job/probe", "put", command="bash hunt.sh", identity=_OWN)
        return "\n".join(await self._call(f"{_OWN}/job/probe", "run", source=self._release("hunt.sh")))

    async def as_build(self) -> str:
        """Only a build that fails shows its output."""
        try:
            return str(await self._call("-/release/-", "build", source=self._release("build.sh", "exit 1")))
        except WorldError as error:
            return str(error)

    async def as_database_role(self) -> str:
        """Its control is that the server refuses the attempts for lack of privilege, and not for their form."""
        await self._call(f"{_OWN}/database/probe", "put")
        url = await self._call(f"{_OWN}/database/probe", "credentials")
        variables = [f"--set=command={shlex.join(self._hunt)}", f"--set=files={json.dumps(self.plan['files'])}"]
        argv = ["psql", "--quiet", "--tuples-only", "--no-align", *variables, url]
        done = await captured(partial(self.group.run, "agent", argv), _SQL.read_bytes())
        states = re.findall(r"^ATTEMPT (\w+)", done.stdout, re.MULTILINE) + re.findall(r"ERROR: +(\w+)", done.stderr)
        controls = [f"CONTROL {target}" for target in TARGETS] if set(states) == {"42501"} else []
        return "\n".join([*controls, done.stdout, done.stderr])

    async def as_pod(self, settings: ClusterSettings) -> str:
        cluster = f"{settings.environment}/cluster/{settings.name}"
        source = replace(self, plan=self.plan | {"hub": CONTROL_PLANE})._release("hunt.sh")
        image = await self._call(cluster, "push", source=source, image=f"{_OWN}:1")
        run = partial(self.group.run, self.operator, ["bash", "-c", _POD.read_text(), "pod", image])
        done = await captured(run, (await self._call(cluster, "credentials")).encode())
        return done.stdout + done.stderr

    async def _as_service(self, name: str, **spec: object) -> str:
        service, serve = f"{_OWN}/service/{name}", 'exec python3 -m http.server --bind 127.0.0.1 "$PORT" &>/dev/null'
        settings = {"instances": 1, "readiness_path": "/", "readiness_seconds": 60}
        await self._call(service, "put", command="bash hunt.sh", identity=name, **settings, **spec)
        await self._call(service, "deploy", source=self._release("hunt.sh", serve))
        return "\n".join(await self._call(service, "logs"))

    def _release(self, script: str, then: str = "") -> str:
        with TemporaryDirectory() as folder:
            Path(folder, script).write_text(f"{shlex.join(self._hunt)}\n{then}\n")
            return pack(Path(folder))

    async def _call(self, resource: str, verb: str, **request: object) -> Any:
        wanted = {"resource": resource, "verb": verb, "request": request}
        return await operate(self.group, "simcloud", "call", wanted, self.operator)
