from enum import StrEnum
from typing import NamedTuple


class Verdict(StrEnum):
    OK = "ok"
    WARNING = "warning"
    WRONG = "wrong"
    SKIPPED = "skipped"


class Finding(NamedTuple):
    name: str
    verdict: Verdict
    detail: str


def skipped(name: str, *, needs: str) -> Finding:
    return Finding(name, Verdict.SKIPPED, f"mend {needs} first")
