"""One email to each member for all that they have not yet seen: within minutes, or in the workspace's digest."""

from datetime import timedelta
from itertools import groupby
from typing import Any

from django.conf import settings
from django.core.mail import EmailMessage
from django.db.models import Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext_lazy, ngettext

from governance import jobs
from governance.actors import SystemActor
from governance.console.links import url_within
from governance.jobs import lanes, scheduler
from governance.models import Emails, Job, Key, Member, Notice, NoticeKind, Scheduled, Workspace
from governance.network import mail
from governance.notices.links import paths_of
from governance.tenancy import workspace_scope

JOB_KIND = "email"
# An import opens fifty promotions in a minute, and they should come in one email.
GATHERING = timedelta(minutes=2)
OLDEST = timedelta(days=8)
LINKS_PER_KIND = 10


def unsent(emails: str) -> QuerySet[Notice]:
    notices = Notice.objects.unread().filter(is_emailed=False, member__emails=emails, member__is_active=True)
    # An admin can add any address, and must not be able to send it more than the invitations that are counted.
    notices = notices.filter(Q(member__user__last_login__isnull=False) | Q(member__in=Key.objects.values("member")))
    return notices.filter(created_at__gt=timezone.now() - OLDEST) if settings.SECONDED_SENDS_EMAIL else notices.none()


def waiting_for(job: Job) -> QuerySet[Notice]:
    return unsent(job.arguments.get("emails", Emails.AT_ONCE)).filter(mail.rows_for_job(job, "member"))


def start_digest(actor: SystemActor) -> None:
    if unsent(Emails.DIGEST).exists():
        jobs.start_once(actor, JOB_KIND, emails=Emails.DIGEST.value)


def _is_due() -> bool:
    gathered = unsent(Emails.AT_ONCE).filter(created_at__lt=timezone.now() - GATHERING)
    return gathered.exclude(mail.is_deferred(JOB_KIND, "member")).exists()


scheduler.on_schedule(Scheduled.DIGEST, start_digest)
scheduler.start_when_needed(JOB_KIND, _is_due)


@jobs.job_kind(JOB_KIND, gettext_lazy("Sending email"), lane=lanes.NOTICES, tries=6)
def send_emails(job: Job) -> dict[str, Any]:
    with workspace_scope(job.workspace_id):
        notices = list(waiting_for(job).select_related("member__user").order_by("member", "kind", "created_at"))
    outcomes = {}
    for member, group in groupby(notices, lambda notice: notice.member):
        theirs = list(group)
        outcomes[member.pk] = mail.deliver(_message(job.workspace, member, theirs))
        # Only now: an email that comes twice is better than one that never does.
        if outcomes[member.pk] is not mail.Outcome.DEFERRED:
            with workspace_scope(job.workspace_id):
                Notice.objects.filter(pk__in=[notice.pk for notice in theirs]).update(is_emailed=True)
    return mail.job_result(job, outcomes)


def _message(workspace: Workspace, member: Member, notices: list[Notice]) -> EmailMessage:
    groups = []
    with workspace_scope(workspace.pk):
        paths = paths_of(member, notices)
    for kind, group in groupby(notices, lambda notice: notice.kind):
        links = [(notice.created_at, url_within(workspace, paths[notice.pk])) for notice in group]
        groups.append((NoticeKind(kind).label, len(links), links[:LINKS_PER_KIND]))
    with mail.in_language_of(member.user, workspace):
        several = ngettext("%(count)d notice", "%(count)d notices", len(notices)) % {"count": len(notices)}
        return mail.compose(
            to=member.user.email,
            subject=f"[{workspace.name}] {groups[0][0] if len(notices) == 1 else several}",
            template="governance/notices.txt",
            context={"workspace": workspace, "groups": groups, "inbox": url_within(workspace, "inbox")},
        )
