"""The guards of the ten promises, as guards.yaml lists them. An entry names no file and no test, so both can move."""

import ast
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

import yaml

from tests.promises.guards.matching import find

ROOT = Path(__file__).resolve().parents[3]


@dataclass(frozen=True, kw_only=True)
class Guard:
    promise: int
    name: str
    says: str
    remove: str
    put: str = ""
    fails_with: str = ""

    def __str__(self):
        return f"{self.promise}.{self.name}"

    @cached_property
    def place(self):
        return find(self.remove, sources())

    @property
    def removed(self):
        """Its file's text without it."""
        return self.place.replaced_by(self.put)

    @property
    def test(self):
        return marked_tests()[str(self)]


@cache
def sources():
    packages = [ROOT / "client", *(each.parent for each in ROOT.glob("*/__init__.py"))]
    files = [path for each in packages if each.name not in ("tests", "benchmarks") for path in each.rglob("*.py")]
    files += (ROOT / "templates").rglob("*.html")
    return {str(path.relative_to(ROOT)): path.read_text() for path in files}


@cache
def marked_tests():
    """For each guard, the test that has `@pytest.mark.guards` with its name."""
    found = {}
    for path in (ROOT / "tests").rglob("test_*.py"):
        for test in ast.parse(text).body if "mark.guards(" in (text := path.read_text()) else ():
            for mark in getattr(test, "decorator_list", ()):
                if ast.unparse(mark).startswith("pytest.mark.guards("):
                    found |= {name.value: f"{path.relative_to(ROOT)}::{test.name}" for name in mark.args}
    return found


GUARDS = [
    Guard(promise=promise, name=name, **fields)
    for promise, guards in yaml.safe_load((ROOT / "tests/promises/guards.yaml").read_text()).items()
    for name, fields in guards.items()
]
