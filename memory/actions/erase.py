"""Erasing memories and sessions, with every copy, so that nothing brings them back."""

from collections.abc import Iterable, Mapping
from datetime import datetime
from typing import Any
from uuid import UUID

from django.db.models import Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from governance import audit, conditions, locks
from governance.actors import Actor, AnyActor, private_action
from governance.errors import Invalid
from governance.events import announce
from governance.models import Scope
from governance.snapshotting import ledger
from memory.actions.edit import changeable
from memory.actions.merge import lent_by, take_back_labels
from memory.erasing import Eraser, erase_said
from memory.events import MemoryErased, RemarksErased, SessionErased
from memory.happenings import spent_digest
from memory.models import Event, Memory, MemoryQuerySet, Served, Session, SpentEvent, Tombstone
from memory.said import Whence
from memory.tombstones import tombstones_for
from memory.verbs import Verb
from search import index

MAX_AT_ONCE = 500


@private_action
def erase_memory(*, actor: Actor, memory: Memory) -> None:
    """Remove a memory and every copy of it, for good."""
    wipe(actor, changeable(actor, memory))


def wipe(actor: AnyActor, memory: Memory) -> None:
    """Erase it with no check of rights. What was merged into it was the same lesson, and goes too."""
    locks.lock_private(memory.owner_id)
    locks.lock_team()
    for twin in memory.twins.all():
        wipe(actor, twin)
    lent = lent_by(memory)
    history = [memory, *memory.history.all()]
    texts = {wording.text for wording in history}
    sightings = memory.sightings.all() | lent
    quotes = ({wording.quote for wording in history} | set(sightings.values_list("quote", flat=True))) - {""}

    tombstones = tombstones_for(texts, quotes, actor.workspace, memory.partition)
    bury(memory.pk, memory.audience, tombstones, timezone.now())
    which = {"memory": memory.pk, "audience": memory.audience, "terms": memory.terms_digest}
    ledger.note("memory_erased", **which, tombstones=tombstones, at=timezone.now())
    others = _others_in_reach(actor, memory)
    announce(MemoryErased(actor, memory, frozenset(texts), frozenset(quotes), others))
    lesson = Eraser(texts)
    _erase_from_events(actor, memory, lesson, Eraser(texts | quotes))
    lesson.blank_in_memories(others)
    lent.delete()
    take_back_labels(actor, memory)
    erase_remarks(actor, memory.owner_id, Whence("memory", {str(memory.pk)}))
    index.remove([memory.pk])
    Served.objects.filter(owner=memory.owner_id, document=memory.pk).delete()
    audit.record(actor, Verb.ERASED, memory)
    memory.delete()


def _others_in_reach(actor: AnyActor, memory: Memory) -> MemoryQuerySet:
    """Not those of a gateway's other users, nor any that an erasing agent cannot read."""
    others = Memory.objects.filter(owner=memory.owner_id, partition=memory.partition).exclude(pk=memory.pk)
    return others.visible_to(actor) if isinstance(actor, Actor) and actor.agent else others


def bury(memory_id: UUID, audience: UUID, tombstones: Iterable[Mapping[str, Any]], at: datetime) -> None:
    """Store the tombstones of a memory's wordings."""
    Tombstone.objects.bulk_create(
        Tombstone(memory_id=memory_id, audience=audience, created_at=at, **each) for each in tombstones
    )


def forgettable(actor: Actor, where: conditions.Context | None = None, **wanted: Any) -> MemoryQuerySet:
    """What the actor could erase by this filter. An empty one is refused, since it would mean everything."""
    actor.require(Scope.REMEMBER)
    if not conditions.facets(where or {}) and all(value in ("", None) for value in wanted.values()):
        raise Invalid(_("Give a filter. To forget everything, ask for what occurred before now."), code="empty_filter")
    matches = Memory.objects.matching(actor, where=where, **wanted)
    return matches.filter(agent=actor.agent) if actor.agent else matches


@private_action
def erase_memories(*, actor: Actor, memories: MemoryQuerySet) -> None:
    """Erase them all, or none."""
    if (count := memories.count()) > MAX_AT_ONCE:
        message = _("%(count)d memories match, and at most %(limit)d can be erased at once. Narrow the filter.")
        raise Invalid(message % {"count": count, "limit": MAX_AT_ONCE}, code="too_many")
    _erase_each(actor, memories)


@private_action
def erase_session(*, actor: Actor, session: Session, with_memories: bool = False) -> None:
    """Remove a session's events and the prompts on its receipts, and if asked, the memories captured from it."""
    session = Session.objects.visible_to(actor).find(session.pk)
    actor.require(Scope.REMEMBER)
    _spend(actor, session.owner_id, session.events.filter(is_redacted=False).exclude(text="").iterator())
    if with_memories:
        _erase_each(actor, Memory.objects.filter(derivations__event__session=session).distinct())
    wipe_session(actor, session, with_memories=with_memories)


def wipe_session(actor: AnyActor, session: Session, *, with_memories: bool = False) -> None:
    ledger.note("session_erased", session=session.pk)
    announce(SessionErased(actor, session))
    erase_remarks(actor, session.owner_id, Whence("session", {str(session.pk), session.name}))
    audit.record(actor, Verb.SESSION_ERASED, session, with_memories=with_memories)
    session.delete()


def blank_events(actor: AnyActor, owner: UUID, events: QuerySet[Event]) -> None:
    """Empty these events. For an app that knows them to hold erased words in a form that no search would find."""
    _spend(actor, owner, events.exclude(text=""))
    events.exclude(text="").update(text="", is_redacted=True)


def erase_remarks(actor: AnyActor, owner: UUID, whence: Whence) -> None:
    memories = erase_said(Memory.objects.filter(owner=owner), whence)
    announce(RemarksErased(actor, owner, whence, memories))


def _erase_each(actor: Actor, memories: MemoryQuerySet) -> None:
    for pk in list(memories.values_list("pk", flat=True)):
        if memory := Memory.objects.filter(pk=pk).first():  # It may have gone with the one it was merged into.
            erase_memory(actor=actor, memory=memory)


def _erase_from_events(actor: AnyActor, memory: Memory, lesson: Eraser, wordings: Eraser) -> None:
    """Where it was learned, the agent will have repeated it in its own words. Elsewhere, only quotations go."""
    events = Event.objects.filter(session__owner=memory.owner_id).exclude(text="")
    sources = set(memory.derivations.values_list("event", flat=True))
    learned_in = Q(session__in=Event.objects.filter(pk__in=sources).values("session"))
    learned_in |= Q(session__name__in=memory.sightings.values("session"))
    learned_in |= Q(session__in={each["session"] for each in memory.said if "event" in each and "memory" not in each})
    whole = [event for event in events.filter(learned_in) if event.pk in sources or lesson.repeats(event.text)]
    quoting = list(events.filter(wordings.quoted_in("text")).exclude(pk__in=[event.pk for event in whole]))

    _spend(actor, memory.owner_id, [*whole, *quoting])
    events.filter(pk__in=[event.pk for event in whole]).update(text="", is_redacted=True)
    for event in quoting:
        events.filter(pk=event.pk).update(text=wordings.cut_from(event.text), is_redacted=True)


def _spend(actor: AnyActor, owner: UUID, events: Iterable[Event]) -> None:
    """Keep a digest of each event, here and in the ledger, so that neither a retry nor a restore brings it back."""
    if digests := {str(event.pk): spent_digest(event, actor.workspace) for event in events}:
        turn_away(owner, digests.values())
        erase_remarks(actor, owner, Whence("event", digests.keys()))
        ledger.note("events_erased", owner=owner, digests=digests)


def turn_away(owner: UUID, digests: Iterable[str]) -> None:
    """Refuse, from now on, this owner's events that have these digests."""
    rows = [SpentEvent(owner_id=owner, digest=digest) for digest in digests]
    SpentEvent.objects.bulk_create(rows, ignore_conflicts=True, batch_size=1000)
