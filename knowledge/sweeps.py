from django.db.models import QuerySet
from django.utils.translation import gettext_lazy as _

from governance.actors import SystemActor
from governance.models import Member, NoticeKind, Right
from governance.sweeps.rules import Plan, Rule, days_ago, declare, sweep_rule
from governance.sweeps.secrets import holds_text
from knowledge.actions.entries import expire_entry
from knowledge.models import Conflict, Entry, Retraction
from knowledge.notices import not_reminded, remind_about

REMINDER_DAYS = 30


@sweep_rule(
    "expire_entries", _("Mark entries as expired, and open their re-reviews"), due=Entry.objects.overdue, routine=True
)
def expire(actor: SystemActor, entry: Entry) -> None:
    expire_entry(actor=actor, entry=entry)


def ownerless(entries: QuerySet[Entry], plan: Plan) -> QuerySet[Entry]:
    """Those whose owners have left, or can no longer change them."""
    owners = Member.objects.in_bulk()
    rows = entries.select_related("collection").iterator()
    return entries.filter(
        pk__in=[entry.pk for entry in rows if not entry.allows(owners[entry.owner_id], Right.PROPOSE)]
    )


declare(
    Rule(
        name="find_ownerless_entries",
        label=_("Tell managers of entries with no owner"),
        due=lambda: not_reminded(Entry.objects.live(), NoticeKind.OWNERLESS, days_ago(REMINDER_DAYS)),
        choose=ownerless,
        apply=lambda actor, entries: remind_about(actor, NoticeKind.OWNERLESS, entries),
    )
)

holds_text(Retraction, "reason")
holds_text(Conflict, "note", "comment")
