"""A new workspace's way to its first recall. Nothing is stored: each step is read from what has really happened."""

from dataclasses import dataclass

from django.utils.translation import gettext as _

from accounts.models import Invitation
from accounts.models import Status as InvitationStatus
from governance.actors import Actor
from governance.console.links import page_path
from governance.models import Key, Member
from governance.sweeps.rules import days_ago
from knowledge.models import Collection, Version
from recall.models import Channel, Delivery
from reviews.models import Promotion, Status
from reviews.readiness import Readiness


@dataclass(frozen=True)
class Step:
    name: str
    title: str
    why: str
    is_done: bool
    action: str  # Empty while there is nothing for it to act on.
    path: str


def checklist_for(actor: Actor) -> list[Step]:
    """Empty once a recall has served signed-off knowledge."""
    if actor.workspace.delete_at or _has_recalled(actor):
        return []
    is_published = Version.objects.exists()
    under_way = Promotion.objects.visible_to(actor).open().order_by("created_at")
    return [
        *([_invite(actor, is_published)] if actor.is_admin else []),
        _connect(actor),
        _propose(actor, is_published, draft=under_way.exclude(status=Status.IN_REVIEW).first()),
        _sign_off(actor, is_published, waiting=under_way.filter(status=Status.IN_REVIEW).first()),
        Step(
            name="recall",
            title=_("Recall it"),
            why=_("Ask about it in your own words, here or through your agent, and see the pack that comes back."),
            is_done=False,
            action=_("Try a recall") if is_published else "",
            path=page_path(actor, "playground"),
        ),
    ]


def _has_recalled(actor: Actor) -> bool:
    # Receipts are deleted in time, which must not make an old workspace new again.
    return (
        Delivery.objects.filter(version__isnull=False, receipt__channel=Channel.PACK).exists()
        or Version.objects.filter(created_at__lt=days_ago(actor.workspace.receipt_days)).exists()
    )


def has_company(actor: Actor) -> bool:
    return (
        Member.objects.active().exclude(pk=actor.member.pk).exists()
        or Invitation.objects.having(InvitationStatus.SENDING, InvitationStatus.OPEN).exists()
    )


def _invite(actor: Actor, is_published: bool) -> Step:
    is_alone = not has_company(actor)
    works_alone = is_alone and Collection.objects.filter(rule_data__signoffs=1).exists()
    return Step(
        name="invite",
        title=_("You work alone, so your own sign-off is enough") if works_alone else _("Invite someone"),
        why=_("A lesson reaches the team when two people sign it off. Working alone, you can make one enough."),
        is_done=not is_alone or works_alone or is_published,
        action=_("Invite a reviewer"),
        path=page_path(actor, "invitations"),
    )


def _connect(actor: Actor) -> Step:
    return Step(
        name="connect",
        title=_("Connect an agent"),
        why=_("It remembers in private, and recalls what the team has signed off."),
        is_done=Key.objects.in_force().filter(agent__owner=actor.member).exists(),
        action=_("Make its key"),
        path=page_path(actor, "keys"),
    )


def _propose(actor: Actor, is_published: bool, draft: Promotion | None) -> Step:
    return Step(
        name="propose",
        title=_("Propose a lesson"),
        why=_("Write down one thing that every agent here should know, and submit it."),
        is_done=is_published or Promotion.objects.filter(status=Status.IN_REVIEW).exists(),
        action=_("Finish your draft") if draft else _("Propose an entry"),
        path=page_path(actor, "promotion", draft.pk) if draft else page_path(actor, "write"),
    )


def _sign_off(actor: Actor, is_published: bool, waiting: Promotion | None) -> Step:
    why = _("It is published at the moment when its collection's rule is met.")
    if waiting and not is_published:
        why = _what_holds_it_back(Readiness(waiting))
    return Step(
        name="sign_off",
        title=_("Sign it off"),
        why=why,
        is_done=is_published,
        action=_("Open the review") if waiting else "",
        path=page_path(actor, "promotion", waiting.pk) if waiting else page_path(actor, "queue"),
    )


def _what_holds_it_back(readiness: Readiness) -> str:
    if not readiness.obstacle:
        return " ".join([_("Still needed:"), *readiness.needs])
    todays_rule = readiness.tallies[0]
    if todays_rule.at_best.signoffs_missing:
        return readiness.obstacle
    return _("It is bound to the rule that it was submitted under. Ask for changes on it, then submit it again.")
