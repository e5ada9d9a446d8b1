"""Debian 12 has Python 3.11.2. Until 3.11.5, `re` could match a possessive repeat of a group wrongly."""

import re

from tests.seconded.installing import ROOT, SOURCES

POSSESSIVE_GROUP = re.compile(r"(?<!\\)\)(?:[*+?]|\{+(?:\d+|\d*,[^ }]*)\}+)\+")


def test_no_pattern_repeats_a_group_possessively():
    paths = [path for folder in [*SOURCES, "client/seconded_client"] for path in (ROOT / folder).rglob("*.py")]

    found = [str(path) for path in paths if POSSESSIVE_GROUP.search(path.read_text("utf-8"))]

    assert POSSESSIVE_GROUP.search(r"(?:\.[0-9]++)*+")
    assert found == [], "Write (?>(?:…)*) for (?:…)*+."
