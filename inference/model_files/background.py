"""Prepare a model without making anyone wait, in a process of its own, so that the memory it takes is given back."""

import logging
import os
import subprocess
import sys
import threading
import time
from pathlib import Path

from inference.model_files.catalogue import Model, ModelUnavailable, Role
from inference.model_files.prepare import prepare

logger = logging.getLogger(__name__)

RETRY_SECONDS = 600

_next_try: dict[tuple[Path, Model], float] = {}
_failed: set[tuple[Path, Model]] = set()
_starting = threading.Lock()


def prepare_soon(models: Path, model: Model) -> None:
    with _starting:
        if time.monotonic() >= _next_try.get((models, model), 0):
            _next_try[models, model] = float("inf")
            threading.Thread(target=_supervise, args=[models, model], name="preparing", daemon=True).start()


def has_failed(models: Path, model: Model) -> bool:
    return (models, model) in _failed


def _supervise(models: Path, model: Model) -> None:
    setting = str(model.source) if isinstance(model.source, Path) else f"{model.source}@{model.revision}"
    command = [sys.executable, "-P", "-m", __name__, str(models), setting, model.role]
    try:
        with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:
            assert process.stdout
            complaint = process.stdout.read().strip()
            if process.wait():
                _failed.add((models, model))
                logger.warning("%s", complaint or f"Preparing {model.label} failed; free some memory.")
    finally:
        _next_try[models, model] = time.monotonic() + RETRY_SECONDS


def _exit_with_parent() -> None:
    os.read(0, 1)  # Returns when the parent's end of the pipe closes, however the parent ended.
    os._exit(1)


if __name__ == "__main__":
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    os.nice(10)
    folder, name, role = sys.argv[1:]
    try:
        prepare(Path(folder), lambda step: None, Model.named(name, Role(role)))
    except ModelUnavailable as error:
        print(error)
        sys.exit(1)
