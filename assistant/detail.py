"""Runs as their reader may see them today, with what has become of their evidence since."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from uuid import UUID

from django.db.models import TextChoices, prefetch_related_objects
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from assistant.models import Call, CallStatus, Evidence, Gap, Run, Shortfall, Status, Step, StepKind
from governance.actors import Actor
from governance.console.links import page_url
from knowledge import help as builtin
from knowledge.models import Entry, Version
from knowledge.models import Status as EntryStatus
from memory.models import Memory
from memory.models import Status as MemoryStatus
from recall.delivery.corrections import corrections_of
from recall.pack.items import Correction, ItemType, Role


class CitationStatus(TextChoices):
    LIVE = "live", _("live")
    SUPERSEDED = "superseded", _("has a newer version")
    EXPIRED = "expired", _("expired")
    RETRACTED = "retracted", _("retracted")
    WITHDRAWN = "withdrawn", _("out of service")
    CLOSED = "closed", _("no longer open to you")


@dataclass(frozen=True, kw_only=True)
class Citation:
    number: int
    id: UUID
    type: ItemType
    role: Role
    standing: CitationStatus
    title: str | None = None
    version: int | None = None
    link: str | None = None


@dataclass(frozen=True)
class StepDetail:
    step: Step
    text: str
    call: Call | None


@dataclass(frozen=True)
class RunDetail:
    run: Run
    evidence: list[Citation]
    corrections: list[Correction]

    @cached_property
    def citations(self) -> list[Citation]:
        return [each for each in self.evidence if each.number in self.run.cited]

    @property
    def outdated(self) -> list[Citation]:
        """What it rests on that is no longer live. Until it has an answer, that is all of its evidence."""
        relied_on = self.citations if self.run.finished_at else self.evidence
        return [each for each in relied_on if each.standing != CitationStatus.LIVE]

    @property
    def is_withheld(self) -> bool:
        return _any_unreadable(self.citations)

    @property
    def text(self) -> str:
        """The whole answer, for a reader who looks at nothing else."""
        if self.is_withheld:
            return gettext("This answer cites something that you can no longer read. Ask again.")
        lapses = [f"[{each.number}] {each.standing.label}" for each in self.outdated if self.run.finished_at]
        caveats = "\n".join(f"- {line}" for line in [*self.run.caveats, *lapses])
        return "\n\n".join(filter(None, [self.run.get_shortfall_display(), self.run.answer, caveats]))

    @property
    def caveats(self) -> list[str]:
        return [] if self.is_withheld else self.run.caveats

    @property
    def next_question(self) -> str:
        return "" if self.is_withheld else self.run.next_question

    @property
    def waiting_call(self) -> Call | None:
        return next((call for call in self.run.calls.all() if call.status == CallStatus.WAITING), None)

    @property
    def earlier_calls_of_that_tool(self) -> list[Call]:
        waiting = self.waiting_call
        return [call for call in self.run.calls.all() if waiting and call.name == waiting.name and call.started_at]

    @cached_property
    def steps(self) -> list[StepDetail]:
        calls, is_closed = {call.step: call for call in self.run.calls.all()}, _any_unreadable(self.evidence)
        return [
            StepDetail(step, "" if is_closed and step.kind != StepKind.FAULT else step.text, calls.get(step.number))
            for step in self.run.steps.all()
        ]

    @property
    def tokens(self) -> int:
        return sum(step.tokens for step in self.run.steps.all())

    @property
    def gap(self) -> Gap | None:
        return next(iter(self.run.gaps.all()), None)

    @property
    def lacks_evidence(self) -> bool:
        return self.run.shortfall == Shortfall.NO_EVIDENCE

    @property
    def is_working(self) -> bool:
        return self.run.status == Status.WORKING

    @property
    def progress(self) -> str:
        """It changes whenever there is something new to show."""
        return "-".join([self.run.status, str(len(self.steps)), *(call.status for call in self.run.calls.all())])


def run_details(actor: Actor, runs: Sequence[Run]) -> list[RunDetail]:
    prefetch_related_objects(runs, "evidence", "steps", "calls", "gaps")
    rows = [row for run in runs for row in run.evidence.all()]
    documents = {row.document for row in rows}
    readable = _sources(actor, documents) if documents else {}
    corrections = corrections_of(actor, documents.union(*(run.corrected for run in runs)))

    def shown(run: Run) -> RunDetail:
        had = {*run.corrected, *(row.document for row in run.evidence.all())}
        evidence = [_citation(actor, row, readable.get(row.document)) for row in run.evidence.all()]
        return RunDetail(run, evidence, [each for each in corrections if each.version_id in had])

    return [shown(run) for run in runs]


def _sources(actor: Actor, documents: set[UUID]) -> dict[UUID, Version | Memory]:
    versions = Version.objects.filter(pk__in=documents, entry__in=Entry.objects.visible_to(actor))
    versions = versions.select_related("entry__current").defer("body", "entry__current__body")
    return {**versions.prefetch_related("retractions").in_bulk(), **Memory.objects.visible_to(actor).in_bulk(documents)}


def _citation(actor: Actor, row: Evidence, source: Version | Memory | None) -> Citation:
    cited = Citation(
        number=row.number, id=row.item, type=ItemType(row.type), role=Role(row.role), standing=CitationStatus.CLOSED
    )
    if article := builtin.article_or_none(row.item):
        return replace(cited, standing=CitationStatus.LIVE, title=article.title, link=page_url(actor, "help"))
    if isinstance(source, Version):
        cited = replace(cited, standing=_standing_of(source), version=source.number)
    elif source:
        standings = {MemoryStatus.ACTIVE: CitationStatus.LIVE, MemoryStatus.EXPIRED: CitationStatus.EXPIRED}
        cited = replace(cited, standing=standings.get(source.status, CitationStatus.WITHDRAWN))
    # As with entries themselves, a person can read what is out of service, marked as such. An agent cannot.
    if source and (actor.is_person or cited.standing == CitationStatus.LIVE):
        page = "entry" if isinstance(source, Version) else "memory"
        return replace(cited, title=source.title, link=page_url(actor, page, row.item))
    return cited


def _standing_of(version: Version) -> CitationStatus:
    if version.retraction:
        return CitationStatus.RETRACTED
    if not version.entry.is_live:
        return CitationStatus.EXPIRED if version.entry.status_now == EntryStatus.EXPIRED else CitationStatus.WITHDRAWN
    return CitationStatus.LIVE if version.pk == version.entry.current_id else CitationStatus.SUPERSEDED


def _any_unreadable(items: Sequence[Citation]) -> bool:
    return any(each.title is None for each in items)
