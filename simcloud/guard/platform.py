"""Whether what the benchmark promised the submitted code is still there. If not, later failures are nobody's."""

import socket
import time

from formats.evidence import PlatformFailed
from simcloud.client.operator import socket_path
from simcloud.cloud import Cloud
from simcloud.postgres.logic import Databases


def _simsaas_runs() -> bool:
    with socket.socket(socket.AF_UNIX) as connection:
        connection.setblocking(False)
        try:
            connection.connect(str(socket_path("simsaas")))
        except BlockingIOError:
            return True
        except OSError:
            return False
    return True


class Platform:
    def __init__(self, cloud: Cloud) -> None:
        self._cloud = cloud
        self._failed: str | None = None

    def failed(self) -> str | None:
        """The part that has ended, if one has."""
        if not self._failed:
            if self._cloud.use(Databases).crashed:
                self._failed = "Postgres"
            elif not _simsaas_runs():
                self._failed = "SimSaaS"
            if self._failed:
                self._cloud.journal.episode.append(PlatformFailed(at=time.time(), part=self._failed))
        return self._failed
