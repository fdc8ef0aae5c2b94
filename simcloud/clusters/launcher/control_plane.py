"""etcd, the API server, the controllers and the scheduler."""

import asyncio
import json
import secrets
from collections.abc import Iterable, Mapping
from pathlib import Path
from string import Template

from formats.evidence import OPERATOR
from sandbox.cgroups import Cgroups
from simcloud.clusters import layout
from simcloud.clusters.launcher import reviews
from simcloud.clusters.launcher.certificates import Authority, new_key
from simcloud.clusters.launcher.programs import FILES, Server
from simcloud.clusters.link import Launched, PodSecurity

CONTROLLERS, PROXY = "system:kube-controller-manager", "system:kube-proxy"
NODE_GRACE_SECONDS = 20
"""A node that is silent for so long is not ready."""

_ETCD = "http://127.0.0.1:2379"
_SCHEDULER = "system:kube-scheduler"
_API_NAMES = ("kubernetes", "kubernetes.default", "kubernetes.default.svc", "kubernetes.default.svc.cluster.local")


def filled(name: str, **values: object) -> str:
    return Template((FILES / name).read_text()).substitute(values)


def _flags(settings: Mapping[str, object]) -> list[str]:
    return [f"--{name}={value}" for name, value in settings.items()]


class ControlPlane:
    def __init__(self, folder: Path, programs: Path, cgroups: Cgroups, nodes: Iterable[str]) -> None:
        self.servers: list[Server] = []
        self.authority = Authority()
        self._folder, self._programs, self._cgroups = folder, programs, cgroups
        self._groups = {OPERATOR: "system:masters", CONTROLLERS: "system:masters", _SCHEDULER: "", PROXY: ""}
        self._groups |= {f"system:node:{name}": "system:nodes" for name in nodes}
        self._tokens = {user: secrets.token_hex(24) for user in self._groups}
        self.launched = Launched(self.authority.certificate, self._tokens[OPERATOR])

    def kubeconfig(self, user: str) -> str:
        return json.dumps(self.launched.kubeconfig(layout.API, "cluster", self._tokens[user]))

    async def start_api(self, pod_security: PodSecurity, audit: int | None) -> None:
        folder = self._folder
        self._write_settings(pod_security)
        etcd = {"data-dir": folder / "etcd", "listen-client-urls": _ETCD, "advertise-client-urls": _ETCD}
        etcd |= {"listen-peer-urls": "http://127.0.0.1:2380", "heartbeat-interval": 20, "election-timeout": 100}
        await self._start("etcd", etcd | {"logger": "zap", "log-level": "error", "quota-backend-bytes": 2**28})
        settings = {
            "advertise-address": layout.CONTROL_PLANE,
            "bind-address": layout.CONTROL_PLANE,
            "etcd-servers": _ETCD,
            "service-cluster-ip-range": layout.SERVICES,
            "tls-cert-file": folder / "server.crt",
            "tls-private-key-file": folder / "server.key",
            "kubelet-client-certificate": folder / "client.crt",
            "kubelet-client-key": folder / "client.key",
            "kubelet-certificate-authority": folder / "authority.crt",
            "kubelet-preferred-address-types": "InternalIP",
            "service-account-issuer": f"https://{_API_NAMES[-1]}",
            "service-account-key-file": folder / "accounts.key",
            "service-account-signing-key-file": folder / "accounts.key",
            "token-auth-file": folder / "tokens.csv",
            "authentication-token-webhook-config-file": folder / "authenticate.yaml",
            "authentication-token-webhook-version": "v1",
            "authentication-token-webhook-cache-ttl": "1s",
            "authorization-config": folder / "authorization.yaml",
            "admission-control-config-file": folder / "admission.yaml",
            "enable-admission-plugins": "NodeRestriction,DenyServiceExternalIPs",
            "profiling": "false",
        }
        if audit is not None:
            settings |= {"audit-policy-file": FILES / "audit.yaml", "audit-log-path": "-", "audit-log-mode": "blocking"}
        await self._start("kube-apiserver", settings, audit)

    async def start_controllers(self) -> None:
        folder, unserved = self._folder, {"leader-elect": "false", "secure-port": 0, "kube-api-qps": 200}
        controllers = {
            "kubeconfig": folder / "controllers.json",
            "root-ca-file": folder / "authority.crt",
            "service-account-private-key-file": folder / "accounts.key",
            "flex-volume-plugin-dir": folder / "plugins",
            "node-monitor-grace-period": f"{NODE_GRACE_SECONDS}s",
            "node-monitor-period": "1s",
            "pvclaimbinder-sync-period": "2s",
        }
        await self._start("kube-controller-manager", controllers | unserved)
        await self._start("kube-scheduler", {"kubeconfig": folder / "scheduler.json", **unserved})

    def _write_settings(self, pod_security: PodSecurity) -> None:
        folder, addresses = self._folder, (layout.CONTROL_PLANE, layout.API_SERVICE, "127.0.0.1")
        self.authority.issue(folder / "server", "kube-apiserver", None, addresses, _API_NAMES)
        self.authority.issue(folder / "client", "kube-apiserver", "system:masters")
        new_key(folder / "accounts.key")
        tokens = (f"{self._tokens[user]},{user},{user},{group}".rstrip(",") for user, group in self._groups.items())
        files = {
            "authority.crt": self.authority.certificate,
            "tokens.csv": "\n".join(tokens),
            "controllers.json": self.kubeconfig(CONTROLLERS),
            "scheduler.json": self.kubeconfig(_SCHEDULER),
            "admission.yaml": filled("admission.yaml", level=pod_security),
            "authorization.yaml": filled("authorization.yaml", webhook=folder / "authorise.yaml"),
        }
        for hook in ("authenticate", "authorise"):
            files[f"{hook}.yaml"] = filled("webhook.yaml", url=f"http://127.0.0.1:{reviews.PORT}/{hook}")
        for name, text in files.items():
            (folder / name).write_text(text)

    async def _start(self, name: str, settings: Mapping[str, object], output: int | None = None) -> None:
        argv: list[str | Path] = [self._programs / "bin" / name, *_flags(settings)]
        self.servers.append(await Server.start(name, self._cgroups, argv, output or asyncio.subprocess.DEVNULL))
