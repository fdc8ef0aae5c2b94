"""What a challenge can do with a browser. What a page does not let it do raises `RefusedError`."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from pydantic import JsonValue

if TYPE_CHECKING:
    from simcloud.browsers.firefox import Firefox

_ELEMENT = "element-6066-11e4-a52e-4f735466cecf"
_FIRST_CONTAINER = 100
"""Past those that Firefox comes with."""


@dataclass(frozen=True)
class Tab:
    _firefox: Firefox
    _handle: str

    async def go(self, url: str) -> None:
        """It returns when the page has loaded, which can be before its scripts have drawn anything."""
        await self._command("/url", url=url)

    async def run(self, script: str, *arguments: JsonValue) -> Any:
        """The body of a function, with no more rights than the page's own scripts. A promise is waited for."""
        return await self._command("/execute/sync", script=script, args=arguments)

    async def click(self, selector: str) -> None:
        await self._command(f"{await self._element(selector)}/click")

    async def type(self, selector: str, text: str) -> None:
        """In place of what the field held."""
        element = await self._element(selector)
        await self._command(f"{element}/clear")
        await self._command(f"{element}/value", text=text)

    async def _element(self, selector: str) -> str:
        return f"/element/{(await self._command('/element', using='css selector', value=selector))[_ELEMENT]}"

    async def _command(self, path: str, **body: object) -> Any:
        await self._firefox.command("POST", "/window", handle=self._handle)
        return await self._firefox.command("POST", path, **body)


class Browser:
    """With cookies and storage of its own: it is a container of the world's one Firefox."""

    def __init__(self, firefox: Firefox, name: str) -> None:
        self._firefox, self._tabs = firefox, firefox.tabs.setdefault(name, [])
        self._container = _FIRST_CONTAINER + list(firefox.tabs).index(name)

    async def open(self, url: str) -> Tab:
        before = set(await self._firefox.command("GET", "/window/handles"))
        await self._firefox.privileged("open_tab.js", self._container)
        [handle] = set(await self._firefox.command("GET", "/window/handles")) - before
        self._tabs.append(handle)
        await (tab := Tab(self._firefox, handle)).go(url)
        return tab

    async def cookies(self) -> dict[str, str]:
        """Those that scripts cannot read too."""
        return dict(await self._firefox.privileged("read_cookies.js", self._container))

    async def close(self, for_seconds: float = 0) -> None:
        """As quitting does: its tabs and session cookies end. Its other cookies grow older by `for_seconds`."""
        while self._tabs:
            await self._firefox.command("POST", "/window", handle=self._tabs.pop())
            await self._firefox.command("DELETE", "/window")
        await self._firefox.privileged("age_cookies.js", self._container, for_seconds)
