"""Changes TOML. A table of ours is added and cut as whole lines, where tomlkit would move the comments around it."""

import json
import re
import tomllib
from collections.abc import MutableMapping
from pathlib import Path
from typing import Any

import tomlkit
from tomlkit.exceptions import TOMLKitError

from seconded_client.agent_config.documents import ConfigError, Route, dotted, newline_of

_LINE = re.compile(r"[^\n]*\n|[^\n]+")


class TomlDocument:
    def __init__(self, path: Path, text: str) -> None:
        self._path, self._newline, self.text = path, newline_of(text), text
        try:
            self._data = tomlkit.parse(text).unwrap()
        except (TOMLKitError, RecursionError) as error:
            raise ConfigError(path, *_fault(text, error)) from None

    def get(self, route: Route) -> Any:
        value: Any = self._data
        for depth, step in enumerate(route):
            if not isinstance(value, dict):
                raise ConfigError(
                    self._path, f"{dotted(route[:depth])} has to be a table", self._line(route[depth - 1])
                )
            if (value := value.get(step)) is None:
                break
        return value

    def put(self, route: Route, value: Any) -> None:
        is_new_table = self.get(route) is None and isinstance(value, dict)
        _holder(self._data, route)[route[-1]] = value
        if not (is_new_table and self._accept(self._with_table(route, value))):
            document = tomlkit.parse(self.text)
            _holder(document, route)[route[-1]] = _inline(value)
            self._require(document.as_string(), route)

    def remove(self, route: Route) -> None:
        del _holder(self._data, route)[route[-1]]
        header = re.compile(rf"(?m)^[ \t]*\[{re.escape(dotted(route))}[].]")
        # What looks like the first header may be a line of a long string.
        if not any(self._accept(self._without(header, match.start())) for match in header.finditer(self.text)):
            document = tomlkit.parse(self.text)
            del _holder(document, route)[route[-1]]
            self._require(document.as_string(), route)

    def _with_table(self, route: Route, table: dict[str, Any]) -> str:
        lines = [f"[{dotted(route)}]", *(f"{key} = {_inline(value).as_string()}" for key, value in table.items())]
        if not self.text or self.text.endswith("\n"):
            return self.text + self._newline.join([*([""] if self.text else []), *lines, ""])
        return self._newline.join([self.text, "", *lines])

    def _without(self, header: re.Pattern[str], start: int) -> str:
        kept, is_ours = _LINE.findall(self.text, 0, start), False
        for line in _LINE.findall(self.text, start):
            if line.lstrip().startswith("["):
                is_ours = header.match(line) is not None
                if is_ours and kept and not kept[-1].strip():
                    kept.pop()
            if not is_ours or line.lstrip()[:1] in ("", "#"):
                kept.append(line)
        text = "".join(kept)
        return text if self.text.endswith("\n") else text.removesuffix(self._newline)

    def _accept(self, text: str) -> bool:
        """Take this text if it says what was meant, and nothing else."""
        try:
            is_right = _meaning(tomlkit.parse(text).unwrap()) == _meaning(self._data)
        except TOMLKitError:
            return False
        if is_right:
            self.text = text
        return is_right

    def _require(self, text: str, route: Route) -> None:
        if not self._accept(text):
            problem = f"{dotted(route)} cannot be changed without changing more. Write {route[0]} as ordinary tables"
            raise ConfigError(self._path, problem, self._line(route[0]))

    def _line(self, key: str | int) -> int | None:
        lines = enumerate(self.text.split("\n"), start=1)
        return next((number for number, line in lines if str(key) in line.partition("#")[0]), None)


def _holder(table: MutableMapping[Any, Any], route: Route) -> MutableMapping[Any, Any]:
    for step in route[:-1]:
        table = table.setdefault(step, {})
    return table


def _inline(value: Any) -> Any:
    if not isinstance(value, dict):
        return tomlkit.item(value)
    table = tomlkit.inline_table()
    table.update({key: _inline(each) for key, each in value.items()})
    return table


def _meaning(data: dict[str, Any]) -> str:
    """As text, since NaN equals nothing. A table that only held ours goes with it."""
    return json.dumps({key: value for key, value in data.items() if value != {}}, sort_keys=True, default=str)


def _fault(text: str, error: Exception) -> tuple[str, int | None]:
    """In the standard library's words where it has some: tomlkit gives no line for a key that comes twice."""
    try:
        tomllib.loads(text)
    except (tomllib.TOMLDecodeError, RecursionError) as standard:
        if fault := re.match(r"(.*) \(at line (\d+)", str(standard)):
            return f"this is not valid TOML ({fault[1]})", int(fault[2])
    return "this is not valid TOML", getattr(error, "line", None)
