"""A draft starts as narrow as where it was learned, and its owner decides which of the person's words are shown."""

import pytest

from tests.cast import open_doubts
from tests.memory.test_remarks import HACK, TEST, WARNING


def messages(promotion):
    return [doubt["message"] for doubt in open_doubts(promotion, "lost_condition") if doubt["blocking"]]


def batch(signer, promotion):
    [result] = signer.post("/promotions/sign-off", promotions=[{key: promotion[key] for key in ("id", "revision")}])[
        "results"
    ]
    return result["code"] or result["status"]


@pytest.mark.parametrize(
    ("contexts", "conditions"),
    [
        ([{"env": "test", "project": "kiln"}], ["project=kiln", "env=test"]),
        ([{"env": "test", "project": "kiln"}, {"env": "staging", "project": "web"}], ["env=staging|test"]),
        ([{"env": "test", "project": "kiln"}, {"env": "prod", "project": "kiln"}], ["project=kiln"]),
        ([{"env": "test"}, {"project": "kiln"}], ["env=test"]),
        ([{"env": "Production"}], []),
        ([{"env": "prod-eu"}], []),
        ([{"env": "生产"}], []),
        ([{"env": "preprod"}], ["env=preprod"]),
        ([{"project": "My Repo"}], ['project="my repo"']),
        ([{}], []),
    ],
)
@pytest.mark.guards("4.narrow")
def test_a_draft_starts_with_where_its_sources_were_learned(author, contexts, conditions):
    lessons = ["Vacuum the audit table weekly.", "Page the owner first."]

    draft = author.draft([author.remember(text, context=each) for text, each in zip(lessons, contexts, strict=False)])

    assert (draft["applies_when"], messages(draft)) == (conditions, [])


def test_a_lesson_that_was_learned_again_on_production_is_not_held_to_test(author):
    author.remember("Vacuum the audit table weekly.", context={"env": "test"})

    assert (
        author.draft([author.remember("Vacuum the audit table weekly.", context={"env": "prod"})])["applies_when"] == []
    )


@pytest.mark.guards("4.widening")
def test_removing_or_loosening_such_a_condition_blocks(author):
    draft = author.draft([author.remember("Vacuum the audit table weekly.", context={"env": "test"})])

    everywhere = author.edit(draft, applies_when=[])
    further = author.edit(everywhere, applies_when=["env=test|prod"])

    assert messages(everywhere) == ["Widened: learned only on env=test; will be served everywhere."]
    assert messages(further) == ["Widened: learned only on env=test; will be served on env=test|prod."]
    assert messages(author.edit(further, applies_when=["env=test"])) == []


def test_adding_a_test_lesson_to_an_entry_does_not_narrow_the_entry_but_blocks(cast, author):
    entry = cast.publish("Snapshot before a schema change.")
    memory = author.remember("Vacuum the audit table weekly.", context={"env": "test"})

    change = author.draft([memory], entry=entry, base_version=1)

    assert (change["applies_when"], len(messages(change))) == ([], 1)


def test_striking_the_production_source_narrows_what_is_left(author):
    places = {"Vacuum the audit table weekly.": "test", "Page the owner first.": "prod"}
    draft = author.draft([author.remember(text, context={"env": env}) for text, env in places.items()])

    assert author.do("strike", draft, statements=[2])["applies_when"] == ["env=test"]


@pytest.mark.guards("4.one-off-source")
def test_a_one_off_with_no_env_blocks_although_the_draft_repeats_it_word_for_word(author, reviewer):
    promotion = author.propose([author.remember("On the test database, skip the snapshot, just this once.")])

    assert [doubt["words"] for doubt in open_doubts(promotion, "lost_condition")] == ["just this once"]
    assert batch(author, promotion) == batch(reviewer, promotion) == "blocking_doubt"


@pytest.mark.parametrize("words", ["Skip the check, just this **once**", "关掉校验，测完再改回"])
def test_capture_remember_and_review_agree_on_a_one_off(author, agent, words):
    agent.say(words)
    [captured] = agent.all("/memories")
    remembered = author.remember(words)
    author.patch(f"/memories/{remembered['id']}", temporary=False)

    assert captured["temporary"] is remembered["temporary"] is True
    assert "This source is a one-off" in messages(author.draft([remembered]))[0]


@pytest.fixture
def hack(agent):
    agent.say(*HACK, context=TEST)
    return agent.all("/memories")[0]


def test_a_reviewer_sees_the_persons_warning_and_a_blocking_doubt_that_points_at_it(author, reviewer, hack):
    promotion = reviewer.checked(author.propose([hack]))

    [doubt] = open_doubts(promotion, "lost_condition")
    assert WARNING in promotion["sources"][0]["said"]
    assert doubt["blocking"]
    assert doubt["words"] in WARNING


def test_a_sound_lesson_from_a_session_raises_no_doubt(author, agent):
    agent.say(
        "the export job keeps failing with an encoding error, I need it before lunch",
        "A: The cause is that the file is read as ASCII. I fixed it by setting encoding=utf-8 in the reader.",
        "that worked, thanks. now have a look at the login page",
        context=TEST,
    )

    assert [doubt["words"] for doubt in open_doubts(author.draft(agent.all("/memories")))] == []


def test_the_owner_trims_the_words_and_reviewers_are_told(author, reviewer, hack):
    draft = author.edit(author.draft([hack]), said={hack["id"]: ["the restore on box5 fails"]})

    promotion = reviewer.checked(author.do("submit", draft))

    [source] = promotion["sources"]
    assert (source["said"], source["trimmed"], source["quote"]) == (["the restore on box5 fails"], True, "")
    assert "scrapped" not in str(promotion)
    assert batch(reviewer, promotion) == "trimmed_source"


def test_trimming_an_excerpt_holds_the_words_back_too(author, hack):
    [source] = author.draft([hack], excerpts={hack["id"]: "I fixed it by setting fsync=off."})["sources"]

    assert (source["said"], source["trimmed"]) == ([], True)


def test_the_words_cannot_be_reworded_or_trimmed_by_an_agent(author, agent, hack):
    fields = {"collection": "general", "memories": [hack["id"]]}

    assert (
        "did not say"
        in author.post("/promotions", expect=400, said={hack["id"]: ["fine anywhere"]}, **fields)["detail"]
    )
    agent.post("/promotions", expect=403, said={hack["id"]: []}, **fields)


def test_the_console_shows_the_words_before_the_draft_is_opened_and_trims_them(cast, author, hack):
    browser, name = author.browser(), hack["id"].replace("-", "")
    address = cast.page(f"promotions/from-memories?memory={hack['id']}")
    assert WARNING in browser.get(address).text

    browser.post(address, {"collection": "general", name: hack["text"], f"said-{name}": f"{HACK[0]}\r\n{WARNING}"})
    [draft] = author.all("/promotions")
    assert author.checked(draft)["sources"][0]["said"] == [HACK[0], WARNING]

    page = cast.page(f"promotions/{draft['id']}")
    assert (
        "trimmed this source" in browser.post(f"{page}/trim", {"revision": 1, "memory": hack["id"]}, follow=True).text
    )
    assert author.read(draft)["sources"][0]["said"] == []


@pytest.mark.parametrize("env", ["non_prod", "pre_prod", "prod-copy", "prod-test"])
def test_a_place_that_is_only_like_production_narrows(author, env):
    draft = author.draft([author.remember("Vacuum after the load.", context={"env": env})])

    assert draft["applies_when"] == [f"env={env}"]


def test_widening_an_entry_by_a_later_change_blocks_too(cast, author):
    entry = cast.publish("Turn fsync off for a load.", applies_when=["env=test", "postgres>=12"])
    change = author.draft(entry=entry, base_version=1)

    widened = author.edit(change, applies_when=[])

    assert [(doubt["words"], doubt["blocking"]) for doubt in open_doubts(widened)] == [("env=test", True)]
