"""Rows that become private memories: what each would do."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any
from uuid import UUID

from django.db.models import prefetch_related_objects
from django.utils.translation import gettext as _

from gateways.mem0.labels import clean_label, clean_metadata
from gateways.models import Labels
from governance.actors import Actor
from governance.errors import Invalid
from governance.inputs.text import clean_line, clean_lines
from governance.models import Agent
from language.terms import query_terms
from memory.actions.imports import ImportedLesson, as_memory, existing_matches
from memory.lessons import digest
from memory.models import Kind, Layer, Memory, Status
from memory.remarks import LONGEST_REMARK
from transfer.imports.erased_texts import Erasures, Wording, as_digests, wordings_of
from transfer.imports.formats.contents import Row
from transfer.imports.formats.progress import Progress, Stage
from transfer.imports.items import (
    AT_ONCE,
    as_label,
    batched,
    fields_given,
    id_in,
    in_steps,
    iso_time,
    new_item,
    out_of_service,
    remarks_on,
)
from transfer.imports.memory_inputs import PLAIN_FIELDS, changes_to, give_way_to, imported_lesson
from transfer.imports.models import Action, Item, ItemType, Trace

_CHANGEABLE = ("text", "quote", "kind", "tags", "context", "applies_when", "not_when", "expires_at", "temporary")
# Stored digests depend on this exact order, and on the second "context".
_DIGESTED = (*_CHANGEABLE, "context")
_NOT_IN_RECALL = (Status.ARCHIVED, Status.MERGED, Status.FLAGGED)
# Many folders have a notes.md. One with less than this share of its words in common is another file.
_SAME_FILE = 0.3


@dataclass(frozen=True)
class _Candidate:
    item: Item
    given: ImportedLesson
    memory: Memory
    id: UUID | None
    wordings: Sequence[Wording]


class MemoryPlan:
    def __init__(self, actor: Actor) -> None:
        self._actor = actor
        self._agents = {agent.name: agent for agent in Agent.objects.visible_to(actor)}
        self._candidates: list[_Candidate] = []

    def add(self, row: Row) -> Item:
        item = new_item(row.location, ItemType.MEMORY)
        if reason := _not_a_memory(row.fields):
            item.leave_out(reason)
            return item
        try:
            self._candidates.append(self._candidate(item, row))
        except Invalid as refusal:
            item.leave_out(as_label(refusal.detail), Action.ERROR)
        return item

    def decide(self, erasures: Erasures, progress: Progress) -> None:
        """A memory that one row leaves as it is cannot be changed by another."""
        changing: list[tuple[Item, Memory]] = []
        batches = list(batched(self._candidates, AT_ONCE))
        in_steps(
            self._actor, batches, lambda batch: changing.extend(self._decide(batch, erasures)), progress, Stage.DECIDE
        )
        taken = {each.item.memory_id for each in self._candidates if each.item.action == Action.SKIP}
        for item, memory in changing:
            if memory.pk not in taken:
                taken.add(memory.pk)
                item.action, item.memory_id = Action.UPDATE, memory.pk
                item.reason = _("It changes a memory, whose earlier wording stays in its history.")

    def _candidate(self, item: Item, row: Row) -> _Candidate:
        workspace, given = self._actor.workspace, _cleaned(row.fields, is_person=self._actor.is_person)
        if row.added_when:
            given |= {"applies_when": [*given.get("applies_when", []), *row.added_when], "added_when": row.added_when}
        agent = given["agent"] and self._agents.setdefault(given["agent"], Agent(name=given["agent"]))
        imported = imported_lesson(given, agent or None)
        memory = as_memory(self._actor, imported)
        item.title, item.text = memory.title, memory.text
        item.details = given | {name: getattr(memory, name) for name in (*PLAIN_FIELDS, "kind", "layer", "confidence")}
        item.details |= {
            "occurred_at": iso_time(memory.occurred_at),
            "expires_at": given["expires_at"] and iso_time(memory.expires_at),
        }
        del item.details["text"]
        item.reason = remarks_on(given["text"], memory.text, row.remark, _remark(given, memory))
        item.sameness = digest(
            workspace, memory.text_digest, memory.terms_digest, not memory.is_open and given["agent"]
        )
        pk = id_in(row.fields)
        item.key = digest(workspace, str(pk or item.file)) if pk or row.is_whole_file else ""
        values = [item.details.get(name) for name in _DIGESTED]
        item.digest = digest(workspace, item.sameness, values, item.key and given["given"])
        untitled = [(None, row.fields.get("text", ""))] if row.fields.get("title") else []
        wordings = wordings_of([memory.text], [*untitled, *row.as_memories], [memory.partition])
        item.details["as_memories"] = as_digests(wordings, self._actor)
        return _Candidate(item, imported, memory, pk, wordings)

    def _decide(self, batch: Sequence[_Candidate], erasures: Erasures) -> list[tuple[Item, Memory]]:
        visible = Memory.objects.visible_to(self._actor)
        traces = Trace.objects.filter(member=self._actor.member, memory__isnull=False).order_by("created_at")
        by_digest = dict(traces.filter(digest__in=[each.item.digest for each in batch]).values_list("digest", "memory"))
        by_key = {each.key: each for each in traces.filter(key__in={each.item.key for each in batch} - {""})}
        ids = [*by_digest.values(), *(each.memory_id for each in by_key.values()), *(each.id for each in batch)]
        memories = visible.in_bulk(set(ids) - {None})
        prefetch_related_objects([memories[each.id] for each in batch if each.id in memories], "history")
        found = existing_matches(self._actor, [each.given for each in batch], [each.memory for each in batch])

        changing = []
        for candidate, precedent in zip(batch, found, strict=True):
            item, trace = candidate.item, by_key.get(candidate.item.key)
            earlier = memories.get(candidate.id) or (memories.get(trace.memory_id) if trace else None)
            earlier = earlier if earlier and self._may_change(candidate, earlier) else None
            is_as_before = trace.digest == item.digest if earlier and trace else by_digest.get(item.digest) in memories
            if precedent.was_erased and not precedent.twin:
                give_way_to(item, precedent)
            elif is_as_before or (earlier and not trace and _said_once(earlier, candidate.memory)):
                item.memory_id = earlier.pk if earlier else by_digest[item.digest]
                item.leave_out(_("It was imported before, and the file has not changed it since."))
            elif earlier and precedent.twin in (None, earlier) and changes_to(item, earlier):
                changing.append((item, earlier))
            elif precedent.twin:
                give_way_to(item, precedent)
            if item.action != Action.SKIP:
                erasures.leave_out(item, candidate.wordings)
        return [(item, memory) for item, memory in changing if item.action != Action.SKIP]

    def _may_change(self, candidate: _Candidate, memory: Memory) -> bool:
        if memory.archived_at or (self._actor.agent and memory.agent_id != self._actor.agent.pk):
            return False
        ours, theirs = set(query_terms(candidate.memory.text)), set(query_terms(memory.text))
        return (
            bool(candidate.id)
            or candidate.item.title == memory.title
            or len(ours & theirs) >= _SAME_FILE * len(ours | theirs)
        )


def _not_a_memory(fields: Mapping[str, Any]) -> str:
    if fields.get("type") == "knowledge":
        return _("It is an entry. Import it into a collection, where it is reviewed.")
    if fields.get("type") in ("session", "event"):
        return _("Sessions can be imported only from JSON Lines.")
    return out_of_service(fields)


def _cleaned(fields: Mapping[str, Any], *, is_person: bool) -> dict[str, Any]:
    """What `as_memory` does not clean itself."""
    title, text, labels = fields.get("title"), fields.get("text", ""), fields.get("labels", {})
    is_exported = is_person and fields.get("type") == "memory" and id_in(fields) is not None
    status = fields.get("status", "").casefold()
    return {
        **{name: fields[name] for name in (*PLAIN_FIELDS, "confidence") if fields.get(name) is not None},
        "text": f"{title}\n\n{text}" if title and text and not text.startswith(title.rstrip("…")) else text,
        "context": fields.get("context", {}) | ({"env": fields["env"]} if fields.get("env") else {}),
        "kind": fields.get("kind") if fields.get("kind") in Kind.values else Kind.NOTE,
        "layer": fields.get("layer") if fields.get("layer") in Layer.values else None,
        "occurred_at": fields.get("occurred_at"),
        "expires_at": fields.get("expires_at"),
        "given": fields_given(fields, _DIGESTED, env_gives="context"),
        "is_exported": is_exported,
        "agent": clean_line(fields.get("agent", ""), field="agent", limit=100) if is_exported else "",
        **{name: bool(fields.get(name)) for name in ("open", "pinned", "echo")},
        "said": clean_lines(fields.get("said", []), field="said", limit=LONGEST_REMARK),
        "is_archived": status in _NOT_IN_RECALL,
        "labels": {name: clean_label(name, labels[name]) for name in Labels.NAMES if name in labels},
        "metadata": clean_metadata(fields.get("metadata", {})),
        "events": fields.get("events", []),
    }


def _remark(given: Mapping[str, Any], memory: Memory) -> str:
    if given["is_archived"]:
        return _("It was out of recall, so it goes to the archive.")
    if memory.is_expired:
        return _("It has expired, so it is kept and not served.")
    if given["agent"] and not given["open"]:
        return _("It stays private to the agent “%(name)s”.") % {"name": given["agent"]}
    return ""


def _said_once(memory: Memory, now: Memory) -> bool:
    """An old export must not undo the edits that were made after it."""
    current, wording, *earlier = (
        (each.text, each.applies_when, each.not_when) for each in [memory, now, *memory.history.all()]
    )
    return wording != current and wording in earlier
