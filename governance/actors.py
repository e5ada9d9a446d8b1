"""Who is acting, and the decorators that every write goes through."""

from collections.abc import Callable, Iterable
from contextvars import ContextVar
from dataclasses import dataclass, replace
from datetime import datetime
from functools import partial, wraps
from typing import Any, ParamSpec, Self, TypeVar, cast
from uuid import UUID

from django.utils.translation import gettext as _

from governance.db import locks
from governance.db.prepared import PreparedQuery
from governance.errors import Conflict, Forbidden, Unauthorised
from governance.models import Agent, Member, Role, Scope, Via, Workspace
from governance.tenancy import current_transaction, workspace_scope

P = ParamSpec("P")
R = TypeVar("R")

AGENT_SCOPES = frozenset({Scope.RECALL, Scope.REMEMBER, Scope.PROPOSE})
# A workspace that is waiting to be deleted can still be read, exported and reopened.
CLOSED_SCOPES = frozenset({Scope.RECALL, Scope.ADMIN})

_CURRENT_RIGHTS = PreparedQuery("""
    select m.role, m.is_active, w.delete_at, k.revoked_at from governance_member m
    join governance_workspace w on w.id = m.workspace_id
    left join governance_key k on k.workspace_id = m.workspace_id and k.id = %(key)s::uuid
    where m.workspace_id = %(workspace)s and m.id = %(member)s
""")
_is_acting: ContextVar[bool] = ContextVar("is_acting", default=False)


def possible_scopes(member: Member, agent: Agent | None) -> frozenset[Scope]:
    """The most that this holder may have today, whatever a key of theirs says."""
    if not member.is_active or member.workspace.is_being_deleted:
        return frozenset()
    scopes = AGENT_SCOPES if agent else frozenset(Scope)
    scopes = scopes if member.role == Role.ADMIN else scopes - {Scope.ADMIN}
    return scopes & CLOSED_SCOPES if member.workspace.delete_at else scopes


@dataclass(frozen=True)
class Actor:
    """A member, in person or through one of their agents."""

    member: Member
    agent: Agent | None
    via: Via
    scopes: frozenset[Scope]
    expires_at: datetime | None = None
    key_id: UUID | None = None

    @classmethod
    def of(
        cls,
        member: Member,
        *,
        via: Via,
        agent: Agent | None = None,
        scopes: Iterable[str] = Scope,
        expires_at: datetime | None = None,
        key_id: UUID | None = None,
    ) -> Self:
        return cls(member, agent, via, possible_scopes(member, agent) & set(scopes), expires_at, key_id)

    @property
    def workspace(self) -> Workspace:
        return cast(Workspace, self.member.workspace)

    @property
    def caller_id(self) -> UUID:
        """Tells an owner and each of their agents apart."""
        return (self.agent or self.member).pk

    @property
    def is_person(self) -> bool:
        return self.agent is None

    @property
    def is_admin(self) -> bool:
        return Scope.ADMIN in self.scopes

    def as_of_now(self) -> Self:
        """Without the scopes that they have lost since a request began, or a job."""
        member = self.member
        [row] = _CURRENT_RIGHTS.rows(member=member.pk, key=self.key_id)
        member.role, member.is_active, self.workspace.delete_at, revoked_at = row
        if revoked_at:
            raise Unauthorised(_("This key is unknown, expired or revoked."))
        return replace(self, scopes=self.scopes & possible_scopes(member, self.agent))

    def require(self, scope: Scope) -> None:
        if scope in self.scopes:
            return
        if self.workspace.is_being_deleted:
            raise Conflict(_("The grace period is over, and the workspace is being deleted."), code="too_late")
        if scope not in AGENT_SCOPES:
            self.require_person()
        if scope not in CLOSED_SCOPES:
            require_open(self)
        if scope not in possible_scopes(self.member, self.agent):
            raise Forbidden(_("Only an admin can do this.") if self.member.is_active else _("You are suspended."))
        raise Forbidden(_("This key lacks the “%(scope)s” scope.") % {"scope": scope}, code="missing_scope")

    def require_person(self) -> None:
        if self.agent:
            raise Forbidden(_("Only a person can do this, never an agent."), code="person_required")


@dataclass(frozen=True)
class SystemActor:
    """A named job, or the operator at the server's command line. It owns nothing and cannot sign off."""

    workspace: Workspace
    name: str
    via: Via = Via.JOB

    @classmethod
    def operator(cls, workspace: Workspace) -> Self:
        return cls(workspace, "operator", Via.OPERATOR)


AnyActor = Actor | SystemActor


def require_admin(actor: AnyActor) -> None:
    if isinstance(actor, Actor):
        actor.require(Scope.ADMIN)


def require_open(actor: AnyActor) -> None:
    if isinstance(actor, Actor) and actor.workspace.delete_at:
        raise Forbidden(_("This workspace is about to be deleted, and can only be read."), code="workspace_closed")


def team_action(function: Callable[P, R]) -> Callable[P, R]:
    """A write to the team's data. It runs alone there, with the rights that its actor has once its turn has come."""
    return _action(function, team=True)


def team_action_even_if_closed(function: Callable[P, R]) -> Callable[P, R]:
    """For the few writes that it takes to export a closed workspace, to keep it safe, or to reopen it."""
    return _action(function, team=True, even_if_closed=True)


def private_action(function: Callable[P, R]) -> Callable[P, R]:
    """A write to its actor's private data, for which nobody else waits. With a system actor, it locks the owner's."""
    return _action(function, private=True)


def private_and_team_action(function: Callable[P, R]) -> Callable[P, R]:
    """For a write that depends on both, such as one that shows memories to reviewers."""
    return _action(function, private=True, team=True)


def whole_workspace_action(function: Callable[P, R]) -> Callable[P, R]:
    """For the rare write that may change any member's private data. It waits for all others, and they for it."""
    return _action(function, whole=True)


def _action(
    function: Callable[P, R],
    *,
    whole: bool = False,
    private: bool = False,
    team: bool = False,
    even_if_closed: bool = False,
) -> Callable[P, R]:
    def with_rights_of_now(actor: Actor) -> Actor:
        now = actor.as_of_now()
        if not even_if_closed:
            require_open(now)
        return now

    def require_same_rights(actor: Actor) -> None:
        now = with_rights_of_now(actor)
        for scope in sorted(actor.scopes & AGENT_SCOPES):
            now.require(scope)

    @wraps(function)
    def run(*args: P.args, **kwargs: P.kwargs) -> R:
        actor: Any = kwargs["actor"]
        with workspace_scope(actor.workspace.pk):
            if whole:
                locks.lock_workspace()
            if private and isinstance(actor, Actor):
                locks.lock_private(actor.member.pk)
            if team:
                locks.lock_team()
            if isinstance(actor, Actor):
                actor.member.known_grants.clear()
                # What an action sets off is part of it, even if it was to take its own actor's rights away.
                if not _is_acting.get():
                    kwargs["actor"] = actor = with_rights_of_now(actor)
                    if not locks.holds_team():  # A revocation does not wait for it, so it must not commit after one.
                        current_transaction().last_checks.append(partial(require_same_rights, actor))
            token = _is_acting.set(True)
            try:
                return function(*args, **kwargs)
            finally:
                _is_acting.reset(token)

    return run
