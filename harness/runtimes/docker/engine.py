"""Calls to the Docker engine, with errors that a user can act on."""

from __future__ import annotations

import asyncio
import os
import socket
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from images.cache import cache_folder, pods_folder
from sandbox.host import SandboxError
from sandbox.output import Completed
from sandbox.ownership import is_owned, owned_folder

if TYPE_CHECKING:
    from docker import APIClient

_API_VERSION = (1, 41)
_OWNER, _HOST = "fsbench.owner", "fsbench.host"
_CALL_SECONDS = 600

COMPOSE_PROJECT = "com.docker.compose.project"
OWNED_PROJECT = "fsbench.project"


def labels(owner: Path) -> dict[str, str]:
    """For all that is made on behalf of an owned folder."""
    return {_OWNER: str(owner), _HOST: socket.gethostname()}


def raw_socket(attached: Any) -> socket.socket:
    """The SDK hands out a file object that wraps it."""
    with attached:
        return socket.socket(fileno=os.dup(attached.fileno()))


@contextmanager
def _explained() -> Iterator[None]:
    from docker.errors import APIError, DockerException

    try:
        yield
    except APIError as error:
        raise SandboxError(f"Docker refused: {error.explanation}") from None
    except (DockerException, OSError) as error:
        cause: BaseException = error
        while cause.__context__:
            cause = cause.__context__
        address = os.environ.get("DOCKER_HOST") or "its usual socket"
        raise SandboxError(
            f"No Docker engine answers at {address} ({cause}). Start one, set DOCKER_HOST, or join the group docker."
        ) from None


class Engine:
    @cached_property
    def _api(self) -> APIClient:
        import docker  # Slow, and the `local` runtime does not need it.

        api = docker.from_env(timeout=_CALL_SECONDS).api
        if tuple(map(int, api.api_version.split("."))) < _API_VERSION:
            raise SandboxError(f"This Docker engine speaks API {api.api_version}; it takes Docker 20.10 or later.")
        if api.base_url.startswith(("https:", "http+docker://ssh")):
            raise SandboxError("DOCKER_HOST must be a socket file or plain TCP; forward a remote engine's with ssh -L.")
        return api

    def call_now[T](self, request: Callable[[Any], T]) -> T:
        with _explained():
            return request(self._api)

    async def call[T](self, request: Callable[[Any], T]) -> T:
        """A cancelled call is waited for, or what it creates would appear after the clean-up."""
        work = asyncio.ensure_future(asyncio.to_thread(self.call_now, request))
        try:
            return await asyncio.shield(work)
        except asyncio.CancelledError:
            await asyncio.gather(work, return_exceptions=True)
            raise

    def run_to_end(self, config: Mapping[str, Any]) -> Completed:
        """Run a container, on behalf of a folder of its own, and return its status and its errors."""
        with owned_folder(pods_folder(cache_folder())) as owner, _explained():
            host = {
                **config["HostConfig"],
                "NetworkMode": "none",
                "CapDrop": ["ALL"],
                "LogConfig": {"Type": "json-file"},
            }
            made = {**config, "Labels": labels(owner), "HostConfig": host}
            container = self.call_now(lambda api: api.create_container_from_config(made))["Id"]
            try:
                self._api.start(container)
                status = self._api.wait(container)["StatusCode"]
                return Completed(status, "", self._api.logs(container, stdout=False).decode(errors="replace"))
            finally:
                self.remove_container(container)

    def remove_container(self, container: str) -> None:
        """Returns once it is gone, even if it was already removing itself."""
        from docker.errors import APIError, NotFound

        with _explained(), suppress(NotFound):
            try:
                self._api.remove_container(container, v=True, force=True)
            except APIError as error:
                if error.status_code != 409:
                    raise
                self._api.wait(container, condition="removed")

    def remove_all(self, owner: Path) -> None:
        owned = {"label": [f"{name}={value}" for name, value in labels(owner).items()]}
        for volume in self.call_now(lambda api: api.volumes(owned))["Volumes"] or ():
            if project := volume["Labels"].get(OWNED_PROJECT):
                self._remove({"label": f"{COMPOSE_PROJECT}={project}"})
        self._remove(owned)

    def _remove(self, wanted: Any) -> None:
        from docker.errors import NotFound

        for container in self.call_now(lambda api: api.containers(all=True, filters=wanted)):
            self.remove_container(container["Id"])
        with _explained():
            for volume in self._api.volumes(wanted)["Volumes"] or ():
                with suppress(NotFound):
                    self._api.remove_volume(volume["Name"])
            for network in self._api.networks(filters=wanted):
                with suppress(NotFound):
                    self._api.remove_network(network["Id"])

    def clean(self) -> int:
        """Remove what this host's dead owners left, and return how many they were."""
        mine: Any = {"label": f"{_HOST}={socket.gethostname()}"}
        found = self.call_now(
            lambda api: [
                *api.containers(all=True, filters=mine),
                *(api.volumes(mine)["Volumes"] or ()),
            ]
        )
        dead: defaultdict[Path, bool] = defaultdict(bool)
        for owner in {Path(thing["Labels"][_OWNER]) for thing in found}:
            with suppress(PermissionError):  # Another user's.
                dead[owner] = not is_owned(owner)
            if dead[owner]:
                self.remove_all(owner)
        return sum(dead.values())
