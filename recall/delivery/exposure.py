"""Who has had an entry, in which sessions, and whether they have been told of its retraction."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import datetime
from uuid import UUID

from django.db.models import Count, Sum

from governance.actors import Actor
from governance.models import Agent, Member
from knowledge.actions.entries import entry_to_review
from knowledge.models import Entry
from memory.models import Origin
from recall.models import Exposure


@dataclass(frozen=True)
class ReaderSession:
    session: str
    last_served_at: datetime
    told: bool


@dataclass(frozen=True)
class Reader:
    member: Member
    agent: Agent | None
    rows: list[Exposure]
    retracted: list[Exposure]  # The rows whose version has been retracted.
    memories: int

    @property
    def versions(self) -> list[int]:
        return sorted({row.version.number for row in self.rows})

    @property
    def first_served_at(self) -> datetime:
        return min(row.first_at for row in self.rows)

    @property
    def latest(self) -> Exposure:
        return max(self.rows, key=lambda row: row.last_at)

    @property
    def times(self) -> int:
        return sum(row.times for row in self.rows)

    @property
    def told(self) -> bool:
        return bool(self.retracted) and all(row.told_at for row in self.retracted)

    @property
    def sessions(self) -> list[ReaderSession]:
        last = {row.session: row.last_at for row in sorted(self.rows, key=lambda row: row.last_at) if row.session}
        owed = {row.session for row in self.retracted if not row.session_told_at}
        had_it = {row.session for row in self.retracted}
        return [ReaderSession(name, at, told=name in had_it - owed) for name, at in last.items()]


def exposure_of(actor: Actor, entry: Entry) -> list[Reader]:
    """For the entry's reviewers. Those still to be told come first. Memories are only counted."""
    entry = entry_to_review(actor, entry)
    retracted = set(entry.versions.filter(retractions__isnull=False).values_list("pk", flat=True))
    echoes = Origin.objects.filter(document__in=entry.versions.values("pk")).values_list(
        "memory__owner", "memory__agent"
    )
    written = {agent or owner: count for owner, agent, count in echoes.annotate(count=Count("memory", distinct=True))}
    by_reader = defaultdict(list)
    for row in (
        Exposure.objects.filter(version__entry=entry)
        .select_related("member", "agent", "version")
        .defer("version__body")
    ):
        by_reader[row.reader].append(row)
    readers = [
        Reader(
            rows[0].member,
            rows[0].agent,
            rows,
            [row for row in rows if row.version_id in retracted],
            written.get(pk, 0),
        )
        for pk, rows in by_reader.items()
    ]
    return sorted(readers, key=lambda reader: (reader.told or not reader.retracted, reader.first_served_at))


@dataclass(frozen=True)
class Use:
    times: int
    readers: int


def use_of(entry: Entry | UUID) -> Use:
    use = Exposure.objects.filter(version__entry=entry).aggregate(
        times=Sum("times"), readers=Count("reader", distinct=True)
    )
    return Use(use["times"] or 0, use["readers"])


def forget_sessions(member: Member) -> None:
    """Leave one row, with no session's name, for each version that a member or one of their agents has had."""
    theirs = Exposure.objects.filter(member=member)
    folded: dict[tuple[UUID, UUID], Exposure] = {}
    for row in theirs.order_by("-last_at").iterator():
        latest = folded.setdefault((row.reader, row.version_id), row)
        if latest is row:
            latest.session, latest.session_told_at = "", None
        else:
            latest.first_at, latest.times = min(latest.first_at, row.first_at), latest.times + row.times
    theirs.delete()
    Exposure.objects.bulk_create(folded.values(), batch_size=1000)
