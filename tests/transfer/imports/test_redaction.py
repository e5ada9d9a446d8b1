"""The server makes the same of a file that the command line has masked as of the original."""

import pytest

from seconded_client.cli.redaction import Redactor
from seconded_client.cli.uploads import SUFFIXES
from tests.transfer.imports.sensitive_files import FILES
from tests.transfer.imports.steps import exported, found_in, imported, preview


def redacted(name, content):
    return Redactor(SUFFIXES).redacted(name, content)


def outcome(caller, name, content, to):
    """Less the remark that the server masked something, which the command line now makes."""
    previewed = preview(caller, {name: content}, to)
    items = [
        item | {"occurred_at": None, "reason": item["reason"].replace("A secret in it was masked.", "").strip()}
        for item in previewed["items"]
    ]
    return items, previewed["warnings"], previewed["columns"]


@pytest.mark.parametrize("to", ["memory", "general"])
def test_the_preview_has_the_same_items_lines_and_warnings(author, to):
    for name, content in FILES.items():
        assert outcome(author, name, redacted(name, content), to) == outcome(author, name, content, to), name


def test_the_notes_after_a_span_and_a_private_key_keep_their_lines():
    notes = found_in("MEMORY.md", redacted("MEMORY.md", FILES["MEMORY.md"]))

    assert (notes[-1].location.line, notes[-1].fields["text"]) == (17, "Kiln: The last note keeps its line.")


def test_a_transcripts_span_may_close_in_another_block():
    [conversation, *_cautions] = found_in("a.jsonl", redacted("a.jsonl", FILES["transcript.jsonl"]))

    [(_line, event)] = conversation.events
    assert event["text"] == "Remember: the password is [secret]  and kiln listens on 7412."


def test_a_file_with_nothing_to_take_out_is_sent_as_it_is():
    content = "# 锁冲突\r\n\r\n先查看阻塞事务。".encode("gbk")

    assert redacted("a.md", content) == content


@pytest.mark.parametrize(("file_format", "name"), [("jsonl", "a.jsonl"), ("csv", "a.csv"), ("markdown", "a.zip")])
def test_our_own_export_comes_back_as_it_was(author, strangers, file_format, name):
    author.remember("Wrap your diary in <private> tags.")

    imported(strangers.author, {name: redacted(name, exported(author, format=file_format))}, "memory")

    assert strangers.author.all("/memories")[0]["text"] == "Wrap your diary in <private> tags."
