"""Where a private memory was learned, beside where its reader is now."""

from governance import conditions
from governance.conditions import WHEREABOUTS, Aliases, Context
from language.environments import is_production
from memory import remarks
from memory.models import Memory

SAID_TOKENS = 500


class LearnedWhere:
    def __init__(self, learned: Context, here: Context, aliases: Aliases) -> None:
        self._there = conditions.facts(learned, aliases)
        self._here = conditions.facts(here, aliases)
        self._unlike = [key for key in WHEREABOUTS if self._here.get(key) != self._there.get(key)]
        is_named_twice = "project" in self._unlike and "project" in self._here and "project" in self._there
        if is_named_twice and not conditions.projects_differ(learned, here, aliases):
            self._unlike.remove("project")

    @property
    def learned_in(self) -> str:
        return ", ".join(f"{key}={self._there[key]}" for key in WHEREABOUTS if key in self._there)

    @property
    def differences(self) -> str:
        """What is known to be otherwise here. A memory that names no place at all is from nowhere else."""
        keys = [key for key in self._unlike if key in self._here]
        return ", ".join(f"{key}={self._here[key]}" for key in keys) if self.learned_in else ""

    @property
    def is_plainly_here(self) -> bool:
        """An unset env may be production. And on production, a warning is worth its tokens wherever it was said."""
        env = self._here.get("env")
        return env is not None and not self._unlike and not is_production(env)


def words_to_print(memory: Memory) -> tuple[str, ...]:
    """Those that the item would not show anyway. A one-off's quote has a line of its own."""
    if not (memory.said or memory.quote):
        return ()
    lines = remarks.lines_not_in(f"{memory.text}\n{memory.quote if memory.temporary else ''}", memory.words_said)
    quoted = [] if memory.temporary else remarks.lines_of(memory.quote)
    lines += remarks.lines_not_in("\n".join([memory.text, *lines]), quoted)
    return tuple(remarks.lines_that_fit(lines, SAID_TOKENS))
