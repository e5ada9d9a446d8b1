"""Prometheus metrics. No label names a workspace, a person, a key or a row.

The processes of one `serve` add up their requests in a folder that they share. What is true of the whole site is read
from the database and from Redis at each scrape, so workers need no port.
"""

import os
from collections import Counter as Tally
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from django.conf import settings
from django.db.models import Count, Min
from django.db.models.functions import Coalesce
from django.http import HttpRequest, HttpResponse
from django.utils import timezone
from django.utils.crypto import constant_time_compare
from django.utils.translation import gettext as _
from prometheus_client import CollectorRegistry, Counter, Histogram, Metric
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily
from prometheus_client.exposition import choose_encoder
from prometheus_client.multiprocess import MultiProcessCollector
from prometheus_client.registry import Collector

from governance.api.authentication import bearer_token
from governance.api.problems import problem
from governance.files import disk
from governance.jobs import runner
from governance.models import Job, JobStatus, Workspace
from governance.network import redis_server
from governance.tenancy import workspace_scope
from seconded.monitoring import heartbeat, readiness

_requests = Counter("seconded_requests", "Requests answered.", ["method", "route", "status"], registry=None)
_durations = Histogram(
    "seconded_request_seconds",
    "Time to answer a request.",
    ["method", "route"],
    buckets=(0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10, 60),
    registry=None,
)
_uncounted: deque[tuple[str, str, int, float]] = deque(maxlen=10_000)


def count_request(*, method: str, route: str, status: int, seconds: float) -> None:
    """While the disk is full, counts wait in memory. The files are mapped, so a failed write would kill the process."""
    _uncounted.append((method, route, status, seconds))
    folder = os.environ.get("PROMETHEUS_MULTIPROC_DIR")
    with suppress(OSError, IndexError):  # The second, when another thread has taken the last.
        while _uncounted and not (folder and disk.is_full(folder)):
            method, route, status, seconds = _uncounted.popleft()
            _requests.labels(method, route, status).inc()
            _durations.labels(method, route).observe(seconds)


def scrape(request: HttpRequest) -> HttpResponse:
    if not settings.SECONDED_METRICS_TOKEN:
        return problem(404, "not_found", _("Metrics are off until SECONDED_METRICS_TOKEN is set."))
    if not constant_time_compare(bearer_token(request), settings.SECONDED_METRICS_TOKEN):
        detail = _("Send SECONDED_METRICS_TOKEN as “Authorization: Bearer TOKEN”.")
        return problem(401, "bad_token", detail, headers={"WWW-Authenticate": "Bearer"})
    registry = CollectorRegistry()
    if "PROMETHEUS_MULTIPROC_DIR" in os.environ:
        MultiProcessCollector(registry)  # type: ignore[no-untyped-call]
    else:
        registry.register(_requests)
        registry.register(_durations)
    registry.register(_Site())
    encode, content_type = choose_encoder(request.headers.get("Accept", ""))
    return HttpResponse(encode(registry), content_type=content_type)


class _Site(Collector):
    def collect(self) -> Iterator[Metric]:
        found = readiness.examine()
        up = GaugeMetricFamily("seconded_up", "1 for each part that /readyz finds up.", labels=["part"])
        for part, is_up in found.items():
            up.add_metric([part], is_up)
        yield up
        if found.get("migrations"):
            yield from _backlog()
        if found["redis"]:
            yield from redis_server.ask(lambda _redis: list(_work_done())) or ()


def _backlog() -> Iterator[Metric]:
    counts: Tally[tuple[str, str]] = Tally()
    oldest = now = timezone.now()
    for workspace in Workspace.objects.values_list("pk", flat=True):
        with workspace_scope(workspace):
            groups = Job.objects.unfinished().values_list("kind", "status")
            for kind, status, count, due in groups.annotate(Count("pk"), due=Min(Coalesce("not_before", "created_at"))):
                counts[kind, status] += count
                oldest = min(oldest, due) if status == JobStatus.QUEUED else oldest
    unfinished = GaugeMetricFamily("seconded_jobs", "Jobs that are queued or running.", labels=["kind", "status"])
    for kind in runner.kinds:
        for status in (JobStatus.QUEUED, JobStatus.RUNNING):
            unfinished.add_metric([kind, status.value], counts[kind, status])
    yield unfinished
    waited = (now - oldest).total_seconds()
    yield GaugeMetricFamily("seconded_job_wait_seconds", "How long the oldest job that is due has waited.", waited)


def _work_done() -> Iterator[Metric]:
    yield GaugeMetricFamily("seconded_workers", "Workers that are running.", heartbeat.alive("worker"))
    counts: Any = redis_server.client().hgetall(runner.TRIES)
    tries = CounterMetricFamily("seconded_job_tries", "Tries at jobs, by how each ended.", labels=["kind", "outcome"])
    for kind in runner.kinds:
        for outcome in runner.OUTCOMES.values():
            tries.add_metric([kind, outcome], int(counts.get(f"{kind}:{outcome}", 0)))
    yield tries
