from gateways.models import Labels
from governance.events import handles
from governance.sweeps.secrets import remasked
from memory.actions.restore import kept_with_memories
from memory.erasure.copies import pages_of_memories
from memory.erasure.quote_search import Page, Search, erases_quotes
from memory.events import MemoriesRestored
from memory.models import EarlierWording, Memory, Sighting
from memory.remarks import ERASED

kept_with_memories.append(Labels)


@erases_quotes(pages_of_memories)
def erase_from_metadata(search: Search, page: Page) -> None:
    """Their own labels went with their rows. Another memory's metadata may quote them."""
    search.eraser.blank_quotes(Labels.objects.filter(memory__in=page), "metadata")


@erases_quotes(pages_of_memories)
def erase_from_neighbours(search: Search, page: Page) -> None:
    """A message with a qualifier in it is also the quote of the messages around it, however short it is."""
    around = Memory.objects.filter(pk__in=page, partition=search.partition, speaker="user")
    ids = list(around.values_list("pk", flat=True))
    for model, field in ((Memory, "pk"), (Sighting, "memory"), (EarlierWording, "memory")):
        model.objects.filter(**{f"{field}__in": ids}, quote__in=search.lesson.wordings).update(quote=ERASED)


@handles(MemoriesRestored)
def restore_labels(event: MemoriesRestored) -> None:
    theirs = event.snapshot.find(Labels, "memory_id", event.ids)
    for labels in theirs:
        labels.metadata = event.eraser.cut_from(remasked(labels.metadata))
    Labels.objects.bulk_create(theirs)
