from datetime import datetime

from django.utils.translation import gettext_lazy as _

from assistant.models import Call, Gap, Run, Step
from governance.models import Workspace
from governance.sweeps.rules import days_ago, retention_rule
from governance.sweeps.secrets import holds_text
from governance.tenancy import current_workspace_id


def old_runs() -> datetime:
    """Runs are kept for as long as the events that copy them."""
    return days_ago(Workspace.objects.get(pk=current_workspace_id()).event_days)


retention_rule(
    "drop_runs",
    _("Delete old questions to Ask"),
    due=lambda: Run.objects.filter(created_at__lt=old_runs()),
    owner="member",
)
retention_rule("drop_gaps", _("Delete long-closed gaps"), due=lambda: Gap.objects.filter(closed_at__lt=old_runs()))

holds_text(Run, "question", "context", "answer", "caveats", "next_question")
holds_text(Step, "text")
holds_text(Call, "arguments", "result")
holds_text(Gap, "question", "comment")
