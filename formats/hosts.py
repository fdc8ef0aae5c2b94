"""Patterns of hosts: `name`, `*.domain`, `*`, an address or a network, each with an optional port."""

import re
from contextlib import suppress
from dataclasses import dataclass
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network, ip_network
from typing import Annotated, Self

from pydantic import AfterValidator

Address = IPv4Address | IPv6Address

# A last label that starts with a digit would let `0x7f.1` pass for a name.
NAME = re.compile(r"([a-z0-9_-]{1,63}\.){0,20}[a-z][a-z0-9-]{0,62}")
_WITH_PORT = re.compile(r"(?:\[(?P<six>.+)\]|(?P<other>[^:]+)):(?P<port>[0-9]{1,5})")


@dataclass(frozen=True)
class Hosts:
    name: str | None
    network: IPv4Network | IPv6Network | None
    port: int | None

    @classmethod
    def parse(cls, text: str) -> Self:
        host, port = text.strip().lower(), None
        if parts := _WITH_PORT.fullmatch(host):
            host, port = parts["six"] or parts["other"], int(parts["port"])
        if port is None or 0 < port < 2**16:
            with suppress(ValueError):
                return cls(None, ip_network(host.strip("[]")), port)
            host = host.removesuffix(".")
            if host == "*" or NAME.fullmatch(host.removeprefix("*.")):
                return cls(host, None, port)
        raise ValueError(
            f"{text!r} is not a host; write one name, *.domain, *, address or network, "
            "with or without :PORT, and no scheme or path"
        )

    def covers(self, host: str | Address, port: int) -> bool:
        """`*.domain` covers the domain itself too. No pattern of names covers an address."""
        if self.port not in (None, port):
            return False
        if not isinstance(host, str):
            return self.network is not None and host in self.network
        if self.name is None or not self.name.startswith("*"):
            return host == self.name
        return f".{host}".endswith(self.name[1:])


def _checked(text: str) -> str:
    Hosts.parse(text)
    return text.strip()


HostPattern = Annotated[str, AfterValidator(_checked)]
