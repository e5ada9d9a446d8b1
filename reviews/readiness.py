"""Where a promotion stands: who has signed, who still could, and what else holds it back."""

from dataclasses import dataclass
from functools import cached_property
from uuid import UUID

from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from governance.actors import Actor
from governance.errors import Conflict, Forbidden, Refusal
from governance.models import Member, Right, Role, Team, TeamMembership, Via
from knowledge.models import Collection, Entry
from knowledge.rules import Rule
from reviews.evidence import Evidence, evidence_of
from reviews.models import Doubt, ModelCheck, Promotion, ReviewPolicy, SignOff, Waiver
from reviews.revisions import stale_base
from reviews.tally import People, Tally


@dataclass(frozen=True)
class Readiness:
    """Each part is read once, when first asked for, so make a new one after a change."""

    promotion: Promotion

    @cached_property
    def policy(self) -> ReviewPolicy:
        return ReviewPolicy.objects.get()

    @cached_property
    def signoffs(self) -> list[SignOff]:
        return list(self.promotion.current.signoffs.select_related("member"))

    @property
    def accepted(self) -> list[SignOff]:
        """The sign-offs that came by a way which today's policy takes."""
        return [each for each in self.signoffs if each.via == Via.CONSOLE or not self.policy.browser_only]

    @cached_property
    def evidence(self) -> Evidence:
        return evidence_of(self.promotion)

    @cached_property
    def contributors(self) -> People:
        # Sources are always the proposer's own memories.
        editors = self.promotion.revisions.exclude(author=None).values_list("author", flat=True)
        return frozenset({self.promotion.proposer_id, *editors})

    @cached_property
    def waiver(self) -> Waiver | None:
        waivers = self.promotion.current.waivers.filter(member__role=Role.ADMIN, member__is_active=True)
        return waivers.select_related("member").first()

    @cached_property
    def tallies(self) -> list[Tally]:
        return [self._tally(rule, target) for rule, target in self.promotion.binding_rules]

    @property
    def rules(self) -> list[Rule]:
        return [tally.rule for tally in self.tallies]

    @cached_property
    def counted(self) -> list[SignOff]:
        return [each for each in self.signoffs if any(each.member_id in tally.counted for tally in self.tallies)]

    def has_signed(self, member: Member) -> bool:
        return any(signoff.member_id == member.pk for signoff in self.accepted)

    @cached_property
    def could_sign(self) -> list[Member]:
        eligible = {pk for tally in self.tallies if tally.signoffs_missing for pk in tally.eligible - tally.signers}
        for doubt in self.unseconded:
            eligible |= {pk for tally in self.tallies for pk in tally.eligible if pk != doubt.resolved_by_id}
        return list(Member.objects.filter(pk__in=eligible).order_by("name")) if eligible else []

    @cached_property
    def doubts(self) -> list[Doubt]:
        return list(self.promotion.doubts.all())

    @cached_property
    def blocking_doubts(self) -> list[Doubt]:
        return [doubt for doubt in self.doubts if doubt.blocking and not doubt.is_resolved]

    @cached_property
    def unseconded(self) -> list[Doubt]:
        """Blocking doubts that a contributor answered, until someone else signs with the answer before them."""
        if not self.promotion.is_open or not any(rule.needs_a_second_person for rule in self.rules):
            return []
        return [
            doubt
            for doubt in self.doubts
            if doubt.is_own_answer
            and not any(doubt.pk in each.answers and each.member_id != doubt.resolved_by_id for each in self.counted)
        ]

    def could_second(self, member: Member) -> list[Doubt]:
        return [doubt for doubt in self.unseconded if doubt.resolved_by_id != member.pk]

    @property
    def bar_to_batch(self) -> Conflict | None:
        """Whoever signs a batch does not see the page, so it takes only what the page would add nothing to."""
        if self.blocking_doubts:
            return Conflict(_("It has a blocking doubt, so it needs a look of its own."), code="blocking_doubt")
        if self.unseconded:
            message = _("A contributor has answered a blocking doubt, so someone else has to read the answer.")
            return Conflict(message, code="unseconded_answer")
        if self.promotion.model_check == ModelCheck.PENDING:
            return Conflict(_("The entailment model has not checked it yet. Try again shortly."), code="not_checked")
        if any(each.is_trimmed or each.has_erased_words for each in self.promotion.sources.filter(is_struck=False)):
            return Conflict(_("Part of a source is held back, so it needs a look of its own."), code="trimmed_source")
        return None

    @property
    def signoffs_missing(self) -> int:
        return max(tally.signoffs_missing for tally in self.tallies)

    @property
    def places_missing(self) -> int:
        return max(tally.places_missing for tally in self.tallies)

    @property
    def is_ready(self) -> bool:
        is_signed = all(tally.is_met for tally in self.tallies)
        return is_signed and not (self.blocking_doubts or self.unseconded or self.out_of_date)

    @property
    def out_of_date(self) -> Conflict | None:
        promotion, expires_at = self.promotion, self.promotion.current.expires_at
        if promotion.entry and promotion.is_stale:
            return stale_base(promotion.entry)
        if expires_at and expires_at <= timezone.now():
            return Conflict(_("The expiry has passed. Edit it to set a new one."), code="expiry_passed")
        if (trial := promotion.current.trial) and trial.until <= timezone.now():
            return Conflict(_("The trial's date has passed. Extend the trial, or widen it."), code="trial_ended")
        return None

    @property
    def needs(self) -> list[str]:
        """What stands between it and publishing, in words."""
        if not self.promotion.is_open:
            return []
        needs = [self.out_of_date.detail] if self.out_of_date else []
        if count := len(self.blocking_doubts):
            needs.append(
                ngettext("%(count)d blocking doubt to resolve.", "%(count)d blocking doubts to resolve.", count)
                % {"count": count}
            )
        if count := len(self.unseconded):
            needs.append(
                ngettext(
                    "A sign-off from someone else, who has read a contributor's answer to %(count)d blocking doubt.",
                    "A sign-off from someone else, who has read a contributor's answers to %(count)d blocking doubts.",
                    count,
                )
                % {"count": count}
            )
        if count := self.signoffs_missing:
            needs.append(ngettext("%(count)d more sign-off.", "%(count)d more sign-offs.", count) % {"count": count})
        teams = {tally.rule.team for tally in self.tallies if tally.lacks_team}
        needs += [_("A signer from the team “%(team)s”.") % {"team": self._team_name(team)} for team in teams]
        if count := self.places_missing:
            needs.append(
                ngettext("Reproduction in %(count)d more place.", "Reproduction in %(count)d more places.", count)
                % {"count": count}
            )
        return needs

    @property
    def obstacle(self) -> str:
        """Why today's members cannot meet the rule at all, and the way out."""
        stuck = next((tally.at_best for tally in self.tallies if tally.at_best.signoffs_missing), None)
        if stuck is None or not self.promotion.is_open:
            return ""
        if stuck.lacks_team:
            cause = _("Nobody in the team “%(team)s” can sign this.") % {"team": self._team_name(stuck.rule.team)}
        elif stuck.lacks_reviewer:
            cause = _("No reviewer can sign this.")
        else:
            cause = _("The rule needs %(needed)d people, and only %(able)d can sign this.")
            cause %= {"needed": stuck.rule.signoffs, "able": len(stuck.eligible)}
        way_out = _(
            "An admin can add a reviewer or grant “review”. Or they can change the collection's rule (“single” suits "
            "one person), which holds for promotions submitted after that."
        )
        return f"{cause} {way_out}"

    def why_cannot_sign(self, actor: Actor) -> Refusal | None:
        if self.policy.browser_only and actor.via != Via.CONSOLE:
            return Forbidden(_("This workspace takes sign-offs only from the browser."), code="browser_required")
        if not any(actor.member.pk in tally.eligible for tally in self.tallies):
            if actor.member.pk in self.contributors and not all(each.rule.contributors_count for each in self.tallies):
                return Forbidden(_("You contributed to this, and its rule wants independent reviewers."))
            return Forbidden(_("You lack the “review” right. Ask a manager of the collection for it."))
        return self.out_of_date

    def _tally(self, rule: Rule, target: Collection | Entry) -> Tally:
        proposer = self.promotion.proposer
        in_team = TeamMembership.objects.filter(team=rule.team).values_list("member", flat=True) if rule.team else ()
        return Tally(
            rule=rule,
            signers=frozenset(signoff.member_id for signoff in self.accepted),
            reviewers=frozenset(Member.objects.filter(target.holders_of(Right.REVIEW)).values_list("pk", flat=True)),
            proposer=proposer.pk if target.allows(proposer, Right.PROPOSE) else None,
            contributors=frozenset() if rule.contributors_count else self.contributors,
            team=frozenset(in_team),
            places=self.evidence.reproduced_in if rule.places else 0,
            places_waived=bool(rule.places and self.waiver),
        )

    @staticmethod
    def _team_name(team: UUID | None) -> str:
        return Team.objects.filter(pk__in=[team]).values_list("name", flat=True).first() or _("a deleted team")
