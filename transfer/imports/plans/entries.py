"""Rows that become promotions: what each would do."""

from collections.abc import Mapping, Sequence
from typing import Any
from uuid import UUID

from django.utils import timezone
from django.utils.translation import gettext as _

from gateways.mem0.labels import partition_of
from governance.actors import Actor
from governance.errors import Invalid
from governance.inputs.dates import as_moment
from governance.inputs.text import clean_lines, headline
from governance.models import Team
from governance.tenancy import ensure_scope
from knowledge.models import Collection, Kind
from memory.lessons import digest
from reviews import revisions
from reviews.models import Revision
from transfer.imports.erased_texts import Erasures, Wording, as_digests, wordings_of
from transfer.imports.formats.contents import Row
from transfer.imports.formats.fields import TEMPORARY_MARK
from transfer.imports.formats.progress import Progress, Stage
from transfer.imports.items import (
    as_label,
    fields_given,
    id_in,
    in_steps,
    iso_time,
    new_item,
    out_of_service,
    remarks_on,
)
from transfer.imports.models import CHANGES, Action, Item, ItemType
from transfer.imports.plans.added_conditions import keys_of
from transfer.imports.plans.existing_entries import TRIGGER_FIELDS, ExistingEntries, content_key

_LISTS = ("tags", "applies_when", "not_when")
OPTIONAL_FIELDS = ("kind", *_LISTS, "expires_at", "trial", *TRIGGER_FIELDS)
_MOST_SIGNERS = 20


class KnowledgePlan:
    def __init__(self, actor: Actor, collection: Collection) -> None:
        self._actor, self._collection = actor, collection
        self._candidates: list[tuple[Item, list[Wording]]] = []

    def add(self, row: Row) -> Item:
        item = new_item(row.location, ItemType.KNOWLEDGE)
        try:
            if reason := self._not_an_entry(row.fields):
                item.leave_out(reason)
            else:
                self._fill(item, row)
                wordings = _as_memories(item, row)
                item.details["as_memories"] = as_digests(wordings, self._actor)
                self._candidates.append((item, wordings))
        except Invalid as refusal:
            item.leave_out(as_label(refusal.detail), Action.ERROR)
        return item

    def decide(self, erasures: Erasures, progress: Progress) -> None:
        with ensure_scope(self._actor.workspace.pk):
            existing = ExistingEntries(self._actor, self._collection)

        def skip_if_known(candidate: tuple[Item, list[Wording]]) -> None:
            item, wordings = candidate
            existing.skip_if_known(item)
            if item.action in CHANGES:
                erasures.leave_out(item, wordings)

        in_steps(self._actor, self._candidates, skip_if_known, progress, Stage.DECIDE)
        for item, _wordings in self._candidates:
            if item.action in CHANGES:
                existing.aim(item)

    def _not_an_entry(self, fields: Mapping[str, Any]) -> str:
        if fields.get("type") in ("memory", "session", "event"):
            return _("It is private. Import it into your memory, and promote from there what is worth sharing.")
        if fields.get("temporary") or TEMPORARY_MARK.match(fields.get("text", "")):
            return _("It is marked as a one-off. Import it into your memory.")
        if fields.get("type") and (ends := fields.get("expires_at")):
            is_over = as_moment(ends, self._actor.workspace.zone, field="expires_at") <= timezone.now()
            if is_over and not out_of_service(fields):
                return _("It has expired. To propose it again, change or remove its “expires_at”.")
        return out_of_service(fields)

    def _fill(self, item: Item, row: Row) -> None:
        fields, workspace, revision = row.fields, self._actor.workspace, Revision(kind=Kind.STANDARD)
        if fields.get("restricted") and not self._collection.is_restricted:
            raise Invalid(_("It comes from a restricted collection. Import it into one that is restricted too."))
        revisions.apply_changes(revision, _changes_in(fields, row.added_when), workspace)
        revision.title = revision.title or headline(revision.body)
        revisions.require_text(revision)

        pk, trial = id_in(fields), revision.trial_data
        signers = clean_lines(fields.get("signers", [])[:_MOST_SIGNERS], field="signers", limit=200)
        item.title, item.text = revision.title, revision.body
        item.details = {name: getattr(revision, name) for name in ("kind", *_LISTS, *TRIGGER_FIELDS)}
        item.details |= {"expires_at": iso_time(revision.expires_at), "trial": trial, "signers": signers}
        item.details |= {"id": pk and str(pk), "version": fields.get("version")}
        item.details["given"] = fields_given(fields, OPTIONAL_FIELDS, env_gives="applies_when")
        item.details["added_when"] = list(row.added_when)
        history = _("Its sign-offs are kept as history, and it needs new ones.") if signers else ""
        item.reason = remarks_on(fields.get("text", ""), revision.body, row.remark, history)
        item.sameness = content_key(revision, workspace)
        ends = revision.expires_at and revision.expires_at.timestamp()
        given = [name for name in item.details["given"] if name not in TRIGGER_FIELDS]
        item.digest = digest(workspace, item.sameness, ends, trial, given)
        item.key = digest(workspace, str(pk or item.file), "" if pk or row.is_whole_file else item.title)
        # Every repository has an `AGENTS.md`, and each is another file.
        if not pk and (projects := [line for line in row.added_when if keys_of([line]) == {"project"}]):
            item.details["key_without_project"], item.key = item.key, digest(workspace, item.key, projects)


def _as_memories(item: Item, row: Row) -> list[Wording]:
    wholes = [item.text, f"{item.title}\n{item.text}", f"# {item.title}\n{item.text}"]
    labels = {name: str(value) for name, value in row.fields.get("labels", {}).items()}
    return wordings_of(wholes, row.as_memories, {"", partition_of(labels)})


def _changes_in(fields: Mapping[str, Any], added_when: Sequence[str]) -> revisions.Changes:
    here = [f"env={fields['env']}"] if fields.get("env") else []
    return revisions.Changes(
        title=fields.get("title", ""),
        body=fields.get("text", ""),
        kind=Kind(fields["kind"]) if fields.get("kind") in Kind.values else Kind.STANDARD,
        tags=fields.get("tags", []),
        applies_when=[*fields.get("applies_when", []), *here, *added_when],
        not_when=fields.get("not_when", []),
        triggers=fields.get("triggers", []),
        ask_first=fields.get("ask_first", False),
        expires_at=fields.get("expires_at"),
        trial=(trial := fields.get("trial")) and trial | {"teams": list(map(_team_called, trial["teams"]))},
    )


def _team_called(name: str) -> UUID:
    if team := Team.objects.filter(name=as_label(name)).first():
        return team.pk
    raise Invalid(
        _("It is on trial for the team “%(name)s”, which is not here. Create it first.") % {"name": name[:100]}
    )
