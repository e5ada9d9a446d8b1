"""What no restore may undo. A line is noted with the action itself, and copied to the store once that has committed."""

import json
from collections.abc import Callable, Collection, Iterable
from contextvars import ContextVar
from typing import Any
from uuid import UUID

from django.core.serializers.json import DjangoJSONEncoder
from django.utils.translation import gettext as _

from governance.actors import SystemActor
from governance.errors import Invalid
from governance.models import LedgerLine, User
from governance.models.memberships import every_membership_of
from governance.snapshots import ledger_files
from governance.snapshots.store import Folder
from governance.tenancy import workspace_scope

Replay = Callable[..., None]

_replays: dict[str, Replay] = {}
_subjects: dict[str, Collection[str]] = {}
_is_replaying: ContextVar[bool] = ContextVar("is_replaying", default=False)


def note(kind: str, **data: Any) -> None:
    """Ids and digests only."""
    if not _is_replaying.get():  # Or an old deed would get a second line, with today's date.
        LedgerLine.objects.create(kind=kind, data=json.loads(json.dumps(data, cls=DjangoJSONEncoder)))
        ledger_files.store_after_commit()


def note_about(user: User, kind: str, **data: Any) -> None:
    """An account belongs to no workspace, so each of its person's has the line."""
    for member in every_membership_of(user):
        with workspace_scope(member.workspace_id):
            note(kind, user=user.pk, **data)


def replays(kind: str) -> Callable[[Replay], Replay]:
    """Register what does a line's deed again. It gets an actor and the line's data, and its rows may not exist."""

    def register(replay: Replay) -> Replay:
        _replays[kind] = replay
        return replay

    return register


def replays_access(kind: str, *subject: str) -> Callable[[Replay], Replay]:
    """Like `replays`, for lines that say how much access something has now, be it less than before or more.

    Of the lines that agree in the `subject` fields, only the last is replayed, and its replay may only take away. So a
    restore leaves the lesser of what the copy had and what there was in the end.
    """
    _subjects[kind] = subject
    return replays(kind)


def unknown_lines(folder: Folder, workspace_id: UUID) -> list[LedgerLine]:
    """The stored lines that this database lacks, oldest first."""
    return unknown_among(ledger_files.read(folder).require_sound().lines, workspace_id)


def unknown_among(stored: Iterable[LedgerLine], workspace_id: UUID) -> list[LedgerLine]:
    """The store must have been read first, or a line that was noted and stored in between would pass for unknown."""
    if not (by_id := {line.pk: line for line in stored}):
        return []
    with workspace_scope(workspace_id):
        known = set(LedgerLine.objects.values_list("pk", flat=True))
    lines = sorted((line for pk, line in by_id.items() if pk not in known), key=lambda line: line.created_at)
    if strange := {line.kind for line in lines} - set(_replays):
        message = _("The ledger has “%(kind)s” lines, from a newer release. Upgrade this one.")
        raise Invalid(message % {"kind": min(strange)}, code="newer_format")
    last = {_subject_of(line): line for line in lines}
    for line in lines:
        line.is_superseded = last[_subject_of(line)] is not line
    return lines


def apply(actor: SystemActor, lines: Iterable[LedgerLine]) -> int:
    count, token = 0, _is_replaying.set(True)
    try:
        for line in lines:
            if not LedgerLine.objects.filter(pk=line.pk).exists():
                line.is_stored = False  # This may be another store.
                line.save(force_insert=True)
                if not line.is_superseded:
                    _replays[line.kind](actor, **line.data)
                count += 1
    finally:
        _is_replaying.reset(token)
    if count:
        ledger_files.store_after_commit()
    return count


def _subject_of(line: LedgerLine) -> object:
    return (line.kind, *(line.data[name] for name in _subjects[line.kind])) if line.kind in _subjects else line.pk
