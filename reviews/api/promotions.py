from collections.abc import Callable
from typing import Any
from uuid import UUID

from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from governance.admission import own_transactions, urgent, urgent_batch
from governance.api.base import ApiViewSet, unpaged_list
from governance.api.fields import Input
from governance.api.pagination import Pagination
from governance.idempotency import Created
from governance.models import Member
from knowledge.actions.collections import collection_called
from knowledge.models import Entry
from memory.models import Memory
from reviews.actions import decide, discuss, edit, propose, queue
from reviews.actions.from_existing import copied_from_help, rollback_fields
from reviews.api.serializers import requests
from reviews.api.serializers.responses import (
    NearSerializer,
    PromotionSerializer,
    PromotionSummary,
    RevisionSerializer,
    describe,
)
from reviews.detail import PromotionDetail
from reviews.models import Promotion


class BatchResultSerializer(serializers.Serializer[decide.BatchResult]):
    id = serializers.UUIDField()
    signed = serializers.SerializerMethodField()
    status = serializers.CharField(source="promotion.status", allow_null=True)
    entry = serializers.UUIDField(source="promotion.entry_id", allow_null=True)
    code = serializers.CharField(source="skipped.code", allow_null=True, help_text="Why it was skipped.")
    detail = serializers.CharField(source="skipped.detail", allow_null=True)

    def get_signed(self, result: decide.BatchResult) -> bool:
        return result.skipped is None


class BatchResults(serializers.Serializer[Any]):
    results = BatchResultSerializer(many=True)


class DiffSerializer(serializers.Serializer[Any]):
    since = serializers.IntegerField(allow_null=True, help_text="Null when it is against the entry's version.")
    revision = serializers.IntegerField()
    diff = serializers.CharField(help_text="Unified. Empty when there is nothing to compare, or no change.")


class _ByNumber(Pagination):
    ordering = ("number",)


def _post(shape: type[Input] | None, path: str | None = None) -> Callable[[Any], Any]:
    return lambda view: extend_schema(request=shape)(action(detail=True, methods=["post"], url_path=path)(view))


class PromotionRendering(ApiViewSet[Promotion]):
    queryset = Promotion.objects.all()
    serializer_class = PromotionSerializer

    def render(self, rows: list[Promotion]) -> list[Any]:
        return [describe(PromotionDetail(self.actor, promotion)) for promotion in rows]


class PromotionViewSet(PromotionRendering):
    def edited(self, row: Promotion) -> dict[str, Any]:
        """Each edit makes a revision. Drafting and erasure rewrite one in its place."""
        return {"revision": row.current_id, **row.current.content}

    def _act(self, act: Callable[..., Promotion], shape: type[Input] = Input, **more: Any) -> Response:
        return self.show(act(actor=self.actor, promotion=self.get_object(), **self.body(shape), **more))

    def _with_rows(self, shape: type[requests.DraftFields]) -> dict[str, Any]:
        body = self.body(shape)
        if slug := body.pop("collection", ""):
            body["collection"] = collection_called(self.actor, slug)
        if "entry" in body:
            body["entry"] = Entry.objects.visible_to(self.actor).find(body["entry"])
        if "memories" in body:
            body["memories"] = [Memory.objects.visible_to(self.actor).find(pk) for pk in body["memories"]]
        if "rollback_to" in body:
            body = rollback_fields(self.actor, body.get("entry"), body.pop("rollback_to")) | body
        if "help" in body:
            body = copied_from_help(body.pop("help")) | body
        return body

    def _propose(self) -> Created:
        promotion = propose.propose(actor=self.actor, **self._with_rows(requests.NewPromotion))
        return Created([promotion.pk], 201 if promotion.is_open else 200)

    @extend_schema(request=requests.NewPromotion, responses={201: PromotionSerializer, 200: PromotionSerializer})
    def create(self, request: Request) -> Response:
        """Open a draft from memories, from typed text, or as a change to an entry. Wait while it is `drafting`.

        Answers 200 with the earlier promotion if these memories are already published, unchanged.
        """
        [promotion], status = self.create_all_once(self._propose)
        return self.show(promotion, status)

    def retrieve(self, request: Request, **path: str) -> Response:
        """A promotion, with its sources, doubts and sign-offs."""
        return self.show(self.get_object())

    @extend_schema(request=requests.PromotionChange)
    def partial_update(self, request: Request, **path: str) -> Response:
        """Edit it. Any change makes a new revision, with no sign-offs. Send `base_version` to rebase."""
        promotion = self.get_object()
        return self.show(
            edit.edit_draft(actor=self.actor, promotion=promotion, **self._with_rows(requests.PromotionChange))
        )

    @_post(requests.Decision)
    def submit(self, request: Request, **path: str) -> Response:
        """Send a draft and its excerpts to the reviewers. This is not a sign-off."""
        return self._act(decide.submit, requests.Decision)

    @_post(requests.NewSignOff, "sign-off")
    @urgent
    def sign_off(self, request: Request, **path: str) -> Response:
        """Approve one exact revision. It publishes once its rule is met and no blocking doubt is open."""
        return self._act(decide.sign_off, requests.NewSignOff)

    @extend_schema(request=requests.BatchSignOff, responses=BatchResults, operation_id="promotions_sign_off_batch")
    @action(detail=False, methods=["post"], url_path="sign-off", url_name="sign-off-batch")
    @own_transactions
    @urgent_batch
    def sign_off_batch(self, request: Request) -> Response:
        """Sign several, each at its revision. Any that is unchecked, or needs a look of its own, is skipped."""
        body = self.body(requests.BatchSignOff)
        revisions = {each["id"]: each["revision"] for each in body.pop("promotions")}
        return Response(
            BatchResults({"results": decide.sign_off_all(actor=self.actor, revisions=revisions, **body)}).data
        )

    @_post(requests.Remark)
    @urgent
    def reject(self, request: Request, **path: str) -> Response:
        """Turn it down, with a reason."""
        return self._act(decide.reject, requests.Remark)

    @_post(requests.Remark, "request-changes")
    def request_changes(self, request: Request, **path: str) -> Response:
        """Hand it back to its proposer as a draft."""
        return self._act(decide.request_changes, requests.Remark)

    @_post(requests.Withdrawal)
    def withdraw(self, request: Request, **path: str) -> Response:
        """Take back your own promotion."""
        return self._act(decide.withdraw, requests.Withdrawal)

    @_post(None)
    def retry(self, request: Request, **path: str) -> Response:
        """Resume drafting from the stage that failed."""
        return self._act(propose.retry_drafting)

    @_post(requests.Strike)
    def strike(self, request: Request, **path: str) -> Response:
        """Reject some statements, by number, and keep the rest as a new revision."""
        return self._act(edit.strike, requests.Strike)

    @_post(requests.Remark)
    def comments(self, request: Request, **path: str) -> Response:
        """Add a comment."""
        return self._act(discuss.comment_on, requests.Remark)

    @_post(requests.NewDoubt)
    def doubts(self, request: Request, **path: str) -> Response:
        """Raise a doubt of your own. For reviewers."""
        return self._act(discuss.raise_doubt, requests.NewDoubt)

    @extend_schema(parameters=[OpenApiParameter("doubt_id", UUID, OpenApiParameter.PATH)])
    @_post(requests.Remark, "doubts/(?P<doubt_id>[^/.]+)/resolve")
    def resolve(self, request: Request, doubt_id: str, **path: str) -> Response:
        """Answer a doubt with a written reason."""
        return self._act(discuss.resolve_doubt, requests.Remark, doubt_id=doubt_id)

    @_post(requests.NewReproduction)
    def reproductions(self, request: Request, **path: str) -> Response:
        """Confirm, with evidence, that the lesson held in a place."""
        return self._act(discuss.confirm_reproduction, requests.NewReproduction)

    @_post(requests.Waiving)
    def waive(self, request: Request, **path: str) -> Response:
        """Waive the rule's count of places. For an admin who did not contribute."""
        return self._act(discuss.waive_places, requests.Waiving)

    @_post(None)
    def claim(self, request: Request, **path: str) -> Response:
        """Assign it to yourself, if nobody has it."""
        return self._act(queue.claim)

    @_post(requests.Assignment)
    def assign(self, request: Request, **path: str) -> Response:
        """Set its assignee or its due date."""
        promotion, body = self.get_object(), self.body(requests.Assignment)
        if body.get("assignee"):
            body["assignee"] = Member.objects.visible_to(self.actor).find(body["assignee"])
        return self.show(queue.assign(actor=self.actor, promotion=promotion, **body))

    @extend_schema(responses=RevisionSerializer(many=True))
    @action(detail=True, pagination_class=_ByNumber)
    def revisions(self, request: Request, **path: str) -> Response:
        """Its revisions, oldest first."""
        return self.show_related(PromotionDetail(self.actor, self.get_object()).revisions, RevisionSerializer)

    @extend_schema(parameters=[requests.DiffQuery], responses=DiffSerializer)
    @action(detail=True)
    def diff(self, request: Request, **path: str) -> Response:
        """What has changed. Asking notes that you have now seen this revision."""
        detail = PromotionDetail(self.actor, self.get_object())
        since = self.query(requests.DiffQuery).get("since", detail.mark_seen())
        diff = detail.diff(since)
        return Response({"since": since, "revision": detail.revision.number, "diff": diff.unified if diff else ""})

    @extend_schema(responses=NearSerializer(many=True))
    @action(detail=True)
    def nearest(self, request: Request, **path: str) -> Response:
        """The live entries nearest to it, among those that the caller may read."""
        nearest = PromotionDetail(self.actor, self.get_object()).nearest
        return unpaged_list(NearSerializer, nearest)

    @extend_schema(parameters=[requests.PromotionFilter], responses=PromotionSummary(many=True))
    def list(self, request: Request) -> Response:
        """The caller's own promotions, and the submitted ones that they can review."""
        promotions = self.queryset.visible_to(self.actor).filter(**self.query(requests.PromotionFilter))
        return self.show_related(promotions.with_counts(), PromotionSummary)
