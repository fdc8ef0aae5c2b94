"""Wheel layers: hash-pinned wheels, installed for the image's Python by the host's uv."""

import asyncio
import shutil
import signal
import sys
from functools import partial
from pathlib import Path

import uv

from images.cache import BuildError
from sandbox import kernel

SITE_PACKAGES = "usr/lib/python3.12/site-packages"

_PINNED = ("--quiet", "--require-hashes", "--no-deps", "--only-binary", ":all:", "--python-version", "3.12")
_NEWEST_GLIBC = 34


async def _call(tool: str, *argv: str | Path) -> None:
    process = await asyncio.create_subprocess_exec(
        *argv,
        stdout=asyncio.subprocess.PIPE,
        stderr=asyncio.subprocess.STDOUT,
        cwd="/",  # Away from any project's own settings.
        preexec_fn=partial(kernel.prctl, kernel.PR_SET_PDEATHSIG, signal.SIGKILL) if sys.platform == "linux" else None,
    )
    output, _ = await process.communicate()
    if process.returncode:
        raise BuildError(f"{tool} could not get the locked wheels: {output.decode(errors='replace').strip()}")


async def install(lock: Path, root: Path, folder: str) -> None:
    target = root / folder
    await _call(
        "uv",
        *(uv.find_uv_bin(), "pip", "install", *_PINNED, "--python", sys.executable, "--link-mode", "copy"),
        *("--python-platform", f"x86_64-manylinux_2_{_NEWEST_GLIBC}", "--no-compile-bytecode"),
        *("--no-installer-metadata", "--target", target, "--requirements", lock),
    )
    (target / ".lock").unlink(missing_ok=True)
    # Scripts name the host's interpreter, and RECORD holds their hashes.
    for record in target.glob("*.dist-info/RECORD"):
        lines = record.read_text().splitlines(keepends=True)
        record.write_text("".join(line for line in lines if not line.startswith("bin/")))
    if folder == SITE_PACKAGES:
        for program in target.glob("bin/*"):
            _relocate(program, root / "usr/bin" / program.name)
    shutil.rmtree(target / "bin", ignore_errors=True)


def _relocate(program: Path, target: Path) -> None:
    content = program.read_bytes()
    if content.startswith(b"#!"):
        # For a long path, uv writes three lines of shell in place of the one.
        header = 3 if content.startswith(b"#!/bin/sh\n'''exec'") else 1
        content = b"#!/usr/bin/python3\n" + content.split(b"\n", header)[-1]
    target.parent.mkdir(parents=True, exist_ok=True)
    target.write_bytes(content)
    target.chmod(0o755)


async def download(lock: Path, target: Path) -> None:
    """Fetch the wheel files themselves, which uv cannot do."""
    platforms = [f"--platform=manylinux_2_{minor}_x86_64" for minor in range(_NEWEST_GLIBC, 16, -1)]
    await _call(
        "pip",
        *(sys.executable, "-m", "pip", "download", *_PINNED, *platforms, "--platform=manylinux2014_x86_64"),
        *("--dest", target, "--requirement", lock),
    )
