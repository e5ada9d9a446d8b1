"""Whether this process is alive, and which of the parts that it relies on are down."""

from collections.abc import Callable
from functools import cache

from django.conf import settings
from django.db import DatabaseError, connection
from django.db.migrations.loader import MigrationLoader
from django.http import HttpRequest, JsonResponse
from redis import RedisError

from governance.files import disk
from governance.network import redis_server
from search.embedder_status import embedder_problem
from seconded.env import QUEUES
from seconded.monitoring import heartbeat

# Without any other, requests are still answered, and taking the process out of service would mend nothing.
ESSENTIAL = {"database", "migrations", "redis"}


def healthz(request: HttpRequest) -> JsonResponse:
    return JsonResponse({"status": "ok"})


def readyz(request: HttpRequest) -> JsonResponse:
    down = [name for name, is_up in examine().items() if not is_up]
    if ESSENTIAL.intersection(down):
        return JsonResponse({"status": "down", "down": down}, status=503)
    return JsonResponse({"status": "degraded" if down else "ok", "down": down})


def examine() -> dict[str, bool]:
    """A part is left out when the server that would tell of it is down."""
    found: dict[str, bool] = {}
    for name, (is_up, needs) in _CHECKS.items():
        if needs is None or found[needs]:
            try:
                found[name] = bool(is_up())
            except (DatabaseError, RedisError, OSError):
                found[name] = False
    return found


def _database_answers() -> bool:
    with connection.cursor() as cursor:
        cursor.execute("select 1")
    return True


def _is_migrated() -> bool:
    with connection.cursor() as cursor:
        cursor.execute("select app, name from django_migrations")
        return _latest_migrations() <= set(cursor.fetchall())


@cache
def _latest_migrations() -> set[tuple[str, str]]:
    return set(MigrationLoader(None).graph.leaf_nodes())


_CHECKS: dict[str, tuple[Callable[[], object], str | None]] = {
    "database": (_database_answers, None),
    "migrations": (_is_migrated, "database"),
    "embedder": (lambda: embedder_problem() is None, "database"),
    "redis": (lambda: redis_server.client().ping(), None),
    "worker": (lambda: all(map(heartbeat.alive, QUEUES)), "redis"),
    "scheduler": (lambda: heartbeat.alive("scheduler"), "redis"),
    "disk": (lambda: not disk.is_full(settings.SECONDED_HOME), None),
}
