"""A draft as one Markdown file, with its other fields as YAML between two lines of dashes."""

import re
import sys
from collections.abc import Mapping
from typing import Any

import yaml

from seconded_client.cli.failures import Failure
from seconded_client.cli.terminal import escape_controls
from seconded_client.types import Json

FIELDS = (
    "title",
    "collection",
    "kind",
    "tags",
    "applies_when",
    "not_when",
    "triggers",
    "ask_first",
    "expires_at",
    "trial",
    "revision",
    "base_version",
)

_TRIAL_FIELDS = {"until", "applies_when", "teams"}
_LISTS = ("tags", "applies_when", "not_when", "triggers", "teams")
_NUMBERS = ("revision", "base_version")
_NULLS = ("", "~", "null", "none")
_FRAME = re.compile(r"(?ms)\A\s*---[ \t]*\n(?P<head>.*?)^---[ \t]*$(?P<body>.*)")


def compose(draft: Mapping[str, Any], remarks: str = "") -> str:
    head = {name: draft[name] for name in FIELDS if name in draft and (name not in _NUMBERS or draft[name])}
    fields = yaml.safe_dump(head, allow_unicode=True, sort_keys=False, width=sys.maxsize)
    comments = "".join(f"# {line}\n" for line in escape_controls(remarks).splitlines())
    return f"---\n{comments}{fields}---\n\n{draft['body'] or ''}\n"


def parse(text: str) -> Json:
    """The body, and the fields that the front matter has, if there is any."""
    if not text.lstrip().startswith("---"):
        return {"body": text.strip()}
    if not (frame := _FRAME.match(text)):
        raise Failure("The front matter has no closing line of three dashes.")
    try:
        # Every value stays a string, so that a title of `8.10` or a tag of `no` is not taken for something else.
        head = yaml.load(frame["head"], yaml.BaseLoader) or {}
    except yaml.YAMLError as error:
        raise Failure(f"The front matter is not valid YAML: {error}") from error
    if not isinstance(head, dict):
        raise Failure("The front matter must be lines like `title: …`.")
    if unknown := [name for name in head if name not in FIELDS]:
        raise Failure(f"The front matter has the unknown field “{unknown[0]}”. The fields are: {', '.join(FIELDS)}.")
    return {name: _value(name, value) for name, value in head.items()} | {"body": frame["body"].strip()}


def _value(name: str, value: Any) -> Any:
    if name in _LISTS and value in _NULLS:
        return []
    if name in ("expires_at", "trial", *_NUMBERS) and value in _NULLS:
        return None
    if name == "triggers" and isinstance(value, list):
        return list(map(_trigger, value))
    if name == "ask_first":
        return {"true": True, "false": False}.get(str(value).lower(), value)
    if name == "trial":
        return _trial(value)
    return int(value) if name in _NUMBERS and str(value).isdecimal() else value


def _trigger(item: Any) -> Any:
    """YAML takes `command: git push` for a pair."""
    return "\n".join(f"{kind}:{pattern}" for kind, pattern in item.items()) if isinstance(item, dict) else item


def _trial(terms: Any) -> Json:
    if isinstance(terms, dict) and "until" in terms and terms.keys() <= _TRIAL_FIELDS:
        trial = {name: _value(name, value) for name, value in terms.items()}
        if isinstance(teams := trial.get("teams", []), list) and all(isinstance(team, str) for team in teams):
            return trial
    raise Failure("`trial` must be null, or like `{until: 2030-01-31, applies_when: [env!=prod], teams: [DBA]}`.")
