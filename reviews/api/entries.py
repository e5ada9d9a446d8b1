"""Routes on entries and outcomes that open a promotion."""

from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from knowledge.models import Entry
from recall.api.outcomes import Verdict
from recall.models import Outcome
from reviews.actions.from_existing import accept_outcome
from reviews.actions.re_review import ask_to_enable
from reviews.api.promotions import PromotionRendering
from reviews.api.serializers.responses import PromotionSerializer


class OpeningViewSet(PromotionRendering):
    @extend_schema(request=None, responses={201: PromotionSerializer})
    def enable(self, request: Request, **path: str) -> Response:
        """Ask for a disabled or expired entry to be put back. It returns once this promotion meets the rule."""
        entry = Entry.objects.visible_to(self.actor).find(path["id"])
        return self.show(ask_to_enable(actor=self.actor, entry=entry), 201)

    @extend_schema(request=Verdict, responses={201: PromotionSerializer})
    def accept(self, request: Request, **path: str) -> Response:
        """Take a report up: open a draft change to its entry, with the correction if it has one. For reviewers."""
        outcome = Outcome.objects.visible_to(self.actor).find(path["id"])
        return self.show(accept_outcome(actor=self.actor, outcome=outcome, **self.body(Verdict)), 201)
