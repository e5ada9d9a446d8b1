from django.db.models import Exists, OuterRef, QuerySet
from django.utils.translation import gettext_lazy as _

from governance.models import NoticeKind, UpkeepPolicy, Workspace
from governance.sweeps.rules import Rule, days_ago, declare, retention_rule
from governance.sweeps.secrets import holds_text
from governance.tenancy import current_workspace_id
from knowledge.models import Entry
from knowledge.notices import not_reminded, remind_about
from recall.models import Exposure, Outcome, Receipt


def old_receipts() -> QuerySet[Receipt]:
    days = Workspace.objects.get(pk=current_workspace_id()).receipt_days
    return Receipt.objects.filter(created_at__lt=days_ago(days))


def unused_entries() -> QuerySet[Entry]:
    since = days_ago(UpkeepPolicy.objects.get().unused_days)
    served = Exposure.objects.filter(version__entry=OuterRef("pk"), last_at__gte=since)
    return not_reminded(Entry.objects.live().filter(~Exists(served), created_at__lt=since), NoticeKind.UNUSED, since)


retention_rule("drop_receipts", _("Delete old receipts"), due=old_receipts)
declare(
    Rule(
        name="find_unused_entries",
        label=_("Tell owners of entries that nobody is served"),
        due=unused_entries,
        apply=lambda actor, entries: remind_about(actor, NoticeKind.UNUSED, entries),
    )
)

holds_text(Receipt, "query", "context")
holds_text(Outcome, "context", "comment", "correction", "evidence", "decision")
