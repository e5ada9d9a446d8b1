import os
import sys
import threading
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any

from celery import Celery, signals

from governance import log_context
from seconded.monitoring import heartbeat

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "seconded.settings")

NICENESS = 10

_search_path = sys.path.copy()
app = Celery("seconded")
# Celery has just put the working directory first, where any stray `yaml.py` would be run as part of the server.
sys.path[:] = _search_path
app.config_from_object("django.conf:settings", namespace="CELERY")
app.autodiscover_tasks()
# Celery's current app belongs to one thread, and requests are served on others.
app.set_default()

# The block of ids that the task on this thread runs under.
_running = threading.local()


@signals.setup_logging.connect
def _keep_our_logging(**signal: Any) -> None:
    """With a receiver here, Celery adds no handlers of its own."""


@signals.worker_init.connect
def _yield_to_requests(**signal: Any) -> None:
    """On a machine that also serves requests, nobody should wait for a recall because a job is busy."""
    os.nice(NICENESS)
    if os.getsid(0) == os.getpid():  # Linux may share time between sessions first, and `up` gives each part its own.
        with suppress(OSError):
            Path("/proc/self/autogroup").write_text(str(NICENESS))


@signals.task_prerun.connect
def _enter_trace(task: Any, **signal: Any) -> None:
    _running.trace = ExitStack()
    _running.trace.enter_context(log_context.scope(request_id=task.request.get("request_id"), task=task.name))


@signals.task_postrun.connect
def _leave_trace(**signal: Any) -> None:
    _running.trace.close()


@signals.heartbeat_sent.connect
def _worker_beats(**signal: Any) -> None:
    heartbeat.beat("worker", app.amqp.queues.consume_from)


@signals.worker_shutdown.connect
def _worker_leaves(**signal: Any) -> None:
    heartbeat.leave("worker")
