"""Erasing all that a removed member and their agents remembered."""

from django.db.models import QuerySet

from governance.actors import AnyActor
from governance.models import Member
from memory.actions.erase import IN_A_TRANSACTION, erase_session_unchecked, erase_unchecked
from memory.models import Memory, Session


def sessions_due() -> QuerySet[Session]:
    return Session.objects.filter(owner__in=Member.objects.due_for_erasure())


def memories_due() -> QuerySet[Memory]:
    return Memory.objects.filter(owner__in=Member.objects.due_for_erasure())


def erase_their_sessions(actor: AnyActor, sessions: QuerySet[Session]) -> None:
    for session in sessions:
        erase_session_unchecked(actor, session)


def erase_their_memories(actor: AnyActor, memories: QuerySet[Memory]) -> None:
    while some := list(memories[:IN_A_TRANSACTION]):  # Each may take its twins with it.
        erase_unchecked(actor, some)
