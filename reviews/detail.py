"""A promotion as one reader may see it. The review page and the REST routes both show this, and nothing else."""

from dataclasses import dataclass
from functools import cached_property

from django.db.models import Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from governance.actors import Actor
from governance.errors import NotFound
from governance.models import Member, Right
from inference.language_model import Failure
from knowledge.diffs import Diff, Fact, compare
from knowledge.models import Collection, Entry, Version
from recall.delivery.reads import in_reach_of_agent
from recall.delivery.receipts import record_delivery
from recall.library.track_record import TrackRecord, outcomes_of, track_record
from recall.models import Channel, Outcome
from reviews.actions.auto_publishing import score_of
from reviews.actions.permissions import is_proposer
from reviews.checks.neighbours import NearEntry, nearest_entries
from reviews.models import (
    Artifact,
    Comment,
    CommentKind,
    Doubt,
    ModelCheck,
    Promotion,
    Reproduction,
    Revision,
    SignOff,
    Source,
    Stage,
    Status,
    Visit,
)
from reviews.quality_score import Score
from reviews.readiness import Readiness
from reviews.statements import Heading, Statement, by_anchor, outline

_MODEL_FAILURES = {
    Failure.SLOW: _("it took too long"),
    Failure.UNREACHABLE: _("it could not be reached"),
    Failure.BUSY: _("it was busy"),
    Failure.REFUSED: _("it refused the request"),
    Failure.MALFORMED: _("its answer was malformed or cited a source that does not exist"),
}


@dataclass(frozen=True)
class StatementDetail:
    """A statement, with what it rests on and what is held against it."""

    statement: Statement
    anchor: str
    sources: list[Source]
    doubts: list[Doubt]

    @property
    def marks(self) -> list[str]:
        return [doubt.words for doubt in self.doubts]


@dataclass(frozen=True)
class SourceDetail:
    """A source, with the words in it that the draft has dropped or that raise some other doubt."""

    source: Source
    marks: list[str]


class PromotionDetail:
    def __init__(self, actor: Actor, promotion: Promotion) -> None:
        """Opening one leaves a receipt if it shows the text of a version."""
        self.actor = actor
        self.promotion = promotion
        self.revision = promotion.current
        # The reviewers of a move may not be able to read the entry where it is now.
        can_read_entry = promotion.entry is not None and promotion.entry.allows(actor.member, Right.VIEW)
        self.base = promotion.base if can_read_entry else None
        if self.base:
            self.base.hide_secrets()
        self.readiness = Readiness(promotion)
        self.shows_text = actor.is_person or self._is_in_reach_of_agent()
        if self.shows_text:
            record_delivery(actor, filter(None, [self.base, self._published_by_others()]), Channel.REVIEW)

    def _is_in_reach_of_agent(self) -> bool:
        """What is out of service is out of an agent's reach, by this way as by any other."""
        promotion, entry = self.promotion, self.promotion.entry
        if entry is None:
            return True
        drawn_from = Q(number__in=promotion.revisions.values("base_version")) | Q(pk__in=[promotion.version_id])
        retracted = entry.versions.filter(drawn_from, retractions__isnull=False)
        return in_reach_of_agent(self.actor, entry.current) and not retracted.exists()

    def _published_by_others(self) -> Version | None:
        """Someone who proposed or signed a text is not being served it when they see their own promotion."""
        version = self.promotion.version
        had_a_hand = [str(self.promotion.proposer_id), *(signer["id"] for signer in version.signers)] if version else []
        return None if str(self.actor.caller_id) in had_a_hand else version

    @cached_property
    def track_record(self) -> TrackRecord | None:
        return track_record(outcomes_of(self.base)) if self.base else None

    @cached_property
    def outcomes(self) -> list[Outcome]:
        """The latest reports on the version that this changes, for those who may read them."""
        if self.base is None:
            return []
        return list(
            Outcome.objects.visible_to(self.actor).filter(pk__in=outcomes_of(self.base)).order_by("-created_at")[:20]
        )

    @cached_property
    def sources(self) -> list[Source]:
        return list(self.promotion.sources.filter(is_private=False))

    @cached_property
    def reproductions(self) -> list[Reproduction]:
        return list(self.promotion.reproductions.select_related("member"))

    @cached_property
    def doubts(self) -> list[Doubt]:
        """Open and blocking first. One that names an entry or a draft which this reader cannot see does not name it."""
        if not (self.shows_text and self.readiness.doubts):
            return []
        doubts = list(self.promotion.doubts.select_related("source", "entry__current", "raised_by", "resolved_by"))
        rivals = [doubt.rival_id for doubt in doubts if doubt.rival_id]
        seen = Promotion.objects.visible_to(self.actor).in_bulk(rivals) if rivals else {}
        named = [doubt.entry_id for doubt in doubts if doubt.entry_id]
        readable = Entry.objects.visible_to(self.actor).in_bulk(named) if named else {}
        numbers = {part.key: part.number for part in reversed(self._parts) if isinstance(part, Statement)}
        for doubt in doubts:
            doubt.statement_number = numbers.get(doubt.statement)
            doubt.awaits_second, doubt.rival = doubt in self.readiness.unseconded, seen.get(doubt.rival_id)
            if doubt.entry_id and doubt.entry_id not in readable:
                doubt.entry, doubt.note = None, "…"
        return sorted(doubts, key=lambda doubt: (doubt.is_resolved, not doubt.blocking))

    @cached_property
    def exhibits(self) -> list[SourceDetail]:
        unresolved = [doubt for doubt in self.doubts if not doubt.is_resolved or doubt.awaits_second]
        return [SourceDetail(each, [d.words for d in unresolved if d.source_id == each.pk]) for each in self.sources]

    @cached_property
    def general_doubts(self) -> list[Doubt]:
        """The open ones that point at no one statement."""
        placed = {doubt for claim in self.claims for doubt in claim.doubts}
        return [doubt for doubt in self.doubts if not doubt.is_resolved and doubt not in placed]

    @cached_property
    def resolved_doubts(self) -> list[Doubt]:
        return [doubt for doubt in self.doubts if doubt.is_resolved and not doubt.awaits_second]

    @cached_property
    def unseconded(self) -> list[Doubt]:
        return [doubt for doubt in self.doubts if doubt.awaits_second]

    @cached_property
    def signoffs(self) -> list[SignOff]:
        for signoff in self.readiness.signoffs:
            signoff.counts = not self.promotion.is_open or signoff in self.readiness.counted
        return self.readiness.signoffs

    @cached_property
    def _parts(self) -> list[Heading | Statement]:
        return list(outline(self.revision.body if self.shows_text else ""))

    @cached_property
    def outline(self) -> list[Heading | StatementDetail]:
        sources = {str(source.pk): source for source in self.sources}
        listed = [part for part in self._parts if isinstance(part, Statement)]
        anchors = {statement.number: anchor for anchor, statement in by_anchor(listed).items()}
        return [
            part
            if isinstance(part, Heading)
            else StatementDetail(
                part,
                anchors[part.number],
                [sources[pk] for pk in dict.fromkeys(self.revision.citations.get(part.key, ())) if pk in sources],
                [doubt for doubt in self.doubts if doubt.statement == part.key and not doubt.is_resolved],
            )
            for part in self._parts
        ]

    @cached_property
    def claims(self) -> list[StatementDetail]:
        return [part for part in self.outline if isinstance(part, StatementDetail)]

    @property
    def comments(self) -> QuerySet[Comment]:
        comments = self.promotion.comments.select_related("member")
        return comments if self.shows_text else comments.none()

    @property
    def changes_asked_for(self) -> Comment | None:
        return self.comments.filter(kind=CommentKind.CHANGES_REQUESTED).last()

    @cached_property
    def score(self) -> Score:
        return score_of(self.readiness)

    @cached_property
    def _every_artifact(self) -> list[Artifact]:
        return list(self.promotion.artifacts.all())

    @cached_property
    def artifacts(self) -> list[Artifact]:
        """The latest of each stage."""
        return list({artifact.stage: artifact for artifact in self._every_artifact}.values())

    @cached_property
    def drafted_by(self) -> str | None:
        """The language model's name, "" for the sources' own sentences, or None for typed text."""
        return next((each.data["model"] for each in self.artifacts if each.stage == Stage.DRAFT), None)

    @cached_property
    def notices(self) -> list[str]:
        sentences = {
            Stage.DRAFT: _(
                "The language model did not write this draft (%(why)s), so it is the sources' own sentences."
            ),
            Stage.CHECK: _("The critic did not check this draft (%(why)s)."),
        }
        failures = [
            sentences[Stage(artifact.stage)] % {"why": _MODEL_FAILURES[Failure(failure)]}
            for artifact in self._every_artifact
            if (failure := artifact.data.get("model_failure"))
        ]
        is_unchecked = self.promotion.model_check != ModelCheck.DONE
        is_waiting = self.promotion.status in (Status.DRAFT, Status.IN_REVIEW)
        return [*failures, *([self.promotion.get_model_check_display()] if is_unchecked and is_waiting else [])]

    @cached_property
    def readers(self) -> list[Member]:
        """Who will be able to read it, with all their agents, once it is published."""
        return list(Member.objects.filter(self.promotion.target.holders_of(Right.VIEW)).order_by("name"))

    @cached_property
    def nearest(self) -> list[NearEntry]:
        if not self.revision.body:
            return []
        collections = list(Collection.objects.where(self.actor.member, may=Right.VIEW))
        return nearest_entries(self.revision, collections, besides=self.promotion.entry_id)

    @property
    def revisions(self) -> QuerySet[Revision]:
        """The proposer's private drafts are theirs alone."""
        shown = Q() if is_proposer(self.actor, self.promotion) else Q(is_submitted=True)
        revisions = self.promotion.revisions.filter(shown).select_related("author", "collection")
        return revisions if self.shows_text else revisions.none()

    def diff(self, since: int | None = None) -> Diff | None:
        """Against an earlier revision, or with none named, against the version that this changes."""
        if since is None:
            return compare(self.base, self.revision) if self.base and self.shows_text else None
        earlier = self.revisions.filter(number=since).first()
        if earlier is None:
            raise NotFound(_("There is no such %(thing)s.") % {"thing": Revision._meta.verbose_name})
        return compare(earlier, self.revision, more=_placement)

    def mark_seen(self) -> int | None:
        """Note that the reader has seen this revision. Returns the one that they saw last time, if it was another."""
        if not self.actor.is_person:
            return None
        visit, _created = Visit.objects.get_or_create(
            promotion=self.promotion, member=self.actor.member, defaults={"revision": self.revision.number}
        )
        last = visit.revision
        if last == self.revision.number:
            return None
        visit.revision = self.revision.number
        visit.save()
        return last if self.revisions.filter(number=last).exists() else None


def _placement(revision: Revision) -> list[Fact]:
    """What a sign-off binds to besides the content: where it goes, for how long, and on top of which version."""
    expiry = revision.expires_at and timezone.localtime(revision.expires_at).isoformat(timespec="minutes")
    facts = [
        Fact("collection", _("Collection"), revision.collection.slug),
        Fact("expires_at", _("Expires"), expiry)
        if expiry
        else Fact("term_days", _("Term, in days"), revision.term_days),
    ]
    if revision.base_version:
        facts.append(Fact("base_version", _("Based on version"), revision.base_version))
    return facts
