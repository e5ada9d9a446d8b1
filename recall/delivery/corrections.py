"""A retraction reaches its readers.

A reader's packs open with the correction until its client acknowledges one, or three have carried it. The next pack
of each session that had the wrong text carries it too, even after that: the text is still in that session's context.
"""

from collections.abc import Collection
from uuid import UUID

from django.db.models import F, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from governance.actors import Actor
from governance.db.prepared import PreparedQuery
from governance.errors import Forbidden
from governance.models import Scope
from knowledge.models import Entry, Retraction
from recall.models import Exposure, Receipt
from recall.pack.items import Correction
from seconded_client.masking import mask

ENOUGH_PACKS = 3
MOST_IN_A_PACK = 20

_OWED = PreparedQuery("""
    select version_id from knowledge_retraction r
    where workspace_id = %(workspace)s and exists (
        select from recall_exposure
        where workspace_id = %(workspace)s and reader = %(reader)s and version_id = r.version_id
        and (told_at is null or (session = %(session)s and session <> '' and session_told_at is null))
    )
""")


def pending_corrections(actor: Actor, session: str = "") -> list[Correction]:
    """Those that the caller, or this session of theirs, is still owed."""
    return corrections_of(actor, [version for (version,) in _OWED.rows(reader=actor.caller_id, session=session)])


def corrections_of(actor: Actor, versions: Collection[UUID]) -> list[Correction]:
    """A correction for each of these versions that has been retracted."""
    if not versions:
        return []
    found = Retraction.objects.filter(version__in=versions).select_related("version").defer("version__body")
    retractions = list(found.order_by("created_at", "version__number")[:MOST_IN_A_PACK])
    named = [pk for each in retractions for pk in (each.version.entry_id, each.replacement_id) if pk]
    readable = (
        set(Entry.objects.visible_to(actor).filter(pk__in=named).values_list("pk", flat=True)) if named else set()
    )

    def correction(retraction: Retraction) -> Correction:
        version = retraction.version
        if version.entry_id not in readable:
            return Correction(id=version.entry_id, version=version.number, version_id=version.pk)
        return Correction(
            id=version.entry_id,
            version=version.number,
            version_id=version.pk,
            title=mask(version.title),
            reason=retraction.reason,
            replacement=retraction.replacement_id if retraction.replacement_id in readable else None,
            retracted_at=retraction.created_at,
        )

    return [correction(retraction) for retraction in retractions]


def count_corrections_sent(receipt: Receipt, versions: Collection[UUID]) -> None:
    """Count a pack that printed these corrections towards telling its reader and its session."""
    if versions:
        rows = _rows(receipt.agent_id or receipt.member_id, versions)
        rows.filter(told_at=None).update(carried=F("carried") + 1)
        rows.filter(told_at=None, carried__gte=ENOUGH_PACKS).update(told_at=timezone.now())
        rows.filter(session=receipt.session, session_told_at=None).update(session_told_at=timezone.now())


def acknowledge(*, actor: Actor, receipt: Receipt) -> Receipt:
    """The client that got a pack says that it arrived, and with it the corrections that it held."""
    receipt = Receipt.objects.visible_to(actor).find(receipt.pk)
    actor.require(Scope.RECALL)
    if (receipt.agent_id or receipt.member_id) != actor.caller_id:
        raise Forbidden(_("Only the agent that got this pack can say that it arrived."))
    receipt.acknowledged_at = receipt.acknowledged_at or timezone.now()
    receipt.save(update_fields=["acknowledged_at"])
    note_told(actor, receipt.corrected)
    _rows(actor.caller_id, receipt.corrected).filter(session=receipt.session, session_told_at=None).update(
        session_told_at=timezone.now()
    )
    return receipt


def note_told(actor: Actor, versions: Collection[UUID]) -> None:
    retracted = _rows(actor.caller_id, versions).filter(version__retractions__isnull=False)
    retracted.filter(told_at=None).update(told_at=timezone.now())


def _rows(reader: UUID, versions: Collection[UUID]) -> QuerySet[Exposure]:
    rows = Exposure.objects.filter(reader=reader, version__in=versions)
    # Locked in one order first, because two packs for one reader may be updating them at once.
    list(rows.select_for_update().order_by("version", "session").values_list("pk"))
    return rows
