"""The ways in which a call can fail."""

# The code of a write that could not get its turn, and changed nothing.
BUSY = "busy"


class SecondedError(Exception):
    """Anything that the client raises. Its text is one sentence or two, fit to show to a person."""


class SettingsError(SecondedError):
    """The server's address, the key or the context is missing or malformed. Nothing was sent."""


class UnreachableError(SecondedError):
    """No answer came from the API: the connection failed or timed out, or something else answered."""


class UnfinishedError(UnreachableError):
    """The server left the work to a worker, which has shown no progress for too long. It may yet finish."""


class ApiError(SecondedError):
    """The server answered with a problem. `code` is stable; `detail` names the cause.

    After a 429 or a 503, `retry_after` is how many seconds to wait, if the server said.
    """

    def __init__(self, status: int, code: str, detail: str, retry_after: int | None = None) -> None:
        super().__init__(status, code, detail, retry_after)
        self.retry_after = retry_after
        self.status = status
        self.code = code
        self.detail = detail

    def __str__(self) -> str:
        return self.detail
