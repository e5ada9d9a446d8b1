"""The command lines of the web server, the worker and the scheduler: the same under `up` as when each runs alone."""

import os
import shutil
import signal
import socket
from collections.abc import Sequence
from pathlib import Path
from typing import NoReturn

from seconded.embedded.part import Part, python_module
from seconded.env import QUEUES, WEB_THREADS
from seconded.instance import Instance

# One process, since each loads its own copy of the model. Not its access log, since a path can hold a sign-in link.
GUNICORN_DEFAULTS = (
    f"--workers=1 --threads={WEB_THREADS} --worker-class=gthread --graceful-timeout=8 "
    "--log-level=warning --logger-class=seconded.gunicorn_log.Logger --config=python:seconded.gunicorn_hooks"
)
# Threads share one copy of each model, where each process would load its own.
POOL, THREADS, PROCESSES = "threads", 24, 4
CELERY_ROOT_WARNING = "You're running the worker with superuser privileges"


def web(instance: Instance, listener: socket.socket) -> Part:
    return Part(
        name="the web server",
        command=python_module(
            "gunicorn", f"--bind=fd://{listener.fileno()}", "--no-control-socket", "seconded.wsgi:application"
        ),
        # Gunicorn and Celery import from their working directory, so it must not be the caller's.
        folder=instance.home,
        environment={
            **os.environ,
            # The operator's own options come last, and so win.
            "GUNICORN_CMD_ARGS": f"{GUNICORN_DEFAULTS} {os.getenv('GUNICORN_CMD_ARGS', '')}",
            "PROMETHEUS_MULTIPROC_DIR": str(_fresh_metrics_folder(instance, listener)),
        },
        descriptors=(listener.fileno(),),
        orphan_signal=signal.SIGTERM,
    )


def worker(instance: Instance, *, queues: Sequence[str] = QUEUES, pool: str = POOL, concurrency: int = 0) -> Part:
    return Part(
        name="the worker",
        command=_celery(
            "seconded.celery",
            "worker",
            f"--queues={','.join(queues)}",
            f"--pool={pool}",
            f"--concurrency={concurrency or (PROCESSES if pool == 'prefork' else THREADS)}",
            f"--hostname=seconded-{os.getpid()}@%h",
            "--without-gossip",
            "--without-mingle",
        ),
        folder=instance.home,
        environment={
            **os.environ,
            "PYTHONWARNINGS": f"ignore:{CELERY_ROOT_WARNING},{os.getenv('PYTHONWARNINGS', '')}",
            "CELERY_SKIP_CHECKS": "1",  # Django's checks would load every view.
        },
    )


def scheduler(instance: Instance) -> Part:
    return Part(
        name="the scheduler",
        command=_celery("seconded.scheduler", "beat", f"--schedule={instance.home / 'schedule'}"),
        folder=instance.home,
    )


def exec_part(part: Part) -> NoReturn:
    """Replace this process with the part, so that whatever supervises it signals the part itself."""
    os.chdir(part.folder or ".")
    for descriptor in part.descriptors:
        os.set_inheritable(descriptor, True)
    os.execve(part.command[0], tuple(part.command), part.environment or os.environ)


def _fresh_metrics_folder(instance: Instance, listener: socket.socket) -> Path:
    """Named by the address, since several web servers, on one host or in containers, may share a home."""
    folder = instance.home / "metrics" / "{}-{}-{}".format(socket.gethostname(), *listener.getsockname()[:2])
    with instance.using_home():
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(mode=0o700, parents=True)
    return folder


def _celery(module: str, *arguments: str) -> list[str | Path]:
    return python_module("celery", f"--app={module}:app", "--quiet", *arguments, "--loglevel=WARNING")
