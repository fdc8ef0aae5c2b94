"""One confined Firefox, and the WebDriver protocol by which it is driven."""

import asyncio
import re
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import aiohttp

from sandbox.confined import Confined, View
from simcloud.cloud import Cloud
from simcloud.kit.errors import FailedError

PAGE_SECONDS = 30
"""For a page to load, or a script to end."""

_DRIVER = "/usr/bin/geckodriver"
_LEAN = {"MOZ_HEADLESS_WIDTH": "1024", "MOZ_HEADLESS_HEIGHT": "640", "MALLOC_OPTIONS": "3f"}
"""A small screen, and an allocator that keeps an eighth of its usual free pages."""
_COMMAND_SECONDS = 90
_PAGES_ERRORS = (
    *("timeout", "script timeout", "javascript error", "no such element", "no such window"),
    *("stale element reference", "element not interactable", "element click intercepted", "invalid element state"),
)
"""What a page can bring about. Any other error is the browser's, and leaves the challenge undecided."""
_CAPABILITIES = {
    "timeouts": {"pageLoad": PAGE_SECONDS * 1000, "script": PAGE_SECONDS * 1000},
    "unhandledPromptBehavior": "accept",
    "moz:firefoxOptions": {"binary": "/usr/bin/FirefoxApp/firefox", "args": ["--headless"]},
}


@dataclass
class Firefox:
    client: aiohttp.ClientSession
    url: str
    """Its session's, which nobody else knows."""
    home: str = ""
    """A tab that stays, so that closing the others never ends the session."""
    tabs: dict[str, list[str]] = field(default_factory=dict)
    """By the name of their browser, in the order in which the browsers were first used."""

    async def command(self, method: str, path: str, **body: object) -> Any:
        async with self.client.request(method, self.url + path, json=body if method == "POST" else None) as answer:
            value = (await answer.json())["value"]
        if answer.ok:
            return value
        if value["error"] in _PAGES_ERRORS or "Reached error page" in value["message"]:
            raise FailedError(f"the browser reports {value['error']}: {value['message'][:300]}")
        raise RuntimeError(f"Firefox failed at {path}: {value['error']}: {value['message']}")

    async def privileged(self, script: str, *arguments: object) -> Any:
        """Run a file of this folder as the browser itself."""
        await self.command("POST", "/window", handle=self.home)
        await self.command("POST", "/moz/context", context="chrome")
        try:
            text = Path(__file__).with_name(script).read_text()
            return await self.command("POST", "/execute/sync", script=text, args=arguments)
        except FailedError as error:
            raise RuntimeError(f"{script} failed: {error}") from None
        finally:
            await self.command("POST", "/moz/context", context="content")


async def _drain(process: Confined) -> None:
    while await process.output.read(2**16):
        pass


@asynccontextmanager
async def running(cloud: Cloud) -> AsyncIterator[Firefox]:
    """It runs submitted scripts, so it is confined as submitted code is."""
    if not Path(_DRIVER).exists():
        raise RuntimeError("there is no browser: add firefox to metadata.toolchains in task.toml")
    try:
        process = await cloud.start(View(), [_DRIVER, "--port", "0", "--allow-system-access"], _LEAN)
    except FailedError as error:
        raise RuntimeError(f"Firefox did not start: {error}") from None
    try:
        announced = (await asyncio.wait_for(process.output.readline(), _COMMAND_SECONDS)).decode()
        if not (address := re.search(r"Listening on (\S+)", announced)):
            raise RuntimeError(f"geckodriver did not start: {announced}")
        cloud.spawn("the browser's log", _drain(process))
        async with aiohttp.ClientSession(timeout=aiohttp.ClientTimeout(_COMMAND_SECONDS)) as client:
            firefox = Firefox(client, f"http://{address[1]}/session")
            try:
                session = await firefox.command("POST", "", capabilities={"alwaysMatch": _CAPABILITIES})
            except FailedError as error:
                raise RuntimeError(f"Firefox did not start: {error}") from None
            firefox.url += f"/{session['sessionId']}"
            firefox.home = await firefox.command("GET", "/window")
            yield firefox
    finally:
        process.kill()
