"""Keeping the host's secrets from agents that are not ours.

Harbor's agents copy keys from the host's environment into their containers, and those that loop on the host call
whatever provider it names. So, for as long as one runs, this process's environment holds only the gateway's token.
"""

import os
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager

from harbor.utils.env import is_sensitive_env_key

_ENDPOINTS = ("_BASE_URL", "_API_BASE")


@contextmanager
def host_environment(gateway: Mapping[str, str], secrets: Collection[bytes] = ()) -> Iterator[None]:
    before = dict(os.environ)
    for name, value in before.items():
        if is_sensitive_env_key(name) or name.endswith(_ENDPOINTS) or any(s in os.fsencode(value) for s in secrets):
            del os.environ[name]
    os.environ.update(gateway)
    # The gateway is on loopback, where the user's own proxy would not find it.
    direct = ",".join(filter(None, [before.get("no_proxy") or before.get("NO_PROXY"), "127.0.0.1"]))
    os.environ.update(no_proxy=direct, NO_PROXY=direct)
    try:
        yield
    finally:
        os.environ.clear()
        os.environ.update(before)
