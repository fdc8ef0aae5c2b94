"""`fsbench images`."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from fsbench.options import JsonOption, RuntimeOption

if TYPE_CHECKING:
    from formats.image import Image, Images

app = typer.Typer(help="Build, list and move the images that trials run in.", no_args_is_help=True)

Tasks = Annotated[list[str] | None, typer.Argument(metavar="[TASK]...", help="By default, every built-in task.")]
Archive = Annotated[Path, typer.Argument(metavar="FILE", help="An OCI archive, which `docker load` reads too.")]


def _row(name: str, image: Image | None) -> dict[str, Any]:
    size = sum(layer.size for layer in image.layers) if image else None
    return {"image": name, "digest": image and image.digest, "size": size}


def _show(rows: list[dict[str, Any]], as_json: bool) -> None:
    from fsbench import terminal

    if as_json:
        terminal.show_json(rows)
        return
    for row in rows:
        row.update(digest=row["digest"] or "not built", size=f"{row['size'] / 1e6:.0f} MB" if row["size"] else "")
    terminal.show(
        terminal.table([key.title() for row in rows[:1] for key in row], [list(row.values()) for row in rows])
    )


def _show_by_task(found: list[tuple[str, Images | None]], as_json: bool) -> None:
    from images.recipes import RECIPES

    rows = [
        {"task": task, **_row(name, images.by_name[name] if images else None)}
        for task, images in found
        for name in RECIPES
    ]
    _show(rows, as_json)


def _built(names: list[str] | None, runtime: str | None, agent: str | None = None) -> list[tuple[str, Images]]:
    import asyncio

    from fsbench import preparing, terminal
    from harness import tasks
    from harness.agents.choice import resolve
    from harness.runtimes import RUNTIMES, installed

    found = [tasks.find(name) for name in names or tasks.built_in_names()]
    programs = [resolve(agent, {}, task).program if agent else None for task in found]
    chosen = RUNTIMES[preparing.runtime_of(runtime)]
    pairs = zip(found, programs, strict=True)
    return [(task.name, asyncio.run(installed(task, chosen, terminal.build_step, own))) for task, own in pairs]


Agent = Annotated[
    str | None, typer.Option("--agent", metavar="AGENT", help="With this agent's program in the agent's image.")
]


@app.command()
def build(tasks: Tasks = None, agent: Agent = None, runtime: RuntimeOption = None, as_json: JsonOption = False) -> None:
    """Build what the cache lacks. Commands that need images do this by themselves."""
    _show_by_task([*_built(tasks, runtime, agent)], as_json)


@app.command("list")
def list_images(names: Tasks = None, as_json: JsonOption = False) -> None:
    """Show each task's images as they are for the present source. Sizes include the layers that they share."""
    import asyncio

    from harness import tasks
    from images.builder import built
    from images.cache import cache_folder

    found = [tasks.find(name) for name in names or tasks.built_in_names()]
    _show_by_task([(task.name, asyncio.run(built(task, cache_folder()))) for task in found], as_json)


@app.command()
def export(
    file: Archive, tasks: Tasks = None, agent: Agent = None, runtime: RuntimeOption = None, as_json: JsonOption = False
) -> None:
    """Write tasks' images to one file, for a host that cannot build them."""
    from formats.errors import BadInputError
    from harness.tasks import built_in_names
    from images import archive

    if file.is_dir() or str(file) in built_in_names():
        raise BadInputError(f"{file} is a task or a folder; name the file to write first: images export FILE [TASK]...")
    found = _built(tasks, runtime, agent)
    archive.save(archive.members(image for _, images in found for image in images.by_name.values()), file)
    _show_by_task([*found], as_json)


@app.command()
def push(
    repository: Annotated[str, typer.Argument(metavar="HOST/NAME", help="With http:// before it, if it has no TLS.")],
    tasks: Tasks = None,
    agent: Agent = None,
    runtime: RuntimeOption = None,
    as_json: JsonOption = False,
) -> None:
    """Send tasks' images to a registry, with their digests as they are here."""
    from fsbench import terminal
    from images.registry import Pusher, Repository

    target = Repository.parse(repository)
    pusher, rows = Pusher(target), []
    for task, images in _built(tasks, runtime, agent):
        for name, image in images.by_name.items():
            pusher.push(image, terminal.build_step)
            rows.append({"task": task, **_row(name, image), "reference": target.reference(image)})
    if as_json:
        terminal.show_json(rows)
    else:
        terminal.show(*(f"{row['task']}  {row['image']:8}  {row['reference']}" for row in rows))


@app.command("import")
def import_images(file: Archive, as_json: JsonOption = False) -> None:
    """Check an exported file or a bundle against its digests, and put its images into the cache."""
    import asyncio

    from images import archive
    from images.cache import cache_folder

    with archive.opened(file) as opened:
        images = asyncio.run(opened.import_images(cache_folder()))
    _show([_row(image.name, image) for image in images], as_json)
