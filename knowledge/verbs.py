from django.db.models import TextChoices
from django.utils.translation import gettext_lazy as _

from knowledge.models import Settlement


class Verb(TextChoices):
    COLLECTION_CREATED = "collection.created", _("%(who)s created the collection %(what)s")
    COLLECTION_CHANGED = "collection.changed", _("%(who)s changed the collection %(what)s")
    RESTRICTED = "collection.restricted", _("%(who)s restricted the collection %(what)s")
    UNRESTRICTED = "collection.unrestricted", _("%(who)s lifted the restriction on the collection %(what)s")
    PUBLISHED = "entry.published", _("%(who)s published version %(version)s of the entry %(what)s")
    EXPIRED = "entry.expired", _("%(who)s marked the entry %(what)s as expired")
    DISABLED = "entry.disabled", _("%(who)s disabled the entry %(what)s")
    RETRACTED = "entry.retracted", _("%(who)s retracted the entry %(what)s")
    PURGED = "entry.purged", _("%(who)s purged the text of the entry %(what)s")
    MOVED_AGAIN = "entry.moved_again", _("%(who)s moved the entry %(what)s again, after a restore")
    HANDED_OVER = "entry.handed_over", _("%(who)s handed the entry %(what)s over to %(owner)s")
    CONFLICT_SUGGESTED = "conflict.suggested", _("%(who)s suggested the conflict %(what)s")
    CONFLICT_MARKED = "conflict.marked", _("%(who)s marked the conflict %(what)s")
    CONFLICT_SETTLED = "conflict.settled", _("%(who)s settled the conflict %(what)s")
    TOPIC_CREATED = "topic.created", _("%(who)s created the topic %(what)s")
    TOPIC_CHANGED = "topic.changed", _("%(who)s changed the topic %(what)s")
    TOPIC_DELETED = "topic.deleted", _("%(who)s deleted the topic %(what)s")


WORDS = {
    "contributors_count": _("contributors' sign-offs count"),
    "entries": _("entries"),
    "examples": _("examples"),
    "places": _("places"),
    "replacement": _("replacement"),
    "required_sections": _("required sections"),
    "restricted": _("restricted"),
    "rule": _("review rule"),
    "settlement": _("settlement"),
    "signoffs": _("sign-offs"),
    "term_days": _("term, in days"),
    "versions": _("versions"),
}
CHOICES = {"settlement": Settlement.choices}
