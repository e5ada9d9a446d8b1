"""Changing a workspace's review policy."""

from collections.abc import Iterable

from django.db.models import Q
from django.utils.translation import gettext as _

from governance import audit
from governance.actors import Actor, team_action
from governance.console.links import page_path
from governance.errors import Forbidden
from governance.events import RightsChanged, announce
from governance.models import NoticeKind, Role, Scope, Via
from governance.notices.inbox import notify
from reviews.checks.findings import DoubtKind
from reviews.models import Doubt, ReviewPolicy
from reviews.verbs import Verb

MAX_REVIEW_DAYS = 365
MAX_FAILURE_LIMIT = 100


@team_action
def change_review_policy(
    *,
    actor: Actor,
    blocking_kinds: Iterable[DoubtKind] | None = None,
    browser_only: bool | None = None,
    review_days: int | None = None,
    notice_days: int | None = None,
    failure_limit: int | None = None,
) -> ReviewPolicy:
    """A kind that now blocks does so at once. One that no longer does still blocks where it has been raised."""
    actor.require(Scope.ADMIN)
    if browser_only is False:
        require_browser_if_policy_does(actor)
    policy = ReviewPolicy.objects.get()
    blocked, was_browser_only = set(policy.blocking_kinds), policy.browser_only
    if blocking_kinds is not None:
        policy.blocking_kinds = sorted(set(blocking_kinds))
        # A reviewer says for themselves whether their doubt blocks.
        raised = Doubt.objects.filter(kind__in=policy.blocking_kinds, raised_by=None, promotion__decided_at=None)
        raised.update(blocking=True)
    policy.browser_only = policy.browser_only if browser_only is None else browser_only
    policy.review_days = review_days or policy.review_days
    policy.notice_days = notice_days or policy.notice_days
    policy.failure_limit = failure_limit or policy.failure_limit
    policy.save()
    audit.record(
        actor,
        Verb.POLICY_CHANGED,
        policy,
        blocking_kinds=[DoubtKind(kind) for kind in policy.blocking_kinds],
        browser_only=policy.browser_only,
        review_days=policy.review_days,
        notice_days=policy.notice_days,
        failure_limit=policy.failure_limit,
    )
    if blocked - set(policy.blocking_kinds) or was_browser_only > policy.browser_only:
        to, path = Q(role__in=[Role.ADMIN, Role.REVIEWER]), page_path(actor, "collections")
        notify(actor, NoticeKind.RULE_LOOSENED, policy, path=path, to=to, is_public=True)
    announce(RightsChanged(actor))
    return policy


def require_browser_if_policy_does(actor: Actor) -> None:
    """For anything that could stand in for a sign-off, or lift the need for the browser."""
    if actor.via != Via.CONSOLE and ReviewPolicy.objects.get().browser_only:
        raise Forbidden(_("In this workspace, this can be done only in the browser."), code="browser_required")
