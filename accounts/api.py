"""Invitations."""

from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.mixins import RetrieveModelMixin
from rest_framework.request import Request
from rest_framework.response import Response

from accounts.actions.invitations import MAX_AT_ONCE, Invited, invite, revoke_invitation
from accounts.models import Delivery, Invitation, Status
from governance.api.base import ApiViewSet
from governance.api.fields import Input, Lines, Named
from governance.idempotency import Created
from governance.models import Role, Scope, Team


class InvitationSerializer(serializers.ModelSerializer[Invitation]):
    inviter = Named()
    status = serializers.ChoiceField(Status.values)
    is_deferred = serializers.BooleanField(help_text="The mail server has refused it for now. It is tried again.")

    class Meta:
        model = Invitation
        fields = ["id", "email", "role", "teams", "by", "status", "is_deferred", "inviter"]
        fields += ["expires_at", "sent_at", "accepted_at", "revoked_at", "created_at"]


class IssuedInvitationSerializer(InvitationSerializer):
    link = serializers.CharField(allow_null=True, help_text="Shown once. Null if it is emailed, or on a retry.")

    class Meta(InvitationSerializer.Meta):
        fields = [*InvitationSerializer.Meta.fields, "link"]


class IssuedInvitations(serializers.Serializer[Any]):
    results = IssuedInvitationSerializer(many=True)
    already_members = serializers.ListField(child=serializers.EmailField(), help_text="Empty on a retry.")


class NewInvitations(Input):
    emails = Lines(required=True, max_length=MAX_AT_ONCE, help_text="Each string can hold several, as in a To line.")
    role = serializers.ChoiceField(Role.values, required=False, help_text="By default, member.")
    teams = serializers.ListField(child=serializers.UUIDField(), required=False, max_length=100)
    by = serializers.ChoiceField(Delivery.values, required=False, help_text="By default, email if the server sends it.")


class InvitationFilter(serializers.Serializer[Any]):
    status = serializers.ChoiceField(Status.values, required=False)


class InvitationViewSet(RetrieveModelMixin, ApiViewSet[Invitation]):
    """For admins."""

    queryset = Invitation.objects.all()
    serializer_class = InvitationSerializer
    read_scope = Scope.ADMIN

    @extend_schema(parameters=[InvitationFilter])
    def list(self, request: Request) -> Response:
        """The workspace's invitations, until 30 days after they expire. For admins."""
        return self.show_page(self.get_queryset().filter(**self.query(InvitationFilter)))

    @extend_schema(request=NewInvitations, responses={201: IssuedInvitations})
    def create(self, request: Request) -> Response:
        """Invite people by email or by link. A new invitation to an address replaces the old one. For admins."""
        invited = Invited([], {}, [])

        def create() -> Created:
            nonlocal invited
            body = self.body(NewInvitations)
            teams = [Team.objects.visible_to(self.actor).find(pk) for pk in body.pop("teams", [])]
            invited = invite(actor=self.actor, emails="\n".join(body.pop("emails")), teams=teams, **body)
            return Created([each.pk for each in invited.invitations], 201)

        self.actor.require(Scope.ADMIN)
        rows, status = self.create_all_once(create)
        results = [each | {"link": invited.links.get(each["email"])} for each in self.render(rows)]
        return Response({"results": results, "already_members": invited.already_members}, status)

    def destroy(self, request: Request, **path: str) -> Response:
        """Revoke an invitation. For admins."""
        revoke_invitation(actor=self.actor, invitation=self.get_object())
        return Response(status=204)
