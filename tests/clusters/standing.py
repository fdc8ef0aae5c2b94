"""`standing.py FOLDER`: a cluster with a registry and `k8s/trials`, as a user would have, until standard input closes.

It prints the variables by which `fsbench` finds them.
"""

import asyncio
import json
import subprocess
import sys
from pathlib import Path

import psutil

from formats.kubernetes import CONTROL_PLANE, NodeSettings
from harness.runtimes.launcher import launching
from images.cache import cache_folder, pods_folder
from images.kubernetes import cluster_image
from images.steps import Steps, silently
from images.workshop import Sandboxes
from sandbox.ownership import owned_folder
from simcloud.clusters.link import Link
from tests.driving import wait_until

NODES = {"node-1": NodeSettings(zone="here", cpus=4, memory_mb=16384, storage_mb=2**18, volumes=3)}
"""Bounds, and not reservations. They are what `k8s/` asks for."""
TRIALS = Path(__file__).parents[2] / "k8s/trials"
REGISTRY_PORT = 5001


def kubectl(folder, *arguments):
    """With every right."""
    argv = [folder / "kubectl", "--kubeconfig", folder / "admin.json", "--cache-dir", folder / "cache", *arguments]
    return subprocess.run(argv, text=True, capture_output=True)


def start_registry(folder, name):
    """In the cluster's network, where the node takes it for `name`."""
    [launcher] = [own for own in psutil.Process().children() if own.name() == "unshare"]
    settings = {"version": "0.1", "storage": {"filesystem": {"rootdirectory": str(folder / "registry")}}}
    (folder / "registry.json").write_text(json.dumps(settings | {"http": {"addr": f"{CONTROL_PLANE}:{REGISTRY_PORT}"}}))
    [hosts] = Path(f"/proc/{launcher.pid}/root{launcher.cmdline()[-3]}").glob("node-1/etc/containerd/hosts")
    (hosts / name).mkdir()
    (hosts / name / "hosts.toml").write_text(f'server = "http://{CONTROL_PLANE}:{REGISTRY_PORT}"\n[host]\n')
    inside = ["nsenter", f"--net=/proc/{launcher.pid}/ns/net", "docker-registry", "serve", folder / "registry.json"]
    registry = subprocess.Popen(inside, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    sockets, listening = Path(f"/proc/{launcher.pid}/net/tcp"), f":{REGISTRY_PORT:04X} 00000000:0000 0A"
    wait_until(lambda: listening in sockets.read_text())
    return registry


async def main(folder):
    image = await cluster_image(Steps(cache_folder(), Sandboxes(cache_folder()), silently))
    link = Link(folder / "door")
    (folder / "door").mkdir()
    [clients] = (layer.root for layer in image.layers if layer.kind == "kubectl")
    (folder / "kubectl").symlink_to(clients / "usr/bin/kubectl")
    with owned_folder(pods_folder(cache_folder())) as owner:
        async with launching(owner, folder / "door", image, with_runtime=False):
            launched = await link.create(NODES, pod_security="baseline")
            async with link.serving(0) as api, link.serving(0, REGISTRY_PORT) as relay:
                api_at, registry_at = (f"127.0.0.1:{server.sockets[0].getsockname()[1]}" for server in (api, relay))
                admin, own = folder / "admin.json", folder / "fsbench.json"
                admin.write_text(json.dumps(launched.kubeconfig(f"https://{api_at}", "own", launched.token)))
                (await asyncio.to_thread(kubectl, folder, "apply", "--kustomize", TRIALS)).check_returncode()
                issue = ("-n", "fsbench-trials", "create", "token", "fsbench", "--duration=8h")
                token = (await asyncio.to_thread(kubectl, folder, *issue)).stdout
                own.write_text(json.dumps(launched.kubeconfig(f"https://{api_at}", "own", token.strip())))
                registry = start_registry(folder, registry_at)
                try:
                    found_by = {
                        "FSBENCH_NAMESPACE": "fsbench-trials",
                        "FSBENCH_REPOSITORY": f"http://{registry_at}/bench",
                    }
                    print(json.dumps({"KUBECONFIG": str(own), **found_by}), flush=True)
                    await asyncio.to_thread(sys.stdin.read)
                finally:
                    registry.kill()


if __name__ == "__main__":
    asyncio.run(main(Path(sys.argv[1])))
