"""What a collection already has, has turned down or is reviewing, as far as the importer may know."""

from collections import defaultdict
from datetime import datetime
from typing import NamedTuple
from uuid import UUID

from django.db.models import Q
from django.utils.translation import gettext as _

from governance.actors import Actor
from governance.models import Workspace
from knowledge.actions.retract import PURGED, body_digest
from knowledge.models import Collection, Content, Entry, Retraction
from memory.lessons import digest
from reviews.models import OPEN, Promotion, Status
from transfer.imports.models import Action, Item, Trace

TRIGGER_FIELDS = ("triggers", "ask_first")


class _Entry(NamedTuple):
    id: UUID
    version: int
    sameness: str
    expires_at: datetime
    is_purged: bool


class _Imported(NamedTuple):
    """An earlier import, and how its promotion stands now."""

    member: UUID
    digest: str
    promotion: UUID
    status: str
    revision: int
    base: int | None
    title: str
    entry: UUID | None
    version: int | None


def content_key(content: Content, workspace: Workspace) -> str:
    """Digests are stored, so that of a text with no triggers has no place for them."""
    names = [name for name in Content.FIELDS if content.triggers or name not in TRIGGER_FIELDS]
    return digest(workspace, [getattr(content, name) for name in names])


class ExistingEntries:
    def __init__(self, actor: Actor, collection: Collection) -> None:
        self._actor, workspace = actor, actor.workspace
        readable = Entry.objects.visible_to(actor)
        self._elsewhere: dict[UUID | None, str] = dict(
            readable.exclude(collection=collection).values_list("pk", "collection__name")
        )
        entries = readable.filter(collection=collection)
        self._entries: dict[UUID | None, _Entry] = {
            each.pk: _Entry(each.pk, now.number, content_key(now, workspace), now.expires_at, now.is_purged)
            for each in entries.select_related("current").iterator()
            for now in [each.current]
        }
        self._published = {entry.sameness: entry for entry in self._entries.values()}

        visible = Promotion.objects.visible_to(actor).filter(current__collection=collection)
        unpublished = visible.filter(status__in=[*OPEN, Status.REJECTED], re_review="").order_by("created_at")
        self._proposed = {content_key(each.current, workspace): each.status for each in unpublished.iterator()}

        known = Q(promotion__in=visible) | Q(promotion__status=Status.PUBLISHED, promotion__entry__in=entries)
        about = ("status", "current__number", "current__base_version", "current__title", "entry", "version__number")
        columns = ["key", "member", "digest", "promotion", *(f"promotion__{name}" for name in about)]
        self._by_key, self._by_digest = defaultdict[str, list[_Imported]](list), {}
        self._last_keys: dict[UUID, str] = {}
        traces = Trace.objects.filter(known).exclude(promotion__status=Status.WITHDRAWN).order_by("created_at")
        for key, *rest in traces.values_list(*columns):
            self._by_key[key].append(imported := _Imported(*rest))
            self._by_digest[imported.digest] = imported
            self._last_keys[imported.entry or imported.promotion] = key
        purges = Retraction.objects.filter(version__entry__in=readable, version__title=PURGED)
        self._purged = set(purges.values_list("text_digest", flat=True))
        self._taken: set[UUID | None] = set()

    def skip_if_known(self, item: Item) -> None:
        """Reviewers may have improved the text since. A file that has not changed must not undo their work."""
        earlier, entry = self._earlier(item), self._entry_of(item)
        same = earlier or self._by_digest.get(item.digest)
        same = same if same and same.digest == item.digest else None
        published = entry if entry and entry.sameness == item.sameness else self._published.get(item.sameness)
        if entry and published == entry and item.expires_at not in (None, entry.expires_at):
            published = None
        status = same.status if same else Status.PUBLISHED if published else None
        # A promotion that came from this file is changed by it, even if only in its expiry.
        status = status or (None if earlier and earlier.status in OPEN else self._proposed.get(item.sameness))

        is_purged = (entry and entry.is_purged and item.details["id"]) or (same and same.title == PURGED)
        if is_purged or body_digest(item.text) in self._purged:
            item.forget(_("It was purged, and stays so."))
        elif collection := self._elsewhere.get(_id_of(item)):
            item.leave_out(_("It is an entry of the collection “%(name)s”.") % {"name": collection})
        elif status:
            self._taken |= {same.promotion, same.entry} if same else {published.id} if published else set()
            reasons = {
                Status.PUBLISHED.value: _("It is already published, and has not changed since."),
                Status.REJECTED.value: _("It was rejected, and has not changed since."),
            }
            item.leave_out(reasons.get(status, _("It is already waiting for review.")))

    def aim(self, item: Item) -> None:
        """Make it a change to what its file made before, unless another item still says that."""
        earlier, entry = self._earlier(item), self._entry_of(item)
        if earlier and earlier.promotion not in self._taken and self._may_edit(earlier):
            self._taken.add(earlier.promotion)
            item.action, item.promotion_id, item.base = Action.UPDATE, earlier.promotion, earlier.revision
            item.reason = _("It changes the promotion that this file opened, which clears its sign-offs.")
        elif entry and entry.id not in self._taken:
            self._taken.add(entry.id)
            is_from_here = earlier and earlier.version == entry.version
            if (
                entry.id == _id_of(item)
                and (item.details["version"] or entry.version) < entry.version
                and not is_from_here
            ):
                item.leave_out(_("The entry has moved on to version %(number)d since.") % {"number": entry.version})
                return
            item.action, item.entry_id, item.base = Action.UPDATE, entry.id, entry.version
            item.reason = _("It changes the entry that this file made.")

    def _may_edit(self, earlier: _Imported) -> bool:
        editable = (Status.DRAFT, Status.IN_REVIEW) if self._actor.is_person else (Status.DRAFT,)
        entry = self._entries.get(earlier.entry)
        is_on_time = earlier.entry is None or (entry is not None and earlier.base == entry.version)
        return earlier.member == self._actor.member.pk and earlier.status in editable and is_on_time

    def _history(self, item: Item) -> list[_Imported]:
        """Many folders have a README.md, so a name alone does not make it the same file."""
        mine = self._actor.member.pk
        traces = self._by_key.get(item.key, [])
        if not traces and (key := item.details.get("key_without_project")):
            traces = [
                each for each in self._by_key.get(key, []) if self._last_keys[each.entry or each.promotion] == key
            ]
        return [each for each in traces if item.details["id"] or each.member == mine or each.title == item.title]

    def _earlier(self, item: Item) -> _Imported | None:
        """Of each promotion only the last import counts. Two rows with one title have one key and two promotions."""
        latest = list({each.entry or each.promotion: each for each in self._history(item)}.values())
        fitting = [each for each in latest if each.digest == item.digest]
        return next(reversed(fitting or [each for each in latest if each.promotion not in self._taken]), None)

    def _entry_of(self, item: Item) -> _Entry | None:
        earlier = self._earlier(item)
        return self._entries.get(_id_of(item)) or self._entries.get(earlier.entry if earlier else None)


def _id_of(item: Item) -> UUID | None:
    return UUID(item.details["id"]) if item.details["id"] else None
