from django.db.models import TextChoices
from django.utils.translation import gettext_lazy as _


class Verb(TextChoices):
    EXPORT_STARTED = "export.started", _("%(who)s started an export")


WORDS = {
    "export": _("export"),
    "knowledge": _("knowledge"),
    "memories": _("memories"),
    "metadata": _("metadata"),
    "sessions": _("sessions"),
    "what": _("contents"),
}
