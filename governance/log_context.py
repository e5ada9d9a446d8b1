"""The ids that go on every log line of one request or one job. Ids only: never a name, a path or a text."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar

_ids: ContextVar[dict[str, str] | None] = ContextVar("ids", default=None)


@contextmanager
def scope(**ids: object) -> Iterator[None]:
    """Run a block under these ids and no others."""
    token = _ids.set({})
    try:
        add(**ids)
        yield
    finally:
        _ids.reset(token)


def add(**ids: object) -> None:
    """Add to the ids of the block that is running, if one is."""
    if (known := _ids.get()) is not None:
        known.update({name: str(value) for name, value in ids.items() if value})


def current() -> Mapping[str, str]:
    return _ids.get() or {}
