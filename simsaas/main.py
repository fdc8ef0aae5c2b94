"""`simsaas`: runs the providers that SimCloud asks for, and seals their books."""

import argparse
import asyncio
import time
from contextlib import AsyncExitStack
from pathlib import Path

import uvloop
from pydantic import JsonValue

from formats.chain import EvidenceWriter
from formats.model import Model
from formats.world import Providers
from simcloud.kit.errors import validated
from simcloud.kit.operator import Command, operator_api
from simsaas.tillpoint.provider import tillpoint

PROVIDERS = {"tillpoint": tillpoint}
"""By their key in `formats.world.Providers`. Each is a context manager that yields its operator commands."""


class Configuration(Model):
    seed: int
    providers: Providers


async def _serve(folder: Path) -> None:
    evidence, running = EvidenceWriter(folder), AsyncExitStack()

    async def configure(body: bytes) -> JsonValue:
        configuration = validated(Configuration, body)
        for name, settings in configuration.providers:
            if settings:
                provider = PROVIDERS[name](settings, configuration.seed, evidence.open(name))
                own = await running.enter_async_context(provider)
                commands.update({f"{name}/{command}": handler for command, handler in own.items()})
        return "configured"

    async def seal(_: bytes) -> JsonValue:
        await running.aclose()
        return evidence.seal()

    async def cpu(_: bytes) -> JsonValue:
        return time.process_time()

    commands: dict[str, Command] = {"configure": configure, "cpu": cpu, "seal": seal}
    async with operator_api("simsaas", commands):
        await asyncio.Event().wait()


def main() -> None:
    parser = argparse.ArgumentParser(prog="simsaas", description=__doc__)
    parser.add_argument("--evidence", type=Path, required=True)
    uvloop.run(_serve(parser.parse_args().evidence))
