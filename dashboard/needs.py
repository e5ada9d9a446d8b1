"""What needs one person, and why. The most pressing kind comes first."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import partial
from typing import Any
from uuid import UUID

from django.db.models import Case, Exists, F, OuterRef, Prefetch, Q, QuerySet, TextChoices, When
from django.utils import formats, timezone
from django.utils.text import Truncator
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy, ngettext

from assistant.models import Call, CallStatus
from governance.actors import Actor
from governance.console import time_zones
from governance.console.links import page_path
from governance.models import Right, Scope
from knowledge.models import Conflict, Entry
from memory.models import Memory
from recall.delivery.corrections import pending_corrections
from recall.models import Outcome, OutcomeStatus, Result
from recall.pack.items import Correction
from reviews.models import Comment, CommentKind, Promotion, Status
from reviews.suggestions import suggestions_for
from reviews.views.queue import promotions_in

SHOWN = 5
SUGGESTIONS_SHOWN = 3
# Grouping compares them in pairs, and everyone lands here. The suggestions' own page looks further back.
LATEST_MEMORIES = 50
EXPIRY_DAYS = 30
LONGEST_COMMENT = 200


class Kind(TextChoices):
    CORRECTIONS = "corrections", gettext_lazy("Retracted since you read it")
    CALLS = "calls", gettext_lazy("Calls to confirm")
    REVIEWS = "reviews", gettext_lazy("Waiting for your sign-off")
    DRAFTS = "drafts", gettext_lazy("Your drafts")
    EXPIRING = "expiring", gettext_lazy("Your entries that expire soon")
    FLAGGED = "flagged", gettext_lazy("Your memories that came from a retracted entry")
    REPORTS = "reports", gettext_lazy("Reports to read")
    CONFLICTS = "conflicts", gettext_lazy("Conflicts to settle")
    SUGGESTIONS = "suggestions", gettext_lazy("Worth promoting")


@dataclass(frozen=True)
class Need:
    id: UUID
    title: str
    why: str
    path: str | None
    flag: str = ""  # A word or two, if it is pressing.
    due_at: datetime | None = None
    version_id: UUID | None = None  # What a correction is acknowledged by.


@dataclass(frozen=True)
class Needs:
    """Of one kind: how many there are, the first few, and the page that has the rest."""

    kind: Kind
    count: int
    items: list[Need]
    path: str | None


def needs_of(actor: Actor) -> list[Needs]:
    actor.require_person()
    actor.require(Scope.RECALL)
    finders = (_corrections, _calls, _reviews, _drafts, _expiring, _flagged, _reports, _conflicts, _suggestions)
    return [needs for find in finders if (needs := find(actor)).count]


def _first_of(kind: Kind, rows: QuerySet[Any], describe: Callable[[Any], Need], path: str) -> Needs:
    count = rows.count()
    return Needs(kind, count, [describe(row) for row in rows[:SHOWN]] if count else [], path)


def _corrections(actor: Actor) -> Needs:
    def describe(each: Correction) -> Need:
        need = partial(Need, each.id, version_id=each.version_id)
        if each.title is None:
            return need(_("An entry that you can no longer read"), _("Do not rely on it."), None)
        return need(f"{each.title} (v{each.version})", each.reason or "", page_path(actor, "entry", each.id))

    items = [*map(describe, pending_corrections(actor))]
    return Needs(Kind.CORRECTIONS, len(items), items, None)


def _calls(actor: Actor) -> Needs:
    def describe(call: Call) -> Need:
        why = _("Ask wants to call %(tool)s, and waits for you.") % {"tool": call.name}
        return Need(call.pk, _short(call.run.question), why, page_path(actor, "conversation", call.run_id))

    rows = Call.objects.visible_to(actor).filter(status=CallStatus.WAITING).select_related("run")
    return _first_of(Kind.CALLS, rows.order_by("-created_at"), describe, page_path(actor, "ask"))


def _reviews(actor: Actor) -> Needs:
    def describe(promotion: Promotion) -> Need:
        why, path = " ".join(_why_it_waits(actor, promotion)), page_path(actor, "promotion", promotion.pk)
        flag = _("overdue") if promotion.is_overdue else ""
        return Need(promotion.pk, promotion.current.title, why, path, flag, promotion.due_at)

    is_theirs = Q(due_at__lt=timezone.now()) | Q(assignee=actor.member)
    waiting = promotions_in("waiting", actor).filter(status=Status.IN_REVIEW).with_counts()
    rows = waiting.order_by(Case(When(is_theirs, then=0), default=1), F("due_at").asc(nulls_last=True), "created_at")
    return _first_of(Kind.REVIEWS, rows, describe, page_path(actor, "queue"))


def _why_it_waits(actor: Actor, promotion: Promotion) -> Iterator[str]:
    if promotion.re_review:
        yield promotion.get_re_review_display()
    elif promotion.proposer == actor.member:
        yield _("You submitted it, and have not signed it.")
    else:
        yield _("%(name)s proposes it for %(collection)s.") % {
            "name": promotion.proposer.name,
            "collection": promotion.current.collection.name,
        }
    if promotion.assignee == actor.member:
        yield _("It is assigned to you.")
    if promotion.has_answer_to_read:
        yield _("A contributor has answered a blocking doubt, so someone else has to read the answer.")
    if count := promotion.blocking_count:
        yield ngettext("%(count)d blocking doubt to resolve.", "%(count)d blocking doubts to resolve.", count) % {
            "count": count
        }


def _drafts(actor: Actor) -> Needs:
    def describe(promotion: Any) -> Need:
        flag = ""
        if promotion.status == Status.FAILED:
            why, flag = _("Nothing was lost. Trying again resumes at the stage that failed."), _("failed")
        elif asked := next(iter(promotion.asked), None):
            why = _("%(name)s asked for changes: “%(comment)s”")
            why, flag = why % {"name": asked.member.name, "comment": _short(asked.text)}, _("changes requested")
        elif promotion.agent:
            why = _("Your agent %(name)s opened it. Only you can submit it.") % {"name": promotion.agent.name}
        else:
            why = _("Only you can see it until you submit it.")
        title = promotion.current.title or _("Untitled")
        return Need(promotion.pk, title, why, page_path(actor, "promotion", promotion.pk), flag)

    asked = Comment.objects.filter(kind=CommentKind.CHANGES_REQUESTED)
    rows = (
        promotions_in("mine", actor)
        .filter(status__in=[Status.DRAFT, Status.FAILED])
        .select_related("agent")
        .prefetch_related(Prefetch("comments", asked.select_related("member").order_by("-created_at"), "asked"))
        .order_by(Exists(asked.filter(promotion=OuterRef("pk"))).desc(), "-created_at")
    )
    return _first_of(Kind.DRAFTS, rows, describe, f"{page_path(actor, 'queue')}?tab=mine")


def _expiring(actor: Actor) -> Needs:
    def describe(entry: Any) -> Need:
        ends = entry.current.expires_at
        why = [_("Agents get it until %(day)s.") % {"day": formats.date_format(time_zones.last_day(ends))}]
        why += [_("Its re-review is under way.")] if entry.is_under_review else []
        flag = _("this week") if ends < now + timedelta(weeks=1) else ""
        return Need(entry.pk, entry.current.title, " ".join(why), page_path(actor, "entry", entry.pk), flag, ends)

    now = timezone.now()
    re_review = Promotion.objects.filter(entry=OuterRef("pk"), status=Status.IN_REVIEW).exclude(re_review="")
    rows = (
        Entry.objects.visible_to(actor)
        .live()
        .matching(owner=actor.member.pk, expires_before=now + timedelta(days=EXPIRY_DAYS))
        .annotate(is_under_review=Exists(re_review))
        .select_related("current")
        .order_by("current__expires_at")
    )
    path = f"{page_path(actor, 'knowledge')}?owner={actor.member.pk}&expires_before={EXPIRY_DAYS}"
    return _first_of(Kind.EXPIRING, rows, describe, path)


def _flagged(actor: Actor) -> Needs:
    def describe(memory: Memory) -> Need:
        why = _("It is not recalled unless you say that it stands by itself.")
        return Need(memory.pk, memory.title, why, page_path(actor, "memory", memory.pk))

    rows = Memory.objects.visible_to(actor).flagged().order_by("-created_at")
    return _first_of(Kind.FLAGGED, rows, describe, f"{page_path(actor, 'memories')}?status=flagged")


def _reports(actor: Actor) -> Needs:
    def describe(report: Any) -> Need:
        said = [report.member.name, report.get_result_display(), _short(report.comment)]
        path = page_path(actor, "entry-outcomes", report.version.entry_id)
        return Need(report.pk, report.version.title, " · ".join(filter(None, said)), path)

    reports = Outcome.objects.visible_to(actor).filter(status=OutcomeStatus.OPEN, version__entry__in=_reviewed(actor))
    rows = reports.exclude(result=Result.HELPED).order_by("-created_at")
    return _first_of(Kind.REPORTS, rows, describe, page_path(actor, "outcomes"))


def _conflicts(actor: Actor) -> Needs:
    def describe(conflict: Conflict) -> Need:
        why = _("Agents get both sides until it is settled.") if conflict.marked_by_id else _("A sweep noticed it.")
        return Need(conflict.pk, title_of_conflict(conflict), why, page_path(actor, "conflict", conflict.pk))

    conflicts = Conflict.objects.unsettled().filter(first__in=_reviewed(actor), second__in=_reviewed(actor))
    rows = conflicts.select_related("first__current", "second__current").order_by("status", "created_at")
    return _first_of(Kind.CONFLICTS, rows, describe, page_path(actor, "conflicts"))


def _suggestions(actor: Actor) -> Needs:
    found, promote = suggestions_for(actor, LATEST_MEMORIES), page_path(actor, "promote")
    items = [
        Need(
            each.memories[0].pk,
            each.memories[0].title,
            " ".join(each.reasons[:2]),
            f"{promote}?{'&'.join(f'memory={memory.pk}' for memory in each.memories)}",
        )
        for each in found[:SUGGESTIONS_SHOWN]
    ]
    return Needs(Kind.SUGGESTIONS, len(items), items, page_path(actor, "suggestions"))


def _short(comment: str) -> str:
    return Truncator(comment).chars(LONGEST_COMMENT)


def _reviewed(actor: Actor) -> QuerySet[Entry]:
    return Entry.objects.where(actor.member, may=Right.REVIEW)


def title_of_conflict(conflict: Conflict) -> str:
    return " ⇄ ".join(side.current.title for side in conflict.sides)
