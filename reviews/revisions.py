"""Making a revision's text."""

from collections.abc import Mapping, Sequence
from datetime import date, datetime
from typing import Any, TypedDict

from django.utils import timezone
from django.utils.translation import gettext as _

from governance.actors import SystemActor
from governance.errors import Conflict, Invalid
from governance.inputs.dates import as_moment
from governance.inputs.text import MAX_LINES, clean_conditions, clean_line, clean_tags, clean_text, headline
from governance.models import Member, Workspace
from knowledge.models import Content, Entry, Kind
from knowledge.trials import trial_data
from reviews.actions.clear_sign_offs import set_signoffs_aside
from reviews.checks.widening import narrowing
from reviews.models import Promotion, Revision, Status
from reviews.statements import split
from reviews.triggers.cleaning import can_ask_first, clean_triggers

MAX_TITLE = 300
MAX_BODY = 200_000
MAX_STATEMENTS = 1000


class Changes(TypedDict, total=False):
    title: str
    body: str
    kind: Kind
    tags: Sequence[str]
    applies_when: Sequence[str]
    not_when: Sequence[str]
    triggers: Sequence[str]
    ask_first: bool
    expires_at: datetime | date | None
    trial: Mapping[str, Any] | None  # The arguments of `trial_data`.


def apply_changes(revision: Revision, changes: Changes, workspace: Workspace) -> None:
    revision.title = clean_line(changes.get("title", revision.title), field="title", limit=MAX_TITLE)
    revision.body = clean_text(changes.get("body", revision.body), field="body", limit=MAX_BODY)
    revision.kind = changes.get("kind", revision.kind)
    revision.tags = clean_tags(changes.get("tags", revision.tags))
    revision.applies_when = clean_conditions(changes.get("applies_when", revision.applies_when), field="applies_when")
    revision.not_when = clean_conditions(changes.get("not_when", revision.not_when), field="not_when")
    if "triggers" in changes:
        revision.triggers = clean_triggers(changes["triggers"])
    revision.ask_first = changes.get("ask_first", revision.ask_first)
    if revision.ask_first and not can_ask_first(revision.triggers):
        raise Invalid(_("Asking first needs a command or a path trigger. Add one, or turn it off."), field="ask_first")
    if "trial" in changes:
        revision.trial_data = trial_data(workspace, **changes["trial"]) if changes["trial"] else None
    if "expires_at" in changes:
        given = changes["expires_at"]
        revision.expires_at = given and as_moment(given, workspace.zone, field="expires_at")
        if revision.expires_at and revision.expires_at <= timezone.now():
            raise Invalid(_("The expiry is in the past."), field="expires_at")


def narrow(revision: Revision, lines: Sequence[str], workspace: Workspace) -> None:
    added = narrowing(revision.terms, lines, workspace.aliases)
    apply_changes(revision, Changes(applies_when=[*revision.applies_when, *added]), workspace)


def keep_triggers(revision: Revision, entry: Entry, given: Changes) -> None:
    """For a draft that becomes a change to an entry without having started from its text."""
    signed = entry.current.masked_content
    if "triggers" not in given:
        revision.triggers = list(dict.fromkeys([*signed["triggers"], *revision.triggers]))[:MAX_LINES]
    if "ask_first" not in given and signed["ask_first"]:
        revision.ask_first = can_ask_first(revision.triggers)


def require_text(revision: Revision) -> None:
    if not revision.title:
        raise Invalid(_("“%(field)s” cannot be empty.") % {"field": "title"}, field="title")
    count = len(split(revision.body))
    if not count:
        raise Invalid(_("The body has no text, or nothing but headings."), field="body")
    if count > MAX_STATEMENTS:
        message = _("The body has more than %(limit)d paragraphs and list items. Split it into several entries.")
        raise Invalid(message % {"limit": MAX_STATEMENTS}, field="body", code="too_long")


def stale_base(entry: Entry) -> Conflict:
    message = _("The entry is now at version %(now)d. Rebase this change: read that version, then edit this.")
    return Conflict(message % {"now": entry.current.number}, code="stale_base")


def retitle(revision: Revision, earlier: Content) -> None:
    """A title that was only the opening of a statement goes when those words do."""
    if revision.title in openings_of(earlier) and revision.title.rstrip("…") not in revision.body:
        revision.title = headline(split(revision.body)[0].text)


def openings_of(content: Content) -> set[str]:
    """The titles that its statements would give. A drafted one may open with its conditions, in brackets."""
    return {headline(text) for each in split(content.body) for text in (each.text, each.text.split(") ", 1)[-1])}


def terms_of(revision: Revision) -> tuple[object, ...]:
    """All that a sign-off binds to."""
    return revision.content, revision.collection_id, revision.base_version, revision.expires_at, revision.term_days


def change_to(entry: Entry, promotion: Promotion, content: Content) -> Revision:
    """An unsaved first revision, with no author, that would make this content the entry's next version."""
    return Revision(
        promotion=promotion,
        number=1,
        collection=entry.collection,
        base_version=entry.current.number,
        term_days=entry.collection.term_days,
        **content.masked_content,
    )


def next_revision(promotion: Promotion, author: Member | None) -> Revision:
    """An unsaved copy of the current revision, with no sign-offs."""
    current = promotion.current
    return Revision(
        promotion=promotion,
        number=current.number + 1,
        author=author,
        collection=current.collection,
        base_version=current.base_version,
        expires_at=current.expires_at,
        term_days=current.term_days,
        citations=current.citations,
        is_submitted=promotion.status == Status.IN_REVIEW,
        **current.content,
    )


def make_current(promotion: Promotion, revision: Revision) -> None:
    if promotion.status == Status.IN_REVIEW and revision.number > 1:
        set_signoffs_aside(SystemActor(promotion.workspace, "reviews"), promotion, by=revision.author_id)
    # The two rows point at each other; their foreign keys are checked at commit.
    promotion.current = revision
    promotion.save()
    revision.save()
