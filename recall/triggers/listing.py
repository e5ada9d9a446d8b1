"""The triggers that a caller may read, and the stamp by which a hook knows that its copy is out of date."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from hashlib import blake2b
from uuid import UUID

from django.utils import timezone

from governance import conditions, grants
from governance.actors import Actor
from governance.db.prepared import PreparedQuery
from governance.models import Scope
from governance.tenancy import ensure_scope
from knowledge.models import Collection, Entry, Version
from recall.pack.conditions import Caller
from seconded_client.masking import mask

_CHANGES = PreparedQuery("""
    select
        (select knowledge_revision from governance_audithead where workspace_id = %(workspace)s),
        (select max(expires_at) from knowledge_version where workspace_id = %(workspace)s and expires_at <= %(now)s),
        array(select id from knowledge_collection where workspace_id = %(workspace)s and is_restricted order by id),
        array(
            select team_id from governance_teammembership
            where workspace_id = %(workspace)s and member_id = %(member)s order by team_id
        )
""")


@dataclass(frozen=True)
class Exclusion:
    """A condition in a form that a hook can check by itself."""

    key: str
    values: list[str]
    when_among: bool


@dataclass(frozen=True, kw_only=True)
class ListedEntry:
    id: UUID
    version: int
    version_id: UUID
    title: str
    triggers: list[str]
    ask_first: bool
    expires_at: datetime
    applies_when: list[str]
    not_when: list[str]
    exclusions: list[Exclusion]


@dataclass(frozen=True)
class TriggerList:
    stamp: str
    entries: list[ListedEntry]


def stamp_for(actor: Actor) -> str:
    """It changes with anything that the list depends on. It runs on every prompt, so it reads no entry."""
    [changes] = _CHANGES.rows(member=actor.member.pk, now=timezone.now())
    granted = [sorted(grants.held_by(actor.member, model)) for model in (Collection, Entry)]
    facts = (actor.caller_id, changes, granted, sorted(actor.workspace.aliases.items()))
    return blake2b(repr(facts).encode(), digest_size=10).hexdigest()


def trigger_list(*, actor: Actor) -> TriggerList:
    """It holds no entry's text, and so leaves no receipt."""
    actor.require(Scope.RECALL)
    with ensure_scope(actor.workspace.pk):
        # The stamp is read first, so that a change in between makes the next one differ.
        stamp, caller = stamp_for(actor), Caller(actor, {})
        entries = Entry.objects.visible_to(actor).live().exclude(current__triggers=[])
        versions = Version.objects.filter(pk__in=entries.values("current")).defer("body", "evidence", "signers")
        listed = [
            _listed(version, actor.workspace.aliases)
            for version in versions.order_by("created_at", "pk")
            if not ((trial := version.trial) and trial.teams and caller.teams.isdisjoint(trial.teams))
        ]
    return TriggerList(stamp, listed)


def _listed(version: Version, aliases: conditions.Aliases) -> ListedEntry:
    return ListedEntry(
        id=version.entry_id,
        version=version.number,
        version_id=version.pk,
        title=mask(version.title),
        triggers=version.triggers,
        ask_first=version.ask_first,
        expires_at=version.expires_at,
        applies_when=list(map(mask, version.terms.applies_when)),
        not_when=list(map(mask, version.not_when)),
        exclusions=list(_exclusions(version, aliases)),
    )


def _exclusions(version: Version, aliases: conditions.Aliases) -> Iterator[Exclusion]:
    """Only those that compare plain names. A version or a project takes the server to judge."""
    for lines, excluding in [(version.terms.applies_when, "!="), (version.not_when, "=")]:
        for condition in filter(None, map(conditions.parse, lines)):
            key, is_plain = condition.key, not any(value.lstrip("v")[:1].isdigit() for value in condition.values)
            if condition.sign in ("=", "!=") and is_plain and key != "project":
                meant = [conditions.value_of(key, {key: value}, aliases) or value for value in condition.values]
                facets = [each for value in meant for each in conditions.equivalent_facets({key: value}, aliases)[0]]
                values = {*condition.values, *(facet.partition("=")[2] for facet in facets)}
                yield Exclusion(key, sorted(values), when_among=condition.sign == excluding)
