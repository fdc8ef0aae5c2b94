"""Each resource's metrics by name, and all of them in Prometheus's format."""

from __future__ import annotations

import itertools
import time
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from simcloud.observability.series import BOUNDS
from simcloud.resources import Address

if TYPE_CHECKING:
    from simcloud.cloud import Cloud

DEFAULT_WINDOW_SECONDS = 60


def _gauges(cloud: Cloud, address: Address) -> dict[str, float]:
    return {**cloud.telemetry.reported.get(address, {}), **cloud.controller(address.kind).gauges(address)}


def readings(cloud: Cloud, address: Address, window: float = DEFAULT_WINDOW_SECONDS) -> dict[str, float]:
    """With no request in the window, there is no share and no latency."""
    found = _gauges(cloud, address)
    if address.kind in ("service", "function", "balancer"):
        tally = cloud.telemetry.requests[address].since(time.time() - window)
        found["requests"] = tally.count
        if tally.count:
            found["error_share"] = tally.errors.total() / tally.count
            found |= {"latency_p50": tally.quantile(0.5), "latency_p99": tally.quantile(0.99)}
    return found


def reading(cloud: Cloud, address: Address, metric: str, window: float = DEFAULT_WINDOW_SECONDS) -> float | None:
    return readings(cloud, address, window).get(metric) if address in cloud.existing(address.kind) else None


class _Collector:
    def __init__(self, cloud: Cloud, project: str) -> None:
        self._cloud, self._addresses = cloud, [address for address in cloud.specs() if address.project == project]

    def collect(self) -> Iterator[Any]:
        from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, HistogramMetricFamily

        labels, gauges = ["environment", "kind", "name"], dict[str, GaugeMetricFamily]()
        answers = CounterMetricFamily(
            "simcloud_requests", "Through the router.", labels=[*labels, "revision", "status"]
        )
        latencies = HistogramMetricFamily("simcloud_request_seconds", "At the router.", labels=labels)
        for address in self._addresses:
            for name, value in _gauges(self._cloud, address).items():
                family = gauges.setdefault(name, GaugeMetricFamily(f"simcloud_{name}", name, labels=labels))
                family.add_metric(address[1:], value)
            if series := self._cloud.telemetry.requests.get(address):
                for (revision, status), count in series.answers.items():
                    answers.add_metric([*address[1:], str(revision), str(status)], count)
                counts = itertools.accumulate(series.total.latencies[bucket] for bucket in range(len(BOUNDS) + 1))
                buckets = list(zip([*map(str, map(float, BOUNDS)), "+Inf"], counts, strict=True))
                latencies.add_metric(address[1:], buckets, series.total.seconds)
        yield from (answers, latencies, *gauges.values())


def exposition(cloud: Cloud, project: str) -> str:
    from prometheus_client import generate_latest

    return generate_latest(_Collector(cloud, project)).decode()
