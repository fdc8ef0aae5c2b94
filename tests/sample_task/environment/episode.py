from pathlib import Path

WEB = "prod/service/web"


async def set_up(world, source=Path(__file__).parent / "app", as_agent=False):
    await world.apply(source / "simcloud.yaml", as_agent)
    await world.call(WEB, "deploy", as_agent, source=source)


async def confirm_defect(world):
    [operation] = await world.customers.run("visit", [{}])
    return operation.facts["greeting"]


async def ship(world):
    await set_up(world, Path("/app"), as_agent=True)


async def visit(world):
    await world.customers.run("visit", [{}] * 2)


async def restart(world):
    await world.call(WEB, "restart")
    await visit(world)
