"""The list behind each number. An admin's role opens no text, so a row that is not theirs to read is left unnamed."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from django.db import models
from django.db.models import F, QuerySet, Subquery
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from dashboard.health.counts import Breakdown, Figure, Part, Period
from dashboard.health.figures import Figures, readers_not_told
from dashboard.needs import title_of_conflict
from governance.actors import Actor
from governance.console.links import page_path
from governance.errors import NotFound
from governance.jobs import runner
from governance.models import Job, Member, Right, Scope
from knowledge.models import Conflict, Entry, Retraction
from memory.models import Memory
from recall.models import Delivery, Receipt
from reviews.models import Promotion, SignOff


@dataclass(frozen=True)
class Row:
    title: str
    path: str | None
    facts: Sequence[str] = ()
    at: datetime | None = None
    until: datetime | None = None
    status: tuple[str, str] | None = None  # Its value and its label.


@dataclass(frozen=True)
class Listing:
    actor: Actor
    figure: Figure | Breakdown
    part: Part

    @property
    def is_of_period(self) -> bool:
        return self.figure.name in Figures.OF_THE_PERIOD

    @property
    def counted(self) -> QuerySet[Any]:
        return self.figure.rows.filter(self.part.where)

    @property
    def rows(self) -> QuerySet[Any]:
        """For a private part, these are `name` and `count` for each member."""
        if self.part.is_private:
            owner = _OWNERS[self.counted.model]
            members = self.counted.values(whose=F(owner), name=F(f"{owner}__name"))
            counts: QuerySet[Any] = members.annotate(count=models.Count("*")).order_by("-count", "name", "whose")
            return counts
        related, order, _describe = _SHAPES[self.counted.model]
        return self.counted.select_related(*related).order_by(order, "pk")

    def described(self, rows: Sequence[Any]) -> list[Row]:
        return list(_SHAPES[self.counted.model][-1](self.actor, rows))


def listing_of(period: Period, name: str, part: str) -> Listing:
    actor = period.actor
    actor.require(Scope.ADMIN)
    figure: Figure | Breakdown | None = getattr(Figures(period), name) if name in Figures.NAMES else None
    if isinstance(figure, Breakdown) and figure.rows.model is Delivery:
        entry = Entry.objects.where(actor.member, may=Right.REVIEW).find(part)
        return Listing(actor, figure, figure.part(entry.pk, entry.current.title, is_private=True))
    if isinstance(figure, Breakdown):
        member = Member.objects.visible_to(actor).find(part)
        return Listing(actor, figure, figure.part(member.pk, member.name))
    if figure and (found := next((each for each in figure.parts if each.name == part), None)):
        return Listing(actor, figure, found)
    raise NotFound(_("Health has no such list."))


def _entries(actor: Actor, entries: Sequence[Entry]) -> Iterator[Row]:
    titles = Entry.objects.visible_to(actor).filter(pk__in=[entry.pk for entry in entries]).titles()
    for entry in entries:
        if entry.pk not in titles:
            yield Row(_("An entry that you cannot read"), None, [entry.collection.name])
            continue
        path, status = page_path(actor, "entry", entry.pk), (entry.status_now.value, str(entry.status_now.label))
        facts = [entry.collection.name, entry.owner.name]
        yield Row(titles[entry.pk], path, facts, until=entry.current.expires_at, status=status)


def _promotions(actor: Actor, promotions: Sequence[Promotion]) -> Iterator[Row]:
    titles = Promotion.objects.visible_to(actor).filter(pk__in=[each.pk for each in promotions]).titles()
    for each in promotions:
        if each.pk not in titles:
            # A draft may have been aimed at another collection since reviewers saw it.
            collection = [each.current.collection.name] if each.submitted_at else []
            yield Row(_("A promotion that you cannot read"), None, collection)
            continue
        path, status = page_path(actor, "promotion", each.pk), (each.status, each.get_status_display())
        facts = [each.current.collection.name, each.proposer.name]
        yield Row(titles[each.pk], path, facts, at=each.decided_at or each.submitted_at, status=status)


def _sign_offs(actor: Actor, sign_offs: Sequence[SignOff]) -> Iterator[Row]:
    return _promotions(actor, [each.revision.promotion for each in sign_offs])


def _conflicts(actor: Actor, conflicts: Sequence[Conflict]) -> Iterator[Row]:
    readable = Conflict.objects.visible_to(actor).in_bulk([each.pk for each in conflicts])
    for each in conflicts:
        if each.pk in readable:
            yield Row(title_of_conflict(each), page_path(actor, "conflict", each.pk), at=each.created_at)
        else:
            yield Row(_("A conflict with an entry that you cannot read"), None)


def _retractions(actor: Actor, retractions: Sequence[Retraction]) -> Iterator[Row]:
    readers = readers_not_told().values("version").annotate(count=models.Count("reader", distinct=True)).values("count")
    shown = Retraction.objects.filter(pk__in=[each.pk for each in retractions])
    waiting = dict(shown.values_list("pk", Subquery(readers)))
    entries = Entry.objects.filter(pk__in=shown.values("version__entry"))
    readable, reviewed = entries.visible_to(actor).titles(), entries.where(actor.member, may=Right.REVIEW).titles()
    for each in retractions:
        version, count = each.version, waiting[each.pk] or 0
        fact = ngettext("%(count)d reader has not been told", "%(count)d readers have not been told", count)
        facts = [version.entry.collection.name, fact % {"count": count}]
        if version.entry_id in readable:
            path = page_path(actor, "exposure" if version.entry_id in reviewed else "entry", version.entry_id)
            yield Row(f"{version.title} (v{version.number})", path, facts, at=each.created_at)
        else:
            yield Row(_("An entry that you cannot read"), None, facts)


def _jobs(actor: Actor, failed: Sequence[Job]) -> Iterator[Row]:
    readable = Job.objects.visible_to(actor).in_bulk([job.pk for job in failed])
    for job in failed:
        label = str(runner.kinds[job.kind].label)
        if job.pk in readable:
            yield Row(label, page_path(actor, "job", job.pk), [job.error], at=job.finished_at)
        else:
            yield Row(label, None, [_("A member's own work, which only they can open and try again")])


_OWNERS = {Memory: "owner", Promotion: "proposer", Receipt: "member", Delivery: "receipt__member"}

# What to fetch with each kind of row, what to order by, and how to word it.
_SHAPES: dict[type[models.Model], tuple[list[str], str, Callable[[Actor, Sequence[Any]], Iterator[Row]]]] = {
    Entry: (["current", "collection", "owner"], "current__expires_at", _entries),
    Promotion: (["current__collection", "proposer"], "-submitted_at", _promotions),
    SignOff: (["revision__promotion__current__collection", "revision__promotion__proposer"], "-created_at", _sign_offs),
    Conflict: (["first__current", "second__current"], "created_at", _conflicts),
    Retraction: (["version__entry__collection"], "created_at", _retractions),
    Job: ([], "-created_at", _jobs),
}
