from django.utils.translation import gettext as _

from governance.actions.jobs import NothingToRetry
from governance.events import JobRetried, MemberErased, handles
from memory.actions import capture, erase_member
from memory.models import Memory, Served, Session


@handles(MemberErased)
def erase_what_is_left(event: MemberErased) -> None:
    """A sweep has usually taken these already, a few to a transaction."""
    erase_member.erase_their_sessions(event.actor, Session.objects.filter(owner=event.member))
    erase_member.erase_their_memories(event.actor, Memory.objects.filter(owner=event.member))
    Served.objects.filter(owner=event.member).delete()


@handles(JobRetried)
def require_a_session_to_capture(event: JobRetried) -> None:
    if event.job.kind == capture.JOB_KIND and not Session.objects.filter(pk=event.job.arguments["session"]).exists():
        raise NothingToRetry(_("This session has been erased."))
