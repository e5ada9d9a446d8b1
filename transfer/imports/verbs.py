from django.db.models import TextChoices
from django.utils.translation import gettext_lazy as _


class Verb(TextChoices):
    STARTED = "import.started", _("%(who)s started the import %(what)s")
    PREVIEWED = "import.previewed", _("%(who)s previewed the import %(what)s")
    CONFIRMED = "import.confirmed", _("%(who)s confirmed the import %(what)s")
    DISCARDED = "import.discarded", _("%(who)s discarded the import %(what)s")


WORDS = {
    "imports": _("imports"),
    "items": _("items"),
}
