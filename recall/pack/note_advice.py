"""Setting right the notes that an agent will read again by itself, and that we never write to."""

from itertools import islice

from django.db.models import Q

from governance import conditions
from governance.actors import Actor
from governance.conditions import Aliases, Context, Verdict
from language.environments import environments_named
from language.folding import letters
from language.one_offs import is_one_off
from memory.models import AgentNote, Memory
from memory.remarks import ERASED
from recall.pack import render

MOST_AT_ONCE = 3
LOOK_AHEAD = 500


def note_advice(actor: Actor, context: Context) -> list[str]:
    """What to mend in the notes that the agent reads here: those that repeat a retracted entry, then the latest."""
    if actor.is_person:
        return []
    is_limited = Q(memory__temporary=True) | ~(Q(memory__quote="") | Q(memory__applies_when=[]))
    notes = AgentNote.objects.filter(is_limited | Q(memory__flagged_for__isnull=False), memory__agent=actor.agent)
    notes = notes.select_related("memory").order_by("memory__flagged_for", "-memory__occurred_at", "pk")
    here = (note for note in notes[:LOOK_AHEAD] if _is_read_in(note, context, actor.workspace.aliases))
    return list(islice(filter(None, map(_advice_on, here)), MOST_AT_ONCE))


def _is_read_in(note: AgentNote, context: Context, aliases: Aliases) -> bool:
    if note.is_global:
        return True
    if note.project:
        return conditions.in_project(note.project, context, aliases) is Verdict.HOLDS
    return not conditions.value_of("project", context, {})


def _advice_on(note: AgentNote) -> str:
    memory = note.memory
    if memory.flagged_for:
        return render.retracted_note(note.file, note.text, memory.flagged_for)
    words = memory.quote.replace(ERASED, "").strip()
    if _has_its_limit(note.text, memory, words):
        return ""
    return render.unlimited_note(note.file, note.text, words, memory.applies_when, is_one_off=memory.temporary)


def _has_its_limit(text: str, memory: Memory, words: str) -> bool:
    if letters(words) and all(letters(line) in letters(text) for line in words.splitlines()):
        return True
    return is_one_off(text) if memory.temporary else all(_states(text, line) for line in memory.applies_when)


def _states(text: str, line: str) -> bool:
    condition = conditions.parse(line)
    if (
        condition
        and (condition.key, condition.sign) == ("env", "=")
        and environments_named(text) == {*condition.values}
    ):
        return True
    return letters(line) in letters(text)
