"""Asking, and confirming what Ask wants to call."""

from contextlib import suppress
from threading import BoundedSemaphore
from time import monotonic, sleep
from typing import Any
from uuid import UUID

from django.http import HttpRequest, HttpResponseBase
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from assistant.actions import runs
from assistant.actions.erase import erase_conversation
from assistant.actions.gaps import record_gap
from assistant.api.serializers import GapSerializer, RunSerializer
from assistant.detail import run_details
from assistant.models import Run, Status
from governance import keys
from governance.api.authentication import bearer_token
from governance.api.base import ApiViewSet
from governance.api.fields import Context, Input, Text
from governance.errors import NotFound
from governance.idempotency import Created
from governance.models import Scope
from governance.tenancy import workspace_scope

USUAL_WAIT, LONGEST_WAIT = 45, 55
PAUSE = 0.1

# Half of a web process's threads. A request that finds none free is answered at once, as if its wait were over.
_waiters = BoundedSemaphore(4)
_CALL = OpenApiParameter("call", str, OpenApiParameter.PATH)
_ANSWERS = {200: RunSerializer, 202: RunSerializer}


class Patience(Input):
    wait = serializers.IntegerField(
        required=False,
        min_value=0,
        max_value=LONGEST_WAIT,
        help_text="Seconds to wait for the run to end or pause. 45 by default, and 0 for a GET.",
    )


class Question(Patience):
    question = Text(required=True)
    context = Context(help_text="Where the asker is working. Conditions are checked against it.")  # type: ignore[assignment]
    session = Text(help_text="Questions with the same one are a conversation. Without it, a new one begins.")


class RunFilter(serializers.Serializer[Any]):
    session = Text()


class NewGap(Input):
    question = Text(help_text="What reviewers will see. By default, the question as it was asked.")


class RunViewSet(ApiViewSet[Run]):
    """A person sees their own questions and their agents'. An agent sees only those that it asked."""

    queryset = Run.objects.select_related("agent")
    serializer_class = RunSerializer  # type: ignore[assignment]
    read_scope = Scope.RECALL
    _awaited: tuple[UUID, int] | None = None

    def dispatch(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponseBase:
        """Any waiting comes after the request's transaction, so that it holds up no other write."""
        response = super().dispatch(request, *args, **kwargs)
        if self._awaited and isinstance(response, Response) and response.status_code == 202:
            pk, seconds = self._awaited
            self._wait(pk, seconds)
            with workspace_scope(self.actor.workspace.pk), suppress(NotFound):
                self.actor.member.known_grants.clear()
                if keys.holder_of(bearer_token(request)):
                    later = self._answer(self.get_queryset().find(pk))
                    response.data, response.status_code = later.data, later.status_code
        return response

    def render(self, rows: list[Run]) -> list[Any]:
        return list(map(RunSerializer(context={"actor": self.actor}).to_representation, run_details(self.actor, rows)))

    @extend_schema(request=Question, responses=_ANSWERS)
    def create(self, request: Request) -> Response:
        """Ask. If it is still at work after `wait` seconds, the answer is 202 with the status `waiting`."""
        asked = self.body(Question)
        wait = asked.pop("wait", USUAL_WAIT)
        [run], _status = self.create_all_once(lambda: Created([runs.ask(actor=self.actor, **asked).pk], 200))
        return self._answer(run, wait)

    @extend_schema(parameters=[RunFilter])
    def list(self, request: Request) -> Response:
        """Questions, with their answers."""
        return self.show_page(self.get_queryset().filter(**self.query(RunFilter)))

    @extend_schema(parameters=[Patience], responses=_ANSWERS)
    def retrieve(self, request: Request, **path: str) -> Response:
        """One, with its trace, and what has become of its citations since."""
        return self._answer(self.get_object(), self.query(Patience).get("wait", 0))

    def destroy(self, request: Request, **path: str) -> Response:
        """Erase the whole conversation that it belongs to."""
        erase_conversation(actor=self.actor, run=self.get_object())
        return Response(status=204)

    @extend_schema(parameters=[_CALL], request=Patience, responses=_ANSWERS)
    @action(detail=True, methods=["post"], url_path="calls/(?P<call>[^/]+)/confirm")
    def confirm(self, request: Request, call: str, **path: str) -> Response:
        """Let the waiting call go ahead. Never by an agent. However often it is confirmed, it is made once."""
        wait = self.body(Patience).get("wait", USUAL_WAIT)
        return self._answer(runs.confirm_call(actor=self.actor, run=self.get_object(), call=call), wait)

    @extend_schema(parameters=[_CALL], request=Patience, responses=_ANSWERS)
    @action(detail=True, methods=["post"], url_path="calls/(?P<call>[^/]+)/decline")
    def decline(self, request: Request, call: str, **path: str) -> Response:
        """Have the run go on without the waiting call. Never by an agent."""
        wait = self.body(Patience).get("wait", USUAL_WAIT)
        return self._answer(runs.decline_call(actor=self.actor, run=self.get_object(), call=call), wait)

    @extend_schema(request=None)
    @action(detail=True, methods=["post"])
    def stop(self, request: Request, **path: str) -> Response:
        """End it now, as incomplete."""
        return self.show(runs.stop(actor=self.actor, run=self.get_object()))

    @extend_schema(request=NewGap, responses={201: GapSerializer})
    @action(detail=True, methods=["post"])
    def gap(self, request: Request, **path: str) -> Response:
        """Tell reviewers that the team's knowledge lacks this. Never by an agent."""
        return Response(
            GapSerializer(record_gap(actor=self.actor, run=self.get_object(), **self.body(NewGap))).data, 201
        )

    def _answer(self, run: Run, wait: int = 0) -> Response:
        self._awaited = run.pk, wait
        return self.show(run, 202 if run.status == Status.WORKING else 200)

    def _wait(self, pk: UUID, seconds: int) -> None:
        if not _waiters.acquire(blocking=False):
            return
        try:
            deadline = monotonic() + seconds
            while monotonic() < deadline and self._is_working(pk):
                sleep(PAUSE)
        finally:
            _waiters.release()

    def _is_working(self, pk: UUID) -> bool:
        with workspace_scope(self.actor.workspace.pk):
            return Run.objects.filter(pk=pk, status=Status.WORKING).exists()
