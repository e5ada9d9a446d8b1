"""An entry as one reader may see it, with all that has happened to it. Its page and its route both show this."""

from functools import cached_property

from django.db.models import QuerySet
from django.utils.translation import gettext as _

from governance.actors import Actor
from governance.errors import NotFound
from knowledge.diffs import Diff, compare
from knowledge.models import Conflict, Entry, Retraction, Version
from recall.delivery.exposure import Use, use_of
from recall.delivery.reads import read_versions
from recall.library.track_record import TrackRecord, outcomes_of, track_record


class EntryDetail:
    def __init__(self, actor: Actor, entry: Entry, number: int | None = None) -> None:
        """Opening one reads a version, by default the current one, and so leaves a receipt."""
        self.actor, self.entry = actor, entry
        self.use: Use = use_of(entry)
        self.version = entry.current if number is None else self._numbered(number)
        self.reading = read_versions(actor, [self.version])

    @property
    def versions(self) -> QuerySet[Version]:
        return self.entry.versions.defer("body").prefetch_related("retractions").order_by("-number")

    @property
    def retractions(self) -> QuerySet[Retraction]:
        found = Retraction.objects.filter(version__entry=self.entry).order_by("-created_at", "-version__number")
        related = found.select_related("member", "version", "replacement__collection", "replacement__current")
        return related.defer("version__body", "replacement__current__body")

    @cached_property
    def track_record(self) -> TrackRecord:
        return track_record(outcomes_of(self.version))

    @cached_property
    def conflicts(self) -> list[Conflict]:
        found = Conflict.objects.visible_to(self.actor).involving(self.entry).unsettled()
        return list(found.select_related("first__current", "second__current"))

    def diff(self, since: int | None = None) -> Diff | None:
        """Against another version, by default the one before. That one is read too."""
        if since is None and self.version.number == 1:
            return None
        earlier = self._numbered(self.version.number - 1 if since is None else since)
        read_versions(self.actor, [earlier])
        return compare(earlier, self.version)

    def _numbered(self, number: int) -> Version:
        version = self.entry.versions.filter(number=number).first()
        if version is None:
            raise NotFound(_("This entry has no version %(number)d.") % {"number": number})
        return version
