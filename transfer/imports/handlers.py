from collections.abc import Iterator, Mapping
from typing import Any

from django.db.models import Q, QuerySet
from django.utils.translation import gettext as _

from governance.events import MemberErased, handles
from knowledge.events import EntryPurged
from memory.actions.restore import kept_with_memories
from memory.erasure import quote_search
from memory.erasure.quote_search import Page, Search, erases_quotes, newest_first
from memory.erasure.redaction import Eraser
from memory.events import MemoriesErased, MemoriesRestored, SessionErased
from memory.remarks import ERASED
from transfer.imports.models import WORDLESS, Action, Import, Item, Trace, is_named_after

_TEXTS = ("file", "title", "text", "reason", "details", "cells", "events")

kept_with_memories.append(Trace)


@handles(MemoriesErased)
def erase_the_items_that_made_them(event: MemoriesErased) -> None:
    made_them = Item.objects.filter(memory_id__in=[memory.pk for memory in event.memories])
    _erase_items(dict(made_them.values_list("pk", "file")), event.search.eraser)


def _pages_of_items(search: Search) -> Iterator[Page]:
    """Small previews share a page."""
    page: Page = []
    for preview in list(Import.objects.filter(member=search.owner).order_by("-created_at")):
        for ids in newest_first(preview.items.all(), by="position"):
            if len(page := page + ids) >= quote_search.PAGE:
                yield page
                page = []
    yield from filter(None, [page])


@erases_quotes(_pages_of_items)
def erase_from_items(search: Search, page: Page) -> None:
    """An item goes whole, so one that only shares a sentence with a memory is left to be a memory of its own."""
    eraser = search.verbatim

    def holds_one(item: dict[str, Any]) -> bool:
        is_one = item["text"] in eraser.wordings or not search.digests.isdisjoint(
            item["details"].get("as_memories", ())
        )
        return is_one or eraser.quotes([item[name] for name in _TEXTS])

    items = Item.objects.filter(pk__in=page).values("pk", *_TEXTS)
    _erase_items({item["pk"]: item["file"] for item in items if holds_one(item)}, eraser)


@erases_quotes(lambda search: newest_first(Import.objects.filter(member=search.owner)))
def erase_from_previews(search: Search, page: Page) -> None:
    for preview in search.eraser.quoting(Import.objects.filter(pk__in=page), "warnings", "columns"):
        preview.warnings = search.eraser.cut_from(preview.warnings)
        preview.columns = [column for column in preview.columns if not search.eraser.quotes(column[0])]
        preview.save(update_fields=["warnings", "columns"])


def _erase_items(files: Mapping[int, str], eraser: Eraser) -> None:
    _blank(Item.objects.filter(pk__in=files), _("It quoted a memory that was erased."))
    named = [file for file in set(files.values()) if is_named_after(file, eraser)]
    Item.objects.filter(pk__in=files, file__in=named).update(file=ERASED)


@handles(SessionErased)
def erase_its_events(event: SessionErased) -> None:
    session = event.session
    quotes_it = Q(parent__member=session.owner_id, details__session=session.name, details__said__0__isnull=False)
    _blank(Item.objects.filter(Q(session_id=session.pk) | quotes_it), _("It was erased, and stays erased."))


@handles(MemberErased)
def erase_their_previews(event: MemberErased) -> None:
    Import.objects.filter(member=event.member).delete()


@handles(EntryPurged)
def purge_from_previews(event: EntryPurged) -> None:
    versions = event.entry.versions
    made_it = Q(entry=event.entry) | Q(promotion__entry=event.entry)
    says_it = Q(text__in=versions.exclude(body="").values("body")) | Q(title__in=versions.values("title"))
    Item.objects.filter(made_it | says_it, parent__collection__isnull=False).delete()


@handles(MemoriesRestored)
def restore_traces(event: MemoriesRestored) -> None:
    Trace.objects.bulk_create(event.snapshot.find(Trace, "memory_id", event.ids))


def _blank(items: QuerySet[Item], reason: str) -> None:
    items.filter(is_applied=False).update(action=Action.SKIP)
    items.update(**WORDLESS, reason=reason)
