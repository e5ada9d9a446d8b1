"""The caller, and the workspace that their key names."""

from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from governance.actions.close_workspace import close_workspace, reopen_workspace
from governance.actions.keys import create_key
from governance.actions.workspaces import BOUNDS, change_workspace, create_workspace_as_admin
from governance.actors import Actor
from governance.api.base import ApiViewSet
from governance.api.fields import Context, Input, Named, Text
from governance.api.members import MemberSerializer
from governance.idempotency import Created
from governance.models import Language, Scope, Workspace
from governance.tenancy import workspace_scope


class Synonyms(serializers.ListField):
    child = serializers.ListField(child=serializers.CharField(allow_blank=True))


class WorkspaceSerializer(serializers.ModelSerializer[Workspace]):
    aliases = Context(required=True)

    class Meta:
        model = Workspace
        fields = ["id", "slug", "name", "time_zone", "language", "aliases", *BOUNDS, "delete_at"]


class WholeWorkspace(WorkspaceSerializer):
    """With the synonyms, which are too many to repeat in `/me`."""

    synonyms = Synonyms()
    environments = Context(required=True)

    class Meta(WorkspaceSerializer.Meta):
        fields = [*WorkspaceSerializer.Meta.fields, "synonyms", "environments"]


class WorkspaceChange(Input):
    name = Text()
    time_zone = Text()
    language = serializers.ChoiceField(Language.values, required=False)
    aliases = Context()
    environments = Context(help_text="Patterns such as `prod-*`, each with its env. It replaces all of them.")
    synonyms = Synonyms(required=False, help_text="Groups of phrases that mean the same. It replaces all of them.")

    def get_fields(self) -> dict[str, Any]:
        return super().get_fields() | {
            name: serializers.IntegerField(required=False, min_value=least, max_value=most)
            for name, (least, most) in BOUNDS.items()
        }


class NewWorkspace(Input):
    name = Text(required=True)
    time_zone = Text(help_text="By default, this workspace's.")
    language = serializers.ChoiceField(Language.values, required=False)


class FoundedWorkspace(serializers.Serializer[Any]):
    workspace = WorkspaceSerializer()
    key = serializers.CharField(allow_null=True, help_text="Yours there. Shown once: null when the request is a retry.")


class Closing(Input):
    confirm = Text(required=True, help_text="The workspace's slug.")


class MeSerializer(serializers.Serializer[Any]):
    workspace = WorkspaceSerializer()
    member = MemberSerializer()
    agent = Named(allow_null=True)
    scopes = serializers.SerializerMethodField()

    def get_scopes(self, actor: Any) -> list[str]:
        return [scope for scope in Scope if scope in actor.scopes]


class WorkspaceViewSet(ApiViewSet[Workspace]):
    serializer_class = WholeWorkspace
    change_shape = WorkspaceChange
    reserved_actions = ("retrieve", "partial_update")

    def get_object(self) -> Workspace:
        return Workspace.objects.get(pk=self.actor.workspace.pk)

    @extend_schema(responses=MeSerializer)
    def me(self, request: Request) -> Response:
        """Who this key stands for, and what it may do."""
        return Response(MeSerializer(self.actor).data)

    def retrieve(self, request: Request) -> Response:
        """The workspace and its policy."""
        return self.show(self.actor.workspace)

    @extend_schema(request=WorkspaceChange)
    def partial_update(self, request: Request) -> Response:
        """Change the workspace or its policy. For admins."""
        return self.show(change_workspace(actor=self.actor, **self.body(WorkspaceChange)))

    @extend_schema(request=NewWorkspace, responses={201: FoundedWorkspace})
    def create(self, request: Request) -> Response:
        """Make another workspace, and get a key to it with the scopes and life of this one. For admins."""
        token = None

        def found() -> Created:
            nonlocal token
            actor = self.actor
            member = create_workspace_as_admin(actor=actor, **self.body(NewWorkspace))
            there = Actor.of(member, via=actor.via, scopes=actor.scopes, expires_at=actor.expires_at)
            token = create_key(actor=there, member=member).token
            return Created([member.workspace_id], 201)

        made = self.once(found)
        with workspace_scope(made.ids[0]):
            workspace = Workspace.objects.filter(pk=made.ids[0]).first()
        return Response(FoundedWorkspace({"workspace": workspace, "key": token}).data, made.status)

    @extend_schema(request=Closing)
    def close(self, request: Request) -> Response:
        """Make the workspace read-only, and delete it for good at `delete_at`. For admins."""
        return self.show(close_workspace(actor=self.actor, **self.body(Closing)))

    @extend_schema(request=None)
    def reopen(self, request: Request) -> Response:
        """Call off its deletion. For admins."""
        return self.show(reopen_workspace(actor=self.actor))
