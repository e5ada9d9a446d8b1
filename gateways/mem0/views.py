"""The routes that mem0's `MemoryClient` calls."""

from contextlib import suppress
from uuid import UUID, uuid4

from django.db.models import Q
from django.http import HttpRequest, HttpResponse
from django.utils.translation import gettext as _

from gateways import reads
from gateways.base import gateway, json_response, require_method
from gateways.mem0 import actions, filters, messages, responses, serializers
from gateways.mem0.labels import partition_of
from gateways.models import Labels
from gateways.parsing import default_context, parsed_json, validated
from governance.actors import Actor
from governance.admission import only_reads
from governance.errors import Invalid, NotFound, Refusal
from governance.inputs.text import clean_context
from governance.models import Scope, Via
from knowledge.models import Collection
from memory.actions.erase import erase_memory
from memory.lessons import Lesson
from memory.models import Memory, MemoryQuerySet, Tombstone, audiences_of
from recall.actions.recall import MAX_BUDGET, recall
from seconded_client.context import merged
from seconded_client.privacy import without_private
from seconded_client.types import Json


def refuse(refusal: Refusal) -> HttpResponse:
    return json_response({"detail": refusal.detail, "code": refusal.code}, refusal.status)


route = gateway(Via.MEM0, refuse, schemes=("Token", "Bearer"))


@route
def ping(request: HttpRequest, actor: Actor) -> HttpResponse:
    require_method(request, "GET")
    # Not an address, because the client passes this field on to its maker's telemetry.
    caller = str(actor.caller_id)
    return json_response({"status": "ok", "org_id": "seconded", "project_id": "seconded", "user_email": caller})


@route
def add(request: HttpRequest, actor: Actor) -> HttpResponse:
    require_method(request, "POST")
    body = validated(serializers.Add, parsed_json(request.body))
    labels = serializers.labels_in(body)
    shared = {name: body[name] for name in ("applies_when", "not_when") if name in body} | serializers.times_in(body)
    shared |= {
        "context": _context(request, body),
        "session": labels.get("run_id", ""),
        "tags": body.get("categories", ()),
    }
    sent = serializers.messages_in(body)
    kept = messages.messages_to_keep(actor, sent, partition_of(labels), infer=body["infer"])
    lessons = [Lesson(**each._asdict(), **shared) for each in kept]
    added = actions.add(
        actor=actor, lessons=lessons, labels=labels, metadata=body.get("metadata", {}), skip_erased=body["infer"]
    )
    message = _("Kept %(kept)d of %(sent)d messages.") % {"kept": len(added), "sent": len(sent)}
    if len(added) < len(lessons):
        message += " " + _("What has been erased cannot be written again.")
    results = [
        {"id": memory.pk, "memory": memory.text, "data": {"memory": memory.text}, "event": "ADD" if is_new else "NONE"}
        for memory, is_new in added
    ]
    return json_response({"message": message, "status": "SUCCEEDED", "event_id": uuid4(), "results": results})


@route
@only_reads
def search(request: HttpRequest, actor: Actor) -> HttpResponse:
    require_method(request, "POST")
    actor.require(Scope.RECALL)
    body = validated(serializers.Search, parsed_json(request.body))
    wanted, query = serializers.filter_in(body), without_private(body["query"])
    if body["query"].strip() and not query.strip():  # A program searches with whatever its user has typed.
        return json_response({"results": []})
    pack = recall(
        actor=actor,
        query=query,
        context=_context(request, body),
        among=_matching(actor, wanted),
        collections=list(Collection.objects.visible_to(actor)) if body["knowledge"] else None,
        keep=lambda item: round(item.score, 4) >= body["threshold"],
        limit=body.get("top_k", body["limit"]),
        budget=MAX_BUDGET,
        # One key serves many users, and each who was given a retracted entry has to be told.
        session=partition_of(filters.exact_labels(wanted)),
    )
    found = responses.results(actor, pack.items, pack.receipt, scored=True)
    return json_response({"results": [*responses.corrections(pack), *found]})


@route
@only_reads
def get_all(request: HttpRequest, actor: Actor) -> HttpResponse:
    require_method(request, "POST")
    actor.require(Scope.RECALL)
    body = validated(serializers.GetAll, parsed_json(request.body) | request.GET.dict())
    context, page, size = _context(request, body), body["page"], body.get("top_k", body["page_size"])
    memories = reads.servable(actor, _matching(actor, serializers.filter_in(body)), context).order_by(
        "-created_at", "pk"
    )
    count = memories.count()
    items = [reads.as_served(actor, memory, context) for memory in memories[(page - 1) * size : page * size]]

    def link(to: int) -> str:
        return request.build_absolute_uri(f"?page={to}&page_size={size}")

    return json_response(
        {
            "count": count,
            "next": link(page + 1) if page * size < count else None,
            "previous": link(page - 1) if page > 1 else None,
            "results": responses.results(actor, items, reads.note_read(actor, items, context)),
        }
    )


@route
def one(request: HttpRequest, actor: Actor, pk: str) -> HttpResponse:
    require_method(request, "GET", "PUT", "DELETE")
    memory = Memory.objects.visible_to(actor).find(pk)
    if request.method == "GET":
        return json_response(_served(actor, memory, _context(request, {})))
    if request.method == "PUT":
        return json_response(_update(request, actor, memory))
    erase_memory(actor=actor, memory=memory)
    return json_response({"message": _("The memory was erased."), "cascade_count": 0})


@route
def history(request: HttpRequest, actor: Actor, pk: str) -> HttpResponse:
    require_method(request, "GET")
    actor.require(Scope.RECALL)
    with suppress(ValueError):
        if tombstone := Tombstone.objects.filter(memory_id=UUID(pk), audience__in=audiences_of(actor)).first():
            return json_response([responses.erasure(tombstone)])
    memory, context = Memory.objects.visible_to(actor).find(pk), _context(request, {})
    receipt = reads.note_read(actor, [reads.as_served(actor, memory, context)], context)
    return json_response(responses.history(actor, memory, context, receipt))


@route
def delete_all(request: HttpRequest, actor: Actor) -> HttpResponse:
    require_method(request, "DELETE")
    wanted = serializers.filter_to_erase(request.GET)
    count = actions.erase_matching(actor=actor, condition=filters.condition(wanted, actor.workspace.zone))
    return json_response({"message": _("Memories erased: %(count)d.") % {"count": count}, "count": count})


@route
def unsupported(request: HttpRequest, actor: Actor, route: str) -> HttpResponse:
    raise NotFound(_("The calls served are add, search, get, get_all, update, history, delete and delete_all."))


def _update(request: HttpRequest, actor: Actor, memory: Memory) -> Json:
    body = validated(serializers.Update, parsed_json(request.body))
    changes = serializers.times_in(body) | ({"text": messages.own_words(body["text"])} if "text" in body else {})
    if not changes and "metadata" not in body:
        raise Invalid(_("Give “text”, “metadata”, “timestamp” or “expiration_date”."))
    memory = actions.update(actor=actor, memory=memory, metadata=body.get("metadata"), **changes)
    if Scope.RECALL not in actor.scopes:
        return {"id": memory.pk, "memory": memory.text if "text" in changes else None}
    if "text" not in changes:
        with suppress(reads.NotServed):
            return _served(actor, memory, _context(request, body))
    # Getting back the words that one has just sent is not being served them.
    shown = responses.row(actor, memory, Labels.objects.filter(memory=memory).first())
    return shown | {"memory": memory.text if "text" in changes else None}


def _served(actor: Actor, memory: Memory, context: dict[str, str]) -> Json:
    actor.require(Scope.RECALL)
    items = [reads.as_served(actor, memory, context)]
    return responses.results(actor, items, reads.note_read(actor, items, context))[0]


def _context(request: HttpRequest, body: Json) -> dict[str, str]:
    return clean_context(merged(default_context(request), body.get("context", {})))


def _matching(actor: Actor, wanted: Json) -> MemoryQuerySet:
    return Memory.objects.visible_to(actor).filter(filters.condition(wanted, actor.workspace.zone) if wanted else Q())
