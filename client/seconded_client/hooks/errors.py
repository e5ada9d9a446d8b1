"""A hook never fails in front of its agent. What goes wrong is kept, and noted when it ends."""

from collections.abc import Iterator
from contextlib import contextmanager

from seconded_client.errors import SecondedError


class HookError(SecondedError):
    def __init__(self, code: str, detail: str) -> None:
        super().__init__(detail)
        self.code = code
        self.detail = detail


class ErrorList(list[Exception]):
    @contextmanager
    def kept(self) -> Iterator[None]:
        """Lets the next step go ahead, whatever becomes of this one."""
        try:
            yield
        except Exception as error:
            self.append(error)
