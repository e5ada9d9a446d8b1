"""Where a notice leads. Its reader may have lost the right to its subject since, or the subject may be gone."""

from collections import defaultdict
from collections.abc import Iterable
from uuid import UUID

from django.apps import apps

from governance.actors import Actor
from governance.models import Member, Notice, NoticeKind, Via

INBOX = "inbox"


def paths_of(member: Member, notices: Iterable[Notice]) -> dict[UUID, str]:
    """By each notice's id: its own page if that would open for them today, and otherwise their inbox."""
    reader, by_type = Actor.of(member, via=Via.CONSOLE), defaultdict(list)
    paths: dict[UUID, str] = {}
    for notice in notices:
        by_type[notice.target_type].append(notice)
    for label, alike in by_type.items():
        rows = apps.get_model(label).objects.filter(pk__in=[notice.target_id for notice in alike])
        seen = set((rows.visible_to(reader) if hasattr(rows, "visible_to") else rows).values_list("pk", flat=True))
        for notice in alike:
            # A signer has a page of their own, for a promotion that has gone back to its proposer.
            opens = notice.target_id in seen or notice.kind == NoticeKind.SIGNOFF_CLEARED
            paths[notice.pk] = notice.path if opens else INBOX
    return paths
