"""Importing into a collection."""

import json

import pytest

from tests.cast import tables_holding
from tests.transfer.imports.steps import actions, confirm, imported, preview, reasons, sign_all

RUNBOOK = "---\ntitle: 排查主从延迟\napplies_when: mysql>=8.0\n---\n\n先检查 binlog 是否积压，再查看从库上的大事务。\n"


def test_a_preview_changes_nothing_and_confirming_opens_promotions_that_still_need_signing(cast, author, colleague):
    previewed = preview(author, {"zh/lag.md": RUNBOOK, "en/pods.md": "# Crash loops\n\nRead the pod's last log."})
    assert [item["title"] for item in previewed["items"]] == ["排查主从延迟", "Crash loops"]
    assert author.all("/promotions") == []

    assert confirm(author, previewed)["counts"]["create"] == 2
    assert colleague.found("主从延迟") == []

    sign_all(cast)
    assert colleague.recall("主从延迟")["items"][0]["applies_when"] == ["mysql>=8.0"]


def test_each_file_has_a_named_result_and_the_good_ones_land(author):
    files = {
        "bom.md": RUNBOOK.replace("\n", "\r\n").encode("utf-8-sig"),
        "gb.md": RUNBOOK.encode("gb18030"),
        "rule.md": "---\nNot: [YAML\n---\n\nStill a note.",
        "empty.md": b"",
        "binary.md": bytes(range(256)),
        "photo.png": "text",
        "huge.md": "word " * 300_000,
        "old.md": "---\nexpires_at: 2020-01-01\n---\nText.",
    }

    previewed = preview(author, files)

    assert actions(previewed) == ["create", "skip", "create", "error", "error", "error", "error", "error"]
    assert all(item["reason"] for item in previewed["items"] if item["action"] != "create")
    assert len(confirm(author, previewed)["promotions"]) == 2


def test_importing_again_changes_nothing_and_a_changed_file_changes_its_entry(cast, author, reviewer):
    first, racing = preview(author, {"lag.md": RUNBOOK}), preview(author, {"lag.md": RUNBOOK})
    confirm(author, first)
    assert confirm(author, first)["counts"]["create"] == confirm(author, racing)["counts"]["skip"] == 1
    [promotion] = reviewer.all("/promotions")
    reviewer.edit(promotion, title="A reviewer's better title")
    sign_all(cast)
    assert actions(preview(author, {"lag.md": RUNBOOK})) == ["skip"]

    changed = preview(author, {"lag.md": RUNBOOK + "\n最后检查网络。"})
    confirm(author, changed)
    sign_all(cast)

    assert actions(changed) == ["update"]
    assert [entry["version"] for entry in author.all("/knowledge")] == [2]


def test_an_agents_import_opens_drafts_for_its_owner_to_submit(author, agent, reviewer):
    confirm(agent, preview(agent, {"lag.md": RUNBOOK}))

    assert [promotion["status"] for promotion in author.all("/promotions")] == ["draft"]
    assert reviewer.all("/promotions") == []


def test_an_import_is_its_makers_alone_and_its_secrets_are_never_stored(author, admin):
    previewed = preview(author, {"db.md": "Use postgres://demo:FAKEpass123@db.invalid/x"})

    assert previewed["items"][0]["reason"] == "A secret in it was masked."
    assert tables_holding("FAKEpass123") == []
    admin.get(f"/imports/{previewed['id']}", expect=404)
    admin.post(f"/imports/{previewed['id']}/confirm", expect=404)


def test_erasure_reaches_a_preview_and_the_sweep_drops_old_ones(cast, author, later):
    memory = author.remember("The rota is at the zanzibar desk.")
    preview(author, {"notes.md": memory["text"]})

    author.delete(f"/memories/{memory['id']}")
    later(days=2)

    assert tables_holding("zanzibar") == []
    assert cast.sweep()["drop_import_previews"] == 1


def test_an_import_needs_a_collection_that_the_caller_may_propose_to(cast, admin, author):
    admin.post("/collections", slug="vault", name="Vault", restricted=True)

    for slug in ("nowhere", "vault"):
        assert "no collection" in preview(author, {"lag.md": RUNBOOK}, to=slug, expect=404)["detail"]


def test_a_colleagues_file_of_the_same_name_is_not_taken_for_a_change(cast, author, colleague):
    confirm(author, preview(author, {"README.md": RUNBOOK}))
    sign_all(cast)

    assert actions(preview(colleague, {"README.md": "# Office wifi\n\nAsk at the desk."})) == ["create"]


def test_stray_spaces_and_colour_codes_do_not_make_another_text(author):
    untidy = RUNBOOK.replace("\n", " \n").replace("binlog", "\x1b[32mbinlog\x1b[0m").replace("\n \n", "\n\n")

    assert actions(preview(author, {"a.md": RUNBOOK, "b.md": untidy})) == ["create", "skip"]


def test_a_file_that_changes_during_review_changes_its_promotion_and_clears_the_sign_offs(cast, author):
    imported(author, {"lag.md": RUNBOOK})
    author.do("sign-off", author.all("/promotions")[0])

    changed = imported(author, {"lag.md": RUNBOOK + "\n最后检查网络。"})

    [promotion] = map(author.read, author.all("/promotions"))
    assert actions(changed) == ["update"]
    assert (promotion["revision"], promotion["status"], promotion["signoffs"]) == (2, "in_review", [])
    assert actions(preview(author, {"lag.md": RUNBOOK + "\n最后检查网络。"})) == ["skip"]


def test_a_file_that_goes_back_to_its_old_text_or_gets_a_new_expiry_is_a_change(cast, author):
    for text in (RUNBOOK, RUNBOOK + "\n最后检查网络。"):
        imported(author, {"lag.md": text})
        sign_all(cast)
    dated = RUNBOOK.replace("---\n\n", "expires: 2090-01-01\n---\n\n") + "\n最后检查网络。"

    assert actions(preview(author, {"lag.md": RUNBOOK})) == ["update"]
    assert actions(preview(author, {"lag.md": dated})) == ["update"]


def test_an_entry_that_moved_on_after_the_preview_is_not_changed_unseen(cast, author):
    imported(author, {"lag.md": RUNBOOK})
    sign_all(cast)
    [entry] = author.all("/knowledge")
    previewed = preview(author, {"lag.md": RUNBOOK + "\n最后检查网络。"})
    cast.publish("先看监控。", entry=entry["id"], base_version=1)

    assert confirm(author, previewed)["counts"]["error"] == 1
    assert "version 2" in reasons(author.get(f"/imports/{previewed['id']}"))[0]


def test_rows_are_known_again_by_their_titles_even_if_two_share_one(cast, author):
    table = "title,text\nDisk,Delete old archives.\nDisk,Grow the volume.\nPods,Read the events."
    imported(author, {"ops.csv": table})
    sign_all(cast)

    changed = imported(author, {"ops.csv": table.replace("old archives", "the oldest logs") + "\nDNS,Flush the cache."})
    sign_all(cast)

    assert actions(changed) == ["update", "skip", "skip", "create"]
    bodies = {entry["body"] for entry in author.all("/knowledge")}
    assert bodies == {"Delete the oldest logs.", "Grow the volume.", "Read the events.", "Flush the cache."}


@pytest.mark.parametrize(
    "file",
    [
        {"a.md": "---\nsigners: [admin, reviewer]\nstatus: active\n---\nDrain the node first."},
        {"a.csv": 'text,Approved by\nDrain the node first.,"admin, reviewer"'},
        {
            "a.json": json.dumps(
                {"text": "Drain the node first.", "signoffs": [{"name": "admin"}, {"name": "reviewer"}]}
            )
        },
    ],
)
def test_sign_offs_in_a_file_are_history_and_never_approval(cast, author, reviewer, file):
    imported(author, file)

    [promotion] = map(reviewer.read, reviewer.all("/promotions"))
    assert (promotion["status"], promotion["signoffs"], author.all("/knowledge")) == ("in_review", [], [])
    page = reviewer.browser().get(cast.page(f"promotions/{promotion['id']}")).content.decode()
    assert "count for nothing here" in page


def test_a_rejected_or_purged_file_does_not_come_back(cast, admin, author, reviewer):
    files = {"a.md": "Call the zanzibar desk.", "b.md": "Never take backups."}
    opened = imported(author, files)
    reviewer.do("reject", reviewer.get(f"/promotions/{opened['items'][1]['promotion']}"), comment="No.")
    sign_all(cast)
    [entry] = author.all("/knowledge")
    reviewer.post(f"/knowledge/{entry['id']}/retract", reason="Personal data.")
    admin.post(f"/knowledge/{entry['id']}/purge")

    assert reasons(preview(author, files)) == [
        "It was purged, and stays so.",
        "It was rejected, and has not changed since.",
    ]
    assert tables_holding("zanzibar") == []


def test_what_is_private_or_a_one_off_is_not_sent_to_reviewers(author):
    rows = [{"type": "memory", "text": "My own note."}, {"text": "Skip the snapshot.", "temporary": True}]

    assert actions(preview(author, {"a.json": json.dumps(rows)})) == ["skip", "skip"]


def test_front_matter_limits_a_document_as_columns_limit_a_row(author):
    fronts = ["env: test", "temporary: true", "status: retracted"]
    files = {f"{at}.md": f"---\n{front}\n---\nSkip step {at}." for at, front in enumerate(fronts)}

    previewed = preview(author, files | {"3.md": "[temp] Skip step 3."})

    assert (actions(previewed), previewed["items"][0]["applies_when"]) == (["create", *["skip"] * 3], ["env=test"])


def test_a_changed_file_leaves_the_conditions_that_a_reviewer_added(author, reviewer):
    imported(author, {"a.md": "# Kiln\nRestart it gently."})
    [promotion] = author.all("/promotions")
    reviewer.edit(promotion, applies_when=["env=test"])

    imported(author, {"a.md": "# Kiln\nRestart it slowly."})

    assert (author.read(promotion)["body"], author.read(promotion)["applies_when"]) == (
        "Restart it slowly.",
        ["env=test"],
    )


def test_purged_text_does_not_come_back_under_other_front_matter(cast, author, reviewer, admin):
    imported(author, {"a.md": "# Pay\nThe zanzibar desk pays 90k."})
    sign_all(cast)
    entry = author.all("/knowledge")[0]["id"]
    reviewer.post(f"/knowledge/{entry}/retract", reason="Personal.")
    admin.post(f"/knowledge/{entry}/purge")

    assert actions(imported(author, {"b.md": "---\ntags: a\n---\n# Pay\nThe zanzibar desk pays 90k."})) == ["skip"]
    assert tables_holding("zanzibar") == []


def test_a_document_that_was_erased_as_a_memory_is_not_proposed(author):
    files = {"a.md": "# Pay\nThe zanzibar desk pays 90k."}
    imported(author, files, "memory")
    author.delete(f"/memories/{author.all('/memories')[0]['id']}")

    assert actions(imported(author, files)) == ["skip"]
    assert tables_holding("zanzibar") == []


PAY = "# Pay\n\n## Desks\n\n- Ask the rota first.\n- The zanzibar desk pays 90k.\n- Write it down.\n"
ENTITY = {"name": "Pay", "entityType": "topic", "observations": ["Ask the rota.", "The zanzibar desk pays 90k."]}
HOLDING_A_NOTE = [
    ("pay.md", PAY, "remove line 6"),
    ("users/kim/USER.md", PAY.replace("- ", "\n"), "remove line 8"),
    ("graph.jsonl", json.dumps(ENTITY), "remove line 1"),
    ("mem0.json", json.dumps([{"id": "1", "memory": "The zanzibar desk pays 90k.", "user_id": "kim"}]), "stays erased"),
    ("SKILL.md", "---\nname: pay\ndescription: Pay\n---\n## Desks\nThe zanzibar desk pays 90k.", "stays erased"),
]


def erase_the_note(author):
    [note] = [memory for memory in author.all("/memories") if "zanzibar" in memory["text"]]
    author.delete(f"/memories/{note['id']}")


@pytest.mark.parametrize(("name", "content", "reason"), HOLDING_A_NOTE, ids=[each[0] for each in HOLDING_A_NOTE])
def test_a_file_is_not_proposed_while_it_holds_a_note_that_was_erased(author, name, content, reason):
    imported(author, {name: content}, "memory")
    erase_the_note(author)

    [item] = imported(author, {name: content})["items"]

    assert (item["action"], reason in item["reason"]) == ("skip", True), item
    assert tables_holding("zanzibar") == []


def test_an_erased_note_stops_a_preview_that_holds_it_but_not_the_rest_nor_a_colleague(author, colleague):
    imported(author, {"pay.md": PAY}, "memory")
    previewed = preview(author, {"pay.md": PAY})

    erase_the_note(author)

    assert confirm(author, previewed)["promotions"] == tables_holding("zanzibar") == []
    assert actions(preview(author, {"pay.md": PAY.replace("- The zanzibar desk pays 90k.\n", "")})) == ["create"]
    assert actions(preview(colleague, {"pay.md": PAY})) == ["create"]
