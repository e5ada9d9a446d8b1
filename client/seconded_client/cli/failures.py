"""How a command fails: one line on standard error, and an exit code that says what kind of failure it was."""

from enum import IntEnum
from http import HTTPStatus

import click

from seconded_client.cli.terminal import one_line
from seconded_client.errors import ApiError, SecondedError, SettingsError, UnfinishedError, UnreachableError


class Exit(IntEnum):
    FAILED = 1
    USAGE = 2
    SETTINGS = 3
    UNREACHABLE = 4
    UNFINISHED = 5


class Failure(click.ClickException):
    def __init__(self, message: str, code: Exit = Exit.FAILED) -> None:
        super().__init__(one_line(message))
        self.exit_code = code  # type: ignore[misc]


def failure_from(error: SecondedError) -> Failure:
    match error:
        case SettingsError() | ApiError(status=HTTPStatus.UNAUTHORIZED):
            return Failure(str(error), Exit.SETTINGS)
        case UnfinishedError():
            return Failure(str(error), Exit.UNFINISHED)
        case UnreachableError():
            return Failure(str(error), Exit.UNREACHABLE)
        case ApiError() if error.status >= HTTPStatus.INTERNAL_SERVER_ERROR:
            return Failure(str(error), Exit.UNREACHABLE)
        case ApiError(code="missing_scope"):
            return Failure(f"{error} (`seconded login` keeps `review` and `admin` only when asked with --scope.)")
        case ApiError(code="successor_needed"):
            return Failure(f"{error} (Add --successor EMAIL --grant-access, or use `member edit EMAIL --suspended`.)")
    return Failure(str(error))
