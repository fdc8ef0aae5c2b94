"""Ways of running a trial's containers. A new one is a module here and a line below."""

from harness.runtimes.local import LocalRuntime
from harness.runtimes.protocol import Runtime

RUNTIMES: dict[str, Runtime] = {"local": LocalRuntime()}
