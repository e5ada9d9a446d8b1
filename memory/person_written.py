"""Which memories are a person's own work. No sweep takes those away.

The audit log says who did what to a memory, and by which way. It is never pruned and is in every snapshot, so the same
question can be asked of a memory that any release stored.
"""

from typing import Any

from django.db.models import Exists, OuterRef, Q, QuerySet, Subquery

from governance.actors import Actor
from governance.models import AuditRecord, Via
from memory.models import Memory, Provenance
from memory.verbs import Verb

# Through MCP, a gateway or capture it is a program that writes, even with a person's key.
_WAYS = (Via.CONSOLE, Via.API)
_KEEPING = (Verb.REMEMBERED, Verb.SEEN_AGAIN, Verb.EDITED, Verb.KEPT, Verb.UNARCHIVED, Verb.UNMERGED, Verb.UNFLAGGED)
_PUTTING_AWAY = (Verb.ARCHIVED, Verb.MERGED)


def is_by_hand(actor: Actor) -> bool:
    return actor.is_person and actor.via in _WAYS


def own_work() -> Q:
    """A person wrote, edited, kept, brought back or imported it, or it stands for a merged one that they did."""
    twins = Memory.objects.filter(_is_theirs(*_KEEPING, Verb.MERGED), merged_into=OuterRef("pk"))
    return _is_theirs(*_KEEPING) | Q(Exists(twins))


def decided_by_owner() -> Q:
    """It is their own work, or they have pinned it or put it away."""
    return own_work() | Q(pinned=True) | Q(Exists(_done_by_hand(Verb.ARCHIVED)))


def may_be_deleted() -> Q:
    """For an archived memory: it was never a person's, or the last that they did was to put it away themselves."""
    done = _done_by_hand(*_KEEPING, *_PUTTING_AWAY)
    last = Subquery(done.order_by("-sequence").annotate(is_away=Q(verb__in=_PUTTING_AWAY)).values("is_away")[:1])
    return ~_is_theirs(*_KEEPING) | Q(last)


def _is_theirs(*verbs: Verb) -> Q:
    written = Q(source__in=_WAYS, agent=None) | Q(source=Provenance.IMPORT)
    return written | Q(Exists(_done_by_hand(*verbs)))


def _done_by_hand(*verbs: Verb) -> QuerySet[AuditRecord, Any]:
    by_a_person = AuditRecord.objects.filter(member_id__isnull=False, agent_id=None, via__in=_WAYS)
    return by_a_person.filter(target_id=OuterRef("pk"), verb__in=verbs)
