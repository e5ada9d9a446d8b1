from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from governance.actors import Actor
from governance.models import AuditRecord
from governance.sweeps.own_rules import NOTICE_DAYS
from governance.sweeps.rules import days_ago
from governance.views.base import console_view, page_of
from memory.forms import MemoryForm
from memory.models import Memory
from memory.verbs import Verb


@console_view
def restored(request: HttpRequest, actor: Actor) -> HttpResponse:
    """What restores have lately done to this member's memories, and to nobody else's."""
    own = Memory.objects.visible_to(actor)
    records = AuditRecord.objects.filter(verb=Verb.RESTORED, created_at__gte=days_ago(NOTICE_DAYS))
    page = page_of(request, records.filter(target_id__in=own.values("pk")).order_by("-sequence"))
    memories = own.prefetch_related("history").in_bulk([record.target_id for record in page])
    rows = [_describe(record, memories[record.target_id]) for record in page]
    return render(request, "memory/restored.html", {"page": page, "rows": rows})


def _describe(record: AuditRecord, memory: Memory) -> dict[str, object]:
    changed = record.details.get("changed", ())
    earlier = (each.text for each in memory.history.all() if each.created_at <= record.created_at)
    return {
        "memory": memory,
        "at": record.created_at,
        "was_missing": not changed,
        "fields": [field.label for name, field in MemoryForm.base_fields.items() if name in changed],
        "replaced": next(earlier, "") if "text" in changed else "",
    }
