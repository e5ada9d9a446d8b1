"""The Celery app that beat runs. It only sends tasks' names, so it loads the settings and none of Django's apps."""

import logging.config
from typing import Any

from celery import Celery, signals
from django.conf import settings

from seconded.monitoring import heartbeat

app = Celery("seconded", fixups=[])
app.config_from_object("django.conf:settings", namespace="CELERY")


@signals.setup_logging.connect
def _log_as_the_rest_do(**signal: Any) -> None:
    logging.config.dictConfig(settings.LOGGING)


@signals.beat_init.connect
@signals.after_task_publish.connect
def _beat(**signal: Any) -> None:
    heartbeat.beat("scheduler")
