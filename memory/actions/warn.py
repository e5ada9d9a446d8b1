"""Telling an owner what sweeps will do to their memories. Each function is given the memories of one owner."""

from collections.abc import Sequence
from datetime import timedelta
from uuid import UUID

from django.db.models import Q
from django.utils import timezone

from governance import audit
from governance.actors import SystemActor, private_action
from governance.console.links import page_path
from governance.db import locks
from governance.models import NoticeKind, UpkeepPolicy
from governance.notices.inbox import notify
from governance.tenancy import workspace_scope
from memory import notice_period
from memory.actions.archive import archive
from memory.models import Cause, Memory, SweepWarning
from memory.verbs import Verb


def warn(actor: SystemActor, memories: Sequence[Memory], cause: Cause) -> Sequence[Memory]:
    soonest, kept_for = timezone.now() + notice_period.NOTICE, timedelta(days=UpkeepPolicy.objects.get().archive_days)
    SweepWarning.objects.filter(memory__in=memories).delete()
    SweepWarning.objects.bulk_create(
        SweepWarning(
            owner_id=memory.owner_id,
            memory=memory,
            cause=cause,
            not_before=max(soonest, memory.archived_at + kept_for) if memory.archived_at else soonest,
        )
        for memory in memories
    )
    kind = NoticeKind.DELETING_SOON if cause == Cause.LONG_ARCHIVED else NoticeKind.ARCHIVING_SOON
    _tell(actor, memories[0].owner_id, kind, "due-memories")
    audit.record(actor, Verb.WARNED, memories[0].owner, count=len(memories), cause=cause)
    return memories


def archive_and_tell(actor: SystemActor, memories: Sequence[Memory]) -> Sequence[Memory]:
    """An admin's sweep does not wait out the notice, since archiving can be undone. The owner then hears at once."""
    chosen = Memory.objects.filter(pk__in=[memory.pk for memory in memories])
    if chosen.exclude(notice_period.notice_has_ended(*notice_period.ARCHIVING)).exists():
        _tell(actor, memories[0].owner_id, NoticeKind.MEMORIES_ARCHIVED, "tidying")
    SweepWarning.objects.filter(memory__in=memories).delete()
    return archive(actor, memories)


def withdraw_warnings(actor: SystemActor) -> None:
    """Those that no longer hold. If such a memory falls due again, its owner is told afresh."""
    with workspace_scope(actor.workspace.pk):
        owners = list(SweepWarning.objects.values_list("owner", flat=True).distinct())
    for owner in owners:
        with workspace_scope(actor.workspace.pk):
            true = notice_period.current_warnings(Memory.objects.filter(owner=owner)).filter(owner=owner)
            void = {*SweepWarning.objects.filter(owner=owner).values_list("pk", flat=True)}
            void.difference_update(true.values_list("pk", flat=True))
        if void:
            _withdraw(actor=actor, owner=owner, pks=list(void))


@private_action
def _withdraw(*, actor: SystemActor, owner: UUID, pks: Sequence[UUID]) -> None:
    locks.lock_private(owner)
    SweepWarning.objects.filter(pk__in=pks).delete()


def _tell(actor: SystemActor, owner: UUID, kind: NoticeKind, page: str) -> None:
    notify(actor, kind, actor.workspace, path=page_path(actor, page), to=Q(pk=owner), is_public=False)
