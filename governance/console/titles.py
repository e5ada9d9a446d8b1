"""Naming the rows that a notice, a sweep or the audit log points at, as far as the reader may see them today."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from functools import cache
from typing import Any, Protocol
from uuid import UUID

from django.apps import apps

from governance.actors import Actor


class Pointer(Protocol):
    @property
    def target_type(self) -> str: ...

    @property
    def target_id(self) -> UUID: ...


def titles_of(actor: Actor, pointers: Iterable[Pointer]) -> dict[UUID, str]:
    """A model takes part by giving its queryset a `titles` method."""
    by_type = defaultdict(list)
    for pointer in pointers:
        by_type[pointer.target_type].append(pointer.target_id)
    titles: dict[UUID, str] = {}
    for label, ids in by_type.items():
        rows = apps.get_model(label).objects.filter(pk__in=ids)
        if hasattr(rows, "titles"):
            titles |= rows.visible_to(actor).titles()
    return titles


def shared_titles_of(actor: Actor, ids: Collection[UUID]) -> dict[UUID, str]:
    """For a page that gets passed around, so never of anything private, not even the actor's own."""
    titles: dict[UUID, str] = {}
    for model in models_with_shared_titles():
        titles |= model.objects.filter(pk__in=ids).visible_to(actor).shared_titles()
    return titles


@cache
def models_with_shared_titles() -> list[Any]:
    """A model takes part by giving its queryset a `shared_titles` method."""
    return [model for model in apps.get_models() if hasattr(model._default_manager.all(), "shared_titles")]
