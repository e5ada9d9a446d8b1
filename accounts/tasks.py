"""Emailing invitations. A token is made only as its email is, so that it is never stored."""

from typing import Any

from django.conf import settings
from django.core.mail import EmailMessage
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from accounts import tokens
from accounts.models import JOB_KIND, Invitation, Status
from accounts.verbs import Verb
from governance import audit, jobs, keys
from governance.actors import SystemActor, team_action
from governance.jobs import lanes, scheduler
from governance.models import Job, User
from governance.network import mail
from governance.tenancy import workspace_scope


def unsent() -> QuerySet[Invitation]:
    invitations: QuerySet[Invitation] = Invitation.objects.having(Status.SENDING)
    return invitations if settings.SECONDED_SENDS_EMAIL else invitations.none()


def waiting_for(job: Job) -> QuerySet[Invitation]:
    return unsent().filter(mail.rows_for_job(job, "pk"))


scheduler.start_when_needed(JOB_KIND, lambda: unsent().exclude(mail.is_deferred(JOB_KIND, "pk")).exists())


@jobs.job_kind(JOB_KIND, gettext_lazy("Sending invitations"), lane=lanes.NOTICES, tries=6)
def send_invitations(job: Job) -> dict[str, Any]:
    with workspace_scope(job.workspace_id):
        waiting = list(waiting_for(job).select_related("workspace", "inviter__user").order_by("created_at"))
    outcomes = {}
    for invitation in waiting:
        token = tokens.generate(job.workspace_id)
        with workspace_scope(job.workspace_id):
            if not unsent().filter(pk=invitation.pk).update(digest=keys.digest(token)):
                continue
        outcome = outcomes[invitation.pk] = mail.deliver(_message(invitation, token))
        if outcome is not mail.Outcome.DEFERRED:
            is_sent = outcome is mail.Outcome.SENT
            _note(actor=SystemActor(job.workspace, JOB_KIND), invitation=invitation, is_sent=is_sent)
    return mail.job_result(job, outcomes)


def _message(invitation: Invitation, token: str) -> EmailMessage:
    with mail.in_language_of(User.objects.filter(email=invitation.email).first(), invitation.workspace):
        return mail.compose(
            to=invitation.email,
            subject=_("You are invited to “%(workspace)s” on Seconded") % {"workspace": invitation.workspace.name},
            template="accounts/email/invitation.txt",
            context={"invitation": invitation, "url": tokens.url_of(token)},
        )


@team_action
def _note(*, actor: SystemActor, invitation: Invitation, is_sent: bool) -> None:
    Invitation.objects.filter(pk=invitation.pk).update(
        sent_at=timezone.now() if is_sent else None, has_bounced=not is_sent
    )
    audit.record(actor, Verb.INVITATION_SENT if is_sent else Verb.INVITATION_BOUNCED, invitation)
