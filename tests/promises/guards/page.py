"""The tables of docs/promises.md. Run this to write them again from guards.yaml."""

import re

from tests.promises.guards import GUARDS, ROOT

PAGE = ROOT / "docs/promises.md"
HEAD = "| Guard | What it does | Where | Its test |\n|---|---|---|---|\n"

_TABLE = re.compile(rf"(?ms)^(## (\d+)\. (?:(?!^## ).)*?){re.escape(HEAD)}(?:\|[^\n]*\n)*")


def row_of(guard):
    path, _, test = guard.test.partition("::")
    story = test.removeprefix("test_").replace("_", " ")
    return f"| `{guard}` | {guard.says} | `{guard.place.file}` | [{story}](../{path}) |\n"


def with_todays_tables(page):
    def rewritten(match):
        return match[1] + HEAD + "".join(row_of(guard) for guard in GUARDS if guard.promise == int(match[2]))

    return _TABLE.sub(rewritten, page)


if __name__ == "__main__":
    PAGE.write_text(with_todays_tables(PAGE.read_text()))
