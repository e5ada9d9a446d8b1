"""Who can see what, and why."""

from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from governance.api.base import ApiViewSet
from governance.api.fields import Named
from governance.api.members import MemberSerializer
from governance.models import Right
from knowledge import explain_access
from knowledge.models import Collection


class RightField(serializers.ChoiceField):
    def __init__(self, **kwargs: Any) -> None:
        super().__init__(Right.values, allow_null=True, **kwargs)


class AccessReason(serializers.Serializer[explain_access.Reason]):
    right = serializers.ChoiceField(Right.values)
    through = serializers.ChoiceField([each.value for each in explain_access.GrantedThrough])
    on = serializers.ChoiceField([each.value for each in explain_access.GrantedOn])
    team = Named(allow_null=True)


class Explained(serializers.Serializer[Any]):
    right = RightField(help_text="The strongest that any reason gives. Null with none, or while they are suspended.")
    reasons = AccessReason(many=True)


class MemberAccess(Explained):
    member = MemberSerializer()


class NamedCollection(Named):
    slug = serializers.CharField()
    restricted = serializers.BooleanField(source="is_restricted")


class CollectionAccess(Explained):
    collection = NamedCollection(source="target")


class GrantedEntry(serializers.Serializer[Any]):
    id = serializers.UUIDField()
    title = serializers.CharField(allow_null=True, help_text="Null if the caller may not read it.")
    collection = serializers.CharField(
        source="collection_slug", allow_null=True, help_text="Null if the caller may not see it."
    )


class EntryAccess(Explained):
    entry = GrantedEntry(source="target")


class ShiftSerializer(serializers.Serializer[Any]):
    member = MemberSerializer()
    before = RightField()
    after = RightField()


class MemberAccessViewSet(ApiViewSet[Any]):
    queryset = Collection.objects.all()

    @extend_schema(responses=CollectionAccess(many=True))
    def collections(self, request: Request, **path: str) -> Response:
        """A member's right on each collection that the caller knows of, and why. For admins, or about oneself."""
        member = explain_access.member_in_question(self.actor, path["id"])
        page = self.paginate_queryset(self.get_queryset()) or []
        return self.get_paginated_response(CollectionAccess(explain_access.explain([member], page), many=True).data)

    @extend_schema(responses=EntryAccess(many=True))
    def entries(self, request: Request, **path: str) -> Response:
        """The single entries that are granted to a member or their teams. For admins, or about oneself."""
        member = explain_access.member_in_question(self.actor, path["id"])
        page = self.paginate_queryset(explain_access.entries_granted_to(self.actor, member)) or []
        return self.get_paginated_response(EntryAccess(explain_access.explain([member], page), many=True).data)
