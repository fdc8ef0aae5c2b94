import json
import os
import shutil
import subprocess
import sys

import pytest

from tests.driving import CHARGES, ROOT


def files_of(images, name):
    layers = [layer for layer in images.by_name[name].layers if layer.kind in ("project", "task")]
    return {path.relative_to(layer.root).as_posix() for layer in layers for path in layer.root.rglob("*")}


@pytest.mark.parametrize(
    ("name", "present", "absent"),
    [
        (
            "agent",
            ["app/.git/HEAD", "skills/tillpoint/SKILL.md", "usr/bin/sc"],
            ["checks.py", "world.yaml", "cloud.py"],
        ),
        ("simcloud", ["task/world.yaml"], ["checks.py", "judge.py"]),
        ("simsaas", ["usr/bin/simsaas"], ["checks.py", "world.yaml", "cloud.py"]),
        ("verifier", ["tests/checks.py"], []),
    ],
)
def test_an_image_holds_only_what_its_container_may_see(images, name, present, absent):
    files = files_of(images, name)
    assert files >= set(present)
    assert not {file.rpartition("/")[2] for file in files} & {*absent, "solve.sh", "stop-the-world.sh"}


def test_another_checkout_and_cache_give_the_same_digests(images, tmp_path):
    checkout = tmp_path / "another place"
    ignored = shutil.ignore_patterns(".venv", ".uv", ".git", "runs", ".*_cache")
    shutil.copytree(ROOT, checkout, ignore=ignored, copy_function=shutil.copyfile)
    done = subprocess.run(
        [sys.executable, "-c", "from fsbench.main import main; main()", "images", "build", CHARGES, "--json"],
        cwd=checkout,
        env={**os.environ, "FSBENCH_CACHE": str(tmp_path / "a cache, elsewhere"), "TZ": "Asia/Tokyo"},
        umask=0o077,
        capture_output=True,
        text=True,
    )
    assert "System packages" in done.stderr
    assert {row["image"]: row["digest"] for row in json.loads(done.stdout)} == images.digests
    shutil.rmtree(tmp_path / "a cache, elsewhere")


def test_no_lock_holds_a_url():
    locks = [ROOT / "requirements.lock", *ROOT.glob("images/locks/*"), *ROOT.glob("tasks/*/environment/*.lock")]
    assert len(locks) > 4
    assert [lock for lock in locks if "://" in lock.read_text()] == []
