from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date, datetime, timedelta

from django.utils import timezone
from django.utils.translation import gettext as _

from governance import audit, keys
from governance.actors import Actor, AnyActor, possible_scopes, team_action, team_action_even_if_closed
from governance.errors import Conflict, Forbidden, Invalid
from governance.events import KeyCreated, announce
from governance.inputs.dates import as_moment
from governance.inputs.text import clean_line
from governance.models import Agent, AuditRecord, Key, Member, Scope
from governance.snapshots import ledger
from governance.verbs import Verb

MAX_OVERLAP_HOURS = 7 * 24


@dataclass(frozen=True)
class IssuedKey:
    key: Key
    token: str  # Shown once, and stored only as a hash.


@team_action_even_if_closed
def create_key(
    *,
    actor: AnyActor,
    member: Member,
    agent_name: str = "",
    scopes: Iterable[Scope] | None = None,
    expires_at: datetime | date | None = None,
) -> IssuedKey:
    """Make a key for a member, or for their agent of that name, which is created if it is new.

    A key opens its holder's private memories, so not even an admin can make one for someone else. Nor can a key
    make another that has more scopes or a longer life than its own.
    """
    expiry = as_moment(expires_at, actor.workspace.zone, field="expires_at") if expires_at else None
    if expiry and expiry <= timezone.now():
        raise Invalid(_("The expiry is in the past."), field="expires_at")
    ceiling = frozenset(Scope)
    if isinstance(actor, Actor):
        actor.require_person()
        if member != actor.member:
            raise Forbidden(_("You can make keys only for yourself and your own agents."))
        ceiling = actor.scopes
        expiry = min(filter(None, [expiry, actor.expires_at]), default=None)

    agent = agent_called(agent_name, owner=member, actor=actor) if agent_name else None
    allowed = possible_scopes(member, agent) & ceiling
    wanted = allowed if scopes is None else {Scope(scope) for scope in scopes}
    if excess := wanted - allowed:
        raise Forbidden(_("This key cannot have these scopes: %(scopes)s.") % {"scopes": ", ".join(sorted(excess))})

    token = keys.generate(actor.workspace.pk)
    granted = [scope for scope in Scope if scope in wanted]
    key = Key.objects.create(
        member=member, agent=agent, digest=keys.digest(token), hint=token[-4:], scopes=granted, expires_at=expiry
    )
    audit.record(actor, Verb.KEY_CREATED, key, member=member.pk, agent=key.agent_id, scopes=granted, expires_at=expiry)
    announce(KeyCreated(actor, key))
    return IssuedKey(key, token)


@team_action
def rotate_key(*, actor: Actor, key: Key, overlap_hours: int = 0) -> IssuedKey:
    """Replace a key by one with the same holder, scopes and length of life. The old one lasts through the overlap."""
    key = Key.objects.visible_to(actor).find(key.pk)
    if key.revoked_at:
        raise Conflict(_("This key has been revoked. Make a new one."), code="revoked")
    # Its expiry is now the overlap's end, and no longer says how long a life it was given.
    if AuditRecord.objects.filter(target_id=key.pk, verb=Verb.KEY_ROTATED).exists():
        raise Conflict(_("This key has been replaced already. Rotate its replacement."), code="rotated")
    now = timezone.now()
    issued = create_key(
        actor=actor,
        member=key.member,
        agent_name=key.agent.name if key.agent else "",
        scopes=possible_scopes(key.member, key.agent) & set(key.scopes),
        expires_at=key.expires_at and now + (key.expires_at - key.created_at),
    )
    audit.record(actor, Verb.KEY_ROTATED, key, replacement=issued.key.pk, overlap_hours=overlap_hours)
    if overlap_hours:
        end_key(key, now + timedelta(hours=overlap_hours))
    else:
        revoke(actor, [key])
    return issued


@team_action_even_if_closed
def revoke_key(*, actor: Actor, key: Key) -> Key:
    key = Key.objects.visible_to(actor).find(key.pk)
    revoke(actor, [key])
    return key


@team_action_even_if_closed
def stop_agent(*, actor: Actor, agent: Agent) -> Agent:
    """Revoke all of its keys. Its memories stay with its owner, and a new key brings it back."""
    agent = Agent.objects.visible_to(actor).find(agent.pk)
    if keys_in_force := list(Key.objects.in_force().filter(agent=agent)):
        revoke(actor, keys_in_force)
        audit.record(actor, Verb.AGENT_STOPPED, agent)
    return agent


def revoke(actor: AnyActor, these: Iterable[Key]) -> None:
    for key in these:
        if key.revoked_at is None:
            key.revoked_at = timezone.now()
            key.save(update_fields=["revoked_at"])
            audit.record(actor, Verb.KEY_REVOKED, key)
            ledger.note("key_revoked", key=key.pk)


def end_key(key: Key, at: datetime) -> None:
    if key.expires_at is None or at < key.expires_at:
        key.expires_at = at
        key.save(update_fields=["expires_at"])
        ledger.note("key_ending", key=key.pk, at=at)


def agent_called(name: str, *, owner: Member, actor: AnyActor) -> Agent:
    name = clean_line(name, field="agent", limit=100, required=True)
    agent, created = Agent.objects.get_or_create(owner=owner, name=name)
    if created:
        audit.record(actor, Verb.AGENT_CREATED, agent, owner=owner.pk)
    return agent
