"""Collections and grants. Entries are read through `recall`, which leaves receipts."""

from typing import Any

from django.utils.translation import gettext as _
from drf_spectacular.utils import extend_schema, extend_schema_field
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.mixins import ListModelMixin
from rest_framework.request import Request
from rest_framework.response import Response

from governance.admission import urgent
from governance.api.base import ApiViewSet, RetrieveMixin
from governance.api.fields import Input, Lines, Named, Text
from governance.grants import Grant, grants_on
from governance.models import Member, Right, Team
from knowledge import explain_access
from knowledge.actions.collections import (
    MAX_TERM_DAYS,
    change_collection,
    collection_called,
    create_collection,
    grant,
    require_manager,
)
from knowledge.api.access import GrantedEntry, MemberAccess, ShiftSerializer
from knowledge.models import Collection
from knowledge.rules import MAX_PLACES, MAX_SIGNOFFS, PRESETS, Preset, Rule
from knowledge.sections import TEMPLATES, Section, Template


class RuleSerializer(Input):
    preset = serializers.ChoiceField(Preset.values, read_only=True, allow_null=True)
    signoffs = serializers.IntegerField(min_value=1, max_value=MAX_SIGNOFFS)
    contributors_count = serializers.BooleanField(required=False)
    team = serializers.UUIDField(required=False, allow_null=True, help_text="One signer must come from it.")
    places = serializers.IntegerField(required=False, min_value=0, max_value=MAX_PLACES)


@extend_schema_field({"oneOf": [{"type": "string", "enum": Preset.values}, {"type": "object"}]})
class RuleField(serializers.Field[Rule, Any, Any, Any]):
    """A preset's name, or a rule's fields."""

    def to_internal_value(self, data: Any) -> Rule:
        if isinstance(data, dict):
            fields = RuleSerializer().run_validation(data)
            return Rule(**fields)
        return PRESETS[Preset(serializers.ChoiceField(Preset.values).run_validation(data))]


class SectionSerializer(Input):
    heading = serializers.CharField()
    required = serializers.BooleanField(required=False)  # type: ignore[assignment]
    aliases = Lines(help_text="Other headings that mean this section, such as a translation.")
    cues = Lines(help_text="Words that send a sentence here when there is no language model.")


@extend_schema_field({"oneOf": [{"type": "string", "enum": Template.values}, {"type": "array", "items": {}}]})
class TemplateField(serializers.Field[list[Section], Any, Any, Any]):
    """A shipped template's name, or a list of sections."""

    def to_internal_value(self, data: Any) -> list[Section]:
        if isinstance(data, list):
            return [Section(**fields) for fields in SectionSerializer(many=True).run_validation(data)]
        return TEMPLATES[Template(serializers.ChoiceField(Template.values).run_validation(data))]


class CollectionSerializer(serializers.ModelSerializer[Collection]):
    restricted = serializers.BooleanField(source="is_restricted")
    rule = RuleSerializer()
    template = SectionSerializer(many=True)

    class Meta:
        model = Collection
        fields = ["id", "slug", "name", "description", "restricted", "term_days", "rule", "template", "created_at"]


class CollectionChange(Input):
    name = Text()
    description = Text()
    restricted = serializers.BooleanField(source="is_restricted", required=False)
    term_days = serializers.IntegerField(required=False, min_value=1, max_value=MAX_TERM_DAYS)
    rule = RuleField(required=False, help_text="A preset's name, or the rule's fields.")
    template = TemplateField(required=False, help_text="A shipped template's name, or a list of sections.")


class NewCollection(CollectionChange):
    slug = serializers.CharField()


class GrantSerializer(serializers.Serializer[Grant]):
    right = serializers.ChoiceField(Right.values)
    member = Named(allow_null=True)
    team = Named(allow_null=True)


class GrantList(serializers.Serializer[Any]):
    results = GrantSerializer(many=True)
    next = serializers.URLField(allow_null=True)


class GrantChange(Input):
    member = serializers.UUIDField(required=False)
    team = serializers.UUIDField(required=False)
    right = serializers.ChoiceField(Right.values, allow_null=True, help_text="Null takes the grant away.")

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        if ("member" in attrs) == ("team" in attrs):
            raise serializers.ValidationError(_("Give either “member” or “team”."))
        return attrs


class GrantRoutes(ApiViewSet[Any]):
    """The same routes on a collection and on an entry."""

    @extend_schema(responses=GrantSerializer(many=True))
    @action(detail=True)
    def grants(self, request: Request, **path: str) -> Response:
        """Who has been granted what here. For those who manage it."""
        target = self.get_object()
        require_manager(self.actor, target)
        return self.show_computed(grants_on(target), GrantSerializer)

    @extend_schema(request=GrantChange, responses=GrantList)
    @grants.mapping.post
    @urgent
    def change_grant(self, request: Request, **path: str) -> Response:
        """Set the right that a member or a team holds here."""
        target, body = self.get_object(), self.body(GrantChange)
        grantee = Member.objects.find(body["member"]) if "member" in body else Team.objects.find(body["team"])
        grant(actor=self.actor, target=target, grantee=grantee, right=body["right"] and Right(body["right"]))
        return self.show_computed(grants_on(target), GrantSerializer)

    @extend_schema(responses=MemberAccess(many=True))
    @action(detail=True)
    def access(self, request: Request, **path: str) -> Response:
        """Who can see this, and why. For those who manage it."""
        target = self.get_object()
        members = self.paginate_queryset(explain_access.readers_of(self.actor, target)) or []
        return self.get_paginated_response(MemberAccess(explain_access.explain(members, [target]), many=True).data)


class CollectionViewSet(ListModelMixin, RetrieveMixin, GrantRoutes):
    queryset = Collection.objects.all()
    serializer_class = CollectionSerializer
    change_shape = CollectionChange
    lookup_field = lookup_url_kwarg = "slug"
    lookup_value_regex = r"[-\w]+"

    def get_object(self) -> Collection:
        return collection_called(self.actor, self.kwargs["slug"])

    @extend_schema(request=NewCollection)
    def create(self, request: Request) -> Response:
        """Make a collection. For admins."""
        return self.create_once(lambda: create_collection(actor=self.actor, **self.body(NewCollection)))

    @extend_schema(request=CollectionChange)
    def partial_update(self, request: Request, **path: str) -> Response:
        """Change a collection's rule, term or restriction. For those who manage it."""
        changes = self.body(CollectionChange)
        return self.show(change_collection(actor=self.actor, collection=self.get_object(), **changes))

    @extend_schema(responses=ShiftSerializer(many=True))
    @action(detail=True, url_path="restriction-preview")
    def restriction_preview(self, request: Request, **path: str) -> Response:
        """Whose right would change if it were restricted, or if its restriction were lifted. For its managers."""
        collection = self.get_object()
        members = self.paginate_queryset(explain_access.relying_on_role(self.actor, collection)) or []
        return self.get_paginated_response(
            ShiftSerializer(explain_access.changes_if_toggled(members, collection), many=True).data
        )

    @extend_schema(responses=GrantedEntry(many=True))
    @action(detail=True, url_path="granted-entries")
    def granted_entries(self, request: Request, **path: str) -> Response:
        """Its entries that have grants of their own. For those who manage it."""
        entries = self.paginate_queryset(explain_access.granted_entries_in(self.actor, self.get_object())) or []
        return self.get_paginated_response(GrantedEntry(entries, many=True).data)
