"""Choosing records, in the same way for the page, the API and an export."""

import re
from datetime import datetime
from typing import TypedDict, Unpack
from uuid import UUID

from django.apps import apps
from django.db.models import Q
from django.utils.translation import gettext as _
from django_stubs_ext import StrOrPromise

from governance.actors import Actor
from governance.audit import templates
from governance.errors import Invalid
from governance.models import AuditRecord, Scope, TenantQuerySet


class Filters(TypedDict, total=False):
    member: UUID | None
    verb: str
    target_type: str
    target: UUID | str | None
    via: str
    created_after: datetime | None
    created_before: datetime | None


def records_for(actor: Actor, **wanted: Unpack[Filters]) -> TenantQuerySet[AuditRecord]:
    """A misspelt verb or type is refused, since an empty list would say that no such thing was ever done."""
    actor.require(Scope.ADMIN)
    lookups = {
        "member_id": wanted.get("member"),
        "target_type": _known_type(wanted.get("target_type", "").strip().lower()),
        "target_id__range": _ids_starting(str(wanted.get("target") or "")),
        "via": wanted.get("via"),
        "created_at__gte": wanted.get("created_after"),
        "created_at__lt": wanted.get("created_before"),
    }
    records: TenantQuerySet[AuditRecord] = AuditRecord.objects.visible_to(actor)
    records = records.filter(_with_verb(wanted.get("verb", "").strip().lower()))
    return records.filter(**{lookup: value for lookup, value in lookups.items() if value})


def type_names() -> dict[str, StrOrPromise]:
    return {str(model._meta.model_name): model._meta.verbose_name or "" for model in apps.get_models()}


def _ids_starting(given: str) -> tuple[UUID, UUID] | None:
    """Sentences name what is private by the start of its id, so that is enough to ask for its history."""
    digits = given.strip().replace("-", "")
    if not given:
        return None
    if not re.fullmatch("[0-9a-fA-F]{8,32}", digits):
        raise Invalid(_("Give an id, or at least its first 8 characters."), field="target")
    return UUID(digits.ljust(32, "0")), UUID(digits.ljust(32, "f"))


def _with_verb(verb: str) -> Q:
    if not verb:
        return Q()
    if family := [each for each in templates.labels() if verb in (each, templates.family_of(each))]:
        return Q(verb__in=family)
    # The log outlives the verbs of the release that wrote it.
    if AuditRecord.objects.filter(verb=verb).exists():
        return Q(verb=verb)
    raise Invalid(_("The audit log has no verb “%(verb)s”.") % {"verb": verb[:64]}, field="verb")


def _known_type(name: str) -> str:
    if name and name not in type_names() and not AuditRecord.objects.filter(target_type=name).exists():
        raise Invalid(_("There is no kind of object called “%(name)s”.") % {"name": name[:64]}, field="target_type")
    return name
