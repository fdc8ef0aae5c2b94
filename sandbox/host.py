"""Why a host refuses sandboxes, and what its administrator can do about it."""

from pathlib import Path

# Setting, the value that forbids user namespaces, and one that allows them.
_SWITCHES = (
    ("user.max_user_namespaces", "0", "15000"),
    ("kernel.unprivileged_userns_clone", "0", "1"),
    ("kernel.apparmor_restrict_unprivileged_userns", "1", "0"),
)


class SandboxError(Exception):
    """A sandbox could not be started or reached."""


class HostRefusedError(SandboxError):
    """The host does not let this user create namespaces."""

    def __init__(self, cause: str) -> None:
        super().__init__(f"This host forbids the user namespaces that sandboxes need ({cause}). {_remedy()}")


def _remedy() -> str:
    for setting, forbidding, allowing in _SWITCHES:
        path = Path("/proc/sys", *setting.split("."))
        if path.exists() and path.read_text().strip() == forbidding:
            return f"Allow them with: sudo sysctl -w {setting}={allowing}"
    return (
        "Check `sysctl user.max_user_namespaces`. Inside a container, start it with --privileged or with "
        "--security-opt seccomp=unconfined, apparmor=unconfined and systempaths=unconfined."
    )
