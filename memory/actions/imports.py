"""Memories and sessions that come from a file. Bringing them again changes nothing, and what was erased stays out."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from django.utils import timezone

from governance import audit
from governance.actors import Actor, private_action
from governance.models import Agent, Scope
from governance.tenancy import workspace_scope
from memory import lessons
from memory.actions.archive import archive
from memory.actions.remember import build_memory, store
from memory.actions.sessions import append, is_paused, new_events, not_erased, outside_pauses
from memory.echoes import Echo, find_echoes, served_to
from memory.inherited_conditions import inherit_conditions
from memory.lessons import Lesson, text_digest
from memory.models import Event, Memory, Provenance, Session, State, Tombstone, audiences_of
from memory.remarks import Remark, added_to
from memory.verbs import Verb


@dataclass(frozen=True)
class ImportedLesson:
    """A lesson, and what an export of ours knew about it."""

    lesson: Lesson
    is_exported: bool = False
    agent: Agent | None = None
    is_open: bool = True
    is_pinned: bool = False
    is_archived: bool = False
    is_echo: bool = False
    said: Sequence[str] = ()


class ExistingMatch(NamedTuple):
    twin: Memory | None
    was_erased: bool


def as_memory(actor: Actor, given: ImportedLesson) -> Memory:
    """The unsaved memory. Only when a person imports it does the file decide its agent, audience and expiry."""
    memory = build_memory(actor, given.lesson)
    memory.source = Provenance.IMPORT
    memory.said = added_to([], (Remark(text=text, session=memory.session) for text in given.said))
    if given.is_exported and actor.is_person:
        # Its owner may have kept a one-off, or said that it is none.
        lessons.fill_memory(memory, given.lesson, actor.workspace)
        lessons.fingerprint(memory, actor.workspace)
        memory.agent, memory.pinned = given.agent, given.is_pinned and not given.is_archived
        memory.audience = given.agent.pk if given.agent and not given.is_open else actor.member.pk
    return memory


def existing_matches(
    actor: Actor, imported: Sequence[ImportedLesson], memories: Sequence[Memory]
) -> list[ExistingMatch]:
    """For each, the memory that says it already, and whether its words or its quote have been erased."""
    known: dict[tuple[str, str], list[Memory]] = {}
    for memory in Memory.objects.visible_to(actor).filter(text_digest__in=[each.text_digest for each in memories]):
        known.setdefault((memory.text_digest, memory.terms_digest), []).append(memory)
    quotes = [each.quote and text_digest(each.quote, actor.workspace, each.partition) for each in memories]
    tombstones = Tombstone.objects.filter(audience__in=audiences_of(replace(actor, agent=None)))
    digests = [*filter(None, quotes), *(each.text_digest for each in memories)]
    erased = set(tombstones.filter(text_digest__in=digests).values_list("text_digest", flat=True))

    def precedent(given: ImportedLesson, memory: Memory, quote: str) -> ExistingMatch:
        twins = known.get((memory.text_digest, memory.terms_digest), [])
        if given.is_exported and actor.is_person:  # Two agents may each have had it.
            twins = [each for each in twins if each.audience == memory.audience or each.agent_id == memory.agent_id]
        return ExistingMatch(next(iter(twins), None), was_erased=not erased.isdisjoint([memory.text_digest, quote]))

    return list(map(precedent, imported, memories, quotes))


def import_memories(*, actor: Actor, imported: Sequence[ImportedLesson]) -> list[Memory | ExistingMatch]:
    """For each, its new memory, or what stood in its way."""
    actor.require(Scope.REMEMBER)
    written = [as_memory(actor, given) for given in imported]
    with workspace_scope(actor.workspace.pk):
        comparer = served_to(actor.member)
        found = find_echoes(actor.member, written, comparer)
        echoes = [
            Echo(echo.origins if echo else frozenset()) if each.is_echo else echo
            for echo, each in zip(found, imported, strict=True)
        ]
        inherit_conditions(actor, written, echoes)
        results = _store_new(actor=actor, imported=imported, written=written, echoes=echoes)
        comparer.lend_vectors([each.pk for each in results if isinstance(each, Memory)])
        return results


@private_action
def _store_new(
    *, actor: Actor, imported: Sequence[ImportedLesson], written: Sequence[Memory], echoes: Sequence[Echo | None]
) -> list[Memory | ExistingMatch]:
    results: list[Memory | ExistingMatch] = [*existing_matches(actor, imported, written)]
    new = [at for at, precedent in enumerate(results) if precedent == (None, False)]
    stored = store(actor=actor, written=[written[at] for at in new], echoes=[echoes[at] for at in new])
    for at, (memory, is_new) in zip(new, stored, strict=True):
        results[at] = memory if is_new else ExistingMatch(memory, was_erased=False)
    if archived := [written[at] for at in new if imported[at].is_archived and results[at] is written[at]]:
        archive(actor, archived)
    return results


def session_called(actor: Actor, name: str, agent: str | None) -> Session | None:
    """`agent` is a name, "" for the person's own, or None for any: hooks may have logged the same transcript."""
    sessions = Session.objects.visible_to(actor).filter(name=name).order_by("created_at")
    if agent is None or actor.agent:
        return sessions.first()
    return (sessions.filter(agent__name=agent) if agent else sessions.filter(agent=None)).first()


def importable_events(actor: Actor, events: Sequence[Event]) -> list[Event]:
    """The events, less those from while capture was paused, and those that have been erased."""
    return [] if is_paused(actor) else not_erased(actor, outside_pauses(actor, events))


@private_action
def import_events(
    *, actor: Actor, name: str, agent: Agent | None, session: Session | None, events: Sequence[Event]
) -> Session | None:
    """Add to a session, or make one. Nothing is captured from them: an import lists its memories itself."""
    actor.require(Scope.REMEMBER)
    session = session and Session.objects.visible_to(actor).find(session.pk)
    if not (new := new_events(session, importable_events(actor, events))):
        return session
    is_over = session is None or session.ended_at is not None
    agent = actor.agent or agent
    session = session or Session(owner=actor.member, agent=agent, caller=(agent or actor.member).pk, name=name)
    if session.captured == session.length:
        session.captured += len(new)
    append(session, new)
    if is_over and session.ended_at is None:
        session.ended_at, session.ending = timezone.now(), State.ENDED
        session.save(update_fields=["ended_at", "ending"])
    audit.record(actor, Verb.EVENTS_ADDED, session, count=len(new))
    return session
