import json
from datetime import UTC, date, datetime

import pytest

from tests.transfer.imports.samples import transcript
from tests.transfer.imports.steps import fields_in, found_in, problems_in, texts_in
from transfer.imports.formats.contents import FileWarning

ROWS = [
    {"text": "先看等待链", "tags": ["锁"], "context": {"mysql": "8.10"}},
    {"Content": "Check the lag.", "Expires": "2027/3/1"},
]
LINES = "\n".join(json.dumps(row, ensure_ascii=False) for row in ROWS)


def cautions_in(content):
    return [each.message for each in found_in("a.json", json.dumps(content)) if isinstance(each, FileWarning)]


@pytest.mark.parametrize(
    "content",
    [
        LINES,
        f"\n{LINES}\n\n".replace("\n", "\r\n").encode("utf-8-sig"),
        LINES.encode("utf-16"),
        LINES.encode("gb18030"),
        LINES.replace('"8.10"', "8.10"),
        json.dumps(ROWS, indent=2),
        json.dumps({"count": 2, "memories": ROWS}),
    ],
    ids=range(7),
)
@pytest.mark.parametrize("name", ["a.json", "a.jsonl"])
def test_rows_in_lines_a_list_or_a_wrapper(name, content):
    assert fields_in(name, content) == [ROWS[0], {"text": "Check the lag.", "expires_at": date(2027, 3, 1)}]


def test_each_row_of_an_indented_file_knows_its_line():
    content = json.dumps({"note": "results: [", "results": [{"text": "One"}, {"text": "Two"}]}, indent=1)

    assert [each.location.line for each in found_in("a.json", content)[1:]] == [4, 7]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('{"text": "cut sho', "not valid JSON"),
        ('{"text": {"a": 1}}', "text: This must be plain text"),
        ('{"text": "x", "expires": "03/04/2027"}', "ambiguous"),
        ('{"text": "x", "temporary": "perhaps"}', "neither yes nor no"),
        ('{"text": "x", "confidence": 7}', "from 0 to 1"),
        ("[" * 100_000, "nests more than"),
        ("1" * 10_000, "too long"),
        ("7", "must be a JSON object"),
    ],
    ids=range(8),
)
def test_a_bad_line_does_not_sink_the_rest(line, cause):
    content = f'{{"text": "One"}}\n\n{line}\n{{"text": "Two"}}'

    [(place, reason)] = problems_in("a.jsonl", content)

    assert (place, cause in reason, len(found_in("a.jsonl", content))) == ("a.jsonl:3", True, 3)


def test_a_broken_document_is_refused_with_its_line():
    assert problems_in("a.json", '[\n  {"text": "One"},\n  {"text" "Two"}\n]')[0][0] == "a.json:3"


def test_a_field_that_is_not_understood_is_named():
    assert cautions_in([{"text": "Skip it.", "aplies_when": "env=test"}]) == [
        "These fields are not imported: aplies_when."
    ]


def mem0(count, **more):
    row = {"hash": "h", "user_id": "u1", "metadata": {"n": 1.5}, "created_at": "2026-05-01T09:00:00.5+00:00", **more}
    return [{"id": f"id-{n}", "memory": f"Likes tea number {n}", **row} for n in range(count)]


@pytest.mark.parametrize("run", ["run_id", "session_id"])
def test_mem0s_memories_keep_their_labels_and_dates(run):
    content = {"results": mem0(1, categories=["food"], expiration_date="2027-03-01", **{run: "r1"})}

    assert fields_in("mem0.json", json.dumps(content)) == [
        {
            "id": "id-0",
            "text": "Likes tea number 0",
            "tags": ["food"],
            "labels": {"user_id": "u1", "run_id": "r1"},
            "metadata": {"n": 1.5},
            "occurred_at": datetime(2026, 5, 1, 9, 0, 0, 500_000, UTC),
            "expires_at": date(2027, 3, 1),
        }
    ]


def test_a_mem0_file_that_was_probably_cut_short_gets_a_warning():
    assert "exactly 20" in cautions_in({"results": mem0(20)})[0]
    assert "one page" in cautions_in({"count": 9, "next": "?page=2", "results": mem0(3)})[0]
    assert cautions_in({"results": mem0(21)}) == cautions_in({"count": 20, "next": None, "results": mem0(20)}) == []


GRAPH = [
    {"type": "entity", "name": "Billing", "entityType": "service", "observations": ["Deploys on Tuesdays", "Uses Go"]},
    {"type": "entity", "name": "Ledger", "entityType": "database", "observations": []},
    {"type": "relation", "from": "Billing", "to": "Ledger", "relationType": "writes_to"},
]


@pytest.mark.parametrize(
    "content", ["\n".join(map(json.dumps, GRAPH)), json.dumps({"entities": GRAPH[:2], "relations": GRAPH[2:]})]
)
def test_the_mcp_reference_memory_file(content):
    assert texts_in("memory.json", content) == [
        "Billing (service): Deploys on Tuesdays",
        "Billing (service): Uses Go",
        "Ledger (database)",
        "Billing writes to Ledger",
    ]
    assert fields_in("memory.json", content, to_memory=False)[0]["text"] == "- Deploys on Tuesdays\n- Uses Go"


def test_an_export_from_a_newer_release_is_refused_and_one_that_was_cut_short_is_noticed():
    head = {"type": "export", "format": "jsonl", "format_version": 1}

    assert "Upgrade" in problems_in("a.jsonl", json.dumps(head | {"format_version": 2}) + '\n{"text": "x"}')[0][1]
    assert "cut short" in cautions_in([head, {"text": "x"}])[0]


def test_a_transcript_may_be_one_array():
    [conversation] = found_in("a.json", json.dumps(transcript("Hello.", "A: Hi."), indent=2))

    assert [(line, event["text"]) for line, event in conversation.events] == [(2, "Hello."), (12, "Hi.")]


def test_what_stands_around_the_rows_and_is_not_imported_is_named():
    caution, _row = found_in("a.json", json.dumps({"applies_when": "env=test", "items": ["A."], "lessons": ["B."]}))

    assert caution.message == "These fields are not imported: applies_when, lessons."
