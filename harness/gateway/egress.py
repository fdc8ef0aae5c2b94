"""Where an online agent may connect."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network
from typing import Self

from formats.hosts import NAME, Address, Hosts
from formats.track import Track

DENIED = (
    *("*.github.com", "*.githubusercontent.com", "*.github.io", "*.github.dev", "*.gitlab.com", "*.gitlab.io"),
    *("*.codeberg.org", "*.bitbucket.org", "*.sr.ht", "*.gitee.com", "*.sourcegraph.com", "*.grep.app"),
    *("*.huggingface.co", "*.hf.co", "*.kaggle.com", "*.zenodo.org", "*.harborframework.com", "*.tbench.ai"),
    *("*.archive.org", "*.softwareheritage.org", "*.jsdelivr.net", "*.githack.com", "*.deepwiki.com"),
)
"""Where tasks, solutions and trajectories are published, and what mirrors those places."""

_NAT64 = ip_network("64:ff9b::/96")


def denied_hosts(track: Track) -> Sequence[str]:
    return DENIED if track.deny_hosts is None else track.deny_hosts


def target(text: str) -> str | Address | None:
    """A host as a request names it, or None if it is neither a name nor an address."""
    with suppress(ValueError):
        return ip_address(text)
    name = text.lower().removesuffix(".")
    return name if NAME.fullmatch(name) else None


def _public(address: Address) -> bool:
    if isinstance(address, IPv6Address):
        translated = IPv4Address(int(address) % 2**32) if address in _NAT64 else None
        if inner := address.ipv4_mapped or address.sixtofour or translated:
            return _public(inner)
        if address.is_site_local or address.is_reserved:
            return False
    return address.is_global and not address.is_multicast


@dataclass(frozen=True)
class Egress:
    allowed: Sequence[Hosts]
    denied: Sequence[Hosts]

    @classmethod
    def of(cls, track: Track) -> Self:
        return cls(list(map(Hosts.parse, track.allow_hosts)), list(map(Hosts.parse, denied_hosts(track))))

    def objection(self, host: str | Address, port: int, working: bool) -> str | None:
        """The deny list waits until the agent works: installers fetch from the same places."""
        if not any(hosts.covers(host, port) for hosts in self.allowed):
            return "it is not an allowed host"
        if working and any(hosts.covers(host, port) for hosts in self.denied):
            return "it is on the deny list"
        return None

    def permits(self, address: Address, port: int, working: bool) -> bool:
        """What an allowed name resolves to. No name vouches for an address that is not public."""
        if working and any(hosts.covers(address, port) for hosts in self.denied):
            return False
        return _public(address) or any(hosts.covers(address, port) for hosts in self.allowed)

    @property
    def loopback_ports(self) -> list[int]:
        """Clients never send these to a proxy, so each is opened inside the world as well."""
        loopback = ip_network("127.0.0.1")
        return sorted({hosts.port for hosts in self.allowed if hosts.network == loopback and hosts.port})
