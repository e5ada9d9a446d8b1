"""What the audit log can say. Each label is a sentence: see `governance.audit.templates`."""

from django.db.models import TextChoices
from django.utils.dates import WEEKDAYS
from django.utils.translation import gettext_lazy as _

from governance.models import (
    Emails,
    Every,
    NoticeKind,
    Occasion,
    Right,
    Role,
    Scheduled,
    Scope,
    SnapshotStatus,
    WebhookFormat,
)


class Verb(TextChoices):
    WORKSPACE_CREATED = "workspace.created", _("%(who)s created the workspace")
    WORKSPACE_CHANGED = "workspace.changed", _("%(who)s changed the workspace's settings")
    WORKSPACE_CLOSED = "workspace.closed", _("%(who)s closed the workspace, to be deleted on %(delete_at)s")
    WORKSPACE_REOPENED = "workspace.reopened", _("%(who)s reopened the workspace")
    MEMBER_ADDED = "member.added", _("%(who)s added the member %(what)s")
    MEMBER_CHANGED = "member.changed", _("%(who)s changed the member %(what)s")
    MEMBER_REMOVED = "member.removed", _("%(who)s removed the member %(what)s")
    MEMBER_ERASED = "member.erased", _("%(who)s erased the memories of the removed member %(what)s")
    TEAM_CREATED = "team.created", _("%(who)s created the team %(what)s")
    TEAM_CHANGED = "team.changed", _("%(who)s changed the team %(what)s")
    TEAM_DELETED = "team.deleted", _("%(who)s deleted the team %(what)s")
    AGENT_CREATED = "agent.created", _("%(who)s created the agent %(what)s for %(owner)s")
    AGENT_STOPPED = "agent.stopped", _("%(who)s stopped the agent %(what)s")
    KEY_CREATED = "key.created", _("%(who)s created the key %(what)s for %(member)s")
    KEY_REVOKED = "key.revoked", _("%(who)s revoked the key %(what)s")
    KEY_ROTATED = "key.rotated", _("%(who)s replaced the key %(what)s with %(replacement)s")
    GRANT_CHANGED = "grant.changed", _("%(who)s granted “%(right)s” on %(what)s to %(grantee)s")
    GRANT_REMOVED = "grant.removed", _("%(who)s took away the grant of %(grantee)s on %(what)s")
    AUDIT_EXPORTED = "audit.exported", _("%(who)s exported the audit log")
    JOB_RETRIED = "job.retried", _("%(who)s retried the job %(what)s")
    SCHEDULE_CHANGED = "schedule.changed", _("%(who)s changed a schedule")
    UPKEEP_POLICY_CHANGED = "upkeep_policy.changed", _("%(who)s changed the upkeep policy")
    SWEEP_STARTED = "sweep.started", _("%(who)s started the sweep %(what)s")
    SWEEP_UNDONE = "sweep.undone", _("%(who)s undid the sweep %(what)s")
    SECRET_MASKED = "secret.masked", _("%(who)s masked a secret in %(what)s")
    SNAPSHOT_TAKEN = "snapshot.taken", _("%(who)s took the snapshot %(what)s")
    SNAPSHOT_CHECKED = "snapshot.checked", _("%(who)s checked the snapshot %(what)s")
    SNAPSHOT_PRUNED = "snapshot.pruned", _("%(who)s pruned the snapshot %(what)s")
    RESTORE_STARTED = "snapshot.restore_started", _("%(who)s started to restore the snapshot %(what)s")
    RESTORED = "workspace.restored", _("%(who)s restored the workspace from a snapshot")
    WEBHOOK_CREATED = "webhook.created", _("%(who)s added the webhook %(what)s")
    WEBHOOK_CHANGED = "webhook.changed", _("%(who)s changed the webhook %(what)s")
    WEBHOOK_DELETED = "webhook.deleted", _("%(who)s deleted the webhook %(what)s")


WORDS = {
    "audit": _("audit log"),
    "grant": _("grant"),
    "secret": _("secret"),
    "sweep": _("sweep"),
    "deletion": _("deletion"),
    "entailment": _("entailment model"),
    "founding": _("founding"),
    "jobs": _("jobs"),
    "notices": _("notices"),
    "restore": _("restore"),
    "scheduler": _("scheduler"),
    "snapshots": _("snapshots"),
    "active": _("active"),
    "aliases": _("aliases replaced"),
    "at": _("time"),
    "counts": _("counts"),
    "emails": _("emails"),
    "environments": _("environments replaced"),
    "erase_at": _("to be erased on"),
    "every": _("how often"),
    "expires_at": _("expires"),
    "filtered": _("filtered"),
    "format": _("format"),
    "kinds": _("kinds"),
    "lines": _("lines of the ledger"),
    "members": _("members"),
    "name": _("name"),
    "occasion": _("occasion"),
    "overlap_hours": _("hours of overlap"),
    "role": _("role"),
    "scopes": _("scopes"),
    "size": _("bytes"),
    "status": _("status"),
    "successor": _("successor"),
    "synonyms": _("synonyms replaced"),
    "taken_at": _("taken on"),
    "weekday": _("day, if weekly"),
    "whole": _("the whole workspace"),
    "archive_days": _("Days in the archive"),
    "episodic_cap": _("Most episodic memories"),
    "event_days": _("Days that events are kept"),
    "floor_percent": _("Score floor, in percent"),
    "grace_days": _("Days that a removed member's memories are kept"),
    "idle_minutes": _("Minutes until a silent session ends"),
    "key_requests_per_minute": _("Requests a minute, for each key"),
    "key_writes_per_day": _("Writes a day, for each key"),
    "one_off_days": _("Days that a one-off lasts"),
    "receipt_days": _("Days that receipts are kept"),
    "requests_per_minute": _("Requests a minute, in all"),
    "semantic_cap": _("Most semantic memories"),
    "skill_cap": _("Most skill memories"),
    "snapshot_weeks": _("Weekly snapshots kept"),
    "snapshots_kept": _("Latest snapshots kept"),
    "stale_days": _("Days until a memory is stale"),
    "unused_days": _("Days until an entry is unused"),
    "writes_per_day": _("Writes a day, in all"),
}
CHOICES = {
    "emails": Emails.choices,
    "every": Every.choices,
    "format": WebhookFormat.choices,
    "kinds": NoticeKind.choices,
    "name": Scheduled.choices,
    "occasion": Occasion.choices,
    "right": Right.choices,
    "role": Role.choices,
    "scopes": Scope.choices,
    "status": SnapshotStatus.choices,
    "weekday": [(day + 1, name) for day, name in WEEKDAYS.items()],
}
