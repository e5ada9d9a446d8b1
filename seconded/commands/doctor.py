"""Find what is wrong with this machine's instance and its login, and say how to mend it."""

import os
from collections.abc import Callable, Iterator
from importlib import import_module
from pathlib import Path

from django.conf import settings as django_settings
from kombu.exceptions import OperationalError
from redis import RedisError

from governance.errors import Refusal
from inference.language_model import ModelError
from seconded.celery import app
from seconded.commands import address, checks, disk_space, model, schema, setup_django
from seconded.embedded import programs
from seconded.env import QUEUES
from seconded.instance import Instance, StartupError
from seconded.monitoring import heartbeat
from seconded_client.cli.commands.doctor import doctor_of
from seconded_client.doctor import checks as client_checks
from seconded_client.doctor.findings import Finding, Verdict, skipped

Check = Callable[[Instance], str]


def folders(instance: Instance) -> str:
    for variable, folder in {"SECONDED_HOME": instance.home, "SECONDED_CACHE": instance.cache}.items():
        if not _is_usable(folder, os.W_OK if folder == instance.home else os.R_OK):
            raise StartupError(f"Cannot use {folder}: set {variable} to a folder that this user can write.")
    return f"home {instance.home}, cache {instance.cache}"


def settings(instance: Instance) -> str:
    setup_django(require_database=False)
    return "loaded"


def installed_programs(instance: Instance) -> str:
    if not instance.embeds_servers:
        return "not needed, since both servers are external"
    if not programs.are_installed(instance):
        raise StartupError("PostgreSQL and Valkey are not installed: `seconded up` downloads them.")
    return str(programs.location(instance))


def database(instance: Instance) -> str:
    checks.require_database(instance)
    return "answers, under a plain role, with pgvector"


def migrations(instance: Instance) -> str:
    schema.require_migrated()
    return "all applied"


def redis(instance: Instance) -> str:
    checks.require_redis(instance)
    return "answers"


def worker(instance: Instance) -> str:
    try:
        # Asked more than once, since a worker that is still starting misses the question.
        answers = any(app.control.ping(timeout=1, limit=1) for _ in range(checks.TIMEOUT))
    except (RedisError, OperationalError) as error:
        raise StartupError(f"Redis would not carry a question to the workers: {checks.first_line(error)}.") from None
    if not answers:
        raise StartupError("No worker answers: start one with `seconded worker`.")
    if untaken := [name for name in QUEUES if not heartbeat.alive(name)]:
        raise StartupError(f"No worker takes the {untaken[0]} queue: run `seconded worker --queue {untaken[0]}`.")
    return "answers"


def language_model(instance: Instance) -> str:
    if not (chosen := django_settings.SECONDED_LANGUAGE_MODEL):
        return "none is set, and none is needed"
    drafting = import_module("reviews.drafts.with_model")  # It needs Django to have been set up.
    source = "Take a snapshot before a migration."
    try:
        reply = chosen.ask(
            system="Give the source a title, and restate it in one statement that cites its number.",
            user=f"Source 1: {source}",
            schema=drafting.draft_schema([source], ["Lesson"]),
        )
    except ModelError as error:
        raise StartupError(f"{error} Seconded works without it meanwhile: check SECONDED_LLM_*.") from None
    refused = f", once asked without what it refuses: {', '.join(reply.refused)}" if reply.refused else ""
    return f"{chosen.name} writes a draft{refused}"


def snapshots(instance: Instance) -> str:
    admin_actions = import_module("seconded.commands.admin_actions")  # It needs Django to have been set up.
    try:
        return f"the store answers, and holds {len(admin_actions.stored_snapshots().splitlines())}"
    except Refusal:
        raise StartupError("The snapshot store does not answer: check SECONDED_SNAPSHOTS and SECONDED_S3_*.") from None


def web(instance: Instance) -> str:
    if not address.answers(instance.local_url()):
        raise StartupError(f"Nothing answers at {instance.local_url()}: run `seconded up` or `seconded serve`.")
    return instance.public_url()


# Each with the check that has to pass before it can be tried.
CHECKS: dict[str, tuple[Check, str | None]] = {
    "folders": (folders, None),
    "settings": (settings, "folders"),
    "programs": (installed_programs, "folders"),
    "database": (database, "settings"),
    "migrations": (migrations, "database"),
    "redis": (redis, "settings"),
    "worker": (worker, "redis"),
    "model": (model.check_embedder, "settings"),
    "reranker": (model.check_reranker, "settings"),
    "entailment": (model.check_entailment, "settings"),
    "language-model": (language_model, "settings"),
    "snapshots": (snapshots, "settings"),
    "web": (web, "folders"),
}


def examine() -> Iterator[Finding]:
    instance = Instance.from_environment()
    is_server, is_client = _is_here(instance), client_checks.is_set_up()
    if is_server:
        yield disk_space.examine(instance)
        yield from _examine_instance(instance)
    if is_client:
        yield from client_checks.examine()
    if not (is_server or is_client):
        yield Finding(
            "setup",
            Verdict.WRONG,
            f"There is no instance in {instance.home}, and no login: run `seconded up` to start a server, "
            "or `seconded login URL` to use one.",
        )


doctor = doctor_of(examine)


def _is_here(instance: Instance) -> bool:
    named = any(map(os.environ.get, ("SECONDED_HOME", "SECONDED_DATABASE_URL", "SECONDED_REDIS_URL")))
    return named or os.access(instance.home, os.F_OK)


def _examine_instance(instance: Instance) -> Iterator[Finding]:
    passed: set[str] = set()
    for name, (check, needs) in CHECKS.items():
        if needs and needs not in passed:
            yield skipped(name, needs=needs)
            continue
        try:
            yield Finding(name, Verdict.OK, check(instance))
            passed.add(name)
        except StartupError as error:
            yield Finding(name, Verdict.WRONG, str(error))


def _is_usable(folder: Path, access: int) -> bool:
    """Whether the folder allows this access or, if it is missing, could be made."""
    nearest = next(step for step in (folder, *folder.parents) if os.access(step, os.F_OK))
    return nearest.is_dir() and os.access(nearest, os.X_OK | (access if nearest == folder else os.W_OK))
