"""What a config file's text can do, whatever its format."""

from pathlib import Path
from typing import Any, Protocol

from seconded_client.errors import SecondedError

Route = tuple[str | int, ...]


class ConfigError(SecondedError):
    """An agent's config cannot be read or changed. The message never quotes it, since it holds others' secrets."""

    def __init__(self, path: Path, problem: str, line: int | None = None) -> None:
        super().__init__(f"{path}{f', line {line}' if line else ''}: {problem}.")


class Document(Protocol):
    text: str

    def get(self, route: Route) -> Any:
        """The value there, or None."""

    def put(self, route: Route, value: Any) -> None:
        """Set a value, and make what is missing on the way. An index past the end of a list appends."""

    def remove(self, route: Route) -> None:
        """Undo `put`, along with whatever it made that is now empty."""


def dotted(route: Route) -> str:
    return ".".join(map(str, route))


def newline_of(text: str) -> str:
    return "\r\n" if text.count("\r\n") * 2 > text.count("\n") else "\n"


def dig(value: Any, *route: str) -> Any:
    for step in route:
        value = value.get(step) if isinstance(value, dict) else None
    return value
