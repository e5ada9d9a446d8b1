"""Waking a worker. The work itself is in Postgres, where the scheduler finds it if a message is lost."""

import logging
from concurrent.futures import ThreadPoolExecutor
from time import monotonic
from typing import Any

from celery import current_app
from django.db import transaction
from kombu.exceptions import OperationalError

from governance import log_context

logger = logging.getLogger(__name__)

# Behind a Redis that hangs, each message takes seconds to fail. One that has waited this long is not tried.
STALE_SECONDS = 5

# A thread of its own, so that no request waits for Redis.
_sender = ThreadPoolExecutor(1, thread_name_prefix="queueing")


def send_after_commit(task: str, *arguments: Any, queue: str, seconds: float = 0) -> None:
    """Ask for a task to be run, at once or after so many seconds. Its log lines carry this request's id."""
    headers = {"request_id": log_context.current().get("request_id")}
    options: dict[str, Any] = {"queue": queue, "countdown": seconds or None, "headers": headers, "retry": False}

    def send(asked_at: float) -> None:
        if monotonic() - asked_at < STALE_SECONDS:
            try:
                current_app.send_task(task, list(map(str, arguments)), **options)
            except OperationalError:
                logger.warning("Redis is not answering, so %s waits for the scheduler.", task)

    transaction.on_commit(lambda: _sender.submit(send, monotonic()), robust=True)


def flush() -> None:
    """Wait until each message has been sent or given up."""
    _sender.submit(lambda: None).result()
