"""The tables. All but those of `directory` and `logins` belong to one workspace, and `base` seals them."""

from governance.models.audit import AuditHead, AuditRecord, Via
from governance.models.base import Record, TenantManager, TenantModel, TenantQuerySet
from governance.models.directory import DatabaseCopy, Language, SignInLink, User, Workspace
from governance.models.grants import MemberGrant, Right, TeamGrant
from governance.models.jobs import Job, JobStatus, Reply
from governance.models.keys import Agent, Key, Scope
from governance.models.logins import LoginAnswer, LoginState
from governance.models.members import Emails, Member, Role, Team, TeamMembership
from governance.models.memberships import memberships_of
from governance.models.notices import Dispatch, Notice, NoticeKind, Webhook, WebhookFormat
from governance.models.schedules import Every, Schedule, Scheduled
from governance.models.upkeep import (
    ChangeState,
    LedgerFile,
    LedgerLine,
    Occasion,
    Snapshot,
    SnapshotStatus,
    SweepChange,
    UpkeepPolicy,
)
