"""Does again what a transcript says, at its pace, with no model."""

import asyncio
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

from harbor.environments.base import BaseEnvironment

from formats.replay import Step, Transcript
from harness import transcript
from harness.harbor.agents import OurAgent
from harness.harbor.environment import LiveEnvironment
from harness.outcome import Stop

_UNATTENDED = {"PAGER": "cat", "MANPAGER": "cat"}


class ReplayAgent(OurAgent):
    def __init__(self, *args: Any, source: str, seconds: float, **kwargs: Any) -> None:
        """`source` is a folder with a transcript and its uploads."""
        super().__init__(*args, **kwargs)
        self._source, self._seconds = Path(source), seconds
        self._steps = Transcript.model_validate_json((self._source / transcript.FILE).read_bytes()).steps
        self._done: list[Step] = []

    @staticmethod
    def name() -> str:
        return "replay"

    async def setup(self, environment: BaseEnvironment) -> None:
        for step in self._steps:
            if step.at < 0:
                await self._repeat(step, environment)

    async def work(self, instruction: str, feedback: str | None, environment: LiveEnvironment) -> Stop:
        zero = time.monotonic()
        try:
            for step in self._steps:
                if step.at >= 0:
                    await asyncio.sleep(zero + step.at - time.monotonic())
                    await self._repeat(step, environment)
            await asyncio.sleep(zero + self._seconds - time.monotonic())
        finally:
            (self.records.parent / transcript.FILE).write_text(Transcript(steps=self._done).model_dump_json(indent=1))
        return Stop("unclaimed")

    async def _repeat(self, step: Step, environment: BaseEnvironment) -> None:
        self._done.append(step.model_copy(update={"status": None}))
        if step.command:
            with suppress(TimeoutError):
                async with asyncio.timeout(step.timeout):
                    done = await environment.exec(step.command, step.cwd, _UNATTENDED)
                self._done[-1] = step.model_copy(update={"status": done.return_code})
                with (self.records / "output.txt").open("a") as output:
                    output.write(f"$ {step.command}\n{done.stdout}{done.stderr}")
        elif step.upload and step.target:
            uploads = (self._source / transcript.FILE).parent.resolve()
            if (source := (uploads / step.upload).resolve()).is_relative_to(uploads) and source.exists():
                await environment.upload_dir(source, step.target)
