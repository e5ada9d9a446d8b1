"""Writing a download to a file."""

from pathlib import Path
from tempfile import NamedTemporaryFile

from seconded_client.cli.failures import Failure
from seconded_client.cli.invocation import Invocation
from seconded_client.types import Json


def save(run: Invocation, route: str, request: Json, path: Path, *, yes: bool) -> None:
    """Whole or not at all, and readable by its owner alone."""
    if path.is_file():
        run.confirm(f"Replace {path}?", yes=yes)
    elif path.exists():
        raise Failure(f"{path} is not a file. Name one, or leave the path out to use standard output.")
    try:
        with NamedTemporaryFile(dir=path.resolve().parent, prefix=".seconded-", delete=False) as draft:
            try:
                run.client.download(route, request, draft)
                draft.close()
                size = Path(draft.name).replace(path.resolve()).stat().st_size
            finally:
                Path(draft.name).unlink(missing_ok=True)
    except OSError as error:
        raise Failure(f"{path} cannot be written: {error.strerror}.") from error
    run.answer({"path": str(path), "bytes": size}, lambda _answer: f"Wrote {path}: {size:,} bytes.")
