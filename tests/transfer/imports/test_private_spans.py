"""What a file marks as private reaches no table."""

import json
from html import escape

import pytest

from tests.cast import tables_holding
from tests.transfer.imports.samples import docx, paragraph, pdf, xlsx
from tests.transfer.imports.steps import exported, imported, preview

SAID = "listens on 7412<private> says FAKEdiary</private>."
FILES = {
    "a.md": f"Kiln {SAID}",
    "b.html": f"<p>Oven {SAID}</p><p><private>FAKEdiary</p><p>FAKEdiary</private></p>",
    "c.html": f"<p>Forge {escape(SAID)}</p>",
    "d.docx": docx(paragraph(f"Stove {escape(SAID)}")),
    "e.pdf": pdf(f"Grill {SAID}"),
    "f.csv": f"Text,Mood\nHearth {SAID},<private>FAKEdiary\n",
    "g.xlsx": xlsx([["Text"], [f"Boiler {SAID}"]]),
    "h.json": json.dumps([{"text": f"Furnace {SAID}", "tags": ["<PRIVATE>FAKEdiary"]}]),
    "i.txt": "Toaster listens on 7412.\n\n<private>\nFAKEdiary, and it is never closed.",
}


@pytest.mark.parametrize("to", ["memory", "general"])
def test_private_spans_are_dropped_from_every_kind_of_file_with_a_warning(author, to):
    previewed = preview(author, FILES, to)

    assert [item["text"].partition(" ")[2] for item in previewed["items"]] == ["listens on 7412."] * len(FILES)
    assert [warning.partition(":")[0] for warning in previewed["warnings"]] == list(FILES)
    assert tables_holding("FAKEdiary") == []


def test_a_span_can_hold_several_notes_and_those_after_it_keep_their_lines(author):
    files = {"MEMORY.md": "- One.\n<private>\n- Two.\n- Three.\n</private>\n- Four.\n", "diary.md": "<private>All."}

    items = preview(author, files, "memory")["items"]

    assert [(item["line"], item["text"]) for item in items[:2]] == [(1, "One."), (6, "Four.")]
    assert [(item["action"], item["reason"]) for item in items[2:]] == [("skip", "All of it is marked as private.")]


@pytest.mark.parametrize(("file_format", "name"), [("jsonl", "a.jsonl"), ("csv", "a.csv"), ("markdown", "a.zip")])
def test_our_own_export_comes_back_as_it_was(author, strangers, file_format, name):
    text = author.remember("Wrap your diary in <private> tags.")["text"]

    imported(strangers.author, {name: exported(author, format=file_format)}, "memory")

    assert strangers.author.all("/memories")[0]["text"] == text == "Wrap your diary in <private> tags."


@pytest.mark.parametrize(("file_format", "name"), [("jsonl", "a.jsonl"), ("csv", "a.csv"), ("markdown", "a.zip")])
def test_what_the_person_said_comes_back_with_a_memory(author, strangers, file_format, name):
    said = ["this box gets wiped, so anything goes", "别在正经库上这么搞"]
    author.say(*said)
    author.remember("Turn fsync off for a restore.", session="s1")

    imported(strangers.author, {name: exported(author, format=file_format)}, "memory")

    assert [memory["said"] for memory in strangers.author.all("/memories")] == [said]
