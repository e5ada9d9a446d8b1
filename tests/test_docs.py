"""The manual's links lead somewhere, and it names the settings and commands that exist."""

import ast
import re
from pathlib import Path

import click
import pytest
from markdown_it import MarkdownIt

from seconded import env, logs
from seconded.cli import main
from seconded.sign_in_settings import _OIDC_NAMES

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", ROOT / "CHANGELOG.md", *sorted(ROOT.glob("docs/*.md"))]

# A family such as SECONDED_S3_* is not a setting.
SETTING = re.compile(r"\bSECONDED_[A-Z0-9_]*[A-Z0-9]\b")
# At the start of a line or of `$(`, after any prompt and variables, and up to a pipe, a redirection or a comment.
COMMAND_LINE = re.compile(r"(?:^(?:\$ )?|\$\()(?:\w+=\S+ )*(?:seconded|\./run) +(.+?)(?= [|<>#]|\)|$)", re.MULTILINE)
ONLY_IN_A_CHECKOUT = {"test", "lint", "bench"}

each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def tokens(page):
    for block in MarkdownIt().enable("table").parse(page.read_text("utf-8")):
        yield block
        yield from block.children or []


def links(page):
    targets = (token.attrGet("href") or token.attrGet("src") for token in tokens(page))
    return [target for target in targets if target and "://" not in target]


def anchors(page):
    """As GitHub makes them from headings."""
    found = list(tokens(page))
    headings = [found[number + 1].content for number, token in enumerate(found) if token.type == "heading_open"]
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def leads_somewhere(page, link):
    path, _, anchor = link.partition("#")
    target = page.parent / path if path else page
    return target.exists() and (not anchor or anchor in anchors(target))


@each_page
def test_every_link_leads_somewhere(page):
    assert [link for link in links(page) if not leads_somewhere(page, link)] == []


@each_page
def test_every_file_that_it_names_exists(page):
    quoted = [token.content for token in tokens(page) if token.type == "code_inline"]
    paths = [each for each in quoted if re.fullmatch(r"\w+/[\w/-]*(\.py|\.html|\.yaml|/)", each)]

    assert [path for path in paths if (ROOT / path.partition("/")[0]).is_dir() and not (ROOT / path).exists()] == []


def test_the_readme_lists_every_page():
    assert {f"docs/{page.name}" for page in ROOT.glob("docs/*.md")} - set(links(ROOT / "README.md")) == set()


def settings_spelled_out(source):
    """Django's own settings have the same prefix, but are written as names or as keys of a dictionary."""
    nodes = list(ast.walk(ast.parse(source)))
    keys = {key for node in nodes if isinstance(node, ast.Dict) for key in node.keys}
    texts = {str(node.value) for node in nodes if isinstance(node, ast.Constant) and node not in keys}
    return set(filter(SETTING.fullmatch, texts))


def settings_put_together():
    class Watched(dict):
        def get(self, name, default=None):
            return self.setdefault(name, default)

    environment = Watched(SECONDED_SNAPSHOTS="s3://bucket")
    env.snapshot_storage(environment, ROOT)
    env.limit_caps(environment)
    return {*environment, *(f"SECONDED_OIDC_{name}" for name in _OIDC_NAMES)}


def settings_read_in(*folders):
    sources = (path.read_text("utf-8") for folder in folders for path in folder.rglob("*.py"))
    return {name for source in sources if "SECONDED_" in source for name in settings_spelled_out(source)}


def test_the_documented_settings_are_those_that_are_read():
    read = (
        settings_read_in(*(ROOT / package for package in logs.OURS), ROOT / "client/seconded_client")
        | settings_put_together()
    )
    read |= {*SETTING.findall((ROOT / "deploy/create-database.sql").read_text("utf-8"))}
    read |= settings_spelled_out((ROOT / "run").read_text("utf-8"))
    read |= {name for name in settings_read_in(ROOT / "tests") if name.startswith("SECONDED_TEST_")}

    assert {name for page in PAGES for name in SETTING.findall(page.read_text("utf-8"))} == read


def command_lines(page):
    for token in tokens(page):
        if token.type in ("code_inline", "code_block") or token.info in ("sh", "console"):
            yield from COMMAND_LINE.findall(token.content.replace("\\\n", " "))


def fault_in(line):
    """Arguments are not checked, since the docs give placeholders for them."""
    words = re.sub(r"""(["']).*?\1""", "TEXT", line).replace("[", "").replace("]", "").split()
    if words[0] in ONLY_IN_A_CHECKOUT:
        return None
    command = main
    while isinstance(command, click.Group) and words and re.fullmatch(r"[a-z][a-z-]*", words[0]):
        if not (command := command.get_command(click.Context(command), name := words.pop(0))):
            return f"There is no command {name}."
    options = {"--help", *(name for each in command.params for name in each.opts + each.secondary_opts)}
    given = (word.partition("=")[0] for word in words if re.match(r"--?[a-z]", word))
    return next((f"There is no option {name}." for name in given if name not in options), None)


@each_page
def test_every_command_line_names_a_real_command_and_its_options(page):
    assert {line: fault for line in command_lines(page) if (fault := fault_in(line))} == {}


def test_a_page_with_mistakes_would_be_caught(tmp_path):
    page = tmp_path / "page.md"
    page.write_text(
        "# A `title`\n\n[Good](#a-title), [bad](#other), [gone](gone.md) and `seconded memory forgot`.\n\n"
        '```sh\nID=$(SECONDED_KEY=$KEY seconded remember "no --option" \\\n  --jsno | cut -c1-8)\n'
        "./run up [--port P]  # --comment\n```\n"
    )

    assert [link for link in links(page) if not leads_somewhere(page, link)] == ["#other", "gone.md"]
    assert [fault_in(line) for line in command_lines(page)] == [
        "There is no command forgot.",
        "There is no option --jsno.",
        None,
    ]
