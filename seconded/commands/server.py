"""Start everything, or one part of it."""

import click
from django.conf import settings
from django.db import connection

from seconded.commands import address, checks, load_settings, model, processes, schema, setup_django
from seconded.embedded import start_services
from seconded.embedded.home import claimed
from seconded.embedded.progress import say
from seconded.embedded.supervisor import Supervisor
from seconded.env import QUEUES
from seconded.instance import DEFAULT_HOST, DEFAULT_PORT, Instance

POOLS = ("threads", "prefork", "solo", "gevent")

host_option = click.option("--host", default=DEFAULT_HOST, show_default=True, help="The address to listen on.")
port_option = click.option(
    "--port", default=DEFAULT_PORT, show_default=True, type=click.IntRange(1, 65535), help="The port to listen on."
)

without_ledger_option = click.option(
    "--without-ledger", is_flag=True, help="Go on after a restore although the ledger cannot be read."
)


@click.command()
@click.option("--demo", is_flag=True, help="Add a workspace to explore, and print links that sign in to it.")
@host_option
@port_option
@without_ledger_option
def up(*, demo: bool, host: str, port: int, without_ledger: bool) -> None:
    """Run everything, until Ctrl-C or SIGTERM."""
    instance = Instance.from_environment()
    with claimed(instance) as supervisor:
        supervisor.exit_on_signals()
        # Tried now, to fail before the slow steps; taken later, so that no request hangs during them.
        address.listen(host, port).close()
        instance.record_address(host, port)
        load_settings()

        if instance.external_database_url:
            checks.require_database(instance)
        if instance.external_redis_url:
            checks.require_redis(instance)
        start_services(instance, supervisor)
        setup_django()
        greeting = _prepare(instance, supervisor, demo=demo, without_ledger=without_ledger)

        say("Starting the web server, the worker and the scheduler")
        supervisor.once_later_parts_have_stopped(_store_ledgers)
        with address.listen(host, port) as listener:
            supervisor.start(processes.worker(instance))
            supervisor.start(processes.scheduler(instance))
            supervisor.start(processes.web(instance, listener), ready=lambda: address.answers(instance.local_url()))
            click.echo("\n".join([f"Seconded is running at {instance.public_url()}", *greeting]))
            supervisor.keep_running()


@click.command()
@host_option
@port_option
def serve(*, host: str, port: int) -> None:
    """Run the web server alone."""
    instance = Instance.from_environment()
    listener = address.listen(host, port)
    instance.record_address(host, port)
    _prepare_part(instance, uses_model=True)
    say(f"Serving {instance.public_url()}")
    processes.exec_part(processes.web(instance, listener))


@click.command()
@click.option("--queue", "queues", multiple=True, type=click.Choice(QUEUES), help="Take only these. By default, all.")
@click.option("--pool", type=click.Choice(POOLS), default=processes.POOL, show_default=True, help="Celery's pool.")
@click.option("--concurrency", type=click.IntRange(1, 24), help="Jobs at once. By default 24, or 4 with prefork.")
def worker(*, queues: tuple[str, ...], pool: str, concurrency: int | None) -> None:
    """Run a worker for background jobs."""
    instance = Instance.from_environment()
    _prepare_part(instance, uses_model=True)
    say("Starting the worker")
    processes.exec_part(processes.worker(instance, queues=queues or QUEUES, pool=pool, concurrency=concurrency or 0))


@click.command()
def scheduler() -> None:
    """Run the scheduler. A site needs exactly one."""
    instance = Instance.from_environment()
    _prepare_part(instance, uses_model=False)
    say("Starting the scheduler")
    processes.exec_part(processes.scheduler(instance))


@click.command()
@click.option("--after-restore", is_flag=True, help="It is from a backup: sign everyone out, and need the ledger.")
@without_ledger_option
def migrate(*, after_restore: bool, without_ledger: bool) -> None:
    """Bring the database up to date, with its migrations and with the ledger."""
    instance = Instance.from_environment()
    setup_django()
    schema.migrate(instance)
    _apply_ledgers(instance, after_restore=after_restore, without_ledger=without_ledger)
    say("The database is up to date")


def _prepare(instance: Instance, supervisor: Supervisor, *, demo: bool, without_ledger: bool) -> list[str]:
    from seconded.commands.welcome import welcome  # noqa: PLC0415 - its models need Django to be set up.

    try:
        schema.migrate(instance)
        model.prepare(instance, supervisor)
        # The demo is seeded with neither model: this process would keep the one in memory, and wait for the other.
        settings.SECONDED_EMBEDDER, settings.SECONDED_LANGUAGE_MODEL = "off", None
        _apply_ledgers(instance, without_ledger=without_ledger)
        return welcome(demo=demo)
    finally:
        _disconnect()


def _apply_ledgers(instance: Instance, **options: bool) -> None:
    from seconded.commands.replay_ledger import apply_ledgers  # noqa: PLC0415 - its models need Django to be set up.

    apply_ledgers(instance, **options)


def _store_ledgers() -> None:
    from seconded.commands.replay_ledger import store_ledgers  # noqa: PLC0415 - likewise.

    store_ledgers()
    _disconnect()


def _prepare_part(instance: Instance, *, uses_model: bool) -> None:
    with Supervisor() as supervisor:
        supervisor.exit_on_signals()
        instance.make_home()
        setup_django()
        checks.require_redis(instance)
        schema.require_migrated()
        _apply_ledgers(instance)
        _disconnect()
        if uses_model:
            model.prepare(instance, supervisor)


def _disconnect() -> None:
    from governance.snapshots import ledger_files  # noqa: PLC0415 - likewise.

    ledger_files.flush()
    connection.close()
    connection.close_pool()  # type: ignore[attr-defined]
