"""conda-forge's packages: the system layer, and Compose for the host. `python -m images.conda` updates their locks."""

import asyncio
import os
import shutil
from collections.abc import Sequence
from pathlib import Path

import rattler
from rattler.exceptions import InstallerError

from formats.documents import load
from formats.image import CondaLock, CondaPackage, Toolchain
from images.cache import BuildError

LOCK = Path(__file__).parent / "locks/system.json"
COMPOSE_LOCK = LOCK.with_name("compose.json")
GLIBC = "2.34"
SPECS = (
    *("python=3.12", f"sysroot_linux-64={GLIBC}", "bubblewrap", "postgresql=18"),
    *("bash", "coreutils", "diffutils", "findutils", "gawk", "grep", "gzip", "less", "make", "patch", "sed", "tar"),
    *("curl", "git", "jq", "procps-ng", "ripgrep", "tmux", "util-linux", "which"),
    *("libfaketime", "valkey-server"),
)

TOOLCHAINS: dict[Toolchain, tuple[str, ...]] = {
    "go": ("go-nocgo",),
    "node": ("nodejs", "typescript"),
    "firefox": ("firefox", "geckodriver", "gtk3", "alsa-lib", "dbus"),
}
FOR_WORLDS = {
    "gitea": ("gitea", "act"),
    "kubernetes": ("kubernetes-server", "etcd", "coredns", "cni-plugins"),
    "kubectl": ("kubernetes-client", "kubernetes-helm"),
}
"""The layers that a world seed's forge or cluster brings."""

_FAKETIME = "usr/lib/faketime/libfaketimeMT.so.1"
_BROKEN_WAITS = (b"clock_nanosleep", b"pthread_cond_timedwait")
"""libfaketime 0.9.8 mistakes their monotonic deadlines for dates, so Python's sleep fails and its threads spin."""
_SYSROOT = "usr/x86_64-conda-linux-gnu/sysroot"
_UNUSED = (
    *("usr/conda-meta", "usr/include", "usr/x86_64-conda*", "usr/compiler_compat", "usr/CACHEDIR.TAG", "usr/.guard"),
    *("usr/go/api", "usr/go/test", "usr/go/src/cmd", "usr/go/src/**/testdata", "usr/go/src/**/*_test.go"),
    *("usr/share/gir-1.0", "usr/share/cups", "usr/bin/FirefoxApp/libonnxruntime.so"),
    *("usr/man", "usr/share/man", "usr/share/doc", "usr/share/info", "usr/share/locale", "usr/lib/*.a"),
    *("usr/lib/python3.12/test", "usr/lib/python3.12/idlelib", "usr/lib/python3.12/lib2to3", "usr/lib/**/__pycache__"),
    *("lib64/*.a", "lib64/*.o", "lib64/locale", "lib64/gconv", "lib64/audit"),
    "usr/__clobbers__",  # Files that two packages have. Which are kept depends on the order of unpacking.
    # These names differ only in case, so a disk that ignores case would give the layer another digest.
    *("usr/lib/perl5/core_perl/[Pp]od", "usr/share/terminfo/*/*2621[aA]", "usr/share/terminfo/*/hp70092[aA]"),
)


def _channel() -> rattler.Channel:
    alias = os.environ.get("CONDA_CHANNEL_ALIAS")
    return rattler.Channel("conda-forge", rattler.ChannelConfig(alias) if alias else rattler.ChannelConfig())


def _record(package: CondaPackage) -> rattler.RepoDataRecord:
    channel = _channel().base_url
    file = f"{package.name}-{package.version}-{package.build}{package.extension}"
    record = rattler.PackageRecord(
        package.name,
        package.version,
        rattler.BuildString(package.build),
        0,
        package.subdir,
        noarch=package.noarch,
        sha256=bytes.fromhex(package.sha256),
    )
    return rattler.RepoDataRecord(record, file, f"{channel}{package.subdir}/{file}", channel)


async def install(lock: Path, root: Path, downloads: Path) -> None:
    """Under `root/usr`."""
    records = [_record(package) for package in load(CondaLock, lock).packages]
    config = rattler.Config.load_from_default_locations("pixi")
    config.set("allow-hard-links", "false")  # The layer's files are changed in place afterwards.
    try:
        await rattler.install(
            records,
            target_prefix=root / "usr",
            alternative_target_prefix="/usr",
            cache_dir=downloads,
            config=config,
            execute_link_scripts=False,
            show_progress=False,
        )
    except InstallerError as error:
        raise BuildError(f"cannot install the packages of {lock.name} from conda-forge: {error}") from None


def prune(root: Path) -> None:
    for path in [path for pattern in _UNUSED for path in root.glob(pattern)]:
        if path.is_dir() and not path.is_symlink():
            shutil.rmtree(path)
        else:
            path.unlink(missing_ok=True)


def _hide_symbols(library: Path, names: Sequence[bytes]) -> None:
    """A name's first place in the file is the table that the loader reads."""
    content = library.read_bytes()
    for name in names:
        content = content.replace(b"\0%b\0" % name, b"\0%b\0" % name.capitalize(), 1)
    library.write_bytes(content)


def make_root(root: Path) -> None:
    """Turn a conda prefix into a root file system."""
    shutil.copytree(root / _SYSROOT / "lib64", root / "lib64", symlinks=True, ignore=shutil.ignore_patterns("locale"))
    shutil.copytree(next((root / _SYSROOT).glob("**/locale/C.utf8")), root / "usr/lib/locale/C.utf8")
    prune(root)
    _hide_symbols(root / _FAKETIME, _BROKEN_WAITS)
    for link, target in {"bin": "usr/bin", "usr/lib64": "lib", "usr/bin/sh": "bash", "usr/bin/awk": "gawk"}.items():
        (root / link).unlink(missing_ok=True)
        (root / link).symlink_to(target)
    for mount_point in ("dev", "proc", "tmp"):
        (root / mount_point).mkdir()


async def update_lock(lock: Path, specs: Sequence[str], base: Sequence[CondaPackage] = ()) -> None:
    """Keeps the locked versions that still fit. It leaves out the packages of `base`, a layer below it."""
    locked = [*base, *(load(CondaLock, lock).packages if lock.exists() else [])]
    host = [
        rattler.GenericVirtualPackage(rattler.PackageName(name), rattler.Version(version), rattler.BuildString("0"))
        for name, version in {"__glibc": GLIBC, "__linux": "5.11", "__unix": "0"}.items()
    ]
    records = await rattler.solve(
        [_channel()],
        specs,
        platforms=["linux-64", "noarch"],
        virtual_packages=host,
        constraints=[f"{package.name}=={package.version}" for package in locked],
    )
    packages = [
        CondaPackage(
            name=record.name.normalized,
            version=str(record.version),
            build=str(record.build),
            subdir=record.subdir,
            extension=".conda" if record.file_name.endswith(".conda") else ".tar.bz2",
            noarch="python" if record.noarch.python else "generic" if record.noarch.generic else None,
            sha256=(record.sha256 or b"").hex(),
        )
        for record in sorted(records, key=lambda record: record.name.normalized)
        if record.name.normalized not in {package.name for package in base}
    ]
    lock.write_text(CondaLock(packages=packages).model_dump_json(indent=1, exclude_none=True) + "\n")


if __name__ == "__main__":
    asyncio.run(update_lock(LOCK, SPECS))
    for name, own in [*TOOLCHAINS.items(), *FOR_WORLDS.items()]:
        asyncio.run(update_lock(LOCK.with_stem(name), [*SPECS, *own], load(CondaLock, LOCK).packages))
    asyncio.run(update_lock(COMPOSE_LOCK, ["docker-compose"]))
