"""Erasing memories and sessions, with every copy, so that nothing brings them back."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from datetime import datetime, timedelta
from functools import partial
from typing import Any
from uuid import UUID

from django.db.models import Q, prefetch_related_objects
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from governance import audit, conditions, jobs
from governance.actors import Actor, AnyActor, SystemActor, private_action
from governance.db import locks
from governance.encryption import can_decrypt
from governance.errors import Busy, Invalid
from governance.events import announce
from governance.jobs import lanes, runner, scheduler
from governance.models import Job, Scope
from governance.snapshots import ledger
from governance.tenancy import current_transaction, lock_timeout, workspace_scope
from memory.actions.edit import memory_to_change
from memory.actions.merge import sightings_from, take_back_labels
from memory.decay import cited
from memory.erasure import quote_search
from memory.erasure.copies import blank_events, erase_remarks, record_erased_events
from memory.erasure.losses import Loss, losses_from
from memory.erasure.quote_search import Erased, Search
from memory.erasure.tombstones import tombstones_for
from memory.events import MemoriesErased, SessionErased
from memory.models import Erasure, Event, Memory, MemoryQuerySet, Provenance, Served, Session, Tombstone
from memory.remarks import RemarkSources
from memory.verbs import Verb
from search import index

JOB_KIND = "erase"
MAX_AT_ONCE = 500
FEW, IN_A_TRANSACTION = 3, 50
# The request erases them itself. Its job steps in after this long, in case the request's process has died.
HEAD_START = timedelta(seconds=20)


@private_action
def erase_memory(*, actor: Actor, memory: Memory) -> Job | None:
    """Remove a memory and every copy of it, for good. Returns the job for older rows, if there are any."""
    return erase_unchecked(actor, [memory_to_change(actor, memory)])


def memories_to_forget(actor: Actor, where: conditions.Context | None = None, **wanted: Any) -> MemoryQuerySet:
    """What the actor could erase by this filter. An empty one is refused, since it would mean everything."""
    actor.require(Scope.REMEMBER)
    if not conditions.facets(where or {}) and all(value in ("", None) for value in wanted.values()):
        raise Invalid(_("Give a filter. To forget everything, ask for what occurred before now."), code="empty_filter")
    matches = Memory.objects.matching(actor, where=where, **wanted)
    return matches.filter(agent=actor.agent) if actor.agent else matches


@private_action
def erase_memories(*, actor: Actor, memories: MemoryQuerySet) -> Job | None:
    """Erase them all, or none. If they are many, this transaction records which, and they go in short ones after it."""
    if (count := memories.count()) > MAX_AT_ONCE:
        message = _("%(count)d memories match, and at most %(limit)d can be erased at once. Narrow the filter.")
        raise Invalid(message % {"count": count, "limit": MAX_AT_ONCE}, code="too_many")
    actor.require(Scope.REMEMBER)
    ids = list(memories.values_list("pk", flat=True))
    own = Memory.objects.visible_to(actor).filter(**{"agent": actor.agent} if actor.agent else {})
    for other in Memory.objects.filter(pk__in=ids).exclude(pk__in=own.filter(pk__in=ids))[:1]:
        memory_to_change(actor, other)  # It says why not.
    return _erase(actor, ids)


def _erase(actor: Actor, ids: Sequence[UUID]) -> Job | None:
    if len(ids) <= FEW:
        return erase_unchecked(actor, list(Memory.objects.filter(pk__in=ids)))
    job = jobs.start(actor, JOB_KIND, HEAD_START, memories=list(map(str, ids)))
    current_transaction().afterwards.append(partial(_erase_before_the_job, job, actor))
    return job


@private_action
def erase_session(*, actor: Actor, session: Session, with_memories: bool = False) -> None:
    """Remove a session's events and the prompts on its receipts, and if asked, the memories captured from it."""
    session = Session.objects.visible_to(actor).find(session.pk)
    actor.require(Scope.REMEMBER)
    record_erased_events(actor, session.owner_id, session.events.filter(is_redacted=False).exclude(text="").iterator())
    if with_memories:
        noted = Q(source=Provenance.NOTES, agent=session.agent_id, session=session.name)
        captured = Memory.objects.filter(Q(derivations__event__session=session) | noted).distinct()
        _erase(actor, [memory_to_change(actor, memory).pk for memory in captured])
    erase_session_unchecked(actor, session, with_memories=with_memories)


def erase_session_unchecked(actor: AnyActor, session: Session, *, with_memories: bool = False) -> None:
    ledger.note("session_erased", session=session.pk)
    announce(SessionErased(actor, session))
    erase_remarks(actor, session.owner_id, RemarkSources("session", {str(session.pk), session.name}))
    audit.record(actor, Verb.SESSION_ERASED, session, with_memories=with_memories)
    session.delete()


def erase_unchecked(actor: AnyActor, memories: Sequence[Memory]) -> Job | None:
    """Erase them with no check of rights."""
    erasures = _remove(actor, memories)
    return None if quote_search.search_newest(actor, erasures) else jobs.start(actor, JOB_KIND)


def store_tombstones(memory_id: UUID, audience: UUID, tombstones: Iterable[Mapping[str, Any]], at: datetime) -> None:
    """Store the tombstones of a memory's wordings."""
    Tombstone.objects.bulk_create(
        Tombstone(memory_id=memory_id, audience=audience, created_at=at, **each) for each in tombstones
    )


def preview_losses(actor: Actor, memories: Sequence[Memory]) -> list[Loss]:
    return losses_from(actor, [search for search, _theirs in _searches_for(actor, memories)])


def _searches_for(actor: AnyActor, memories: Sequence[Memory]) -> list[tuple[Search, list[Memory]]]:
    """What erasing these would look for, and with it the memories that it is for."""
    prefetch_related_objects(list(memories), "history", "sightings", "derivations__event", "notes")
    alike = defaultdict(list)
    for memory in memories:
        alike[memory.owner_id, memory.partition].append(memory)
    agent = actor.agent.pk if isinstance(actor, Actor) and actor.agent else None
    return [
        (Search(actor, owner, partition, agent, _as_erased(theirs)), theirs)
        for (owner, partition), theirs in alike.items()
    ]


@jobs.job_kind(JOB_KIND, gettext_lazy("Erasure"), private=True, lane=lanes.ERASURES)
def finish_erasing(job: Job) -> dict[str, Any]:
    system = SystemActor(job.workspace, "erasure")
    if job.member:
        _remove_in_steps(job, Actor.of(job.member, agent=job.agent, via=system.via))
    with workspace_scope(job.workspace_id):
        erasures = list(Erasure.objects.all())
    readable = [each for each in erasures if can_decrypt(each.words)]
    for done in quote_search.search_all(system, readable):
        jobs.report_progress(job, 1 + done, 2)
    quote_search.search_newest(system, [each for each in erasures if each not in readable])  # It says why it cannot.
    return {}


scheduler.start_when_needed(JOB_KIND, Erasure.objects.exists)


def _erase_before_the_job(job: Job, actor: Actor) -> None:
    """It is too late to refuse, so this waits for its locks. If it loses a deadlock, the job does the rest."""
    with lock_timeout(0), suppress(Busy):
        erasures = _remove_in_steps(job, actor)
        quote_search.search_newest(SystemActor(actor.workspace, "erasure"), erasures)
    runner.run_now(job)


def _remove_in_steps(job: Job, actor: Actor) -> list[Erasure]:
    erasures = []
    with workspace_scope(job.workspace_id):
        steps = _steps(
            list(Memory.objects.filter(pk__in=job.arguments.get("memories", [])).values_list("pk", flat=True))
        )
    for done, ids in enumerate(steps, start=1):
        with workspace_scope(job.workspace_id):
            locks.lock_private(actor.member.pk)
            erasures += _remove(actor, list(Memory.objects.filter(pk__in=ids)))
        jobs.report_progress(job, done, 2 * len(steps))
    return erasures


def _steps(ids: Sequence[UUID]) -> list[Sequence[UUID]]:
    """One that a promotion cites needs the team's lock, so it has a transaction to itself."""
    among = Memory.objects.filter(pk__in=ids)
    alone = {pk for citing in cited for pk in among.filter(pk__in=citing()).values_list("pk", flat=True)}
    rest = [pk for pk in ids if pk not in alone]
    return [
        *([pk] for pk in alone),
        *(rest[at : at + IN_A_TRANSACTION] for at in range(0, len(rest), IN_A_TRANSACTION)),
    ]


def _remove(actor: AnyActor, memories: Sequence[Memory]) -> list[Erasure]:
    """Delete them, with every copy that points to them. What was merged into one was the same lesson, and goes too."""
    if not memories:
        return []
    for owner in sorted({memory.owner_id for memory in memories}):
        locks.lock_private(owner)
    erasures = _remove(actor, list(Memory.objects.filter(merged_into__in=memories)))
    # Read again, since a twin takes along what it lent.
    memories = list(Memory.objects.filter(pk__in=[memory.pk for memory in memories])) if erasures else memories
    for search, theirs in _searches_for(actor, memories):
        ids = [memory.pk for memory in theirs]
        announce(MemoriesErased(actor, theirs, search))
        for memory, erased in zip(theirs, search.erased, strict=True):
            _leave_tombstones(actor, memory, erased)
            if memory.merged_into_id:
                sightings_from(memory).delete()
                take_back_labels(actor, memory)
        sources = {each.event_id for memory in theirs for each in memory.derivations.all()}
        blank_events(actor, search.owner, Event.objects.filter(pk__in=sources))
        erase_remarks(actor, search.owner, RemarkSources("memory", set(map(str, ids))))
        index.remove(ids)
        Served.objects.filter(owner=search.owner, document__in=ids).delete()
        audit.record_all(actor, [(Verb.ERASED, memory, {}) for memory in theirs])
        Memory.objects.filter(pk__in=ids).delete()
        erasures.append(search.save())
    return erasures


def _as_erased(memories: Sequence[Memory]) -> list[Erased]:
    sightings = {
        each: [*each.sightings.all(), *(sightings_from(each) if each.merged_into_id else ())] for each in memories
    }
    names = {sighting.session for each in memories for sighting in each.sightings.all()}
    named = defaultdict(set)
    for name, pk in Session.objects.called(names - {""}, of=memories[0].owner_id).values_list("name", "pk"):
        named[name].add(str(pk))

    def as_erased(memory: Memory) -> Erased:
        history, seen_in = [memory, *memory.history.all()], {each.session for each in memory.sightings.all()} - {""}
        ids = {str(each.event.session_id) for each in memory.derivations.all()}.union(*(named[n] for n in seen_in))
        ids |= {each["session"] for each in memory.said if "event" in each and "memory" not in each}
        return Erased(
            id=str(memory.pk),
            texts=sorted({wording.text for wording in history}),
            quotes=sorted({each.quote for each in [*history, *sightings[memory]]} - {""}),
            created_at=memory.created_at.isoformat(),
            session_ids=sorted(ids),
            session_names=sorted(seen_in),
        )

    return list(map(as_erased, memories))


def _leave_tombstones(actor: AnyActor, memory: Memory, erased: Erased) -> None:
    tombstones = tombstones_for(set(erased.texts), set(erased.quotes), actor.workspace, memory.partition)
    # The agent's file still has the note, and an edit to it must not bring it back.
    tombstones += [{"text_digest": note.key, "is_spoken": False} for note in memory.notes.all()]
    store_tombstones(memory.pk, memory.audience, tombstones, timezone.now())
    which = {"memory": memory.pk, "audience": memory.audience, "terms": memory.terms_digest}
    ledger.note("memory_erased", **which, tombstones=tombstones, at=timezone.now())
