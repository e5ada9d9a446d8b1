"""Dify's one route. It serves signed-off knowledge, and never a memory."""

from collections.abc import Callable, Sequence
from typing import Any

from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.utils.translation import gettext as _

from gateways import reads
from gateways.base import gateway, json_response, require_method
from gateways.dify.conditions import Condition, as_test
from gateways.dify.serializers import Retrieval, Where
from gateways.parsing import context_from, default_context, parsed_json, validated
from governance.actors import Actor
from governance.admission import only_reads
from governance.errors import Invalid, Refusal
from governance.inputs.text import MAX_SESSION
from governance.models import Scope, Via
from knowledge.actions.collections import collection_called
from knowledge.models import Collection, Entry, Version
from recall.actions.recall import DEFAULT_LIMIT, recall
from recall.pack.items import Item, Pack
from seconded_client.context import merged
from seconded_client.privacy import without_private

EVERY_COLLECTION = "*"
CONTEXT_PREFIX = "context."
# Dify has no budget to give. This one serves most entries whole, and a long one by its best passages.
TOKENS_FOR_EACH, TOKENS_TO_SPARE = 1500, 2000

MALFORMED_HEADER, NOT_AUTHORISED, NO_SUCH_KNOWLEDGE, BAD_REQUEST = 1001, 1002, 2001, 3001


def refuse(refusal: Refusal) -> HttpResponse:
    # Dify would register an endpoint that answered a bad key with 401.
    status = 403 if refusal.status == 401 else refusal.status
    by_status = {403: NOT_AUTHORISED, 404: NO_SUCH_KNOWLEDGE}
    code = MALFORMED_HEADER if refusal.code == "missing_key" else by_status.get(status, BAD_REQUEST)
    return json_response({"error_code": code, "error_msg": refusal.detail}, status)


@gateway(Via.DIFY, refuse)
@only_reads
def retrieval(request: HttpRequest, actor: Actor) -> HttpResponse:
    require_method(request, "POST")
    actor.require(Scope.RECALL)
    body = validated(Retrieval, parsed_json(request.body))
    if not (body["knowledge_id"] or body["query"]):
        return json_response({"records": []})  # Dify's probe, when the endpoint is registered.
    slug, _mark, fixed_context = body["knowledge_id"].partition("?")
    collections = list(Collection.objects.all()) if slug == EVERY_COLLECTION else [collection_called(actor, slug)]
    if not (query := without_private(body["query"])).strip():
        return json_response({"records": []})

    setting, wanted = body.get("retrieval_setting") or {}, body.get("metadata_condition") or {}
    conditions = [Condition(**each) for each in wanted.get("conditions") or ()]
    on_entries = [each for each in conditions if not each.name.startswith(CONTEXT_PREFIX)]
    matches = _matcher(actor, collections, on_entries, any if wanted.get("logical_operator") == "or" else all)
    top_k, threshold = setting.get("top_k") or DEFAULT_LIMIT, setting.get("score_threshold") or 0
    pack = recall(
        actor=actor,
        query=query,
        context=merged(
            default_context(request), context_from(fixed_context, "&", source="knowledge_id"), _context_in(conditions)
        ),
        collections=collections,
        keep=lambda item: round(item.score, 4) >= threshold and matches(item),
        limit=top_k,
        budget=top_k * TOKENS_FOR_EACH + TOKENS_TO_SPARE,
        # Several apps may share a key, and each that was given a retracted entry has to be told.
        session=f"dify:{slug}"[:MAX_SESSION],
    )
    return json_response({"records": _records(pack)})


def _context_in(conditions: Sequence[Condition]) -> dict[str, str]:
    given = [each for each in conditions if each.name.startswith(CONTEXT_PREFIX)]
    if any(each.comparison_operator not in ("is", "=") for each in given):
        raise Invalid(_("A condition on context.KEY says where the caller is, so its operator must be “is”."))
    context = {each.name.removeprefix(CONTEXT_PREFIX): each.value for each in given if each.value not in (None, "")}
    return dict(validated(Where, {"context": context})["context"])


def _matcher(
    actor: Actor, collections: Sequence[Collection], conditions: Sequence[Condition], join: Callable[[Any], bool]
) -> Callable[[Item], bool]:
    if not (tests := [as_test(each, actor.workspace.zone) for each in conditions]):
        return lambda item: True
    current = Entry.objects.visible_to(actor).live().filter(collection__in=collections).values("current")
    described = ((version.pk, _metadata(version)) for version in _versions().filter(pk__in=current))
    matching = {pk for pk, metadata in described if join(test(metadata) for test in tests)}
    return lambda item: item.document in matching


def _records(pack: Pack) -> list[dict[str, Any]]:
    """Corrections ride in the best record, the one that Dify is least likely to cut."""
    if pack.printed and not pack.items:
        content = reads.as_single_pack(pack.receipt, corrections=pack.printed)
        return [{"content": content, "score": 1.0, "title": "Correction", "metadata": {"receipt": pack.receipt}}]
    versions = _versions().in_bulk([item.document for item in pack.items])

    def record(number: int, item: Item) -> dict[str, Any]:
        corrections = pack.printed if number == 1 else ()
        served = {"role": item.role, "link": item.source["link"], "receipt": pack.receipt}
        return {
            "content": reads.as_single_pack(pack.receipt, corrections=corrections, item=item, number=number),
            "score": round(item.score, 4),
            "title": item.title,
            "metadata": _metadata(versions[item.document]) | served,
        }

    return [record(number, item) for number, item in enumerate(pack.items, 1)]


def _versions() -> QuerySet[Version]:
    return Version.objects.select_related("entry__collection").defer("body")


def _metadata(version: Version) -> dict[str, Any]:
    return {
        "id": str(version.entry_id),
        "collection": version.entry.collection.slug,
        "status": version.entry.status,
        "version": version.number,
        **{name: getattr(version, name) for name in ("title", "kind", "tags", "applies_when", "not_when")},
        "signers": [signer["name"] for signer in version.signers],
        "published_at": version.created_at,
        "expires_at": version.expires_at,
    }
