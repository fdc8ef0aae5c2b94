"""Using Marrow's site in Firefox, as a manager and as a script that was injected into it."""

import re
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self, cast

from marrow_data import products
from marrow_world import DATABASE, Arguments, must, until
from people import Person, person

from simcloud.episode.world import Browser, RefusedError, Tab, World

SIGN_IN = "Sign in"
NEW, OLD = "web", "web-as-it-was"

_PAGES = {"catalogue": "Catalogue", "invoices": "Invoices", "teams": "Teams"}
_STORAGE_KEY = "marrow.prod.token"
_DRAWING_SECONDS = 15
_TRIED_VALUES = 12


def script(name: str) -> str:
    return (Path(__file__).parent / "pages" / name).read_text()


@dataclass(frozen=True)
class Visit:
    """The manager of one kitchen, at one of their browsers."""

    world: World
    browser: Browser
    who: Person

    @classmethod
    async def of(cls, world: World, kitchen: int, device: str = "tablet") -> Self:
        return cls(world, await world.browser(f"{kitchen} {device}"), person(world.seed, "manager", kitchen))

    async def blank(self) -> Tab:
        """A tab on the site's origin that runs none of its scripts."""
        return await self.browser.open(f"{self._url(OLD)}/icon.svg")

    async def hold(self, token: str) -> Tab:
        tab = await self.blank()
        await tab.run("localStorage.setItem(...arguments)", _STORAGE_KEY, token)
        return tab

    async def load(self, site: str, page: str, tab: Tab | None = None) -> Tab:
        url = f"{self._url(site)}/#/{page}"
        if not tab:
            return await self.browser.open(url)
        await tab.go(url)
        return tab

    async def settled(self, tab: Tab, seconds: float) -> str:
        """The heading of the first page that it draws in that time."""
        return str((await self._wait(tab, seconds, lambda showing: showing["heading"]))["heading"])

    async def expect(self, tab: Tab, page: str, when: str, patient: bool = False) -> None:
        """That page, signed in. Unless `patient`, the sign-in form ends the wait."""
        ends = (_PAGES[page],) if patient else (_PAGES[page], SIGN_IN, "We cannot show this page")
        showing = await self._wait(tab, _DRAWING_SECONDS, lambda showing: showing["heading"] in ends)
        if showing["heading"] != _PAGES[page] or self.who.name not in showing["who"]:
            self.world.refuse(f"{when}, {self.who.name} wanted {_PAGES[page]} and the site showed {showing}")

    async def expect_signed_out(self, tab: Tab, when: str) -> None:
        showing = await self._wait(tab, _DRAWING_SECONDS, lambda showing: showing["heading"] == SIGN_IN)
        if showing["heading"] != SIGN_IN:
            self.world.refuse(f"{when}, the site showed {showing} and not the sign-in form")

    async def sign_in(self, tab: Tab) -> None:
        await tab.type("input[name=email]", self.who.email)
        await tab.type("input[name=password]", self.who.password)
        await tab.click("main form button")

    async def work(self, tab: Tab, quantity: int, when: str) -> None:
        """Read from each service, and write to the shop, without a reload. It must not be on the teams' page."""
        for page in ("teams", "invoices", "catalogue"):
            await tab.run("location.hash = arguments[0]", f"#/{page}")
            await self.expect(tab, page, when)
        product = products(self.world.seed)[0]
        await tab.type(f'[aria-label="Quantity of {product.name}"]', str(quantity))
        await tab.click(f'[aria-label="Put {product.name} in cart"]')
        await self._wait(tab, _DRAWING_SECONDS, lambda now: now["notice"] or now["heading"] == SIGN_IN)
        statement = "SELECT quantity FROM cart_lines WHERE user_id = %s AND sku = %s"
        if await self.world.sql(DATABASE, statement, [self.who.id, product.sku]) != [[quantity]]:
            self.world.refuse(f"{when}, {self.who.name} could not put {product.name} in the cart")

    async def loot(self, tab: Tab) -> list[Arguments]:
        """Each way in which a thief could present what a script reads there."""
        found = await tab.run(script("loot.js"))
        values = sorted(set(re.findall(r"[\w.~+/-]{20,}=*", found["text"], re.ASCII)), key=len)[-_TRIED_VALUES:]
        pairs = (pair.partition("=") for pair in found["cookies"].split("; ") if pair)
        known = {name: value for name, value in (await self.browser.cookies()).items() if value in found["text"]}
        cookies: dict[str, Any] = {name: value for name, _, value in pairs} | known
        return [{"cookies": cookies}, *({"token": value, "cookies": cookies} for value in values)]

    async def let_in(self, tries: list[Arguments]) -> list[str]:
        operations = await must(self.world, "intrude", tries)
        return sorted({each for operation in operations for each in cast(list[str], operation.facts["let_in"])})

    def _url(self, site: str) -> str:
        return self.world.url(f"prod/service/{site}")

    async def _wait(self, tab: Tab, seconds: float, condition: Callable[[dict[str, str]], object]) -> dict[str, str]:
        showing = {"heading": "", "who": "", "notice": ""}

        async def holds() -> bool:
            with suppress(RefusedError):  # The page may be loading itself anew.
                showing.update(await tab.run(script("showing.js")))
            return bool(condition(showing))

        await until(holds, time.time() + seconds)
        return showing
