"""As much of a Kubernetes client as SimCloud needs."""

import asyncio
import json
import ssl
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import aiohttp

from simcloud.kit.errors import FailedError

Object = dict[str, Any]

MAX_LINE_BYTES = 2**24
"""Of a watch or of the audit log. The API server takes requests of 3 MB."""

_REQUEST_SECONDS = 30
_RETRY_SECONDS = 0.5


class Api:
    def __init__(self, url: str, authority: str, token: str) -> None:
        self._session = aiohttp.ClientSession(
            url,
            connector=aiohttp.TCPConnector(ssl=ssl.create_default_context(cadata=authority), limit=0),
            headers={"Authorization": f"Bearer {token}"},
            timeout=aiohttp.ClientTimeout(_REQUEST_SECONDS),
            read_bufsize=MAX_LINE_BYTES // 2,
        )

    async def close(self) -> None:
        await self._session.close()

    async def get(self, path: str) -> Object:
        return await self._request("GET", path)

    async def create(self, collection: str, body: Object) -> Object:
        return await self._request("POST", collection, body)

    async def is_ready(self) -> bool:
        with suppress(aiohttp.ClientError):
            async with self._session.get("/readyz") as answer:
                return answer.ok
        return False

    async def mirror(self, collection: str, changed: Callable[[list[Object]], object]) -> None:
        """Pass on the whole collection, now and after each change, until cancelled."""
        while True:
            with suppress(aiohttp.ClientError, FailedError, TimeoutError):
                listed = await self.get(collection)
                objects = {found["metadata"]["uid"]: found for found in listed["items"]}
                changed(list(objects.values()))
                since = {"watch": "1", "resourceVersion": listed["metadata"]["resourceVersion"]}
                async with self._session.get(collection, params=since, timeout=aiohttp.ClientTimeout()) as answer:
                    async for line in answer.content:
                        event = json.loads(line)
                        if event.get("type") == "DELETED":
                            del objects[event["object"]["metadata"]["uid"]]
                        elif event.get("type") in ("ADDED", "MODIFIED"):
                            objects[event["object"]["metadata"]["uid"]] = event["object"]
                        else:
                            break
                        changed(list(objects.values()))
            await asyncio.sleep(_RETRY_SECONDS)

    async def _request(self, method: str, path: str, body: Object | None = None) -> Object:
        async with self._session.request(method, path, json=body) as answer:
            if not answer.ok:
                raise FailedError(f"Kubernetes answered {method} {path} with {answer.status}: {await answer.text()}")
            return dict(await answer.json())
