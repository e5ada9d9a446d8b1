"""How often a dropped limit is found, and how often a faithful draft is doubted, on model-labelled pairs.

python -m benchmarks.lost_condition DATA [--set NAME]... [--lists-only] [--misses]

DATA holds the public texts that half of the sources are cut from: runbooks/, dev/awsdocs and dev/cmrc.
"""

import argparse
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from benchmarks.examples import DATA, rows, set_up_django

SETS = ("held_out", "tuning", "cue_words")


@dataclass(frozen=True)
class Result:
    pair: dict[str, Any]
    raised: list[str]

    @property
    def groups(self) -> list[str]:
        origin = "real sentences" if "source_at" in self.pair else "written for it"
        return ["all", self.pair["language"], origin, *(["long drafts"] if "\n\n" in self.pair["draft"] else [])]


def source_of(pair: dict[str, Any], public: Path) -> str:
    if (place := pair.get("source_at")) is None:
        return pair["source"]
    path = public / place["file"]
    text = _texts(path)[place["id"]] if "id" in place else path.read_text(encoding="utf-8")
    return text[place["start"] : place["end"]]


@cache
def _texts(path: Path) -> dict[str, str]:
    return {row["id"]: row["text"] for row in rows(path)}


def table(results: Sequence[Result]) -> Iterator[str]:
    yield f"{'':16}{'found':>16}{'false alarms':>16}"
    for name in sorted({group for result in results for group in result.groups}):
        group = [result for result in results if name in result.groups]
        yield f"{name:16}{_rate(group, lost=True):>16}{_rate(group, lost=False):>16}"


def misses(results: Sequence[Result]) -> Iterator[str]:
    for result in results:
        if bool(result.raised) != result.pair["lost"]:
            yield f"{result.pair['id']}: {f'false alarm on {result.raised}' if result.raised else 'missed'}"


def _rate(results: Sequence[Result], *, lost: bool) -> str:
    raised = [bool(result.raised) for result in results if result.pair["lost"] == lost]
    return f"{sum(raised)}/{len(raised)} {sum(raised) / len(raised):4.0%}" if raised else "-"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--set", action="append", choices=SETS, dest="sets")
    parser.add_argument("--lists-only", action="store_true", help="do without the entailment model")
    parser.add_argument("--misses", action="store_true", help="list the pairs that were judged wrongly")
    options = parser.parse_args()
    set_up_django()
    from benchmarks.checks import doubts_on  # noqa: PLC0415

    for name in options.sets or SETS:
        results = []
        for pair in rows(DATA / "lost_condition" / f"{name}.jsonl"):
            source = {"excerpt": source_of(pair, options.data), "quote": pair.get("quote", "")}
            terms = {key: pair.get(key, []) for key in ("applies_when", "not_when")}
            found = doubts_on(pair["draft"], [source], "lost_condition", with_model=not options.lists_only, **terms)
            results.append(Result(pair, found))
        print(name, *table(results), *(misses(results) if options.misses else ()), "", sep="\n")


if __name__ == "__main__":
    main()
