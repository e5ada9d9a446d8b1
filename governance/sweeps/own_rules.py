from collections.abc import Iterable

from django.db.models import Q, QuerySet
from django.utils.translation import gettext_lazy as _

from governance.actions.remove_member import erase_member
from governance.actors import SystemActor
from governance.db import locks
from governance.models import Dispatch, Job, JobStatus, Member, Notice, Reply
from governance.sweeps import secrets
from governance.sweeps.rules import Chore, batch_chore, days_ago, declare, retention_rule

REPLY_DAYS = 7
JOB_DAYS = 90
PREVIEW_DAYS = 7
# These run many times a day, and when they succeed they say nothing that the audit log does not.
FREQUENT_JOBS = ("capture", "erase", "routine", "ledger", "email", "webhook")
FREQUENT_JOB_DAYS = 2
NOTICE_DAYS = 90
DISPATCH_DAYS = 7


def erase_members(actor: SystemActor, members: Iterable[Member]) -> None:
    locks.lock_workspace()
    for member in members:
        erase_member(actor, member)


def old_jobs() -> QuerySet[Job]:
    return Job.objects.filter(
        Q(finished_at__lt=days_ago(JOB_DAYS))
        | Q(finished_at__lt=days_ago(PREVIEW_DAYS), result__preview=True)
        | Q(finished_at__lt=days_ago(FREQUENT_JOB_DAYS), kind__in=FREQUENT_JOBS, status=JobStatus.DONE)
    )


declare(
    Chore(
        name="mask_secrets",
        label=_("Mask secrets that newer patterns find"),
        count=secrets.count_unmasked,
        run=secrets.mask_stored_text,
    )
)
batch_chore(
    "erase_removed_members",
    _("Erase what else was private to removed members"),
    due=lambda: Member.objects.due_for_erasure(),
    apply=erase_members,
    routine=True,
    batch=1,
)
retention_rule(
    "drop_idempotency_keys",
    _("Delete old idempotency keys"),
    due=lambda: Reply.objects.filter(created_at__lt=days_ago(REPLY_DAYS)),
)
retention_rule("drop_jobs", _("Delete old records of jobs"), due=old_jobs)
retention_rule(
    "drop_notices", _("Delete old notices"), due=lambda: Notice.objects.filter(created_at__lt=days_ago(NOTICE_DAYS))
)
retention_rule(
    "drop_dispatches",
    _("Give up on notices that a webhook never took"),
    due=lambda: Dispatch.objects.filter(created_at__lt=days_ago(DISPATCH_DAYS)),
)
