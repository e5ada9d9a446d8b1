"""Whether two sets of conditions could both be met in one place."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from governance import conditions
from governance.conditions import Aliases, Condition, Verdict


@dataclass(frozen=True, kw_only=True)
class Terms:
    applies_when: Sequence[str] = ()
    not_when: Sequence[str] = ()

    @property
    def lines(self) -> list[str]:
        return [*self.applies_when, *self.not_when]


def can_overlap(one: Terms, other: Terms, aliases: Aliases) -> bool:
    """False only when machine-checked conditions rule it out. Prose rules nothing out."""
    required = [*one.applies_when, *other.applies_when]
    excluded = [*one.not_when, *other.not_when]
    parsed = {line: condition for line in required + excluded if (condition := conditions.parse(line))}

    def satisfiable(key: str) -> bool:
        lines = {line: condition for line, condition in parsed.items() if condition.key == key}
        wanted = [(line, Verdict.HOLDS) for line in required if line in lines]
        wanted += [(line, Verdict.FAILS) for line in excluded if line in lines]
        return any(
            all(conditions.evaluate(line, {key: probe}, aliases) == verdict for line, verdict in wanted)
            for probe in _probes(list(lines.values()))
        )

    return all(satisfiable(key) for key in {condition.key for condition in parsed.values()})


def _probes(stated: Sequence[Condition]) -> Iterator[str]:
    """A verdict can change only at a value that some condition names, so those and their neighbours are enough."""
    yield from ("anything-else", "0.0.0.0")
    for value in {value for condition in stated for value in condition.values}:
        yield value
        *head, last = value.removeprefix("v").rstrip(".x*").split(".")
        if all(part.isascii() and part.isdigit() and len(part) < 20 for part in [*head, last]):
            for number in (int(last), int(last) + 1):
                yield ".".join([*head, str(number), "0", "0", "0"])
