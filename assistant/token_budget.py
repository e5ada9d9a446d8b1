"""The workspace's tokens for the day."""

from datetime import date, datetime, time, timedelta

from django.db.models import F
from django.utils import timezone

from assistant.models import AskPolicy, Shortfall, Spending
from governance.errors import TooMany
from governance.models import Workspace
from governance.tenancy import workspace_scope


def spent_today(workspace: Workspace) -> int:
    return Spending.objects.filter(day=_today(workspace)).values_list("tokens", flat=True).first() or 0


def has_tokens_left(workspace: Workspace) -> bool:
    cap = AskPolicy.current().daily_tokens
    return cap is None or spent_today(workspace) < cap


def require_tokens_left(workspace: Workspace) -> None:
    if not has_tokens_left(workspace):
        midnight = datetime.combine(_today(workspace) + timedelta(days=1), time(), workspace.zone)
        wait = (midnight - timezone.now()).total_seconds()
        raise TooMany(Shortfall.OUT_OF_TOKENS.label, retry_after=wait, code="out_of_tokens")


def spend_tokens(workspace: Workspace, tokens: int) -> None:
    """In a transaction of its own: they are spent even if the run was stopped meanwhile."""
    with workspace_scope(workspace.pk):
        day, _is_new = Spending.objects.get_or_create(day=_today(workspace))
        Spending.objects.filter(pk=day.pk).update(tokens=F("tokens") + tokens)


def _today(workspace: Workspace) -> date:
    return timezone.localdate(timezone=workspace.zone)
