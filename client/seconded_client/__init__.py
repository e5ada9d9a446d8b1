"""The Python client for a Seconded server. Only the names below are public."""

from seconded_client.errors import ApiError, SecondedError, SettingsError, UnreachableError

TYPE_CHECKING = False  # `typing` takes a tool call's hook too long to load.
if TYPE_CHECKING:
    from seconded_client.client import Client
else:

    def __getattr__(name: str) -> object:
        """Hooks import this package on every prompt, and have no use for the client."""
        if name != "Client":
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        from seconded_client.client import Client  # noqa: PLC0415

        return Client


__all__ = ["ApiError", "Client", "SecondedError", "SettingsError", "UnreachableError"]
