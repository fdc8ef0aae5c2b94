"""Builds a task's four images from the locks and the source. It needs no Docker, root, registry or apt."""

import asyncio
from collections.abc import Awaitable, Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from string import Template

from formats.digest import digest_file, digest_files, source_files
from formats.documents import load
from formats.image import Image, ImageName, Images, Layer
from formats.kubernetes import SERVERS_LAYER
from formats.providers import MODELS, LocalModel
from formats.task import Task
from images import recipes, weights, wheels
from images.cache import BuildError, cached, remember
from images.layers import normalise
from images.recipes import FILES, RECIPES, Program
from images.workshop import LAYER, Sandboxes, Workshop
from sandbox.bubblewrap import ENVIRONMENT
from sandbox.pod import lend

Progress = Callable[[str], AbstractContextManager[object]]
"""Given the name of a step, a block that lasts as long as the step."""

_HERE = Path(__file__).parent


@contextmanager
def silently(step: str) -> Iterator[None]:
    yield


def _copy(files: Mapping[str, Path], root: Path) -> None:
    for place, source in files.items():
        _write(root / place, source.read_bytes())


def _write(target: Path, content: bytes) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    target.write_bytes(content)
    # Checkouts, archives and wheels disagree on modes, so the content decides.
    target.chmod(0o755 if content.startswith((b"#!", b"\x7fELF")) else 0o644)


@dataclass
class _Builder:
    cache: Path
    workshop: Workshop
    progress: Progress
    system: Layer = field(init=False)

    async def images(self, task: Task, program: Program | None = None) -> Images:
        self.system = await self.system_layer()
        app_lock = task.path / "environment/requirements.lock"
        app_locks = [app_lock] if app_lock.exists() else []
        agent_lock = _HERE / "locks/agent.lock"
        operator, tools, quality, wheelhouse, *app = await _together(
            self._wheels("operator", _HERE / "locks/operator.lock", recipes.WHEELS),
            self._wheels("tools", agent_lock, wheels.SITE_PACKAGES),
            self._wheels("quality", _HERE / "locks/quality.lock", wheels.SITE_PACKAGES),
            self._wheelhouse([agent_lock, *app_locks]),
            *(self._wheels("application", lock, wheels.SITE_PACKAGES) for lock in app_locks),
            *map(self._conda, sorted(set(task.config.metadata.toolchains))),
        )
        forge = [tools, *await self._forge(task)] if task.world.forge else []
        kubectl, kubernetes = await self._cluster(task)
        models, selenium = await self._local_models(task), await self._selenium(task)

        async def image(name: ImageName) -> Image:
            recipe = RECIPES[name]
            layers = [self.system, *([tools, wheelhouse, *selenium] if name == "agent" else [operator])]
            layers += [quality] if name == "verifier" else []
            layers += app if recipe.runs_submitted_code else []
            layers += kubectl if recipe.runs_submitted_code else []
            layers += [*forge, *kubernetes] if name in ("simcloud", "verifier") else []
            layers += models if name in ("simsaas", "verifier") else []
            layers += [await self._project(name), *([await self._task(name, task)] if recipe.task_parts else [])]
            layers += await self._program(program) if program and name == "agent" else []
            env = {**ENVIRONMENT, **recipe.env, **(recipes.SELENIUM if selenium and name == "agent" else {})}
            return Image(name=name, layers=layers, env=env, workdir=recipe.workdir, volumes=list(recipe.volumes))

        built = await _together(*map(image, RECIPES))
        for made in built:
            remember(self.cache, made)
        template = (await self._postgres_template()).root if self.workshop.prepares_postgres else None
        return Images(by_name={image.name: image for image in built}, postgres_template=template)

    async def _layer(self, kind: str, step: str, inputs: object, fill: Callable[[Path], Awaitable[None]]) -> Layer:
        async def shown(root: Path) -> None:
            with self.progress(step):
                await fill(root)

        # A change to the builder may change what it builds.
        builder = digest_files(source_files(_HERE, ["builder.py", "conda.py", "layers.py", "wheels.py"]))
        return await cached(
            self.cache, kind, [builder, None if kind == "system" else self.system.digest, inputs], shown
        )

    async def system_layer(self) -> Layer:
        files = recipes.placed(FILES / "system", ".")

        async def fill(root: Path) -> None:
            from images import conda  # Loading rattler would slow every run, and few of them build this layer.

            await conda.install(conda.LOCK, root, self.cache / "conda")
            await asyncio.to_thread(conda.make_root, root)
            _copy(files, root)
            await self._compile(root, "usr/lib/python3.12", system=root)

        inputs = [digest_file(_HERE / "locks/system.json"), digest_files(files)]
        return await self._layer("system", "System packages from conda-forge", inputs, fill)

    async def _forge(self, task: Task) -> list[Layer]:
        """Actions are JavaScript."""
        node = [] if "node" in task.config.metadata.toolchains else [await self._conda("node")]
        files = recipes.forge_files()

        async def fill(root: Path) -> None:
            _copy(files, root)
            await self._compile(root, recipes.FORGE)

        return [*node, await self._conda("gitea"), await self._layer("forge", "The forge", digest_files(files), fill)]

    async def _cluster(self, task: Task) -> tuple[list[Layer], list[Layer]]:
        """Its clients, and its servers."""
        if not task.world.cluster:
            return [], []
        clients, servers = await _together(self._conda("kubectl"), self._conda(SERVERS_LAYER))
        return [clients], [servers]

    async def _selenium(self, task: Task) -> list[Layer]:
        """For the agent to drive its browser with."""
        if "firefox" not in task.config.metadata.toolchains:
            return []
        return [await self._wheels("selenium", _HERE / "locks/selenium.lock", wheels.SITE_PACKAGES)]

    async def _local_models(self, task: Task) -> list[Layer]:
        if not ((llm := task.world.providers.wordwell) and llm.local_models):
            return []
        inference = self._wheels("inference", _HERE / "locks/inference.lock", recipes.WHEELS)
        return await _together(inference, *map(self._model, sorted(set(llm.local_models))))

    async def _model(self, name: LocalModel) -> Layer:
        pin = load(weights.ModelLock, weights.LOCK).models[name]

        async def fill(root: Path) -> None:
            await asyncio.to_thread(weights.download, pin, root / MODELS.relative_to("/") / name)

        return await self._layer("model", f"Model: {pin.repository}", [name, pin.model_dump()], fill)

    async def _conda(self, name: str) -> Layer:
        lock, files = _HERE / f"locks/{name}.json", recipes.placed(FILES / name, ".")

        async def fill(root: Path) -> None:
            from images import conda

            await conda.install(lock, root, self.cache / "conda")
            await asyncio.to_thread(conda.prune, root)
            _copy(files, root)

        return await self._layer(name, f"From conda-forge: {name}", [digest_file(lock), digest_files(files)], fill)

    async def _wheels(self, kind: str, lock: Path, folder: str) -> Layer:
        async def fill(root: Path) -> None:
            await wheels.install(lock, root, folder)
            await self._compile(root, folder)

        return await self._layer(kind, f"Wheels: {kind}", digest_file(lock), fill)

    async def _wheelhouse(self, locks: Sequence[Path]) -> Layer:
        async def fill(root: Path) -> None:
            for lock in locks:
                await wheels.download(lock, root / "opt/wheelhouse")

        return await self._layer("wheelhouse", "Wheels: offline wheelhouse", list(map(digest_file, locks)), fill)

    async def _postgres_template(self) -> Layer:
        script = recipes.SOURCE / "simcloud/postgres/initdb.sh"

        async def fill(root: Path) -> None:
            await self._run(root, ["bash", "-c", script.read_text(), "initdb", f"{LAYER}/data"])

        return await self._layer("postgres", "Postgres data directory", digest_file(script), fill)

    async def _project(self, name: ImageName) -> Layer:
        recipe, step = RECIPES[name], f"Image {name}: project"
        folders = (*recipe.volumes, *recipe.mount_points)
        return await self._code("project", step, recipes.project_files(name), recipe.programs, folders)

    async def _program(self, program: Program) -> list[Layer]:
        locked = [await self._wheels(program.name, program.lock, recipes.WHEELS)] if program.lock else []
        return [*locked, await self._code("program", f"Image agent: {program.name}", program.files, program.programs)]

    async def _code(
        self, kind: str, step: str, files: Mapping[str, Path], programs: Mapping[str, str], folders: Sequence[str] = ()
    ) -> Layer:
        launcher = (FILES / "launcher").read_text()

        async def fill(root: Path) -> None:
            _copy(files, root)
            for program, module in programs.items():
                _write(root / "usr/bin" / program, Template(launcher).substitute(module=module).encode())
            for folder in folders:
                (root / folder.lstrip("/")).mkdir(parents=True, exist_ok=True)
            if programs:
                await self._compile(root, recipes.LIBRARY)

        return await self._layer(kind, step, [digest_files(files), launcher, programs, folders], fill)

    async def _task(self, name: ImageName, task: Task) -> Layer:
        files, commit = recipes.task_files(name, task), (FILES / "commit.sh").read_text()
        stale = recipes.stale_pages(task) if name == "agent" else {}
        repository, remote = recipes.repository_of(name, task), recipes.remote_of(task)

        async def fill(root: Path) -> None:
            _copy(files, root)
            for place, text in stale.items():
                _write(root / place, text.encode())
            if repository:
                await self._run(root, ["bash", "-c", commit, "commit", remote], cwd=repository)

        return await self._layer("task", f"Image {name}: task", [digest_files(files), commit, stale, remote], fill)

    async def _compile(self, root: Path, folder: str, system: Path | None = None) -> None:
        """Bytecode is reproducible only from the image's own Python, in one process, with no times in it."""
        python = ["env", "PYTHONHASHSEED=0", "python3", "-B", "-S", "-m", "compileall", "-qq", "-f"]
        options = ["--invalidation-mode", "unchecked-hash", "-s", LAYER, "-p", "/", f"{LAYER}/{folder}"]
        # Status 1: a wheel holds a file that is not valid Python, such as a template. It is never imported.
        await self._run(root, [*python, *options], system=system, accepted=(0, 1))

    async def _run(
        self, root: Path, argv: list[str], cwd: str = "", system: Path | None = None, accepted: Sequence[int] = (0,)
    ) -> None:
        """Run a program of the system layer on the layer that is being built."""
        await asyncio.to_thread(normalise, root)
        await asyncio.to_thread(lend, root)
        done = await self.workshop.run(system or self.system.root, root, argv, cwd)
        if done.status not in accepted or (done.status and done.stderr):
            raise BuildError(f"a build step exited with status {done.status}: {done.stderr.strip()}")


async def _together[T](*steps: Awaitable[T]) -> list[T]:
    """Wait for all, even after one fails, so that none is left writing to the cache."""
    results = []
    for result in await asyncio.gather(*steps, return_exceptions=True):
        if isinstance(result, BaseException):
            raise result
        results.append(result)
    return results


async def build(
    task: Task,
    cache: Path,
    progress: Progress = silently,
    program: Program | None = None,
    workshop: Workshop | None = None,
) -> Images:
    """Build the layers that the cache lacks."""
    return await _Builder(cache, workshop or Sandboxes(cache), progress).images(task, program)


async def system_image(cache: Path, workshop: Workshop, progress: Progress) -> Image:
    """Python and the shell's tools, and nothing of a task."""
    layers = [await _Builder(cache, workshop, progress).system_layer()]
    return Image(name="simsaas", layers=layers, env=ENVIRONMENT, workdir="/", volumes=[])


class _MissingLayerError(Exception):
    pass


async def built(task: Task, cache: Path) -> Images | None:
    """The task's images, if the cache has every layer."""

    def refuse(step: str) -> AbstractContextManager[object]:
        raise _MissingLayerError(step)

    try:
        return await build(task, cache, refuse, workshop=Sandboxes(cache, prepares_postgres=False))
    except _MissingLayerError:
        return None
