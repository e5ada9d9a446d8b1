import json
from typing import Any

from django.db.models import TextField
from django.db.models.functions import Cast

from governance.events import handles
from governance.sweeping.remasking import remasked
from memory.erasing import Eraser
from memory.events import MemoriesRestored, MemoryErased
from memory.models import EarlierWording, Memory, Sighting
from memory.said import ERASED
from seconded.gateways.models import Labels


@handles(MemoryErased)
def erase_from_metadata(event: MemoryErased) -> None:
    """Its own labels go with its row. Another memory's metadata may quote it."""
    eraser = Eraser(event.wordings)
    in_json = Eraser(json.dumps(wording, ensure_ascii=False)[1:-1] for wording in event.wordings)
    rows = Labels.objects.filter(memory__owner=event.memory.owner_id).alias(written=Cast("metadata", TextField()))
    for labels in rows.filter(eraser.quoted_in("written") | in_json.quoted_in("written")):
        labels.metadata = _cut(eraser, labels.metadata)
        labels.save(update_fields=["metadata"])


@handles(MemoryErased)
def erase_from_neighbours(event: MemoryErased) -> None:
    """A message with a qualifier in it is also the quote of the messages around it."""
    erased = event.memory
    texts = [erased.text, *erased.history.values_list("text", flat=True)]
    around = Memory.objects.filter(owner=erased.owner_id, partition=erased.partition, speaker="user")
    around = around.exclude(pk=erased.pk)
    for rows in (around, Sighting.objects.filter(memory__in=around), EarlierWording.objects.filter(memory__in=around)):
        rows.filter(quote__in=texts).update(quote=ERASED)


@handles(MemoriesRestored)
def restore_labels(event: MemoriesRestored) -> None:
    for batch in event.archive.instances(Labels):
        theirs = [labels for labels in batch if labels.memory_id in event.ids]
        for labels in theirs:
            labels.metadata = _cut(event.eraser, remasked(labels.metadata))
        Labels.objects.bulk_create(theirs)


def _cut(eraser: Eraser, value: Any) -> Any:
    match value:
        case str():
            return eraser.cut_from(value)
        case list():
            return [_cut(eraser, each) for each in value]
        case dict():
            return {eraser.cut_from(key): _cut(eraser, each) for key, each in value.items()}
    return value
