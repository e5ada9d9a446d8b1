"""The JSON object on a hook's standard input."""

import json
import os
import select

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

MAX_INPUT = 16_000_000


class HookInput:
    def __init__(self) -> None:
        self.payload: dict[str, Any] | None = None
        self._received = bytearray()

    @property
    def is_too_long(self) -> bool:
        return len(self._received) > MAX_INPUT

    def read(self, patience: float | None = None) -> None:
        """Stops as soon as it is whole, since the other end may never close. A later call reads on."""
        while self.payload is None and not self.is_too_long and select.select([0], [], [], patience)[0]:
            if not (chunk := os.read(0, 1 << 20)):
                return
            self._received += chunk
            if chunk.rstrip().endswith(b"}") and not self.is_too_long:
                try:
                    document = json.loads(self._received.decode(errors="replace").removeprefix("\ufeff"))
                except (ValueError, RecursionError):
                    continue
                self.payload = document if isinstance(document, dict) else None
