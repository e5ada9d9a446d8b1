"""Put a model in place, whole or not at all."""

import fcntl
import os
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from inference.model_files.catalogue import DEFAULT_EMBEDDER, Model, ModelUnavailable, is_prepared, model_folder


def prepare(models: Path, progress: Callable[[str], None], model: Model = DEFAULT_EMBEDDER) -> None:
    """Download and build the model under `models`, unless it is there. `progress` is told of each slow step."""
    if is_prepared(models, model):
        return
    try:
        models.mkdir(parents=True, exist_ok=True)
        with _locked(models / ".lock", progress):
            if not is_prepared(models, model):
                with _published_as(model_folder(models, model)) as draft:
                    _build(draft, progress, model)
    except OSError as error:
        raise ModelUnavailable(
            f"Cannot write {model.label} to {models} ({error.strerror}); make that folder writable, with 1 GB free."
        ) from error


def _build(folder: Path, progress: Callable[[str], None], model: Model) -> None:
    from inference.model_files.build import build  # noqa: PLC0415

    if isinstance(model.source, Path):
        build(model, model.source, folder, progress)
        return

    from inference.model_files.download import download  # noqa: PLC0415

    source = folder / "source"
    download(model, source, progress)
    build(model, source, folder, progress)
    shutil.rmtree(source)


@contextmanager
def _locked(path: Path, progress: Callable[[str], None]) -> Iterator[None]:
    """Hold a lock that the kernel releases if this process dies."""
    with path.open("a") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            progress("Waiting for another process to prepare a model")
            fcntl.flock(lock, fcntl.LOCK_EX)
        yield


@contextmanager
def _published_as(folder: Path) -> Iterator[Path]:
    """Yield an empty draft folder, which replaces `folder` in one step if the block succeeds."""
    draft = folder.with_name(".draft")
    shutil.rmtree(draft, ignore_errors=True)  # A killed process leaves its draft behind.
    draft.mkdir()
    try:
        yield draft
        # Otherwise a power cut could keep the rename and lose the contents.
        for path in draft.iterdir():
            with path.open("rb") as file:
                os.fsync(file)
        shutil.rmtree(folder, ignore_errors=True)
        draft.rename(folder)
    finally:
        shutil.rmtree(draft, ignore_errors=True)
