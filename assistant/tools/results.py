from collections.abc import Sequence
from dataclasses import dataclass
from uuid import UUID

from assistant.models import CallStatus
from recall.pack.items import Item


@dataclass(frozen=True)
class CallResult:
    """What came of a call. Its text is for the model, and so is not translated."""

    status: CallStatus
    text: str = ""
    items: Sequence[Item] = ()
    corrected: Sequence[UUID] = ()
