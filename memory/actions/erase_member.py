"""Erasing all that a removed member and their agents remembered."""

from django.db.models import QuerySet

from governance.actors import AnyActor
from governance.models import Member
from memory.actions.erase import IN_A_TRANSACTION, wipe, wipe_session
from memory.models import Memory, Session


def sessions_due() -> QuerySet[Session]:
    return Session.objects.filter(owner__in=Member.objects.due_for_erasure())


def memories_due() -> QuerySet[Memory]:
    return Memory.objects.filter(owner__in=Member.objects.due_for_erasure())


def wipe_sessions(actor: AnyActor, sessions: QuerySet[Session]) -> None:
    for session in sessions:
        wipe_session(actor, session)


def wipe_memories(actor: AnyActor, memories: QuerySet[Memory]) -> None:
    while some := list(memories[:IN_A_TRANSACTION]):  # Each may take its twins with it.
        wipe(actor, some)
