import hashlib
import json
from collections.abc import Callable, Iterable, Sequence
from contextlib import nullcontext
from datetime import date
from functools import cache
from typing import IO, Any, ClassVar, Generic, TypeVar, cast

from django.conf import settings
from django.db import transaction
from django.db.models import Model, QuerySet
from django.http import HttpRequest, HttpResponseBase, QueryDict
from django.utils.translation import gettext as _
from rest_framework.permissions import SAFE_METHODS
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.serializers import Serializer
from rest_framework.viewsets import GenericViewSet

from governance import admission, idempotency, keys, limits
from governance.actors import Actor
from governance.api import preconditions
from governance.api.authentication import bearer_token
from governance.api.pagination import ComputedPagination
from governance.api.parsers import require_small
from governance.api.problems import as_problem
from governance.db import locks
from governance.errors import Conflict, Refusal
from governance.idempotency import Created
from governance.inputs.dates import as_bound
from governance.models import Scope, TenantQuerySet
from governance.tenancy import ensure_scope, workspace_scope

M = TypeVar("M", bound=Model)


class ApiViewSet(GenericViewSet[M], Generic[M]):
    """Each request is one transaction in the workspace that its key names, over the rows that its caller may see."""

    lookup_url_kwarg = "id"
    http_method_names = ["get", "head", "post", "patch", "delete"]  # The schema says what OPTIONS would.
    read_scope: ClassVar[Scope | None] = None  # Writes need none here: their actions check.
    idempotent_actions: ClassVar[tuple[str, ...]] = ("create",)
    # What an admin can still do when a rate limit is used up.
    reserved_actions: ClassVar[tuple[str, ...]] = ()
    largest_request: ClassVar[int] = settings.DATA_UPLOAD_MAX_MEMORY_SIZE
    # What PATCH takes. The ETag covers each field of it, and nothing else.
    change_shape: ClassVar[type[Serializer[Any]]]
    is_private_data: ClassVar[bool] = False
    _unmet: Refusal | None = None

    def dispatch(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponseBase:
        token, handler = bearer_token(request), getattr(self, str(request.method).lower(), None)
        self._workspace_id = keys.workspace_of(token)
        if self._workspace_id is None:
            return super().dispatch(request, *args, **kwargs)
        urgency = admission.urgency_of(handler, request.method)
        is_whole = not admission.has_own_transactions(handler)
        try:
            admission.await_turn(urgency, workspace=self._workspace_id, caller=token)
            with workspace_scope(self._workspace_id) if is_whole else nullcontext():
                response = super().dispatch(request, *args, **kwargs)
                # An action says for itself who may not do it, and that comes before a precondition.
                if self._unmet and response.status_code not in (401, 403, 404, 429, 503):
                    raise self._unmet
                if is_whole and response.status_code >= 400:
                    transaction.set_rollback(True)
                return response
        except Refusal as refusal:  # From before the view, or from the end of its transaction.
            return as_problem(refusal)

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        with ensure_scope(self._workspace_id) if self._workspace_id else nullcontext():
            super().initial(request, *args, **kwargs)
        require_small(request, self.largest_request)
        if self.read_scope and request.method in SAFE_METHODS:
            self.actor.require(self.read_scope)
        if request.method == "PATCH" and self._is_editable and "If-Match" in request.headers:
            if self.is_private_data:
                locks.lock_private(self.actor.member.pk)
            else:
                locks.lock_team()
            self._unmet = preconditions.why_unmet(request.headers["If-Match"], self._tag_of(self.get_object()))

    @property
    def _is_editable(self) -> bool:
        return "patch" in self.action_map

    def edited(self, row: M) -> dict[str, Any]:
        """The values that a PATCH can change."""
        sources = (str(field.source) for field in _validator(self.change_shape).fields.values())
        return {source: getattr(row, source) for source in sources}

    def _tag_of(self, row: M) -> str:
        return preconditions.etag_of(self.edited(row))

    def check_throttles(self, request: Request) -> None:
        if self.action in self.reserved_actions and self.actor.is_admin:
            limits.count_reserved_request(self.actor)
        else:
            limits.count_request(self.actor)

    @property
    def actor(self) -> Actor:
        return cast(Actor, self.request.auth)

    def get_queryset(self) -> TenantQuerySet[M]:
        return cast(TenantQuerySet[M], super().get_queryset().visible_to(self.actor))  # type: ignore[attr-defined]

    def get_object(self) -> M:
        return self.get_queryset().find(self.kwargs["id"])

    def body(self, shape: type[Serializer[Any]]) -> dict[str, Any]:
        return validated(shape, self.request.data)

    def query(self, shape: type[Serializer[Any]]) -> dict[str, Any]:
        given = {name: value for name, value in self.request.query_params.items() if value}
        return self.as_filter(validated(shape, given))

    def as_filter(self, wanted: dict[str, Any]) -> dict[str, Any]:
        """Its dates and times become moments, read in the workspace's time zone."""
        zone = self.actor.workspace.zone
        return wanted | {
            name: as_bound(value, zone, field=name) for name, value in wanted.items() if isinstance(value, date)
        }

    def render(self, rows: list[M]) -> list[Any]:
        """Every row of this view's kind leaves through here."""
        return list(self.get_serializer(rows, many=True).data)

    def show(self, row: M, status: int = 200) -> Response:
        # A proxy that compresses would weaken the tag, unless it heeds this.
        tagged = {"ETag": self._tag_of(row), "Cache-Control": "no-store, no-transform"} if self._is_editable else None
        return Response(self.render([row])[0], status, headers=tagged)

    def show_page(self, rows: TenantQuerySet[M]) -> Response:
        return self.get_paginated_response(self.render(list(self.paginate_queryset(rows) or [])))

    def show_related(self, rows: QuerySet[Any], shape: type[Serializer[Any]]) -> Response:
        return self.get_paginated_response(shape(self.paginate_queryset(rows), many=True).data)

    def show_computed(self, rows: Sequence[Any], shape: type[Serializer[Any]]) -> Response:
        pages = ComputedPagination()
        return pages.get_paginated_response(shape(pages.paginate_queryset(rows, self.request), many=True).data)

    def create_once(self, create: Callable[[], Model], status: int = 201) -> Response:
        [row], status = self.create_all_once(lambda: Created([create().pk], status))
        return self.show(row, status)

    def create_all_once(self, create: Callable[[], Created]) -> tuple[list[M], int]:
        made = self.once(create)
        rows = self.get_queryset().in_bulk(made.ids)
        if len(rows) < len(set(made.ids)):
            raise Conflict(_("What this request made the first time has since been erased."), code="erased")
        return [rows[pk] for pk in made.ids], made.status

    def once(self, create: Callable[[], Created]) -> Created:
        """Honour the request's Idempotency-Key, if it has one."""
        key = self.request.headers.get("Idempotency-Key")
        if not key:
            return create()
        data = dict(self.request.data.lists()) if isinstance(self.request.data, QueryDict) else self.request.data
        request = json.dumps([self.request.path, data], sort_keys=True, default=_content)
        return idempotency.once(actor=self.actor, key=key, request=request, create=create)


class RetrieveMixin:
    # In place of the framework's, which would go round `show` and so give no ETag.
    def retrieve(self: Any, request: Request, **path: str) -> Response:
        return cast(Response, self.show(self.get_object()))


def unpaged_list(shape: type[Serializer[Any]], rows: Iterable[Any]) -> Response:
    """A list that cannot grow long, in the same form as a paged one."""
    return Response({"results": shape(list(rows), many=True).data, "next": None})


def validated(shape: type[Serializer[Any]], data: object) -> dict[str, Any]:
    return dict(_validator(shape).run_validation(data))


@cache
def _validator(shape: type[Serializer[Any]]) -> Serializer[Any]:
    """Making a serializer copies all of its fields, which costs more than validating. One with no data has no state."""
    return shape()


def _content(upload: IO[bytes]) -> str:
    digest = hashlib.sha256(upload.read()).hexdigest()
    upload.seek(0)
    return f"{upload.name} {digest}"
