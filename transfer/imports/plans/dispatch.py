"""Each thing that was found goes to the plan for its destination."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cache

from django.utils.translation import gettext as _

from governance.actors import Actor
from governance.inputs.text import printable
from governance.tenancy import ensure_scope
from seconded_client.masking import mask_value
from transfer.imports.erased_texts import Erasures
from transfer.imports.formats.contents import Cells, Conversation, Found, LeftOut, Row
from transfer.imports.formats.progress import Progress, Stage
from transfer.imports.formats.tables import row_of
from transfer.imports.items import as_label, in_steps, item_left_out
from transfer.imports.models import Import, Item, ItemType
from transfer.imports.plans.added_conditions import AddedConditions
from transfer.imports.plans.entries import KnowledgePlan
from transfer.imports.plans.memories import MemoryPlan
from transfer.imports.plans.sessions import plan_session


def plan(actor: Actor, preview: Import, found: Sequence[Found], erasures: Erasures, progress: Progress) -> list[Item]:
    """An item for each thing, in order. Nothing is written."""
    with ensure_scope(actor.workspace.pk):
        rows = KnowledgePlan(actor, preview.collection) if preview.collection else MemoryPlan(actor)
    item_type, columns = ItemType.KNOWLEDGE if preview.collection else ItemType.MEMORY, dict(preview.columns)
    label_of = cache(as_label)
    added = AddedConditions(preview, {each.location.file for each in found if isinstance(each, Row)})

    def items_of(thing: Found | Item) -> Iterator[Item]:
        match thing:
            case Item():
                yield thing
            case Row():
                yield rows.add(added.added_to(thing))
            case LeftOut():
                yield item_left_out(thing, item_type)
            case Cells():
                cells = {label_of(name): cell for name, cell in thing.cells.items()}
                [item] = items_of(row_of(Cells(thing.location, cells), columns, preview.date_order))
                item.cells = _storable(cells)
                yield item
            case Conversation() if preview.collection:
                reason = _("It is private. Import it into your memory, and promote from there what is worth sharing.")
                yield item_left_out(LeftOut(thing.location, reason), ItemType.SESSION)
            case Conversation():
                yield from (item for part in plan_session(actor, thing) for item in items_of(part))

    items: list[Item] = []
    in_steps(actor, found, lambda thing: items.extend(items_of(thing)), progress, Stage.PLAN)
    rows.decide(erasures, progress)
    return items


def _storable(cells: Mapping[str, str]) -> list[list[str]]:
    """As pairs, because Postgres would not keep the order of an object's keys."""
    return [[name, mask_value(name, printable(cell)) if cell else ""] for name, cell in cells.items()]
