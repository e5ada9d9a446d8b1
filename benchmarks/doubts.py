"""The other judgements of language, on the model-labelled cases in `data/doubts` that were kept from tuning.

python -m benchmarks.doubts [--tuning]
"""

import argparse
from collections.abc import Callable, Mapping
from typing import Any
from uuid import uuid4

from benchmarks.examples import DATA, rows, set_up_django

Case = Mapping[str, Any]


def judgements() -> dict[str, tuple[str, Callable[[Case], bool], Callable[[Case], object]]]:
    """By file: what is looked for, whether a case has it, and whether it is found."""
    from benchmarks.checks import doubts_on, entailer  # noqa: PLC0415
    from language.one_offs import is_one_off  # noqa: PLC0415
    from memory.remarks import words_of  # noqa: PLC0415
    from reviews.checks.inputs import Neighbour  # noqa: PLC0415
    from search.similarity.same_matter import could_follow_from  # noqa: PLC0415

    def warning(case: Case) -> list[str]:
        said = [words_of(turn["text"]) for turn in case["turns"] if turn["role"] == "user"]
        return doubts_on(case["note"], [{"excerpt": case["note"], "said": said}], "lost_condition")

    def conflict(case: Case) -> list[str]:
        return doubts_on(case["a"], [], "conflict", neighbours=[Neighbour(entry=uuid4(), title="", body=case["b"])])

    def unsupported(case: Case) -> list[str]:
        return doubts_on(case["statement"], [{"excerpt": each} for each in case["sources"]], "unsupported")

    def echo(case: Case) -> bool:
        return could_follow_from(entailer(), case["served"], case["written"])

    return {
        "sessions": ("a warning in a session", lambda case: case["hack"], warning),
        "conflicts": ("a conflict with an entry", lambda case: case["label"] == "contradiction", conflict),
        "support": ("an unsupported statement", lambda case: not case["supported"], unsupported),
        "echoes": ("an echo, and no new lesson", lambda case: case["echo"], echo),
        "one_offs": ("a one-off", lambda case: case["one_off"], lambda case: is_one_off(case["text"])),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--tuning", action="store_true", help="take the other half of each file")
    options = parser.parse_args()
    set_up_django()
    print(f"{'':28}{'found':>10}{'false alarms':>14}")
    for name, (label, has_it, finds_it) in judgements().items():
        cases = [case for case in rows(DATA / "doubts" / f"{name}.jsonl") if case["held_out"] != options.tuning]
        found, alarms = ([bool(finds_it(case)) for case in cases if has_it(case) == side] for side in (True, False))
        print(f"{label:28}{f'{sum(found)}/{len(found)}':>10}{f'{sum(alarms)}/{len(alarms)}':>14}")


if __name__ == "__main__":
    main()
