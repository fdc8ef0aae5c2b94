import subprocess
import sys

from sandbox.ownership import owned_folder, reap

HOLDER = """
import pathlib, sys, sandbox.ownership
with sandbox.ownership.owned_folder(pathlib.Path(sys.argv[1]), "theirs"):
    input("ready\\n")
"""


def test_only_what_a_dead_owner_left_is_reaped(tmp_path):
    command = [sys.executable, "-u", "-c", HOLDER, tmp_path]
    with owned_folder(tmp_path) as ours:
        with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as other:
            other.stdout.readline()
            assert reap(tmp_path) == []
            (tmp_path / "theirs/locked").mkdir(mode=0)
            other.kill()
        assert reap(tmp_path) == [tmp_path / "theirs"]
        assert ours.is_dir()
    assert list(tmp_path.iterdir()) == []
