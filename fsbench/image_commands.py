"""`fsbench images`."""

from typing import Annotated, Any

import typer

from fsbench.options import JsonOption

app = typer.Typer(help="Build and list the images that trials run in.", no_args_is_help=True)

Tasks = Annotated[list[str] | None, typer.Argument(metavar="[TASK]...", help="By default, every built-in task.")]


def _show(rows: list[dict[str, Any]], as_json: bool) -> None:
    from fsbench import terminal

    if as_json:
        terminal.show_json(rows)
        return
    cells = [
        (row["task"], row["image"], row["digest"] or "not built", f"{row['size'] / 1e6:.0f} MB" if row["size"] else "")
        for row in rows
    ]
    terminal.show(terminal.table(["Task", "Image", "Digest", "Size"], cells))


def _rows(names: list[str] | None, building: bool) -> list[dict[str, Any]]:
    import asyncio

    from fsbench import preparing
    from harness import tasks
    from images.builder import built
    from images.cache import cache_folder
    from images.recipes import RECIPES

    rows = []
    for task in [tasks.find(name) for name in names or tasks.built_in_names()]:
        images = preparing.images_of(task) if building else asyncio.run(built(task, cache_folder()))
        for name in RECIPES:
            image = images.by_name[name] if images else None
            size = sum(layer.size for layer in image.layers) if image else None
            rows.append({"task": task.name, "image": name, "digest": image and image.digest, "size": size})
    return rows


@app.command()
def build(tasks: Tasks = None, as_json: JsonOption = False) -> None:
    """Build what the cache lacks. Commands that need images do this by themselves."""
    _show(_rows(tasks, building=True), as_json)


@app.command("list")
def list_images(tasks: Tasks = None, as_json: JsonOption = False) -> None:
    """Show each task's images as they are for the present source. Sizes include the layers that they share."""
    _show(_rows(tasks, building=False), as_json)
