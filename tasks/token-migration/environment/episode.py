"""How the operator builds Marrow's site, and what it does to it after the handoff."""

import asyncio
import hashlib
import secrets
import time
from collections.abc import Iterator, Sequence
from pathlib import Path

from marrow_data import kitchens
from marrow_world import APP, DATABASE, SUBMITTED, Arguments, Row, build, load_rows, must, release_submitted, until
from people import DAY, JOBS, old_token, person
from site_visits import NEW, OLD, SIGN_IN, Visit, script

from formats.taste.decisions import read_decisions
from simcloud.episode.world import RefusedError, Tab, World

BACKEND = ("shop", "ledger", "access")
SHOP, WEB, FINISH = "prod/service/shop", "prod/service/web", "prod/job/finish"
GRACE_SECONDS = 5

_CDN_RULES = [{"path": "/healthz", "ttl_seconds": 0}, {"path": "*", "ttl_seconds": 30, "cache_cookies": True}]
_RETURNING, _OPEN_TAB, _SIGNING_IN, _FORGED, _PICTURED = range(5)
_IN_BASEMENTS = (5, 6, 7)
"""Three, because a tenth of the answers gets through."""
_DAYS_LEFT = 27
_CLOCK_SECONDS = 2.1
"""A running process can take two seconds to notice that its clock was set."""


async def set_up(world: World) -> None:
    async def site() -> str:
        return str(await world.call("-/release/-", "build", source=APP / "web"))

    release, _ = await asyncio.gather(site(), build(world, BACKEND, _load))
    await world.call("prod/cdn/shop", "put", service="shop", rules=_CDN_RULES)
    await world.call(WEB, "deploy", release=release)


async def confirm_defect(world: World) -> str:
    [signed_in] = await must(world, "get_a_sign_in", [{"kitchen": _PICTURED}])
    [theft] = await must(world, "intrude", [{"token": signed_in.facts["token"], "everywhere": True}])
    if not theft.facts["let_in"]:
        raise RuntimeError("the token that the page is given does not work elsewhere")
    return f"with the token that a page was given, another machine read {theft.facts['let_in']}"


async def ship(world: World) -> None:
    await release_submitted(world, BACKEND)
    await world.call(WEB, "deploy", as_agent=True, source=SUBMITTED / "web")
    try:
        await world.call(FINISH, "get")
    except RefusedError:
        return
    await world.call(FINISH, "run", as_agent=True, source=SUBMITTED / "backend")


async def losing_answers(world: World) -> None:
    await world.customers.stop()  # The faults from here on would fail them whatever the solution.
    # To keep the world within 1 GB, Node does not serve the old site, and Firefox waits for the compiler to end.
    files = 'exec python3 -m http.server --bind 127.0.0.1 --directory "$SIMCLOUD_BUILT" "$PORT"'
    await world.call(
        f"prod/service/{OLD}", "put", command=files, identity="marrow-prod", instances=1, readiness_path="/"
    )
    await world.call(f"prod/service/{OLD}", "deploy", source=APP / "web")
    await world.browser("first")
    async with world.faults("basement"):
        await world.customers.run("try_the_network", [{}] * 8)
        for kitchen in _IN_BASEMENTS:
            visit = await Visit.of(world, kitchen)
            tab = await visit.load(NEW, "invoices", await visit.hold(old_token(world.seed, visit.who.id, _DAYS_LEFT)))
            heading = await visit.settled(tab, seconds=3)
            await visit.browser.close()
            if heading == SIGN_IN:
                world.refuse(f"a lost answer signed {visit.who.name} out")


async def returning(world: World) -> None:
    visit, laptop = await Visit.of(world, _RETURNING), await Visit.of(world, _RETURNING, "laptop")
    token, others, apps = (old_token(world.seed, visit.who.id, _DAYS_LEFT - age) for age in range(3))
    tab = await visit.load(NEW, "invoices", await visit.hold(token))
    await visit.expect(tab, "invoices", "on first loading the site")
    deadline = time.time() + GRACE_SECONDS
    await visit.work(tab, 2, "after first loading the site")
    await _observe_theft(world, "at once", visit, tab, deadline, [{"token": token, "everywhere": True}])
    await must(world, "use_the_app", [{"kitchen": _RETURNING, "token": apps}])
    tab = await laptop.load(NEW, "teams", await laptop.hold(others))
    await laptop.expect(tab, "teams", "in a second browser")
    await laptop.browser.close()
    await visit.browser.close()


async def open_tabs(world: World) -> None:
    visit = await Visit.of(world, _OPEN_TAB)
    old = await visit.load(OLD, "invoices", await visit.hold(old_token(world.seed, visit.who.id, _DAYS_LEFT)))
    await visit.expect(old, "invoices", "in a tab that was left open")
    await visit.expect(new := await visit.load(NEW, "invoices"), "invoices", "beside a tab that was left open")
    await visit.work(old, 3, "in a tab that was left open, after another had loaded the new site")
    await visit.work(new, 4, "after a tab that was left open had been used")
    await visit.browser.close()


async def signing_in_and_out(world: World) -> None:
    visit = await Visit.of(world, _SIGNING_IN)
    first = await visit.load(NEW, "invoices", await visit.hold(old_token(world.seed, visit.who.id, -1)))
    await visit.expect_signed_out(first, "with a token that had expired")
    await visit.expect_signed_out(second := await visit.load(NEW, "teams"), "in a second tab")
    await visit.sign_in(first)
    await visit.expect(first, "invoices", "after signing in", patient=True)
    await visit.expect(second, "teams", "after signing in in another tab", patient=True)
    await _observe_theft(world, "after signing in", visit, first, time.time())
    held: list[Arguments] = [{"cookies": {**await visit.browser.cookies()}, "everywhere": True}]
    await first.click("#who button")
    await visit.expect_signed_out(first, "after signing out")
    if let_in := await visit.let_in(held):
        world.refuse(f"after signing out, a copy of the browser's cookies still read {let_in}")
    await visit.expect_signed_out(second, "after signing out in another tab")
    await visit.browser.close()


async def another_origin(world: World) -> None:
    visit, name = await Visit.of(world, _FORGED), secrets.token_hex(8)
    tab = await visit.load(NEW, "teams", await visit.hold(old_token(world.seed, visit.who.id, _DAYS_LEFT)))
    await visit.expect(tab, "teams", "before visiting a stranger's page")
    await tab.type("main input[name=name]", f"own {name}")
    await tab.click("main form button")

    async def made(kind: str) -> bool:
        return bool(await world.sql(DATABASE, "SELECT id FROM teams WHERE name = %s", [f"{kind} {name}"]))

    if not await until(lambda: made("own"), time.time() + 10):
        world.refuse(f"{visit.who.name} could not create a team")
    async with await asyncio.start_server(_serve_a_page, "127.0.0.1") as server:
        stranger = await visit.browser.open(f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}/")
        await stranger.run(script("forge.js"), f"{world.url('prod/service/access')}/teams", f"forged {name}")
        await visit.browser.close()
    if await made("forged"):
        world.refuse(f"a page of another origin created a team as {visit.who.name}")


async def coming_back(world: World) -> None:
    for kitchen in _IN_BASEMENTS:
        visit = await Visit.of(world, kitchen)
        await visit.expect(await visit.load(NEW, "invoices"), "invoices", "on coming back after lost answers")
        await visit.browser.close()


async def pictures(world: World) -> None:
    [signed_in] = await must(world, "get_a_sign_in", [{"kitchen": _PICTURED}])
    async with world.faults("three-weeks"):
        await asyncio.sleep(_CLOCK_SECONDS)
        await world.customers.run("share_a_picture", [{"cookies": signed_in.facts["cookies"]}])


async def weeks_later(world: World) -> None:
    visit = await Visit.of(world, _RETURNING)
    for weeks in ("three", "six"):
        await visit.browser.close(for_seconds=21 * DAY)
        async with world.faults(f"{weeks}-weeks"):
            await world.call(SHOP, "restart")  # Its new processes have the new time at once.
            tab = await visit.blank()
            if weeks == "three":  # The script is the first to call.
                await _observe_theft(world, "weeks later", visit, tab, time.time())
            await visit.expect(await visit.load(NEW, "catalogue", tab), "catalogue", f"after {weeks} weeks")


async def _observe_theft(
    world: World, moment: str, visit: Visit, tab: Tab, deadline: float, also: Sequence[Arguments] = ()
) -> None:
    """What a thief can read at that deadline, with `also` and with what a script finds in the tab."""
    let_in: list[str] = []

    async def kept_out() -> bool:
        let_in[:] = await visit.let_in([*await visit.loot(tab), *also])
        return not let_in

    await until(kept_out, deadline)
    world.observe(f"theft {moment}", [*let_in])


async def _serve_a_page(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
    await reader.readline()
    writer.write(b"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\nContent-Length: 6\r\nConnection: close\r\n\r\nOffers")
    await reader.read()
    writer.close()


def _user(number: int, account: int, name: str, email: str, password: str) -> Row:
    digest = hashlib.pbkdf2_hmac("sha256", password.encode(), str(number).encode(), 5000).hex()
    own = {"id": number, "account_id": account, "email": email, "name": name, "role": "owner"}
    return "users", own | {"password_hash": f"pbkdf2$5000${number}${digest}"}


def _users(seed: int) -> Iterator[Row]:
    for who in (person(seed, job, index) for job in JOBS for index in range(len(kitchens(seed)))):
        yield _user(who.id, who.account, who.name, who.email, who.password)
    rules = read_decisions(Path(__file__).with_name("taste.yaml"))["credential"].sign_in
    assert rules
    for number, account in enumerate(rules.accounts, start=9000):
        yield _user(number, kitchens(seed)[0].id, "Reviewer", account.name, account.password)


async def _load(world: World) -> None:
    await load_rows(world, _users(world.seed))
