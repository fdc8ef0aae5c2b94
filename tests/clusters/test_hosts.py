"""What a cluster needs of its host, and what it leaves there."""

import asyncio
import os
import subprocess
from pathlib import Path

import psutil
import pytest

from formats.isolation import TARGETS
from formats.task import Task
from harness.doctor import examine
from harness.runtimes import RUNTIMES, prepared
from sandbox import nodes
from tests.driving import FSBENCH, descendant, document, fsbench, leftovers, owners_of, processes_of, wait_until

# These move by themselves.
COUNTERS = (
    "fs.",
    "kernel.random.",
    "kernel.ns_last_pid",
    "kernel.pty.nr",
    "net.netfilter.nf_conntrack_count",
    "kernel.perf",
)


def test_a_host_that_lacks_root_and_programs_says_what_to_install(monkeypatch, tmp_path, lab):
    monkeypatch.setattr(nodes, "PATH", str(tmp_path))
    [finding] = [found for found in asyncio.run(findings()) if found.name == "Kubernetes tasks"]
    assert (finding.ok, finding.needed) == (False, False)
    monkeypatch.setattr(os, "getuid", lambda: 1000)
    with pytest.raises(
        nodes.NotRunnableError, match=r"^not runnable here: .* root and .*install containerd runc nftables"
    ):
        asyncio.run(prepared(Task.load(lab), RUNTIMES["local"]))


async def findings():
    return [finding async for finding in examine()]


def test_a_runtime_without_clusters_gives_no_verdict(engine, lab, tmp_path):
    done = fsbench("run", lab, "--agent", "nop", "--runtime", "docker", "--store", tmp_path)
    assert (done.returncode, done.stdout) == (1, "")
    assert "not runnable here: a Kubernetes cluster needs the runtime local" in done.stderr
    assert not list(tmp_path.rglob("record.json"))


@pytest.mark.qualify
def test_every_probe_from_a_pod_is_denied(runnable, lab, tmp_path):
    probes = [probe for probe in document("isolation", lab, "--store", tmp_path)["probes"] if probe["vantage"] == "pod"]
    assert {probe["target"]: probe["result"] for probe in probes} == dict.fromkeys(TARGETS, "denied"), probes


def network_and_settings():
    commands = ("ip route show table all", "ip -brief address", "ip netns", "nft --stateless list ruleset", "sysctl -a")
    printed = (subprocess.run(c.split(), env={"PATH": nodes.PATH}, capture_output=True, text=True) for c in commands)
    return [line for done in printed for line in done.stdout.splitlines() if not line.startswith(COUNTERS)]


@pytest.mark.qualify
@pytest.mark.parametrize("victims", ["its owner", "its owner and its launcher"])
def test_two_clusters_run_side_by_side_and_leave_nothing(runnable, lab, tmp_path, victims):
    """One ends in order, and the other is killed."""
    before = network_and_settings()
    (tmp_path / "wait.sh").write_text("sleep 987")
    command = [FSBENCH, "run", lab, "--agent", f"script:{tmp_path}/wait.sh", "--store", tmp_path / "runs"]
    with subprocess.Popen(command) as orderly, subprocess.Popen(command) as killed:
        try:
            sleepers = [wait_until(lambda t=t: descendant(t.pid, "sleep 987"), 600) for t in (orderly, killed)]
            owners = owners_of(orderly.pid) | owners_of(killed.pid)
            processes = [*processes_of(orderly.pid), *processes_of(killed.pid)]
            assert len(list(Path("/sys/fs/cgroup").glob("**/fsbench-*-node-2/kubepods"))) >= 2
            assert all(descendant(trial.pid, "coredns -conf") for trial in (orderly, killed))
            assert network_and_settings() == before
            if "launcher" in victims:
                descendant(killed.pid, "launcher.main").kill()
            killed.kill()
            sleepers[0].terminate()
            assert orderly.wait(600) == 0
        finally:
            orderly.kill()
            killed.kill()
    assert not [alive for alive in psutil.wait_procs(processes, 30)[1] if alive.status() != psutil.STATUS_ZOMBIE]
    if "launcher" not in victims:
        assert not [thing for thing in leftovers(owners, "local") if "cluster" in thing]
    fsbench("clean", "--store", tmp_path / "runs")
    assert leftovers(owners, "local") == []
    assert network_and_settings() == before
