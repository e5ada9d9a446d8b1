from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from governance.api.base import ApiViewSet
from memory.models import UnrecognisedName
from memory.unrecognised_names import unrecognised_names


class UnrecognisedNameSerializer(serializers.ModelSerializer[UnrecognisedName]):
    class Meta:
        model = UnrecognisedName
        fields = ["name", "count", "last_seen"]


class UnrecognisedNames(serializers.Serializer[Any]):
    names = UnrecognisedNameSerializer(many=True)


class UnrecognisedNameViewSet(ApiViewSet[UnrecognisedName]):
    @extend_schema(responses=UnrecognisedNames)
    def retrieve(self, request: Request) -> Response:
        """The hosts, clusters and profiles in agents' commands that stand for no known environment. For admins."""
        return Response(UnrecognisedNames({"names": unrecognised_names(self.actor)}).data)
