from django.db.models import Q, QuerySet, TextField
from django.db.models.functions import Cast
from django.utils.translation import gettext as _

from governance.events import MemberErased, handles
from knowledge.events import EntryPurged
from memory.erasing import Eraser
from memory.events import MemoriesRestored, MemoryErased, SessionErased
from memory.said import ERASED
from memory.tombstones import tombstones_for
from seconded.imports.models import WORDLESS, Action, Import, Item, Trace, is_named_after

_JSON = ("details", "cells", "events")


@handles(MemoryErased)
def erase_from_previews(event: MemoryErased) -> None:
    previews = list(Import.objects.filter(member=event.memory.owner_id))
    if not previews:
        return
    eraser = Eraser(event.wordings)
    items = Item.objects.filter(parent__in=previews).alias(
        **{f"{name}_text": Cast(name, TextField()) for name in _JSON}
    )
    tombstones = tombstones_for(event.texts, event.quotes, event.actor.workspace, event.memory.partition)
    digests = [each["text_digest"] for each in tombstones]
    is_it = Q(memory_id=event.memory.pk) | Q(text__in=event.wordings) | Q(details__as_memories__has_any_keys=digests)
    quotes_it = eraser.quoted_in("file", "title", "text", "reason", *(f"{name}_text" for name in _JSON))
    found = dict(items.filter(is_it | quotes_it).values_list("pk", "file"))
    _blank(Item.objects.filter(pk__in=found), _("It quoted a memory that was erased."))
    named = [file for file in set(found.values()) if is_named_after(file, eraser)]
    Item.objects.filter(pk__in=found, file__in=named).update(file=ERASED)
    for preview in previews:
        if eraser.quotes(" ".join([*preview.warnings, *dict(preview.columns)])):
            preview.warnings = list(map(eraser.cut_from, preview.warnings))
            preview.columns = [column for column in preview.columns if not eraser.quotes(column[0])]
            preview.save(update_fields=["warnings", "columns"])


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
    for batch in event.archive.instances(Trace):
        Trace.objects.bulk_create(trace for trace in batch if trace.memory_id in event.ids)


def _blank(items: QuerySet[Item], reason: str) -> None:
    items.filter(is_applied=False).update(action=Action.SKIP)
    items.update(**WORDLESS, reason=reason)
