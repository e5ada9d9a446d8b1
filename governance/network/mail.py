"""Every email: plain text, to one address, in its reader's language and time zone."""

import logging
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from enum import Enum, auto
from smtplib import SMTPDataError, SMTPHeloError, SMTPRecipientsRefused, SMTPResponseException
from typing import Any
from uuid import UUID

from django.conf import settings
from django.core.mail import EmailMessage, get_connection
from django.db.models import Exists, OuterRef, Q
from django.db.models.functions import JSONArray
from django.template.loader import render_to_string
from django.utils import timezone, translation
from django.utils.translation import gettext as _

from governance.errors import Unavailable
from governance.inputs.text import printable
from governance.jobs.scheduler import pending_jobs
from governance.models import Job, User, Workspace
from governance.tenancy import workspace_scope

logger = logging.getLogger(__name__)


class Outcome(Enum):
    SENT = auto()
    REFUSED = auto()  # For good.
    DEFERRED = auto()


@contextmanager
def in_language_of(user: User | None, workspace: Workspace | None) -> Iterator[None]:
    """The reader's own choices come first, and then the workspace's."""
    language = (user and user.language) or (workspace and workspace.language) or translation.get_language()
    zone = (user and user.time_zone) or (workspace and workspace.time_zone) or settings.TIME_ZONE
    with translation.override(language), timezone.override(zone):
        yield


def compose(*, to: str, subject: str, template: str, context: Mapping[str, Any]) -> EmailMessage:
    # A name in a subject can neither start a header, nor pass for an encoded word that holds a line break.
    line = " ".join(printable(subject).split()).replace("=?", "= ?")
    body = render_to_string(template, {**context, "zone": timezone.get_current_timezone_name()})
    return EmailMessage(subject=line, body=body, to=[to], headers={"Auto-Submitted": "auto-generated"})


def deliver(message: EmailMessage) -> Outcome:
    """What became of this one message. It raises only if the server would take none at all."""
    connection = message.connection = get_connection()
    try:
        connection.open()
        return _hand_over(message)
    except OSError as error:
        _log(error)
        detail = _("The mail server failed (%(cause)s). The server's log has details.")
        raise Unavailable(detail % {"cause": type(error).__name__}) from error
    finally:
        with suppress(OSError):  # The message's fate is settled by now.
            connection.close()


def job_result(job: Job, outcomes: Mapping[UUID, Outcome]) -> dict[str, Any]:
    """The job's result. If any message was deferred, the job goes on with those alone, and leaves the rest to others.

    Otherwise every later email of its kind would wait for this job's next try.
    """
    if deferred := [str(pk) for pk, outcome in outcomes.items() if outcome is Outcome.DEFERRED]:
        job.arguments["deferred"] = deferred
        with workspace_scope(job.workspace_id):
            job.save(update_fields=["arguments"])
        raise Unavailable(_("The mail server failed to take some emails for now. The server's log has its replies."))
    ends = list(outcomes.values())
    return {"sent": ends.count(Outcome.SENT), "refused": ends.count(Outcome.REFUSED)}


def is_deferred(kind: str, field: str) -> Exists:
    """For a query: whether a job of this kind has kept the row's email for later. `field` is as `job_result` got it."""
    return Exists(pending_jobs(kind).filter(arguments__deferred__contains=JSONArray(OuterRef(field))))


def rows_for_job(job: Job, field: str) -> Q:
    """The rows whose emails are this job's to send."""
    if deferred := job.arguments.get("deferred"):
        return Q(**{f"{field}__in": deferred})
    return Q(~is_deferred(job.kind, field))


def _hand_over(message: EmailMessage) -> Outcome:
    try:
        message.send()
    except SMTPHeloError:
        raise
    except OSError as error:
        _log(error)
        # A refusal of the sender is for the operator to mend, and says nothing about this address.
        is_final = isinstance(error, SMTPRecipientsRefused | SMTPDataError) and min(_reply_codes(error)) >= 500
        return Outcome.REFUSED if is_final else Outcome.DEFERRED
    except ValueError:  # An address that SMTP cannot carry.
        return Outcome.REFUSED
    return Outcome.SENT


def _log(error: OSError) -> None:
    # Any reply of the server's may have an address in its text.
    logger.warning("The mail server failed: %s: %s", type(error).__name__, _reply_codes(error) or error)


def _reply_codes(error: OSError) -> list[int]:
    if isinstance(error, SMTPRecipientsRefused):
        return [code for code, _why in error.recipients.values()]
    return [error.smtp_code] if isinstance(error, SMTPResponseException) else []
