"""The project's own labelled examples, and the model that is measured on them."""

import json
import os
import tempfile
from functools import cache
from pathlib import Path
from typing import Any

import django

DATA = Path(__file__).parent / "data"


def rows(path: Path) -> list[dict[str, Any]]:
    return [json.loads(line) for line in path.read_text(encoding="utf-8").split("\n") if line.strip()]


def set_up_django() -> None:
    """The checks need Django's models to be loaded, and no database."""
    os.environ.update(DJANGO_SETTINGS_MODULE="seconded.settings", SECONDED_HOME=_home().name)
    django.setup()


@cache
def _home() -> tempfile.TemporaryDirectory[str]:
    return tempfile.TemporaryDirectory()
