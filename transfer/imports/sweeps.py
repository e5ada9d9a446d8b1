from datetime import timedelta

from django.db.models import Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from governance.sweeps.rules import retention_rule
from transfer.imports.models import Import

PREVIEW_LIFETIME = timedelta(days=1)


def old_previews() -> QuerySet[Import]:
    idle = Q(job=None) | Q(job__finished_at__isnull=False)
    return Import.objects.filter(idle, created_at__lt=timezone.now() - PREVIEW_LIFETIME)


retention_rule("drop_import_previews", _("Delete old import previews"), due=old_previews, owner="member")
