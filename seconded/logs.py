"""The log's two formats, and what stays out of both.

Erasure cannot reach a log, and more people read it than may read the memories. An exception's message can quote a row,
and a library's message a path with a sign-in link in it, so neither is written. Where each came from is.

Gunicorn's master and the command line load this too, so it does without Django.
"""

import json
import logging
import os
import traceback
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any, Self

from governance import log_context
from seconded import env
from seconded_client.masking import mask

OURS = (
    *("seconded", "dashboard", "transfer", "gateways", "accounts", "assistant", "reviews", "recall", "knowledge"),
    *("memory", "search", "inference", "governance", "language"),
)
# These speak of connections and processes, and never see what a request or a task carries.
HARMLESS_LOGGERS = ("psycopg.pool", "celery.worker.consumer.consumer", "celery.beat", "kombu.connection")
HARMLESS_FILES = ("gunicorn/arbiter.py",)
LEFT_OUT = "…"
_IN_OUR_WORDS = {
    "django.security.DisallowedHost": "A request named a host that is in neither SECONDED_PUBLIC_URL nor "
    "SECONDED_ALLOWED_HOSTS.",
}


@dataclass(frozen=True)
class Options:
    is_json: bool
    level: str
    has_details: bool

    @classmethod
    def from_environment(cls, environment: Mapping[str, str] = os.environ) -> Self:
        """A line for each request must be asked for: it would fill a pipe that nobody reads, and stop the server."""
        form = env.choice(environment, "SECONDED_LOG_FORMAT", "json", "text")
        is_json = form == "json" if form else not os.isatty(2)
        level = env.choice(environment, "SECONDED_LOG_LEVEL", "info", "warning", "error")
        has_details = env.switch(environment, "SECONDED_LOG_PRIVATE_DETAILS", default=False)
        return cls(is_json, (level or ("info" if form == "json" else "warning")).upper(), has_details)


def configuration(options: Options) -> dict[str, Any]:
    return {
        "version": 1,
        "disable_existing_loggers": False,
        "formatters": {"private": {"()": Formatter, "options": options}},
        "filters": {"exceptions": {"()": lambda: lambda record: bool(record.exc_info)}},
        "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "private"}},
        "root": {"handlers": ["stderr"], "level": "ERROR" if options.level == "ERROR" else "WARNING"},
        "loggers": {
            **{name: {"level": options.level} for name in OURS},
            "django": {"handlers": [], "level": "NOTSET"},
            # Each request has a line of its own, which says more than these do.
            "django.request": {"level": "ERROR", "filters": ["exceptions"]},
            "django.security.csrf": {"level": "ERROR"},
        },
    }


class Formatter(logging.Formatter):
    def __init__(self, options: Options) -> None:
        super().__init__()
        self._options = options

    def format(self, record: logging.LogRecord) -> str:
        time = datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")
        message = record.getMessage() if self._options.has_details else _safe_message(record)
        fields: dict[str, Any] = {
            **log_context.current(),
            **(getattr(record, "fields", {}) if _is_ours(record) else {}),
        }
        error = record.exc_info[1] if record.exc_info else None
        trace = "\n".join(_trace(error, has_details=self._options.has_details)) if error else ""
        if self._options.is_json:
            head = {"time": time, "level": record.levelname.lower(), "logger": record.name, "message": message}
            return json.dumps(head | fields | ({"exception": _name(error), "traceback": trace} if error else {}))
        words = [time, record.levelname, f"{record.name}:", message, *(f"{k}={v}" for k, v in fields.items())]
        return "\n".join(filter(None, [" ".join(words), trace]))


def _is_ours(record: logging.LogRecord) -> bool:
    return record.name.partition(".")[0] in OURS


def _safe_message(record: logging.LogRecord) -> str:
    if _is_ours(record) or record.name in HARMLESS_LOGGERS or record.pathname.endswith(HARMLESS_FILES):
        return mask(record.getMessage()) if record.args else record.getMessage()
    if record.name in _IN_OUR_WORDS:
        return _IN_OUR_WORDS[record.name]
    # With arguments, the message is a constant to be filled in. Without, it may have been filled in already.
    pattern = str(record.msg).partition("\n")[0] if record.args else "A library's message is left out."
    return f"{mask(pattern)} [{record.pathname.rpartition('site-packages/')[2]}:{record.lineno}]"


def _trace(error: BaseException, *, has_details: bool) -> Iterator[str]:
    """Its causes first, as Python prints them."""
    chain: list[BaseException] = []
    link: BaseException | None = error
    while link and link not in chain:
        chain.insert(0, link)
        link = link.__cause__ or (None if link.__suppress_context__ else link.__context__)
    for each in chain:
        for frame, line in traceback.walk_tb(each.__traceback__):
            yield f'  File "{frame.f_code.co_filename}", line {line}, in {frame.f_code.co_name}'
        yield f"{_name(each)}: {each if has_details else _safe_cause(each)}"


def _safe_cause(error: BaseException) -> str:
    """What the system or the database said in a code, which cannot hold anyone's words."""
    if isinstance(error, OSError) and isinstance(error.errno, int):
        return os.strerror(error.errno)
    if state := getattr(error, "sqlstate", None):
        constraint = getattr(getattr(error, "diag", None), "constraint_name", None)
        return f"SQLSTATE {state} {constraint or ''}".strip()
    return LEFT_OUT


def _name(error: BaseException) -> str:
    return f"{type(error).__module__}.{type(error).__qualname__}".removeprefix("builtins.")
