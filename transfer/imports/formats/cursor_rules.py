"""A Cursor rule, whose `globs` become path triggers."""

import json
import re
from collections.abc import Iterator
from itertools import islice

from governance.inputs.text import MAX_LINES

_FRONT_MATTER = re.compile(r"\s*+---[^\S\n]*+\n.*?^---", re.DOTALL | re.MULTILINE)
_GLOBS = re.compile(r"^globs:(.*+(?>(?:\n(?:[ \t\]]|- ).*+)*))", re.MULTILINE)
_COMMENT = re.compile(r"(?<!\S)#.*")
_GLOB = re.compile(r"(?>(?:\{[^{}\n]*+\}|[^,\n])+)")
_CHOICE = re.compile(r"\{([^{}]*+)\}")
_LONGEST_GLOB = 500


def with_globs_as_triggers(text: str) -> str:
    """Cursor writes `globs: *.ts,*.tsx`, which is not YAML, so it is rewritten before the front matter is read."""
    front = _FRONT_MATTER.match(text)
    return _GLOBS.sub(_as_triggers, front[0]) + text[front.end() :] if front else text


def _as_triggers(given: re.Match[str]) -> str:
    listed = _COMMENT.sub("", given[1]).strip()
    listed = listed[1:-1] if listed.startswith("[") and listed.endswith("]") else listed
    globs = (each.strip().removeprefix("- ").strip("\"' ") for each in _GLOB.findall(listed))
    # A trigger cannot leave files out, and one that starts with `/` would start at the root of the disk.
    wanted = (glob.lstrip("/") for glob in globs if glob not in ("", "null", "~") and not glob.startswith("!"))
    # One too many is enough for the list to be refused.
    triggers = list(islice((f"path:{each}" for glob in wanted for each in _spelled_out(glob)), MAX_LINES + 1))
    line = f"triggers: {json.dumps(triggers, ensure_ascii=False)}" if triggers else "globs:"
    return line + "\n" * given[0].count("\n")


def _spelled_out(glob: str) -> Iterator[str]:
    """`*.{ts,tsx}` is `*.ts` and `*.tsx`."""
    if len(glob) > _LONGEST_GLOB or not (choice := _CHOICE.search(glob)):
        yield glob
        return
    for each in choice[1].split(","):
        yield from _spelled_out(glob[: choice.start()] + each.strip() + glob[choice.end() :])
