from django.db.models import TextChoices
from django.utils.translation import gettext_lazy as _

# A change that an older release would misread needs a new one.
FORMAT_VERSION = 1


class Format(TextChoices):
    JSONL = "jsonl", _("JSON Lines: complete, and can be imported again")
    MARKDOWN = "markdown", _("Markdown: a zip of files with front matter, for git")
    CSV = "csv", _("CSV: one table, for Excel")
    SKILLS = "skills", _("Agent Skills: a zip of the procedures that are in service")


class Part(TextChoices):
    MEMORIES = "memories", _("My memories")
    SESSIONS = "sessions", _("My sessions")
    KNOWLEDGE = "knowledge", _("The knowledge that I may read")
