from textwrap import indent

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from language.tokens import estimate_tokens
from search.passages import TARGET_TOKENS, PassageText, cut_into_passages

PARAGRAPH = " ".join(["Check the wait chain before you restart anything."] * 15)
CODE = "```sh\n" + "# Look first. Then act.\nkubectl get pods\n\n" * 60 + "```"
TABLE = "| Host | Role |\n|---|---|" + "\n| db-03 | Replica. Read only. |" * 60
HTML_TABLE = "<table>" + "\n<tr><td>db-03</td></tr>" * 60 + "\n</table>"


def texts(markdown):
    return [passage.text for passage in cut_into_passages(markdown)]


def test_each_passage_carries_the_path_of_headings_above_it():
    markdown = "Intro.\n\n# Locks\n\n## Causes\n\nLong *writes*.\n\n### Rare\nDDL.\n\nFixes\n-----\n\nWait.\n"

    assert cut_into_passages(markdown) == [
        PassageText("", "Intro."),
        PassageText("Locks > Causes", "Long *writes*."),
        PassageText("Locks > Causes > Rare", "DDL."),
        PassageText("Locks > Fixes", "Wait."),
    ]


def test_a_heading_with_nothing_under_it_becomes_a_passage():
    assert cut_into_passages("# Locks\n## Never kill the writer\n## Fixes\nWait.\n# Later") == [
        PassageText("Locks", "## Never kill the writer"),
        PassageText("Locks > Fixes", "Wait."),
        PassageText("", "# Later"),
    ]


def test_a_link_anchor_is_no_part_of_a_heading():
    assert cut_into_passages('# Locks on <host><a name="locks"></a>\nWait.') == [
        PassageText("Locks on <host>", "Wait.")
    ]


@pytest.mark.parametrize("text", [PARAGRAPH, TABLE, "---\ntitle: Locks\nweight: 20"], ids=["long", "table", "yaml"])
def test_text_that_sits_on_a_rule_is_not_taken_for_a_heading(text):
    assert cut_into_passages(f"{text}\n---") == [PassageText("", f"{text}\n---")]


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_small_blocks_are_joined_exactly_as_they_were_written(line_end):
    body = "    indented\n\nSee [it].\u2028Now.\n\n\n* one\n* two\n\n[it]: /locks".replace("\n", line_end)

    assert cut_into_passages(f"# Locks{line_end}{line_end}{body}{line_end}") == [PassageText("Locks", body)]


def test_paragraphs_that_do_not_fit_together_are_parted():
    assert texts(f"{PARAGRAPH}\n\n{PARAGRAPH}") == [PARAGRAPH, PARAGRAPH]


@pytest.mark.parametrize("block", [CODE, TABLE, HTML_TABLE], ids=["code", "table", "html"])
def test_code_and_tables_stay_whole_and_with_what_introduces_them(block):
    markdown = f"{PARAGRAPH}\n\nLook at this.\n\n{block}\n\nThen wait."

    assert texts(markdown) == [PARAGRAPH, f"Look at this.\n\n{block}", "Then wait."]


@pytest.mark.parametrize("block", [CODE, TABLE], ids=["code", "table"])
def test_code_and_tables_stay_whole_inside_a_list(block):
    step = f"2. Look at this:\n\n{indent(block, '   ')}"

    assert texts(f"1. Log in.\n{step}\n3. Log out.") == ["1. Log in.", step, "3. Log out."]


def test_code_stays_whole_inside_a_quote():
    quote = indent(f"Look at this:\n{CODE}", "> ", lambda line: True)

    assert texts(f"{quote}\nThen wait.") == [quote, "Then wait."]


def test_a_run_of_code_blocks_is_not_one_passage():
    assert texts(f"{CODE}\n\n{CODE}") == [CODE, CODE]


def test_a_list_stays_with_the_line_that_announces_it():
    assert texts(f"{PARAGRAPH}\n\nNever do these:\n\n- {PARAGRAPH}") == [PARAGRAPH, f"Never do these:\n\n- {PARAGRAPH}"]


def test_a_long_list_is_split_between_its_items():
    items = [f"- Drain node {number}. Wait for its pods." for number in range(60)]

    passages = texts("\n".join(items))

    assert len(passages) > 1
    assert [line for passage in passages for line in passage.splitlines()] == items


@pytest.mark.parametrize("sentence", ["Pin it, e.g. to 8.0.36, and wait. ", "先查看等待链，再说“可以重启了。”"])
def test_a_long_paragraph_is_split_between_its_sentences(sentence):
    passages = texts(sentence * 60)

    assert len(passages) > 1
    assert all(passage.replace(sentence.strip(), "").strip() == "" for passage in passages)


@pytest.mark.parametrize("unit", ["word ", "7 ", "one, ", "line\n", "锁", "x", "🎉"])
def test_prose_without_sentences_is_still_cut_to_size(unit):
    passages = texts(unit * 3000)

    assert max(map(estimate_tokens, passages)) <= TARGET_TOKENS
    assert "".join(passages).count(unit.strip()) == 3000


def test_nesting_deeper_than_the_parser_follows_loses_nothing():
    assert "".join(texts("> - " * 400 + "deep")).endswith("deep")


@pytest.mark.parametrize("blank", ["", " \n\t\n", "\u3000"])
def test_a_blank_text_gives_no_passages(blank):
    assert cut_into_passages(blank) == []


fragments = st.sampled_from(
    ["\n", "\n\n", "\r", "  ", "\f", "* ", "1. ", "> ", "```", "|a|\n|-|", "<pre>", "锁:", PARAGRAPH]
)
headings = st.sampled_from(["#", "# ", "## ", "===", "---"])


@settings(derandomize=True, deadline=None, database=None)
@given(st.lists(fragments, max_size=30).map("".join))
def test_the_passages_add_up_to_the_source(markdown):
    markdown = f"Start.\n\n{markdown}"
    passages = cut_into_passages(markdown)

    assert all(passage.text in markdown for passage in passages)
    assert "".join("".join(passage.text for passage in passages).split()) == "".join(markdown.split())


@settings(derandomize=True, deadline=None, database=None)
@given(st.lists(fragments | headings | st.text(max_size=3), max_size=30).map("".join))
def test_any_text_that_is_not_blank_gives_passages_that_are_not_blank(markdown):
    passages = texts(markdown)

    assert bool(passages) == bool(markdown.strip())
    assert all(passage.strip() for passage in passages)
