"""The list of guards still fits the code, the tests and the docs. `python -m tests.promises.guards` tries all."""

import ast
import re
from functools import partial
from random import Random

import pytest

from tests.promises.guards import GUARDS, marked_tests, sources
from tests.promises.guards.matching import find, names_in
from tests.promises.guards.page import PAGE, row_of, with_todays_tables
from tests.promises.guards.removal import verdicts_on


def test_each_of_the_ten_promises_has_guards():
    assert {guard.promise for guard in GUARDS} == set(range(1, 11))


def test_each_guard_has_a_marked_test_and_each_mark_a_guard():
    assert set(marked_tests()) == set(map(str, GUARDS))


@pytest.mark.parametrize("guard", GUARDS, ids=str)
def test_a_guard_can_be_removed(guard):
    assert ast.dump(ast.parse(guard.removed)) != ast.dump(ast.parse(sources()[guard.place.file]))


@pytest.mark.parametrize("guard", GUARDS, ids=str)
def test_a_guard_is_found_again_after_a_move_and_a_rename(guard):
    name = max(names_in(guard.remove), key=len)
    rename = partial(re.compile(rf"\b{name}\b").sub, "renamed")
    changed = {f"moved/{file}": rename(text) if name in text else text for file, text in sources().items()}

    place = find(guard.remove, changed)

    assert (place.file, place.replaced_by(guard.put)) == (f"moved/{guard.place.file}", rename(guard.removed))


def test_code_that_is_gone_is_not_taken_for_other_code_of_its_shape():
    with pytest.raises(LookupError, match="in 0 places"):
        find("require_signer(actor, promotion)", {"other.py": "require_owner(actor, memory)"})


def test_removing_a_few_guards_fails_their_tests():
    """Each change to the source chooses others, and the same source always the same."""
    chosen = Random(str(sorted(sources().items()))).sample(GUARDS, 3)

    assert [(str(guard), why) for guard, verdict, why in verdicts_on(chosen) if verdict != "caught"] == []


def test_the_docs_list_these_guards_and_no_others():
    page = PAGE.read_text()

    assert page == with_todays_tables(page), "Run python -m tests.promises.guards.page"
    assert [str(guard) for guard in GUARDS if row_of(guard) not in page] == []
