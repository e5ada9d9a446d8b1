"""Members and teams."""

from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.mixins import ListModelMixin
from rest_framework.request import Request
from rest_framework.response import Response

from governance.actions.members import add_member, change_member, change_team, create_team, delete_team
from governance.actions.remove_member import remove_member
from governance.admission import urgent
from governance.api.base import ApiViewSet, RetrieveMixin
from governance.api.fields import Input, Named, Text
from governance.models import Member, Role, Team


class MemberSerializer(serializers.ModelSerializer[Member]):
    email = serializers.EmailField(source="user.email")

    class Meta:
        model = Member
        fields = ["id", "email", "name", "role", "is_active", "removed_at", "erase_at", "created_at"]


class NewMember(Input):
    email = serializers.CharField()
    role = serializers.ChoiceField(Role.values)
    name = Text()


class MemberChange(Input):
    role = serializers.ChoiceField(Role.values, required=False)
    is_active = serializers.BooleanField(required=False)
    name = Text()


class MemberFilter(serializers.Serializer[Any]):
    q = Text(help_text="Part of a name or an email address.")
    role = serializers.ChoiceField(Role.values, required=False)
    removed = serializers.BooleanField(required=False, help_text="List those who were removed instead.")


class Removal(Input):
    successor = serializers.UUIDField(required=False, help_text="Takes over their entries and reviews.")
    grant_access = serializers.BooleanField(
        required=False, help_text="Grant the successor `review` wherever an entry or a review would have nobody."
    )


class MemberViewSet(RetrieveMixin, ApiViewSet[Member]):
    queryset = Member.objects.all()
    serializer_class = MemberSerializer
    change_shape = MemberChange

    @extend_schema(parameters=[MemberFilter])
    def list(self, request: Request) -> Response:
        """The workspace's members. An agent sees only its owner."""
        return self.show_page(Member.objects.visible_to(self.actor).matching(**self.query(MemberFilter)))

    @extend_schema(request=NewMember)
    def create(self, request: Request) -> Response:
        """Add a person to the workspace, or take back one who was removed. For admins."""
        return self.create_once(lambda: add_member(actor=self.actor, **self.body(NewMember)))

    @extend_schema(request=MemberChange)
    @urgent
    def partial_update(self, request: Request, **path: str) -> Response:
        """Rename or suspend a member, or change their role. For admins."""
        return self.show(change_member(actor=self.actor, member=self.get_object(), **self.body(MemberChange)))

    @extend_schema(request=Removal)
    @action(detail=True, methods=["post"])
    @urgent
    def remove(self, request: Request, **path: str) -> Response:
        """End their keys and grants now, and erase their memories at `erase_at`. For admins, or to leave.

        If an entry or a review would be left with nobody, it answers 409 `successor_needed`, unless they are leaving.
        """
        member, body = self.get_object(), self.body(Removal)
        if "successor" in body:
            body["successor"] = self.get_queryset().find(body["successor"])
        return self.show(remove_member(actor=self.actor, member=member, **body))


class TeamSerializer(serializers.ModelSerializer[Team]):
    members = Named(many=True)

    class Meta:
        model = Team
        fields = ["id", "name", "members", "created_at"]


class TeamChange(Input):
    name = Text()
    members = serializers.ListField(child=serializers.UUIDField(), required=False, max_length=1000)


class NewTeam(TeamChange):
    name = Text(required=True)


class TeamViewSet(ListModelMixin, RetrieveMixin, ApiViewSet[Team]):
    queryset = Team.objects.prefetch_related("members")
    serializer_class = TeamSerializer
    change_shape = TeamChange

    @extend_schema(request=NewTeam)
    def create(self, request: Request) -> Response:
        """Make a team. For admins."""
        return self.create_once(lambda: create_team(actor=self.actor, **self._with_members(NewTeam)))

    @extend_schema(request=TeamChange)
    @urgent
    def partial_update(self, request: Request, **path: str) -> Response:
        """Rename a team, or replace its members. For admins."""
        return self.show(change_team(actor=self.actor, team=self.get_object(), **self._with_members(TeamChange)))

    @urgent
    def destroy(self, request: Request, **path: str) -> Response:
        """Delete a team and its grants. For admins."""
        delete_team(actor=self.actor, team=self.get_object())
        return Response(status=204)

    def _with_members(self, shape: type[TeamChange]) -> dict[str, Any]:
        body = self.body(shape)
        if "members" in body:
            body["members"] = [Member.objects.visible_to(self.actor).find(pk) for pk in body["members"]]
        return body
