"""Whatever is put into a config can be taken out, to the byte."""

import json
import tomllib
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from seconded_client.agent_config.documents import ConfigError
from seconded_client.agent_config.json_document import JsonDocument
from seconded_client.agent_config.toml_document import TomlDocument

ENTRY = {"command": '/opt/my "tools"\\/seconded', "args": ["mcp"], "env": {"A": "数据"}}
ROUTE = ("mcp_servers", "seconded")

gaps = st.sampled_from(
    ["", " ", "\n", "\n\n\t", " \n  ", "\r\n  ", " // a, }  \n", "/* ] */", "\n/* a\n//b */ ", "//\r\n"]
)


@st.composite
def containers(draw, brackets, items):
    parts = [draw(gaps) + item + draw(gaps) for item in draw(items)]
    trailing = draw(st.sampled_from(["", ","])) if parts else ""
    return brackets[0] + ",".join(parts) + trailing + draw(gaps) + brackets[1]


def objects(**members):
    pairs = st.fixed_dictionaries({}, optional=members).map(lambda found: [f'"{k}": {v}' for k, v in found.items()])
    return containers("{}", pairs)


scalars = st.sampled_from(["1", '"// no comment"', "'a}'", "{ }", "null"])
configs = objects(a=scalars, hooks=objects(Stop=containers("[]", st.lists(scalars, max_size=2)), b=scalars))


@settings(derandomize=True, max_examples=100, deadline=None, database=None)
@given(st.tuples(gaps, configs | st.just(""), gaps).map("".join))
def test_json_in_any_layout_comes_back_as_it_was(text):
    vacancies = {}
    document = JsonDocument(Path("a.json"), text, vacancies)
    others = document.get(("hooks", "Stop")) or []
    routes = [("hooks", "Stop", len(others)), ("hooks", "End", 0), ROUTE]
    for route in routes:
        document.put(route, ENTRY)

    later = JsonDocument(Path("a.json"), document.text, json.loads(json.dumps(vacancies)))
    assert later.get(("hooks", "Stop")) == [*others, ENTRY]
    for route in routes:
        later.remove(route)
    assert later.text == text


def test_plain_json_stays_plain_and_keeps_its_indentation():
    document = JsonDocument(Path("a.json"), json.dumps({"a": {}, "b": [1]}, indent=4), {})

    document.put(("a", "x"), ENTRY)
    document.put(("b", 1), ENTRY)

    assert document.text == json.dumps({"a": {"x": ENTRY}, "b": [1, ENTRY]}, indent=4, ensure_ascii=False)


def test_of_two_members_with_one_name_the_one_that_counts_is_changed():
    document = JsonDocument(Path("a.json"), '{"hooks": {"a": 1}, "hoo\\u006bs": {"b": 2}}', {})

    document.put(("hooks", "c"), 3)

    assert json.loads(document.text) == {"hooks": {"b": 2, "c": 3}}


@pytest.mark.parametrize(
    "text",
    [
        "",
        "# Only a comment",
        "a = nan\r\n\r\n",
        "[mcp_servers]\n",
        'mcp_servers.docs.command = "docs"\n',
        'mcp_servers = { docs = { command = "docs" } }\n',
        "mcp_servers = {}\n",
        "[mcp_servers.seconded-old]\na = 1\n[[profiles]]\nb = 2",
        'notes = """\n[mcp_servers.seconded]\nis what it writes\n"""\n',
    ],
)
def test_toml_in_any_layout_comes_back_as_it_was(text):
    document = TomlDocument(Path("a.toml"), text)

    document.put(ROUTE, ENTRY)
    assert tomllib.loads(document.text)["mcp_servers"]["seconded"] == ENTRY
    later = TomlDocument(Path("a.toml"), document.text)
    later.remove(ROUTE)

    assert later.text == text


def test_cutting_a_table_leaves_the_comment_of_the_next():
    text = 'a = 1\n\n[mcp_servers.seconded]\nb = 2\n\n[mcp_servers.seconded.env]\nC = "3"\n\n# Mine.\n[tui]\nd = 4\n'
    document = TomlDocument(Path("a.toml"), text)

    document.remove(ROUTE)

    assert document.text == "a = 1\n\n# Mine.\n[tui]\nd = 4\n"


@pytest.mark.parametrize("text", ["[" * 100_000, '{"a": "' + "x" * 100_000, "/*" * 100_001, "{} {}", "{,}"], ids=len)
def test_what_is_not_json_is_refused(text):
    with pytest.raises(ConfigError, match="line 1: this is not valid JSON"):
        JsonDocument(Path("a.json"), text, {})
