"""How a text has fared with those who used it."""

from dataclasses import dataclass

from django.db.models import QuerySet, Subquery

from knowledge.models import Version
from recall.models import Outcome, Result


@dataclass(frozen=True)
class TrackRecord:
    """A member and all their agents are one reporter, who counts once for each place."""

    helped: int  # Confirmed by a person.
    unconfirmed: int  # Only an agent says that it helped.
    failed: int
    outdated: int
    failures: int  # Failed or outdated.
    places: frozenset[str]  # Where a person has confirmed that it helped.

    @property
    def total(self) -> int:
        return self.helped + self.unconfirmed + self.failures


def outcomes_of(version: Version) -> QuerySet[Outcome]:
    """The current reports on its text. A renewal is the same text under another number, and keeps them."""
    as_stored = Subquery(Version.objects.filter(pk=version.pk).values("body"))  # The instance's may have been masked.
    return Outcome.objects.current().filter(version__entry=version.entry_id, version__body=as_stored)


def track_record(outcomes: QuerySet[Outcome]) -> TrackRecord:
    reports = list(outcomes.values_list("result", "confirmed_by", "member", "place"))

    def reporters(*results: Result, confirmed: bool = False) -> set[tuple[object, str]]:
        return {(member, place) for result, by, member, place in reports if result in results and (by or not confirmed)}

    proven = reporters(Result.HELPED, confirmed=True)
    return TrackRecord(
        helped=len(proven),
        unconfirmed=len(reporters(Result.HELPED) - proven),
        failed=len(reporters(Result.FAILED)),
        outdated=len(reporters(Result.OUTDATED)),
        failures=len(reporters(Result.FAILED, Result.OUTDATED)),
        places=frozenset(place for _member, place in proven if place),
    )
