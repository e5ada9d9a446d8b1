"""A preview's item as the memory app takes it. Planning and applying share these, so that they cannot disagree."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from django.utils.translation import gettext as _

from gateways.mem0.labels import partition_of
from governance.models import Agent
from memory.actions.imports import ExistingMatch, ImportedLesson
from memory.lessons import Lesson
from memory.models import Memory
from transfer.imports.models import Item
from transfer.imports.plans.added_conditions import with_added

PLAIN_FIELDS = ("quote", "tags", "context", "applies_when", "not_when", "evidence", "temporary", "session", "speaker")


def as_given(item: Item) -> dict[str, Any]:
    return {**item.details, "text": item.text, "occurred_at": item.occurred_at, "expires_at": item.expires_at}


def imported_lesson(given: Mapping[str, Any], agent: Agent | None) -> ImportedLesson:
    names = ("text", *PLAIN_FIELDS, "confidence", "kind", "layer", "occurred_at", "expires_at")
    lesson = Lesson(**{name: given[name] for name in names if name in given})
    return ImportedLesson(
        replace(lesson, partition=partition_of(given["labels"])),
        is_exported=given["is_exported"],
        agent=agent,
        is_open=given["open"],
        is_pinned=given["pinned"],
        is_archived=given["is_archived"],
        is_echo=given["echo"],
        said=given.get("said", ()),
    )


def changes_to(item: Item, memory: Memory) -> dict[str, Any]:
    given = as_given(item)
    keeps_its_expiry = (memory.temporary or given["temporary"]) and not given["expires_at"]
    names = [name for name in given["given"] if not (name == "expires_at" and keeps_its_expiry)]
    if given.get("added_when") and "applies_when" not in names:
        given["applies_when"] = with_added(memory.applies_when, given["added_when"])
        names.append("applies_when")
    return {name: given[name] for name in names if given[name] != getattr(memory, name)}


def give_way_to(item: Item, precedent: ExistingMatch) -> None:
    if precedent.twin:
        item.memory_id = precedent.twin.pk
        item.leave_out(_("It is in your archive.") if precedent.twin.archived_at else _("It is already remembered."))
    else:
        item.forget(_("It was erased, and stays erased."))
