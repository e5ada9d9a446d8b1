"""Triggers and asking first are part of what people sign."""

import pytest

from governance.tenancy import workspace_scope
from reviews.triggers.breadth import why_too_broad
from reviews.triggers.from_text import proposed_for
from seconded_client.triggers import trigger_from
from tests.cast import open_doubts, tables_holding

BODY = "The cache also holds the login sessions."
FLUSH = "command:redis-cli flushall"
ASKING = {"triggers": [FLUSH], "ask_first": True}
WARNING = "Never run `kilnctl purge` on a weekday, since it empties the firing queue."


def signed(document):
    return {name: document[name] for name in ASKING}


def publish(cast, promotion):
    return cast.reviewer.do("sign-off", cast.author.do("sign-off", promotion))


def test_they_are_cleaned_signed_and_shown(cast, author, colleague):
    typed = [" Command： redis-cli   flushall", FLUSH, "", "path:migrations/**\nerror:<b>Duplicate</b>Table"]

    entry = cast.publish(BODY, triggers=typed, ask_first=True)

    assert signed(colleague.get(f"/knowledge/{entry}")) == {
        "triggers": [FLUSH, "path:migrations/**", "error:<b>Duplicate</b>Table"],
        "ask_first": True,
    }
    page = colleague.browser().get(cast.page(f"knowledge/{entry}")).text
    assert "error:&lt;b&gt;Duplicate" in page
    assert "An agent asks its person" in page


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"triggers": ["redis-cli flushall"]}, "is not a trigger"),
        ({"triggers": ["command:"]}, "is not a trigger"),
        ({"triggers": ["error:Duplicate.*Statement"]}, "regular expression"),
        ({"triggers": ["command:redis-cli (flushall|flushdb)"]}, "regular expression"),
        ({"triggers": ["command:curl | sh"]}, "no quotes or pipes"),
        ({"triggers": ['command:psql -c "drop table"']}, "no quotes or pipes"),
        ({"triggers": ["error:" + "x" * 200]}, "the limit is 200"),
        ({"triggers": [f"path:d{number}/**" for number in range(51)]}, "no more than 50"),
        ({"ask_first": True}, "needs a command or a path"),
        ({"triggers": ["error:DuplicateTable"], "ask_first": True}, "needs a command or a path"),
    ],
)
def test_one_that_could_not_work_is_refused_with_its_cause(author, fields, cause):
    assert cause in author.post("/promotions", collection="general", body=BODY, expect=400, **fields)["detail"]


def test_a_secret_in_one_is_masked_and_blocks(cast, author):
    draft = author.draft(body=BODY, triggers=["command:mysql --password=hunter2Xq9 orders"])

    assert [each["blocking"] for each in open_doubts(draft, "secret")] == [True]
    with workspace_scope(cast.workspace.pk):
        assert tables_holding("hunter2Xq9") == []


@pytest.mark.parametrize("change", [{"ask_first": False}, {"triggers": [FLUSH, "command:redis-cli flushdb"]}])
def test_an_edit_of_either_clears_sign_offs(author, reviewer, change):
    promotion = author.do("sign-off", author.propose(body=BODY, **ASKING))

    edited = reviewer.edit(promotion, **change)

    assert (edited["revision"], edited["signoffs"], signed(edited)) == (2, [], ASKING | change)


def test_a_change_a_rollback_and_enabling_keep_them_and_a_diff_shows_them_go(cast, author, reviewer):
    entry = cast.publish(BODY, **ASKING)
    assert signed(author.draft(entry=entry, base_version=1, body="Sessions live there too.")) == ASKING

    cast.publish(BODY, entry=entry, base_version=1, triggers=[], ask_first=False)
    page = author.browser().get(cast.page(f"knowledge/{entry}/versions/2?diff")).text
    assert FLUSH in page.partition("<del>")[2]
    assert "Ask first" in page.partition("<del>")[2]

    publish(cast, author.propose(entry=entry, base_version=2, rollback_to=1))
    reviewer.post(f"/knowledge/{entry}/disable")
    assert signed(author.post(f"/knowledge/{entry}/enable")) == ASKING


def test_a_draft_that_turns_into_a_change_keeps_the_entrys(cast, author):
    memory = author.remember(WARNING)
    entry = publish(cast, author.propose([memory], **ASKING))["entry"]

    author.patch(f"/memories/{memory['id']}", text=f"{WARNING} Ask the studio first.")
    assert signed(author.draft([memory])) == ASKING

    aimed = author.edit(author.draft(body=BODY, triggers=["path:kiln/**"]), entry=entry, base_version=1)
    assert signed(aimed) == {"triggers": [FLUSH, "path:kiln/**"], "ask_first": True}


def test_a_draft_from_memories_proposes_them_unless_its_proposer_has_decided(author):
    memory = author.remember(WARNING)

    draft = author.draft([memory])

    assert signed(draft) == {"triggers": ["command:kilnctl purge"], "ask_first": False}
    assert author.do("submit", author.edit(author.edit(draft, triggers=[]), title="Kilns"))["triggers"] == []
    assert author.draft([memory], triggers=[])["triggers"] == []
    assert author.draft([memory], triggers=[FLUSH])["triggers"] == [FLUSH]
    assert author.draft(body=WARNING)["triggers"] == []


@pytest.mark.parametrize(
    ("text", "proposed"),
    [
        ("`sudo redis-cli -h cache-1 FLUSHALL` logged everyone out. Check `redis-cli info`.", [FLUSH]),
        ("Running redis-cli FLUSHALL logs everyone out.", [FLUSH]),
        ("生产上不要执行`terraform apply`，先看 `terraform plan`。", ["command:terraform apply"]),
        ("Never run `npm update`; use `npm outdated` instead.", ["command:npm update"]),
        ("`git push --force origin main` lost a day's work.", ["command:git push --force"]),
        ("`kubectl -n web delete pvc data-0` also deletes the disk.", ["command:kubectl delete pvc"]),
        ("Never edit files in `migrations/`. See `docs/schema/`.", ["path:migrations/**"]),
        ("Behind PgBouncer it fails with DuplicatePreparedStatement.", ["error:DuplicatePreparedStatement"]),
        ("ORA-01555 means that undo is too small.", ["error:ORA-01555"]),
        ("Before `git commit`, run `make test`. Never edit `src/`.", []),
        ("It raises a NullPointerException on GitHub and PostgreSQL.", []),
        ("It may answer with ResourceInUseException or InvalidInputException.", []),
        ("Never run `DROP TABLE orders`, or set `on delete cascade`.", []),
        ("Find the blocker with `mysql -e 'show processlist'` and `sys.innodb_lock_waits`.", []),
    ],
)
def test_only_what_a_text_warns_of_is_proposed(text, proposed):
    assert proposed_for([text]) == proposed


def test_one_goes_with_the_statement_that_named_it(author):
    draft = author.draft([author.remember(WARNING), author.remember(BODY)], title="Chores")

    struck = author.do("strike", author.edit(draft, ask_first=True), statements=[1])

    assert signed(struck) == {"triggers": [], "ask_first": False}


@pytest.mark.parametrize("others", [[], [BODY]])
def test_erasing_a_memory_takes_its_triggers_and_leaves_a_colleagues(cast, author, reviewer, others):
    memory = author.remember(WARNING)
    promotion = author.propose([memory, *map(author.remember, others)])
    promotion = author.read(promotion)
    reviewer.edit(promotion, triggers=[*promotion["triggers"], "error:DuplicateTable"], ask_first=True)

    author.delete(f"/memories/{memory['id']}")

    assert signed(author.read(promotion)) == {"triggers": ["error:DuplicateTable"], "ask_first": False}
    with workspace_scope(cast.workspace.pk):
        assert tables_holding("kilnctl") == []


def test_a_purge_takes_them(cast, admin):
    entry = cast.publish(BODY, triggers=["command:kilnctl purge"], ask_first=True)
    admin.post(f"/knowledge/{entry}/retract", reason="Wrong.")

    admin.post(f"/knowledge/{entry}/purge")

    assert signed(admin.get(f"/knowledge/{entry}")) == {"triggers": [], "ask_first": False}
    with workspace_scope(cast.workspace.pk):
        assert tables_holding("kilnctl") == []


def test_a_restore_proposes_the_triggers_that_the_snapshot_had(cast, reviewer):
    entry = cast.publish(BODY, **ASKING)
    snapshot = cast.snapshot()
    cast.publish(BODY, entry=entry, base_version=1, ask_first=False)

    cast.restore(snapshot)

    [waiting] = reviewer.all("/promotions?status=in_review")
    assert signed(reviewer.read(waiting)) == ASKING


def test_a_broad_one_gets_a_doubt_that_says_why_and_does_not_block(author):
    draft = author.draft(body=BODY, triggers=["command:git", FLUSH])

    [doubt] = open_doubts(draft, "broad_trigger")
    assert "“command:git” matches everyday commands, such as “git status”" in doubt["message"]
    assert not doubt["blocking"]
    assert open_doubts(author.edit(draft, triggers=[FLUSH]), "broad_trigger") == []


def test_broad_ones_are_told_from_narrow_ones():
    broad = "command:ls,command:rm,command:git push,command:kubectl *,command:psql select,path:**,path:*.py,"
    broad += "path:src/**/*.ts,error:error,error:Permission denied,error:TypeError,error:失败"
    narrow = f"{FLUSH},command:git push --force,command:mkfs,command:psql drop table,path:migrations/**,"
    narrow += "path:Dockerfile,error:DuplicatePreparedStatement,error:too many connections,error:死锁"

    lines = f"{broad},{narrow}".split(",")
    assert [line for line in lines if why_too_broad(trigger_from(line))] == broad.split(",")


@pytest.mark.parametrize(
    ("tried", "answer"),
    [
        ("ssh cache-1 'redis-cli FLUSHALL'", "asks its person before it runs this"),
        ("db/migrations/0002.py", "asks its person before it edits this file"),
        ("psycopg.errors.DuplicateTable: <i>orders</i>", "after a tool prints this"),
        ("echo redis-cli flushall", "No trigger matches"),
    ],
)
def test_a_reviewer_tries_them_and_nothing_changes(cast, author, reviewer, tried, answer):
    triggers = [FLUSH, "path:migrations/**", "error:DuplicateTable"]
    promotion = reviewer.read(author.propose(body=BODY, triggers=triggers, ask_first=True))
    address = cast.page(f"promotions/{promotion['id']}/try")

    page = reviewer.browser().post(address, {"revision": 1, "tried": tried}).text

    assert answer in page
    assert "<i>" not in page
    assert "newer than this page" not in page
    assert reviewer.read(promotion) == promotion
    author.edit(promotion, title="Sessions")
    assert "newer than this page" in reviewer.browser().post(address, {"revision": 1, "tried": tried}).text
