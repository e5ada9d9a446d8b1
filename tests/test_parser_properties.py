"""What holds for any input to the parsers that we wrote. Their own test files have examples, and more properties."""

import csv
import io
import json
from contextlib import suppress

from hypothesis import example, given, settings
from hypothesis import strategies as st

from governance.conditions import Verdict, canonical, evaluate, judge, parse
from language.terms import index_terms, query_terms
from language.tokens import estimate_tokens
from memory.api.sessions import NewEvent
from search.passages import TARGET_TOKENS, cut_into_passages
from seconded_client.hooks import transcript
from transfer.imports.formats.contents import Cells, Header, LeftOut, Row, Unreadable, Upload
from transfer.imports.formats.decoding import decode
from transfer.imports.formats.fields import FIELDS
from transfer.imports.formats.readers import read_uploads
from transfer.imports.formats.tables import row_of

quick = settings(derandomize=True, database=None, deadline=None, max_examples=100)
FULL_WIDTH = {code: code + 0xFEE0 for code in range(0x21, 0x7F)}


def joined(*pieces, most=12, by=""):
    return st.lists(st.sampled_from(pieces), min_size=1, max_size=most).map(by.join)


# Conditions

values = st.sampled_from(["test", "prod", "db-03", "8", "8.0", "8.0.36", "5.7.20", "v8.4", "生产"])
signs = st.sampled_from(["=", "!=", "<", "<=", ">", ">="])
OPPOSITE = {"=": "!=", "!=": "=", "<": ">=", ">=": "<", ">": "<=", "<=": ">"}
NEGATED = {Verdict.HOLDS: Verdict.FAILS, Verdict.FAILS: Verdict.HOLDS, Verdict.UNKNOWN: Verdict.UNKNOWN}


@quick
@given(signs, values, values)
def test_a_line_in_applies_when_withholds_just_where_its_opposite_in_not_when_does(sign, wanted, here):
    line, opposite, context = f"db{sign}{wanted}", f"db{OPPOSITE[sign]}{wanted}", {"db": here}

    assert evaluate(opposite, context, {}) is NEGATED[evaluate(line, context, {})]
    assert bool(judge([line], [], context, {}).withheld) == bool(judge([], [opposite], context, {}).withheld)
    assert not judge([line], [opposite], {"another": here}, {}).withheld


@quick
@given(signs, values, values, st.sampled_from(["", " ", "  ", "\u3000", "\xa0"]), st.booleans())
def test_case_spaces_and_width_change_no_condition(sign, wanted, here, gap, is_wide):
    line = f"db{sign}{wanted}"
    typed = gap.join(["", "DB", sign, wanted.upper(), ""]).translate(FULL_WIDTH if is_wide else {})

    assert parse(line) is not None
    assert canonical(typed) == canonical(line)
    assert evaluate(typed, {f"Db{gap}": here.upper() + gap}, {}) is evaluate(line, {"db": here}, {})


# Terms and passages

words = st.sampled_from(
    ["restarting", "the", "ORA-00060", "innodb_lock_wait_timeout", "8.0.36", "OOMKilled", "500ms", "锁等待", "主从延迟"]
)


@quick
@given(
    st.lists(words, min_size=1, max_size=6), st.sampled_from([" ", "\n", ", ", "，", " (", "` `", "。"]), st.booleans()
)
def test_each_word_of_a_text_finds_it_whatever_stands_around_it(chosen, gap, is_wide):
    terms = set(index_terms(gap.join(chosen).translate(FULL_WIDTH if is_wide else {})))

    for word in chosen:
        assert set() < set(query_terms(word)) <= terms
        assert query_terms(word.lower())[0] in terms


prose = st.tuples(
    joined("Drain the node. ", "and then ", "先查看等待链", "。", "x" * 70, "8.0.36, ", "\n"), st.integers(1, 30)
)


@quick
@given(st.lists(prose.map(lambda each: f"Now {each[0] * each[1]}"), min_size=1, max_size=3), st.integers(1, 99))
def test_prose_is_cut_to_size_under_its_own_heading_and_code_is_never_cut(sections, lines):
    code = "```\n" + "# not a heading\n\n" * lines + "```"
    passages = cut_into_passages(
        "".join(f"# Part {n}\n\n{text}\n\n" for n, text in enumerate(sections)) + f"# Code\n\n{code}"
    )

    assert [(each.heading, each.text) for each in passages[-1:]] == [("Code", code)]
    assert all(estimate_tokens(each.text) <= TARGET_TOKENS for each in passages[:-1])
    for n, text in enumerate(sections):
        under_it = "".join(each.text for each in passages if each.heading == f"Part {n}")
        assert "".join(under_it.split()) == "".join(text.split())


# Transcripts

scalars = st.sampled_from([None, True, 0, -1.5, 10**30, "", "text", "\0", "\ud800", "2027-02-30T25:00:00Z", "x" * 300])
anything = scalars | st.lists(scalars, max_size=2) | st.dictionaries(st.sampled_from(["text", "at", "name"]), scalars)


def objects(*names, **likely):
    """Each field is there or not, and what it should be or anything else."""
    return st.fixed_dictionaries(
        {}, optional=dict.fromkeys(names, anything) | {k: v | anything for k, v in likely.items()}
    )


speech = joined("Drain the node.", "锁", "\n", "\u2028", '"', "\\", " ").filter(str.strip)
turns = st.lists(st.tuples(st.sampled_from(["user", "assistant"]), speech), max_size=4)


def lines_of(said):
    records = [{"type": role, "uuid": f"u{n}", "message": {"content": text}} for n, (role, text) in enumerate(said)]
    return [f"{json.dumps(record, ensure_ascii=False)}\n".encode() for record in records]


def events_in(data, start=0):
    file = io.BytesIO(data)
    file.seek(start)
    lines = list(transcript.read(file))
    return [event for line in lines for event in line.events], lines[-1].end if lines else start


@quick
@given(turns, st.data())
def test_a_transcript_that_is_read_while_it_is_written_gives_each_message_once(said, data):
    whole = b"".join(lines_of(said))

    early, end = events_in(whole[: data.draw(st.integers(0, len(whole)))])
    late, _ = events_in(whole, end)

    assert [(each["role"], each["text"]) for each in early + late] == [(role, text.strip()) for role, text in said]


blocks = st.tuples(
    st.sampled_from(["text", "tool_use", "tool_result"]), objects("text", "id", "name", "input", "content")
)
contents = anything | st.lists(blocks.map(lambda each: {"type": each[0], **each[1]}), max_size=3)
records = st.tuples(contents, objects("uuid", "timestamp")).map(
    lambda each: {"type": "user", "message": {"content": each[0]}, **each[1]}
)


@quick
@given(records.map(json.dumps).map(str.encode) | st.binary(max_size=20))
@example(b'{"type": "user", "message": {"content": "Drain it."}, "timestamp": "2027-02-30T25:00:00Z"}')
def test_a_strange_line_in_a_transcript_costs_no_other_and_gives_only_what_the_server_takes(strange):
    first, last = lines_of([("user", "before"), ("assistant", "after")])

    before, *between, after = events_in(first + strange + b"\n" + last)[0]

    assert (before["text"], after["text"]) == ("before", "after")
    assert len({event["id"] for event in between}) == len(between)
    for event in between:
        assert NewEvent(data=event).is_valid(), event


# Imports


def read(name, content):
    """As rows, with a table's columns taken for what they seem to be."""
    found, columns = [], {}
    for each in read_uploads([Upload(name, content)], to_memory=True):
        if isinstance(each, Header):
            columns = each.columns
        else:
            found.append(row_of(each, columns, "") if isinstance(each, Cells) else each)
    return found


notes = joined("Drain the node", "先查看等待链", ",", ";", "|", "\t", '"', "'", "\n", " ", "8.10").map(
    lambda text: f"A{text}z"
)
lessons = st.lists(st.tuples(notes, st.sampled_from(["env=test|staging", "mysql>=8.10"])), min_size=1, max_size=4)


@quick
@given(
    lessons,
    st.sampled_from(",;\t|"),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "gb18030"]),
    st.sampled_from([csv.QUOTE_ALL, csv.QUOTE_MINIMAL]),
)
def test_a_table_gives_back_its_lessons_and_conditions_however_it_was_saved(rows, delimiter, encoding, quoting):
    saved = io.StringIO()
    csv.writer(saved, delimiter=delimiter, quoting=quoting).writerows([("Text", "Applies when"), *rows])

    found = read("notes.csv", saved.getvalue().encode(encoding))

    assert [(each.fields["text"], *each.fields["applies_when"]) for each in found] == rows


@quick
@given(st.sampled_from(sorted(FIELDS.keys() - {"text"})), anything, st.sampled_from([{}, {"type": "memory"}]))
def test_any_value_in_a_json_row_is_read_or_refused_and_costs_no_other_row(field, value, ours):
    rows = [{"text": "before"}, {"text": "odd", field: value, **ours}, {"text": "after"}]

    before, odd, after = read("notes.jsonl", "\n".join(map(json.dumps, rows)).encode())

    assert (before.fields["text"], after.fields["text"]) == ("before", "after")
    assert odd.location.line == 2
    assert odd.fields["text"] == "odd" if isinstance(odd, Row) else odd.is_error and odd.reason


scraps = joined(
    "text",
    "expires",
    "2027-02-30",
    "---\n",
    "# ",
    "- ",
    "```",
    "sep=",
    "1e999",
    "NaN",
    "锁",
    "\ufeff",
    *'\n\r\t ,:"[]{}\\',
)


@quick
@given(
    st.sampled_from(["md", "txt", "csv", "tsv", "json", "jsonl", "zip"]),
    scraps.map(str.encode) | st.binary(max_size=30),
)
def test_any_file_gets_a_named_result(suffix, content):
    found = read(f"notes.{suffix}", content)

    assert found
    assert all(each.reason for each in found if isinstance(each, LeftOut))


@quick
@given(
    st.binary(max_size=30)
    | st.tuples(scraps, st.sampled_from(["utf-16", "utf-16-be", "utf-32", "gb18030"])).map(
        lambda each: each[0].encode(each[1])
    )
)
def test_decoded_text_can_be_stored_and_decodes_to_itself(data):
    with suppress(Unreadable):
        text = decode(data)

        assert not {"\0", "\r"} & set(text)
        assert decode(f"{text} ".encode()) == f"{text} "
