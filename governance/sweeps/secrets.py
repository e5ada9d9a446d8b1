"""Masking, in what is already stored, the secrets that a newer release's patterns find."""

import hashlib
import inspect
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from django.db.models import Model

from governance import audit
from governance.actors import SystemActor, whole_workspace_action
from governance.models import TenantModel, UpkeepPolicy
from governance.sweeps.rules import batches_of
from governance.tenancy import workspace_scope
from governance.verbs import Verb
from seconded_client import masking

READ_AT_ONCE = 1000

Mend = Callable[[SystemActor, Any, Mapping[str, Any]], None]


@dataclass(frozen=True)
class _Texts:
    model: type[TenantModel]
    fields: Sequence[str]
    mend: Mend

    def changes_in(self, row: Model) -> dict[str, Any]:
        masked = {name: remasked(getattr(row, name), by_name=name == "context") for name in self.fields}
        return {name: value for name, value in masked.items() if value != getattr(row, name)}


_declared: list[_Texts] = []


def overwrite(actor: SystemActor, row: TenantModel, masked: Mapping[str, Any]) -> None:
    vars(row).update(masked)
    type(row).objects.filter(pk=row.pk).update(**masked)


def holds_text(model: type[TenantModel], *fields: str, mend: Mend = overwrite) -> None:
    """Register fields that users write. `mend` is given a row, and the masked values of those that change."""
    _declared.append(_Texts(model, fields, mend))


def remasked(value: Any, *, by_name: bool = False) -> Any:
    match value:
        case str():
            return masking.mask(value)
        case list():
            return [remasked(each) for each in value]
        case dict():
            return {key: masking.mask_value(key, each) if by_name else remasked(each) for key, each in value.items()}
    return value


@cache
def patterns_digest() -> str:
    sources = sorted(Path(inspect.getfile(masking)).parent.rglob("*.py"))
    return hashlib.sha256(b"\0".join(source.read_bytes() for source in sources)).hexdigest()


def count_unmasked() -> int:
    if UpkeepPolicy.objects.get().masked_with == patterns_digest():
        return 0
    return sum(
        bool(texts.changes_in(row))
        for texts in _declared
        for row in texts.model.objects.only(*texts.fields).iterator(READ_AT_ONCE)
    )


def mask_stored_text(actor: SystemActor) -> Iterator[int]:
    with workspace_scope(actor.workspace.pk):
        if UpkeepPolicy.objects.get().masked_with == patterns_digest():
            return
    for texts in _declared:
        for pks in batches_of(actor, texts.model.objects.all, READ_AT_ONCE):
            with workspace_scope(actor.workspace.pk):
                rows = list(texts.model.objects.filter(pk__in=pks).only(*texts.fields))
            yield sum(_mask(actor=actor, texts=texts, pk=row.pk) for row in rows if texts.changes_in(row))
    with workspace_scope(actor.workspace.pk):
        UpkeepPolicy.objects.update(masked_with=patterns_digest())


@whole_workspace_action
def _mask(*, actor: SystemActor, texts: _Texts, pk: Any) -> bool:
    row = texts.model.objects.filter(pk=pk).first()
    if row is None or not (masked := texts.changes_in(row)):
        return False
    texts.mend(actor, row, masked)
    audit.record(actor, Verb.SECRET_MASKED, row if hasattr(row, "created_at") else actor.workspace)
    return True
