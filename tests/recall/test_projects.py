"""What was learned in one repository stays out of another's way."""

import pytest

from tests.transfer.imports.steps import actions, imported, preview, reasons, sign_all

API, WEB, THEIR_API = ({"project": name} for name in ("acme/api", "acme/web", "other/api"))
RULES = {"acme/api": "Run the tests with `make check`.", "acme/web": "Run the tests with `pnpm vitest`."}


def import_rules(caller, project, to="general", **form):
    return imported(caller, {"AGENTS.md": f"# Testing\n\n{RULES[project]}\n"}, to, project=[project], **form)


def texts(pack):
    return " ".join(item["text"] for item in pack["items"])


@pytest.mark.parametrize("to", ["general", "memory"])
def test_each_repository_gets_its_own_agents_file_and_no_other(cast, author, agent, to):
    for project in RULES:
        assert actions(import_rules(author, project, to)) == ["create"]
    if to == "general":
        sign_all(cast)
    cast.embed()

    for unasked in (True, False):
        api, web, other = (
            agent.recall("run the tests", context=each, unasked=unasked) for each in (API, WEB, THEIR_API)
        )
        assert ("make check" in texts(api), "vitest" in texts(api)) == (True, False)
        assert ("make check" in texts(web), "vitest" in texts(web)) == (False, True)
        assert other["items"] == []
    assert actions(preview(author, {"AGENTS.md": f"# Testing\n\n{RULES['acme/api']}\n"}, to, project=["acme/api"])) == [
        "skip"
    ]


def test_a_projects_own_word_is_found_among_fifty_projects(cast, agent):
    agent.post(
        "/memories/batch",
        memories=[
            {"text": f"Run the tests with `make check{number}`.", "context": {"project": f"acme/p{number}"}}
            for number in range(50)
        ],
    )
    own = agent.remember("To run the tests here, start the database and then call `tox -e fast`.", context=API)
    cast.embed()

    assert agent.found("run the tests", context=API, unasked=True) == [own["id"]]


def test_an_entry_imported_with_no_project_gains_one_when_its_file_comes_again(cast, author):
    file = {"AGENTS.md": f"# Testing\n\n{RULES['acme/api']}\n"}
    assert "project is not known" in reasons(imported(author, file))[0]
    sign_all(cast)

    assert actions(import_rules(author, "acme/api")) == ["update"]
    sign_all(cast)

    assert actions(import_rules(author, "acme/web")) == ["create"]
    assert [entry["applies_when"] for entry in author.all("/knowledge")] == [["project=acme/api"]]


def test_an_import_adds_conditions_and_knows_a_project_by_its_folder(author):
    files = {"shop/AGENTS.md": "Use pnpm.", "shop/packages/ui/CLAUDE.md": "Use tokens.", "shop/notes.md": "Be kind."}

    imported(author, files, "memory", applies_when=["env=dev"])

    assert {memory["text"]: memory["applies_when"] for memory in author.all("/memories")} == {
        "Use pnpm.": ["env=dev", "project=shop"],
        "Use tokens.": ["env=dev", "project=shop"],
        "Be kind.": ["env=dev"],
    }
    assert "project" in preview(author, files, project=["shop"], expect=400)["detail"]


def test_another_projects_memory_comes_only_on_a_strong_match_and_says_where_it_is_from(cast, agent):
    agent.remember("Run the linter before you commit, with `make lint`.", context=API)
    exact = agent.remember(
        "psycopg's DuplicatePreparedStatement behind pgbouncer: set prepare_threshold=None.", context=API
    )
    cast.embed()

    strong = agent.recall("psycopg raises DuplicatePreparedStatement behind pgbouncer", context=WEB, unasked=True)

    assert agent.found("run the linter and commit", context=API, unasked=True) != []
    assert agent.found("run the linter and commit", context=WEB, unasked=True) == []
    assert [item["id"] for item in strong["items"]] == [exact["id"]]
    assert 'learned in "project=acme/api"\nLEARNED ELSEWHERE' in strong["text"]


def test_a_briefing_holds_this_projects_and_what_is_general(cast, author, agent):
    for place, context in {"api": API, "web": WEB, "anywhere": {}}.items():
        agent.remember(f"Prefers short names in {place}.", kind="preference", context=context)
        cast.publish(f"Deploy {place} on Mondays.", applies_when=[f"project={each}" for each in context.values()])
    agent.remember("The web build needs node 22.", context=WEB)
    author.patch(f"/memories/{author.remember('Never push on Fridays.', context=WEB)['id']}", pinned=True)

    assert {item["text"] for item in agent.post("/briefing", context=API)["items"]} == {
        "Never push on Fridays.",
        "Prefers short names in api.",
        "Prefers short names in anywhere.",
        "Deploy api on Mondays.",
        "Deploy anywhere on Mondays.",
    }


@pytest.mark.usefixtures("no_embedder")
def test_what_was_stored_under_a_folders_name_goes_on_matching(cast, agent):
    entry = cast.publish("Migrate the kiln schema with atlas.", applies_when=["project=api"])
    memory = agent.remember("The kiln schema is in db/kiln.", context={"project": "backend"})
    renamed_clone = API | {"project_folder": "backend"}

    pack = agent.recall("kiln schema", context=renamed_clone)

    assert {item["id"] for item in pack["items"]} == {entry, memory["id"]}
    assert "ELSEWHERE" not in pack["text"]
    assert "check first" not in pack["text"]
    assert entry not in agent.found("kiln schema", context=WEB)
