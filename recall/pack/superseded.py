"""Of two private memories that give different values for one thing, the newer comes first and the older is marked."""

from collections.abc import Sequence
from dataclasses import replace

from governance import conditions
from language.changed_values import Note
from recall.pack.items import Item, ItemType

MOST_COMPARED = 12


def newer_first(items: Sequence[Item]) -> list[Item]:
    """Neither is hidden, since this goes by their wording and can be wrong."""
    memories = [item for item in items if item.type == ItemType.MEMORY and not item.temporary][:MOST_COMPARED]
    notes, ordered = {item.id: Note(item.text) for item in memories}, list(items)
    for older in sorted(memories, key=lambda item: item.dated, reverse=True):
        later = [item for item in memories if item.dated > older.dated and notes[item.id].changes(notes[older.id])]
        later = [item for item in later if _hold_in_one_place(item, older)]
        if newest := max(later, key=lambda item: item.dated, default=None):
            place = ordered.index(older)
            ordered[place] = replace(older, superseded_by=newest.id)
            if _nearness_in_time(older) > _nearness_in_time(newest):
                continue  # The question is about its time.
            for newer in sorted(later, key=lambda item: item.dated):
                if (behind := [item.id for item in ordered].index(newer.id)) > place:
                    ordered.insert(place, ordered.pop(behind))
    return ordered


def _nearness_in_time(item: Item) -> float:
    return float(item.source["signals"].get("date", 0))


def _hold_in_one_place(one: Item, other: Item) -> bool:
    """Staging and production may well have different values."""
    terms = [(item.applies_when, item.not_when, item.source["speaker"]) for item in (one, other)]
    ours, theirs = (conditions.facts(item.source["context"], {}) for item in (one, other))
    is_apart = any(ours[key] != theirs[key] for key in ("env", "instance") if key in ours and key in theirs)
    return terms[0] == terms[1] and not is_apart and not conditions.projects_differ(ours, theirs, {})
