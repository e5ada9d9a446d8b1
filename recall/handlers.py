from collections.abc import Collection
from datetime import timedelta
from uuid import UUID

from django.db.models import Q

from governance.events import MemberErased, handles
from governance.models import NoticeKind, Via
from knowledge.events import EntryPurged, EntryRetracted
from knowledge.models import Version
from knowledge.notices import notify_about
from memory.actions.attach_remarks import latest_prompts
from memory.erasure.quote_search import Page, Search, erases_quotes, may_be_typed_in, newest_first
from memory.events import MemoriesEchoed, MemoriesErased, SessionErased
from memory.models import Origin, Session
from recall.delivery.exposure import forget_sessions
from recall.delivery.flag_memories import flag_descendants
from recall.models import Delivery, Exposure, Outcome, Receipt

A_TURN = timedelta(hours=1)

may_be_typed_in(Outcome.objects.all(), "member", "evidence", "comment", "correction", even_earlier=True)
may_be_typed_in(Outcome.objects.all(), "decided_by", "decision", even_earlier=True)


def prompts_that_its_hook_has_asked_with(session: Session) -> list[str]:
    asked = Receipt.objects.filter(member=session.owner_id, agent=session.agent_id, session=session.name, via=Via.API)
    return list(
        asked.filter(created_at__gte=session.active_at - A_TURN)
        .order_by("-created_at")
        .values_list("query", flat=True)[:3]
    )


latest_prompts.append(prompts_that_its_hook_has_asked_with)


@handles(MemoriesErased)
def erase_the_queries_that_found_them(event: MemoriesErased) -> None:
    """The receipts stay, for the knowledge that they list."""
    found_them = Delivery.objects.filter(memory_id__in=[memory.pk for memory in event.memories])
    Receipt.objects.filter(pk__in=list(found_them.values_list("receipt", flat=True))).update(query="")


@erases_quotes(lambda search: newest_first(Receipt.objects.filter(member=search.owner)))
def erase_the_queries_that_quote_them(search: Search, page: Page) -> None:
    asked = Receipt.objects.filter(pk__in=page).values_list("pk", "query")
    quoting = [pk for pk, query in asked if query in search.eraser.wordings or search.eraser.quotes(query)]
    Receipt.objects.filter(pk__in=quoting).update(query="")


@handles(SessionErased)
def erase_its_prompts(event: SessionErased) -> None:
    session = event.session
    Receipt.objects.filter(member=session.owner_id, agent=session.agent_id, session=session.name).update(query="")


@handles(MemberErased)
def erase_their_prompts(event: MemberErased) -> None:
    """Who was served what stays. What they asked, where they were and what they called their sessions do not."""
    Receipt.objects.filter(member=event.member).update(query="", context={}, session="")
    forget_sessions(event.member)


@handles(EntryPurged)
def purge_from_receipts(event: EntryPurged) -> None:
    served = Delivery.objects.filter(version__entry=event.entry)
    Receipt.objects.filter(pk__in=served.values("receipt")).update(query="")
    Outcome.objects.filter(version__entry=event.entry).update(comment="", correction="", evidence=[], decision="")


@handles(EntryRetracted)
def flag_what_was_written_from_it(event: EntryRetracted) -> None:
    """Again after the lock, for echoes that were being written. Locking first could deadlock with their writers."""

    def flag() -> None:
        for version in event.versions:
            flag_descendants(event.actor.workspace, version, Origin.objects.filter(document=version.pk))

    flag()
    _lock_versions([version.pk for version in event.versions])
    flag()


@handles(EntryRetracted)
def tell_its_readers(event: EntryRetracted) -> None:
    """Their agents hear it in their next packs, but the people may have acted on it too."""
    readers = Q(pk__in=Exposure.objects.filter(version__in=event.versions).values("member"))
    notify_about(event.actor, NoticeKind.RETRACTED, event.entry, to=readers | Q(pk=event.entry.owner_id))


@handles(MemoriesEchoed)
def flag_late_echoes(event: MemoriesEchoed) -> None:
    """An agent that has not been told yet goes on writing the wrong lesson down."""
    origins = Origin.objects.filter(memory__in={origin.memory_id for origin in event.origins})
    _lock_versions({origin.document for origin in event.origins})
    for version in Version.objects.filter(pk__in=origins.values("document"), retractions__isnull=False):
        flag_descendants(event.actor.workspace, version, origins.filter(document=version.pk))


def _lock_versions(ids: Collection[UUID]) -> None:
    """Of an echo and a retraction at the same moment, whichever gets this second sees the other."""
    list(Version.objects.filter(pk__in=ids).select_for_update(no_key=True).order_by("pk").values_list("pk"))
