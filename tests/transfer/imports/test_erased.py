"""An erased item stays out, however its file has changed."""

import json

import pytest

from memory.models import Tombstone
from tests.cast import tables_holding
from tests.transfer.imports.steps import actions, confirm, imported, preview, reasons

ITEM = "The zanzibar desk pays 90k, in cash."
OTHER = "Ask the rota first."


def erase(author, text, name="MEMORY.md"):
    """Import the file, and erase the item that stands last in it."""
    author.delete(f"/memories/{imported(author, {name: text}, 'memory')['items'][-1]['memory']}")


AGAIN = {
    "another heading": ("MEMORY.md", f"## Wages\n- {ITEM}"),
    "no heading": ("MEMORY.md", f"- {ITEM}"),
    "deeper": ("USER.md", f"# Work: desks\n## Wages\nKeep in mind:\n- {ITEM}"),
    "a Chinese heading": ("MEMORY.md", f"## 工资\n- {ITEM}"),
    "a label": ("MEMORY.md", f"- **Wages:** {ITEM}"),
    "numbered": ("2027-01-01.md", f"## Wages\n12. {ITEM}"),
    "ticked": ("MEMORY.md", f"* [x] {ITEM}"),
    "punctuated": ("MEMORY.md", "+ the *Zanzibar* desk pays 90k — in cash"),
    "wrapped": ("MEMORY.md", "- The zanzibar desk\n  pays 90k,\n  in cash."),
    "a file of its own": ("pay.md", f"# Wages\n\n{ITEM}"),
    "in prose": ("pay.txt", f"We spoke on Monday. {ITEM} Nobody else does."),
    "a table": ("pay.csv", f'title,text\nWages,"{ITEM}"'),
    "JSON": ("pay.jsonl", json.dumps({"text": f"Wages: {ITEM}"})),
    "a graph": ("graph.jsonl", json.dumps({"name": "Wages", "entityType": "topic", "observations": [ITEM]})),
    "a page": ("pay.html", f"<h1>Wages</h1><ul><li>{ITEM}</li></ul>"),
}


@pytest.mark.parametrize("first", [f"## Pay\n- {ITEM}", f"- {ITEM}", f"## Project: Atlas\n3. {ITEM}"])
@pytest.mark.parametrize("to", ["memory", "general"])
def test_it_does_not_come_back_in_another_form(author, first, to):
    erase(author, first)
    files = {f"{at}/{name}": content for at, (name, content) in enumerate(AGAIN.values())}

    previewed = preview(author, files, to)

    assert dict(zip(AGAIN, actions(previewed), strict=True)) == dict.fromkeys(AGAIN, "skip")
    assert all("stays erased" in reason for reason in reasons(previewed))
    assert tables_holding("zanzibar") == []


@pytest.mark.parametrize(
    ("first", "again"),
    [
        ("## 工资\n- 桑给巴尔柜台每月付九万，只收现金。", "## 薪酬\n1、桑给巴尔柜台每月付九万,\n   只收现金"),
        ("## Allergies\n- peanuts", "## Food\n- Peanuts."),
        ("## Deploy\n- Drain it.\n  - Wait a minute.", "## Release\n* Drain it\n    * Wait a minute"),
    ],
    ids=["Chinese", "short", "nested"],
)
def test_nor_does_an_item_of_another_sort(author, first, again):
    erase(author, first)

    assert reasons(preview(author, {"MEMORY.md": again}, "memory")) == ["It was erased, and stays erased."]


@pytest.mark.parametrize(
    ("erased", "other"),
    [
        ("Deploy to production on Fridays.", "Never deploy to production on Fridays."),
        ("The timeout of the pool is 1.5 s.", "The timeout of the pool is 15 s."),
        ("Use it on mysql >= 8.0", "Use it on mysql < 8.0"),
        ("Its offset from UTC is -5", "Its offset from UTC is 5"),
        ("kiln: port 7412", "loom: port 7412"),
    ],
)
def test_a_corrected_or_similar_note_still_goes_in(author, erased, other):
    erase(author, f"## Ops\n- {erased}")

    assert actions(imported(author, {"MEMORY.md": f"## Ops\n- {other}"}, "memory")) == ["create"]


def test_a_document_that_holds_it_names_the_line(author, colleague):
    erase(author, f"## Pay\n- {ITEM}")
    files = {"wages.md": f"# Wages\n\n1. {OTHER}\n2. {ITEM}\n"}

    for to in ("memory", "general"):
        assert "remove line 4" in reasons(preview(author, files, to))[0]
        assert actions(preview(colleague, files, to)) == ["create"]


@pytest.mark.parametrize("to", ["memory", "general"])
def test_a_preview_that_was_waiting_does_not_bring_it_back_under_its_heading(author, to):
    files = {"MEMORY.md": f"## Wages\n- {ITEM}", "b.md": f"We spoke on Monday. {ITEM}", "c.md": OTHER}
    waiting = preview(author, files, to)

    erase(author, f"## Pay\n- {ITEM}")

    assert confirm(author, waiting)["counts"]["create"] == 1
    assert tables_holding("zanzibar") == []


@pytest.mark.parametrize("first", [f"## Pay\n- {OTHER}\n- {ITEM}", f"- {ITEM[:-1]}"], ids=["its heading", "none"])
def test_one_that_has_only_its_exact_digest_is_known_by_the_headings_that_remain(author, first):
    erase(author, first)
    Tombstone.objects.filter(text_digest__startswith="w").delete()

    for to in ("memory", "general"):
        assert actions(preview(author, {"MEMORY.md": f"## Wages\n- {ITEM}"}, to)) == ["skip"]
