"""What the promotion routes take."""

from typing import Any
from uuid import UUID

from rest_framework import serializers

from governance.api.fields import Context, Input, Lines, Text, TimeOrDate
from knowledge.api.trials import TrialTerms
from knowledge.models import Kind
from reviews.actions.decide import MAX_BATCH
from reviews.drafts.sources import MAX_SOURCES
from reviews.models import Status


def _number(**kwargs: Any) -> serializers.IntegerField:
    return serializers.IntegerField(min_value=0, max_value=1_000_000, **kwargs)


class DraftFields(Input):
    collection = Text(help_text="Its slug.")
    title = Text()
    body = Text(help_text="Markdown.", trim_whitespace=False)
    kind = serializers.ChoiceField(Kind.values, required=False)
    tags = Lines()
    applies_when = Lines()
    not_when = Lines()
    triggers = Lines(help_text="Like `command:redis-cli flushall`, `path:migrations/**` or `error:DuplicateTable`.")
    ask_first = serializers.BooleanField(
        required=False, help_text="Have an agent ask its person before a matching command or edit."
    )
    expires_at = TimeOrDate(help_text="With none, the collection's term counts from publishing.")
    trial = TrialTerms(required=False, allow_null=True, help_text="Publish it on trial. Null widens a trial.")
    entry = serializers.UUIDField(required=False, help_text="To revise this entry. Needs `base_version`.")
    base_version = _number(required=False)
    excerpts = serializers.DictField(
        child=serializers.CharField(), required=False, help_text="By memory id, the only part of it to show."
    )
    said = serializers.DictField(
        child=Lines(), required=False, help_text="By memory id, the only parts to show of what the person said."
    )

    def validate_said(self, said: dict[str, list[str]]) -> dict[UUID, list[str]]:
        return {serializers.UUIDField().run_validation(pk): lines for pk, lines in said.items()}

    def validate_excerpts(self, excerpts: dict[str, str]) -> dict[UUID, str]:
        return {serializers.UUIDField().run_validation(pk): text for pk, text in excerpts.items()}


class NewPromotion(DraftFields):
    memories = serializers.ListField(child=serializers.CharField(), required=False, max_length=MAX_SOURCES)
    rollback_to = _number(required=False, help_text="With `entry`: start from this earlier version.")
    help = serializers.UUIDField(required=False, help_text="Start from a copy of this built-in article.")


class PromotionChange(DraftFields):
    revision = _number()


class Decision(Input):
    revision = _number()
    comment = Text()


class NewSignOff(Decision):
    answers = serializers.ListField(
        child=serializers.UUIDField(),
        required=False,
        max_length=10_000,
        help_text="The doubts whose answers you have read. By default, all.",
    )


class Withdrawal(Decision):
    revision = _number(required=False)


class Remark(Withdrawal):
    comment = Text(required=True)


class Strike(Decision):
    statements = serializers.ListField(child=_number(), source="numbers", min_length=1, max_length=10_000)
    comment = Text(default="", help_text="Why. Required once the promotion is in review.")


class NewDoubt(Decision):
    comment = Text(required=True)
    statement = _number(required=False)
    blocking = serializers.BooleanField(required=False, help_text="True by default.")


class Waiving(Decision):
    comment = Text(required=True)


class NewReproduction(Input):
    context = Context(required=True, help_text="Where: it needs `instance` or `env`.")  # type: ignore[assignment]
    evidence = Text(required=True)


class Assignment(Input):
    assignee = serializers.UUIDField(required=False, allow_null=True, help_text="A member's id, or null for nobody.")
    due_at = TimeOrDate()


class NamedRevision(Input):
    id = serializers.UUIDField()
    revision = _number()


class BatchSignOff(Input):
    promotions = serializers.ListField(child=NamedRevision(), max_length=MAX_BATCH)
    comment = Text()


class PromotionFilter(serializers.Serializer[Any]):
    status = serializers.ChoiceField(Status.values, required=False)
    collection = Text(source="current__collection__slug")
    entry = serializers.UUIDField(required=False)
    proposer = serializers.UUIDField(required=False)
    assignee = serializers.UUIDField(required=False)


class DiffQuery(serializers.Serializer[Any]):
    since = _number(required=False, help_text="By default the revision you last read, or the version it changes.")
