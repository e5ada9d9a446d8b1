"""Promotions that start from a text which already exists: an old version, a help article or a report."""

from dataclasses import asdict
from typing import Any
from uuid import UUID

from django.utils.translation import gettext as _

from governance.actors import Actor, private_and_team_action
from governance.errors import Invalid, NotFound
from knowledge import help as builtin
from knowledge.models import Entry, Kind, Version
from recall.actions.outcomes import decide_outcome, in_the_pool
from recall.delivery.reads import read_versions
from recall.models import Outcome, OutcomeStatus
from reviews.actions.propose import propose
from reviews.models import Promotion


def version_to_restore(actor: Actor, entry: Entry | None, number: int) -> Version:
    if entry is None:
        raise Invalid(_("A rollback needs the “entry” that it is for."), field="entry")
    actor.require_person()
    version = entry.versions.filter(number=number).exclude(body="").first()
    if version is None:
        raise NotFound(_("This entry has no version %(number)d.") % {"number": number}, field="rollback_to")
    read_versions(actor, [version])
    return version


def rollback_fields(actor: Actor, entry: Entry | None, number: int) -> dict[str, Any]:
    """An earlier version, as the fields of a change. What was only ever on trial comes back on trial."""
    version = version_to_restore(actor, entry, number)
    return {name: getattr(version, name) for name in Version.FIELDS} | {
        "trial": asdict(version.trial) if version.trial else None
    }


def copied_from_help(pk: UUID | str) -> dict[str, Any]:
    article = builtin.article(pk)
    return {"title": article.title, "body": article.body, "kind": Kind.PROCEDURE}


@private_and_team_action
def accept_outcome(*, actor: Actor, outcome: Outcome, comment: str = "") -> Promotion:
    """A reviewer takes a report up. It opens their own draft of a change, with the suggested text if there is one."""
    outcome, entry = in_the_pool(actor, outcome)
    body = outcome.correction or entry.current.body
    promotion = propose(actor=actor, entry=entry, base_version=entry.current.number, body=body)
    decide_outcome(
        actor=actor, outcome=outcome, status=OutcomeStatus.ACCEPTED, comment=comment, promotion_id=promotion.pk
    )
    return promotion
