"""A person's inbox, and the workspace's webhooks."""

from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.mixins import ListModelMixin
from rest_framework.request import Request
from rest_framework.response import Response

from governance.actions import webhooks
from governance.api.base import ApiViewSet, RetrieveMixin
from governance.api.fields import Input, Text
from governance.api.jobs import JobSerializer, job_accepted
from governance.console.links import url_within
from governance.console.titles import titles_of
from governance.idempotency import Created
from governance.models import Emails, Member, Notice, NoticeKind, Scope, Webhook, WebhookFormat
from governance.models.notices import WEBHOOK_KINDS
from governance.notices import inbox, links


class NoticeSerializer(serializers.ModelSerializer[Notice]):
    message = serializers.CharField(source="get_kind_display")
    target = serializers.UUIDField(source="target_id")
    title = serializers.SerializerMethodField(help_text="Of its target, if the caller may read that today.")
    link = serializers.SerializerMethodField()

    class Meta:
        model = Notice
        fields = ["id", "kind", "message", "target", "title", "link", "created_at", "read_at"]

    def get_title(self, notice: Notice) -> str | None:
        return self.context["titles"].get(notice.target_id)  # type: ignore[no-any-return]

    def get_link(self, notice: Notice) -> str:
        return url_within(self.context["workspace"], self.context["paths"][notice.pk])


class NoticeFilter(serializers.Serializer[Any]):
    unread = serializers.BooleanField(source="read_at__isnull", required=False)
    kind = serializers.ChoiceField(NoticeKind.values, required=False)


class Reading(Input):
    ids = serializers.ListField(child=serializers.UUIDField(), required=False, max_length=500, help_text="Or else all.")


class MarkedRead(serializers.Serializer[Any]):
    read = serializers.IntegerField()


class NoticeSettings(Input):
    emails = serializers.ChoiceField(Emails.values)


class NoticeViewSet(ApiViewSet[Notice]):
    queryset = Notice.objects.all()
    serializer_class = NoticeSerializer
    read_scope = Scope.RECALL

    def render(self, rows: list[Notice]) -> list[Any]:
        context = {"titles": titles_of(self.actor, rows), "workspace": self.actor.workspace}
        context["paths"] = links.paths_of(self.actor.member, rows)
        return list(NoticeSerializer(rows, many=True, context=context).data)

    @extend_schema(parameters=[NoticeFilter])
    def list(self, request: Request) -> Response:
        """A person's own notices. An agent has none."""
        return self.show_page(self.get_queryset().filter(**self.query(NoticeFilter)))

    @extend_schema(request=Reading, responses=MarkedRead)
    @action(detail=False, methods=["post"])
    def read(self, request: Request) -> Response:
        """Mark notices as read. They are then not emailed."""
        return Response({"read": inbox.mark_read(actor=self.actor, **self.body(Reading))})


class NoticeSettingsViewSet(ApiViewSet[Member]):
    serializer_class = change_shape = NoticeSettings
    read_scope = Scope.RECALL

    def get_object(self) -> Member:
        return Member.objects.get(pk=self.actor.member.pk)

    def preferences(self, request: Request) -> Response:
        """When the member gets email."""
        return self.show(self.get_object())

    def change_preferences(self, request: Request) -> Response:
        """Change when. Never by an agent."""
        inbox.choose_emails(actor=self.actor, **self.body(NoticeSettings))
        return self.preferences(request)


class WebhookSerializer(serializers.ModelSerializer[Webhook]):
    active = serializers.BooleanField(source="is_active")
    host = serializers.CharField()

    class Meta:
        model = Webhook
        fields = ["id", "format", "host", "kinds", "active", "delivered_at", "error", "created_at"]


class CreatedWebhook(WebhookSerializer):
    secret = serializers.SerializerMethodField(help_text="For checking a standard webhook's signature. Shown once.")

    class Meta(WebhookSerializer.Meta):
        fields = [*WebhookSerializer.Meta.fields, "secret"]

    def get_secret(self, webhook: Webhook) -> str | None:
        return webhook.secret if webhook.format == WebhookFormat.STANDARD else None


class _Kinds(Input):
    kinds = serializers.ListField(
        child=serializers.ChoiceField([kind.value for kind in WEBHOOK_KINDS]), required=False, max_length=50
    )


class NewWebhook(_Kinds):
    format = serializers.ChoiceField(WebhookFormat.values, default=WebhookFormat.STANDARD)
    url = Text(required=True)
    secret = Text(help_text="The signing secret of a Feishu or DingTalk bot.")


class WebhookChange(_Kinds):
    active = serializers.BooleanField(source="is_active", required=False)


class WebhookViewSet(ListModelMixin, RetrieveMixin, ApiViewSet[Webhook]):
    """For admins."""

    queryset = Webhook.objects.all()
    serializer_class = WebhookSerializer
    change_shape = WebhookChange
    read_scope = Scope.ADMIN

    @extend_schema(request=NewWebhook, responses={201: CreatedWebhook})
    def create(self, request: Request) -> Response:
        """Add one. With no `kinds`, it gets all."""
        [webhook], status = self.create_all_once(
            lambda: Created([webhooks.create_webhook(actor=self.actor, **self.body(NewWebhook)).pk], 201)
        )
        return Response(CreatedWebhook(webhook).data, status)

    @extend_schema(request=WebhookChange)
    def partial_update(self, request: Request, **path: str) -> Response:
        """Turn it off or on, or change what it gets."""
        return self.show(
            webhooks.change_webhook(actor=self.actor, webhook=self.get_object(), **self.body(WebhookChange))
        )

    def destroy(self, request: Request, **path: str) -> Response:
        """Delete it, with whatever was waiting for it."""
        webhooks.delete_webhook(actor=self.actor, webhook=self.get_object())
        return Response(status=204)

    @extend_schema(request=None, responses={202: JobSerializer})
    @action(detail=True, methods=["post"])
    def test(self, request: Request, **path: str) -> Response:
        """Send it a test message."""
        return job_accepted(self, lambda: webhooks.send_test(actor=self.actor, webhook=self.get_object()))
