"""Retracting what turned out to be wrong, and removing what should never have been written."""

import hashlib
from collections.abc import Sequence

from django.utils.translation import gettext as _

from governance import audit
from governance.actors import Actor, AnyActor, team_action, whole_workspace_action
from governance.errors import Conflict as StateConflict
from governance.errors import Invalid, NotFound
from governance.events import announce
from governance.inputs.text import clean_text
from governance.models import Member, Scope
from governance.snapshots import ledger
from knowledge.actions.conflicts import record_settlement
from knowledge.actions.entries import entry_to_review, take_out_of_service
from knowledge.events import EntryPurged, EntryRetracted
from knowledge.models import Conflict, Entry, Retraction, Settlement, Status, Version
from knowledge.verbs import Verb
from search import index

MAX_REASON = 1000
PURGED = "[purged]"


def body_digest(body: str) -> str:
    # Stored retractions depend on this exact form.
    return hashlib.sha256("".join(body.split()).lstrip("-").encode()).hexdigest()


@team_action
def retract_entry(
    *, actor: Actor, entry: Entry, reason: str, version: int | None = None, replacement: Entry | None = None
) -> Entry:
    """Retract one version, or with none named, all of them. Everyone who was served them will be told."""
    entry = entry_to_review(actor, entry)
    reason = clean_text(reason, field="reason", limit=MAX_REASON, required=True)
    versions = list(entry.versions.prefetch_related("retractions").order_by("number"))
    if version is not None:
        named = next((each for each in versions if each.number == version), None)
        if named is None:
            raise NotFound(_("This entry has no version %(number)d.") % {"number": version}, field="version")
        # A renewal, a widened trial or a new title is the same advice under another number, and is just as wrong.
        versions = [each for each in versions if _advice(each) == _advice(named)]
    versions = [each for each in versions if each.retraction is None]
    if not versions:
        raise StateConflict(_("That has already been retracted."), code="already_retracted")

    if replacement:
        replacement = Entry.objects.visible_to(actor).find(replacement.pk)
        if not replacement.is_live or (replacement == entry and entry.current in versions):
            raise Invalid(_("A replacement must be an entry that is in service."), field="replacement")
    retract_versions(actor, entry, versions, by=actor.member, reason=reason, replacement=replacement)
    return entry


def retract_versions(
    actor: AnyActor,
    entry: Entry,
    versions: Sequence[Version],
    *,
    by: Member,
    reason: str,
    replacement: Entry | None = None,
) -> None:
    if entry.current in versions:
        take_out_of_service(entry, Status.RETRACTED)
        for conflict in Conflict.objects.involving(entry).unsettled():
            record_settlement(actor, conflict, Settlement.RETIRE)
    Retraction.objects.bulk_create(
        Retraction(
            version=each,
            member=by,
            reason=reason,
            replacement=replacement,
            text_digest=body_digest(each.body),
        )
        for each in versions
    )
    numbers = [each.number for each in versions]
    audit.record(actor, Verb.RETRACTED, entry, versions=numbers, replacement=replacement.pk if replacement else None)
    ledger.note("entry_retracted", entry=entry.pk, versions=[each.pk for each in versions], member=by.pk)
    announce(EntryRetracted(actor, entry, versions))


@whole_workspace_action
def purge_entry(*, actor: Actor, entry: Entry) -> Entry:
    """Remove a retracted entry's text for good. Its id, its audit trail and who was served it remain."""
    entry = Entry.objects.visible_to(actor).find(entry.pk)
    actor.require(Scope.ADMIN)
    if entry.status != Status.RETRACTED:
        raise StateConflict(_("Only a retracted entry can be purged."), code="not_retracted")
    if entry.versions.filter(retractions=None).exists():
        retract_entry(actor=actor, entry=entry, reason=PURGED)  # The readers of earlier versions have to be told too.
    remove_text(actor, entry)
    return Entry.objects.get(pk=entry.pk)


def remove_text(actor: AnyActor, entry: Entry) -> None:
    ledger.note("entry_purged", entry=entry.pk)
    announce(EntryPurged(actor, entry))
    index.remove(list(entry.versions.values_list("pk", flat=True)))
    entry.versions.update(
        title=PURGED, body="", tags=[], applies_when=[], not_when=[], triggers=[], ask_first=False, trial_data=None
    )
    # People explain a retraction by quoting what was wrong.
    Retraction.objects.filter(version__entry=entry).update(reason=PURGED)
    Conflict.objects.involving(entry).update(note="", comment="")
    audit.record(actor, Verb.PURGED, entry)


def _advice(version: Version) -> tuple[object, ...]:
    return version.body, version.applies_when, version.not_when
