"""For Harbor's own command line: `harbor run -p TASK --env fsbench.harbor:Environment`."""

from harness.harbor.environment import LiveEnvironment as Environment

__all__ = ["Environment"]
