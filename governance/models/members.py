"""Who is in a workspace: members and their teams."""

from functools import cached_property
from typing import TYPE_CHECKING, ClassVar, Self
from uuid import UUID

from django.contrib.auth.models import Group
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from governance.constraints import RowPolicy
from governance.models.base import Record, TenantManager, TenantModel, TenantQuerySet
from governance.models.directory import User
from governance.models.grants import Right
from governance.tenancy import PERSON_SQL

if TYPE_CHECKING:
    from governance.actors import Actor


class Role(models.TextChoices):
    ADMIN = "admin", _("Admin")
    REVIEWER = "reviewer", _("Reviewer")
    MEMBER = "member", _("Member")


class Emails(models.TextChoices):
    AT_ONCE = "at_once", _("within minutes")
    DIGEST = "digest", _("in the digest")
    NEVER = "never", _("never")


class MemberQuerySet(TenantQuerySet["Member"]):
    def active(self) -> Self:
        return self.filter(is_active=True)

    def present(self) -> Self:
        """A removed member's row stays, because sign-offs and the audit log name it."""
        return self.filter(removed_at=None)

    def admins(self) -> Self:
        return self.active().filter(role=Role.ADMIN)

    def due_for_erasure(self) -> Self:
        return self.filter(erase_at__lte=timezone.now())

    def erased(self) -> Self:
        return self.filter(removed_at__isnull=False, erase_at=None)

    def matching(self, *, q: str = "", role: str = "", removed: bool = False) -> Self:
        members = self.filter(removed_at__isnull=not removed)
        members = members.filter(models.Q(name__icontains=q) | models.Q(user__email__icontains=q)) if q else members
        return members.filter(role=role) if role else members

    def visible_to(self, actor: "Actor") -> Self:
        members = self.select_related("user")
        return members if actor.is_person else members.filter(pk=actor.member.pk)


MemberManager = TenantManager.from_queryset(MemberQuerySet)


class Member(Record):
    user = models.ForeignKey(User, models.PROTECT, related_name="+")
    name = models.CharField(max_length=100)
    role = models.CharField(max_length=16, choices=Role)
    is_active = models.BooleanField(default=True)
    emails = models.CharField(max_length=16, choices=Emails, default=Emails.DIGEST)
    has_accepted = models.BooleanField(default=False, help_text="They came in themselves, not by being added.")
    removed_at = models.DateTimeField(null=True)
    erase_at = models.DateTimeField(null=True, help_text="When a removed member's memories go. Null once they have.")

    objects: ClassVar = MemberManager()

    class Meta:
        verbose_name = _("member")
        constraints = [
            models.UniqueConstraint(name="one_membership_per_person", fields=["workspace", "user"]),
            RowPolicy(name="own_memberships", command="select", using=f"user_id = {PERSON_SQL}"),
        ]

    @cached_property
    def known_grants(self) -> dict[type[models.Model], dict[UUID, Right]]:
        """Filled by `governance.grants`."""
        return {}


class TeamQuerySet(TenantQuerySet["Team"]):
    def visible_to(self, actor: "Actor") -> Self:
        return self.all() if actor.is_person else self.none()


TeamManager = TenantManager.from_queryset(TeamQuerySet)


class Team(Record):
    name = models.CharField(max_length=100)
    # django-guardian grants to groups, which are global. The group is only a handle: it has a generated name,
    # and who is in the team is kept below, inside the seal.
    group = models.OneToOneField(Group, models.PROTECT, related_name="team")
    members = models.ManyToManyField(Member, through="TeamMembership", related_name="teams")

    objects: ClassVar = TeamManager()

    class Meta:
        verbose_name = _("team")
        constraints = [models.UniqueConstraint(name="one_team_per_name", fields=["workspace", "name"])]


class TeamMembership(TenantModel):
    team = models.ForeignKey(Team, models.CASCADE, related_name="memberships")
    member = models.ForeignKey(Member, models.CASCADE, related_name="+")

    class Meta:
        constraints = [models.UniqueConstraint(name="once_in_a_team", fields=["workspace", "team", "member"])]
