from typing import Any

from django.db.models import Max, Model
from django.utils.translation import gettext as _

from governance.forms import EditForm
from governance.models import AuditRecord


class GivingBackForm(EditForm):
    """For a button that gives access back. What looks the same may have been given back and taken again meanwhile."""

    def __init__(self, data: Any, target: Model, verb: str) -> None:
        super().__init__(data)
        latest = AuditRecord.objects.filter(target_id=target.pk, verb=verb).aggregate(at=Max("sequence"))["at"]
        self.assume(latest, otherwise=_("This has been changed since you opened the page. Read its history first."))
