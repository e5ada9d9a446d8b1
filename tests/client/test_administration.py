import pytest

from tests.client.shell import words


def test_members_and_teams_go_by_address_and_name(admin, author):
    admin("member", "add", "new@example.com", "--name", "新同事")
    admin("member", "edit", "new@example.com", "--role", "reviewer")
    admin("team", "create", "数据库", "--member", "new@example.com", "--member", "author@example.com")
    admin("team", "edit", "数据库", "--name", "dba", "--remove", "author@example.com")

    assert "new@example.com reviewer yes 新同事" in words(author("member", "list").stdout)
    assert words(author("team", "list").stdout) == "NAME MEMBERS dba 新同事"
    assert "nobody@example.com" in admin.error("team", "edit", "dba", "--add", "nobody@example.com")

    admin("team", "delete", "dba", "--yes")
    admin("member", "edit", "author@example.com", "--suspended")
    assert not admin.rows("team", "list")
    assert "revoked" in author.error("whoami", exits=3)


def test_invitations_are_made_listed_and_revoked(admin, author):
    admin("team", "create", "dba")

    made = admin("invitation", "create", "A <a@example.com>,", "b@example.com", "author@example.com", "--team", "dba")
    admin("invitation", "revoke", "B@example.com")

    assert made.stdout.count("/invitation/") == 2
    assert "author@example.com is in the workspace already" in words(made.stdout)
    [waiting] = admin.rows("invitation", "list", "--status", "open")
    assert (waiting["email"], len(waiting["teams"])) == ("a@example.com", 1)
    admin("invitation", "revoke", waiting["id"][:8])
    assert "no invitation to c@example.com" in admin.error("invitation", "revoke", "c@example.com")


def test_a_key_is_made_for_an_agent_and_revoked(author):
    issued = author.json("key", "create", "--agent", "reader", "--scope", "recall", "--expires-at", "2999-01-01")
    reader = author.given(SECONDED_KEY=issued["key"])

    assert "reader" in author("agent", "list").stdout
    assert issued["hint"] in author("key", "list").stdout
    assert "“remember” scope" in reader.error("remember", "Anything.")

    rotated = author.json("key", "rotate", issued["id"][:8], "--overlap-hours", 1)
    author("key", "revoke", issued["id"][:8])
    assert "revoked" in reader.error("whoami", exits=3)

    reader = author.given(SECONDED_KEY=rotated["key"])
    assert reader.json("whoami")["scopes"] == ["recall"]
    author("agent", "stop", "reader")
    assert "revoked" in reader.error("whoami", exits=3)
    assert "no agent called" in author.error("agent", "stop", "writer")


def test_removing_a_collections_only_reviewer_asks_for_a_successor(admin, author, reviewer, submitted):
    submitted()
    admin("collection", "grant", "general", "review", "--member", "reviewer@example.com")
    admin("collection", "restrict", "general", "--yes")
    removal = ("member", "remove", "reviewer@example.com", "--yes")

    assert "--successor EMAIL --grant-access" in admin.error(*removal)
    admin(*removal, "--successor", "admin@example.com", "--grant-access")

    assert "Snapshots" in admin("notice", "list").stdout


def test_a_member_is_removed_and_a_workspace_is_made_closed_and_reopened(admin):
    assert "--yes" in admin.error("member", "remove", "author@example.com")
    admin("member", "remove", "author@example.com", "--successor", "reviewer@example.com", "--yes")
    assert "author@" in admin("member", "list", "--removed").stdout
    assert "author@" not in admin("member", "list").stdout

    there = admin.given(SECONDED_KEY=admin("workspace", "create", "Payments").stdout.strip())
    slug = there.json("workspace", "show")["slug"]
    assert slug in there.error("workspace", "close", "payments")
    assert there.json("workspace", "close", slug)["delete_at"]
    assert "grace days 30" in words(there("workspace", "reopen").stdout)
    assert there.json("remember", "It is open again.")


def test_changing_one_field_of_a_rule_keeps_the_others(admin):
    admin("team", "create", "dba")
    admin("collection", "create", "ops", "--rule", "independent", "--team", "dba", "--template", "runbook")

    page = admin("collection", "edit", "ops", "--places", 2).stdout
    assert "2 sign-offs, none from a contributor, one from the team dba, reproduced in 2 places" in page
    assert "Rollback" in page

    admin("collection", "edit", "ops", "--team", "none", "--places", 0)
    assert "independent:" in admin("collection", "list").stdout


@pytest.mark.parametrize("preset", ["single", "seconded", "independent"])
def test_an_adjusted_preset_starts_from_what_the_server_means_by_it(admin, preset):
    assert admin.json("collection", "create", "ops", "--rule", preset, "--places", 0)["rule"]["preset"] == preset


def test_a_template_comes_from_a_file(admin, tmp_path):
    (tmp_path / "sections.yaml").write_text("- heading: 步骤\n  required: true\n  cues: [no, 8.10]\n", "utf-8")

    admin("collection", "edit", "general", "--template", tmp_path / "sections.yaml")

    [section] = admin.json("collection", "show", "general")["template"]
    assert (section["heading"], section["required"], section["cues"]) == ("步骤", True, ["no", "8.10"])
    assert "nor a file" in admin("collection", "edit", "general", "--template", "runbok", exits=2).stderr
    assert "A slug has only" in admin("collection", "show", "../audit", exits=2).stderr


def test_grants_open_a_restricted_collection_or_one_entry(admin, author, submitted, publish):
    entry = publish(submitted())
    assert "author@example.com propose no access" in words(
        admin("collection", "restrict", "general", "--preview").stdout
    )
    assert "--yes" in admin.error("collection", "restrict", "general")
    admin("collection", "restrict", "general", "--yes")
    assert "restricted already" in admin.error("collection", "restrict", "general", "--yes")
    admin("team", "create", "dba", "--member", "author@example.com")
    admin("collection", "grant", "general", "manage", "--member", "admin@example.com")
    assert not author.rows("knowledge", "list")

    admin("collection", "grant", "general", "view", "--team", "dba")
    assert "view - dba" in words(admin("collection", "grants", "general").stdout)
    assert "view on the collection through the team dba" in admin("collection", "access", "general").stdout
    assert "dba" not in admin("collection", "grant", "general", "none", "--team", "dba").stdout

    admin("knowledge", "grant", entry, "view", "--member", "author@example.com")
    assert "view Author" in words(admin("knowledge", "grants", entry).stdout)
    assert author.rows("knowledge", "list")
    assert "Snapshots" in admin("collection", "granted-entries", "general").stdout
    assert "Snapshots view view on the entry by their own grant" in words(author("member", "access").stdout)
    assert "general no access" in words(admin("member", "access", "author@example.com").stdout)


def test_auto_publishing_is_set_and_calibrated(admin, submitted, publish):
    publish(submitted())

    assert "low-risk" in admin.error("collection", "auto-publishing", "general", "--mode", "on")
    admin("collection", "auto-publishing", "general", "--mode", "shadow", "--threshold", 0.8)

    assert "mode shadow threshold 0.80" in words(admin("collection", "auto-publishing", "general").stdout)
    page = words(admin("collection", "calibration", "general").stdout)
    assert "approved 1 rejected 0 rejections let through too few to tell" in page


def test_the_workspace_and_its_review_policy_are_one_page(admin, author):
    before = author.json("workspace", "show")["aliases"]

    admin("workspace", "edit", "--alias", "线上=prod", "--alias", "testing=", "--blocking-kind", "none")
    admin("workspace", "edit", "--time-zone", "Nowhere", "--browser-only", exits=1)

    after = author.json("workspace", "show")
    assert after["aliases"].keys() == before.keys() - {"testing"} | {"线上"}
    assert "blocking kinds none browser only no" in words(author("workspace", "show").stdout)


def test_a_sweep_is_waited_for_and_recorded(admin, author):
    assert "nothing to do" in admin("sweep", "preview").stdout
    job = admin.json("sweep", "run")

    assert (job["status"], job["result"]["preview"]) == ("done", False)
    assert job["id"][:8] in admin("sweep", "list").stdout
    assert "sweep done 100%" in words(admin("job", "list", "--limit", 1).stdout)
    assert "expire_entries=0" in admin("job", "show", job["id"][:8]).stdout
    assert "Only an admin" in author.error("sweep", "run")


def test_the_audit_log_says_who_did_what(admin, agent, tmp_path):
    memory = agent.json("remember", "The standby lags at night.")["id"]

    [_heading, line] = admin(
        "audit", "list", "--target", memory[:8], "--member", "author@example.com"
    ).stdout.splitlines()

    assert f"(an agent of Author) wrote the memory {memory[:8]}" in line
    assert "intact yes" in words(admin("audit", "verify").stdout)
    assert "does not pass" in admin.error("audit", "verify", "--kept-head", "0" * 64)
    assert "empty" in admin("audit", "verify", "--kept-head", "", exits=2).stderr

    admin("member", "remove", "author@example.com", "--yes")
    admin("audit", "export", tmp_path / "log.csv", "--member", "author@example.com", "--verb", "memory", "--via", "api")
    [_heading, row] = (tmp_path / "log.csv").read_text("utf-8-sig").splitlines()
    assert memory in row


def test_an_admin_gives_names_their_environments(admin):
    admin("workspace", "edit", "--environment", "blue-*=staging", "--environment", "green=test")
    admin("workspace", "edit", "--environment", "green=")

    assert admin.json("workspace", "show")["environments"] == {"blue-*": "staging"}
    assert admin.json("workspace", "unrecognised") == {"names": []}
