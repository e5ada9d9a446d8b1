from django.utils.translation import gettext as _

from accounts.actions.invitations import revoke
from accounts.models import JOB_KIND, Invitation
from accounts.tasks import waiting_for
from governance.actions.jobs import NothingToRetry
from governance.events import JobRetried, MemberRemoved, handles


@handles(MemberRemoved)
def leave_no_way_back(event: MemberRemoved) -> None:
    revoke(event.actor, Invitation.objects.unanswered().filter(email=event.member.user.email))


@handles(JobRetried)
def require_an_invitation_to_send(event: JobRetried) -> None:
    if event.job.kind == JOB_KIND and not waiting_for(event.job).exists():
        raise NothingToRetry(_("Nothing is left for this job to send."))
