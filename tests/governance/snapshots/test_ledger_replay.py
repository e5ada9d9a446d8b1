"""A database goes back to a backup, and the ledger ends again whatever was ended since."""

from contextlib import contextmanager

import pytest
from django.test import Client

from accounts.actions.ownership import take_over
from governance import tasks
from governance.errors import Refusal
from governance.models import DatabaseCopy, Workspace
from governance.snapshots import ledger_files
from governance.snapshots.ledger_replay import replay_ledgers
from governance.tenancy import workspace_scope
from seconded.commands.admin_actions import make_admin, one_time_link
from seconded.commands.replay_ledger import apply_ledgers
from seconded.instance import Instance, StartupError
from tests.accounts.steps import NEW_PASSWORD, App, accept, is_in, link_for, signed_in
from tests.assistant.stage import TICKET_TOOL
from tests.cast import Caller, Cast, tables_holding
from tests.governance.snapshots.files import archives, flipped
from tests.governance.snapshots.test_restore_whole import lost_afterwards, restore


@pytest.fixture
def cast(db):
    return Cast.assemble()


@contextmanager
def after_the_backup(cast):
    """What is done in here reaches the ledger, and is then lost with the database."""
    with lost_afterwards():
        yield
        ledger_files.store_new_lines(cast.workspace.pk)


@contextmanager
def away(store):
    store.rename(store.with_name("away"))
    store.touch()
    yield
    store.unlink()
    store.with_name("away").rename(store)


def start(**options):
    apply_ledgers(Instance.from_environment(), **options)


def vault_for(admin, **rights):
    admin.post("/collections", slug="vault", restricted=True)
    for member, right in rights.items():
        admin.post("/collections/vault/grants", member=member, right=right)


def grants(admin, path="/collections/vault"):
    return {(each["member"] or each["team"])["name"]: each["right"] for each in admin.all(f"{path}/grants")}


@pytest.mark.guards("9.at_start")
def test_every_loss_of_access_holds_in_a_workspace_with_no_snapshot(cast, admin, reviewer, author, colleague):
    entry, disabled = cast.publish("Drain the loom first."), cast.publish("Restart the kiln.")
    vault_for(admin, **{author.id: "manage", reviewer.id: "view"})
    left, deleted = (admin.post("/teams", name=name, members=[author.id, reviewer.id]) for name in ("DBA", "Night"))
    invitation = link_for(admin, "guest@example.com")
    webhook = admin.post("/webhooks", url="https://hooks.test/a", kinds=["closed"])
    tool = admin.post("/tools", **TICKET_TOOL, url="https://tools.invalid/")
    with after_the_backup(cast):
        reviewer.post(f"/knowledge/{disabled}/disable")
        admin.patch(f"/members/{colleague.id}", is_active=False)
        admin.patch(f"/members/{reviewer.id}", role="member")
        admin.patch(f"/teams/{left['id']}", members=[author.id])
        admin.delete(f"/teams/{deleted['id']}")
        admin.post("/collections/vault/grants", member=author.id, right="view")
        admin.post("/collections/vault/grants", member=reviewer.id, right=None)
        admin.delete(f"/invitations/{admin.all('/invitations')[0]['id']}")
        admin.delete(f"/webhooks/{webhook['id']}")
        admin.delete(f"/tools/{tool['id']}")
        admin.patch("/collections/general", restricted=True)
    assert colleague.found("drain loom") == [entry]

    start()

    colleague.get("/me", expect=401)
    assert admin.get(f"/members/{reviewer.id}")["role"] == "member"
    assert [(team["name"], len(team["members"])) for team in admin.all("/teams")] == [("DBA", 1)]
    assert (grants(admin), author.found("drain loom")) == ({"author": "view"}, [])
    assert Client().get(invitation).status_code == 404
    assert ([each["active"] for each in admin.all("/webhooks")], admin.all("/tools")) == ([False], [])
    admin.patch("/collections/general", restricted=False)
    assert admin.get(f"/knowledge/{disabled}")["status"] == "disabled"
    assert admin.get("/audit/verify")["intact"]


def test_what_was_given_since_is_not_given_again_and_what_was_given_back_is_not_taken(cast, admin, author, colleague):
    vault_for(admin, **{author.id: "view"})
    team = admin.post("/teams", name="DBA", members=[author.id])
    admin.patch(f"/members/{colleague.id}", is_active=False)
    with after_the_backup(cast):
        admin.patch(f"/members/{colleague.id}", is_active=True, role="admin")
        admin.patch(f"/members/{author.id}", is_active=False)
        admin.patch(f"/members/{author.id}", is_active=True)
        for member, right in [(author, None), (author, "manage"), (colleague, "view")]:
            admin.post("/collections/vault/grants", member=member.id, right=right)
        admin.patch(f"/teams/{team['id']}", members=[])
        admin.patch(f"/teams/{team['id']}", members=[author.id, colleague.id])
        admin.patch("/collections/vault", restricted=False)

    start()

    author.get("/me")
    assert admin.get(f"/members/{colleague.id}").items() >= {"is_active": False, "role": "member"}.items()
    assert (grants(admin), admin.get("/collections/vault")["restricted"]) == ({"author": "view"}, True)
    assert [each["id"] for each in admin.get(f"/teams/{team['id']}")["members"]] == [author.id]


def test_a_line_is_applied_once_and_a_later_start_reads_no_file(cast, admin, author, store):
    with after_the_backup(cast):
        admin.patch(f"/members/{author.id}", is_active=False)
    assert replay_ledgers().applied == 1
    admin.patch(f"/members/{author.id}", is_active=True)
    browser = author.browser()
    for path in store.glob("*/ledger/*"):
        path.write_text("Reading this would be reported.")

    report = replay_ledgers()

    assert (report.applied, report.unread, report.is_restored) == (0, {}, False)
    assert is_in(browser, cast)


@pytest.mark.parametrize("destination", ["in the backup", "made since"])
def test_an_entry_that_was_moved_out_of_sight_stays_out_of_sight(cast, admin, author, reviewer, colleague, destination):
    entry, rights = cast.publish("Page the team."), {author.id: "manage", reviewer.id: "review"}
    admin.post("/collections/general/grants", member=author.id, right="manage")
    admin.post(f"/knowledge/{entry}/grants", member=colleague.id, right="view")
    if destination == "in the backup":
        vault_for(admin, **rights)
    with after_the_backup(cast):
        if destination == "made since":
            vault_for(admin, **rights)
        cast.publish("Page the team.", entry=entry, base_version=1, collection="vault")

    start()

    colleague.get(f"/knowledge/{entry}", expect=404)
    assert colleague.found("page the team") == []
    assert reviewer.found("page the team") == ([entry] if destination == "in the backup" else [])
    assert len(admin.all("/collections")) == 2


def test_an_invitation_that_was_used_by_someone_since_removed_does_not_let_them_in_again(cast, admin):
    invitation = link_for(admin, "guest@example.com")
    with after_the_backup(cast):
        accept(invitation)
        admin.post(f"/members/{admin.all('/members?q=guest')[0]['id']}/remove")

    start()

    assert Client().get(invitation).status_code == 404


def test_no_browser_spent_link_or_replaced_password_gets_in(cast, admin, author, colleague):
    guest = accept(link_for(admin, "guest@example.com"))
    link, bystander = one_time_link(author.member.user), colleague.browser()
    with after_the_backup(cast):
        Client().post(link)
        guest.post("/password", {"oldpassword": "a long enough phrase", **NEW_PASSWORD})
        assert is_in(signed_in("guest@example.com", NEW_PASSWORD["password1"]), cast)
    assert is_in(signed_in("guest@example.com"), cast)

    start()

    assert [is_in(browser, cast) for browser in (bystander, signed_in("guest@example.com"))] == [False, False]
    assert Client().post(link).status_code == 404


def test_whoever_lost_an_account_to_its_owner_stays_out(cast, admin):
    holder = accept(link_for(admin, "guest@example.com"))
    App(holder)
    with after_the_backup(cast):
        take_over(user=holder.get("/security").context["user"])

    start()

    assert "_auth_user_id" not in signed_in("guest@example.com").session
    assert tables_holding("totp") == []
    assert admin.all("/members?q=guest")[0]["is_active"] is False


def test_a_demoted_last_admin_stays_demoted_and_the_operator_names_another(cast, admin, reviewer, capsys):
    with after_the_backup(cast):
        admin.patch(f"/members/{reviewer.id}", role="admin")
        admin.patch(f"/members/{admin.id}", role="member")

    start()

    admin.get("/audit", expect=403)
    assert f"make-admin {cast.workspace.slug} EMAIL" in capsys.readouterr().err
    make_admin(slug=cast.workspace.slug, email=reviewer.member.user.email)
    assert reviewer.get(f"/members/{reviewer.id}")["role"] == "admin"


def test_a_closed_workspace_stays_closed(cast, admin, author):
    with after_the_backup(cast):
        closed = admin.post("/workspace/close", confirm=cast.workspace.slug)

    start()

    assert author.post("/memories", text="kiln", expect=403)["code"] == "workspace_closed"
    assert admin.get("/workspace")["delete_at"][:22] == closed["delete_at"][:22]


def test_a_workspace_that_was_reopened_is_not_deleted_by_an_old_backup(cast, admin, later):
    admin.post("/workspace/close", confirm=cast.workspace.slug)
    with after_the_backup(cast):
        admin.post("/workspace/reopen")
    later(days=30)

    start()
    cast.tick()

    assert admin.post("/workspace/reopen")["delete_at"] is None


def test_a_deleted_workspace_comes_back_neither_from_a_backup_nor_from_an_old_snapshot(cast, admin, store, later):
    cast.agent.remember("marker-plum-71")
    cast.snapshot()
    old = store.with_name("old.zip")
    old.write_bytes(archives(store)[0].read_bytes())
    with lost_afterwards():
        admin.post("/workspace/close", confirm=cast.workspace.slug)
        later(days=15)
        cast.tick()
    admin.get("/me")

    start()

    assert not Workspace.objects.filter(pk=cast.workspace.pk).exists()
    for without_ledger in (False, True):
        with pytest.raises(Refusal, match="was deleted"):
            restore(old, without_ledger=without_ledger)
    with workspace_scope(cast.workspace.pk):
        assert (tables_holding("plum"), archives(store)) == ([], [])


def test_a_snapshot_restored_whole_keeps_a_suspension_and_a_withdrawn_grant(store, db):
    with lost_afterwards():
        cast = Cast.assemble()
        vault_for(cast.admin, **{cast.author.id: "view"})
        cast.snapshot()
        cast.admin.patch(f"/members/{cast.colleague.id}", is_active=False)
        cast.admin.post("/collections/vault/grants", member=cast.author.id, right=None)
        cast.tick()

    restore(archives(store)[0])

    cast.colleagues_agent.get("/me", expect=401)
    cast.author.get("/collections/vault", expect=404)


def test_a_store_that_is_away_stops_a_restored_database_until_the_operator_says(cast, admin, author, store):
    with after_the_backup(cast):
        admin.patch(f"/members/{author.id}", is_active=False)
    DatabaseCopy.objects.update(identity="of another server")

    with away(store):
        for _each_try in range(2):
            with pytest.raises(StartupError, match="has been restored"):
                start()
        start(without_ledger=True)
        start()
        author.get("/me")
    tasks.read_unread_ledgers()

    author.get("/me", expect=401)


def test_a_store_that_is_away_stops_no_other_start_and_is_read_when_it_is_back(cast, admin, author, store, capsys):
    with after_the_backup(cast):
        admin.patch(f"/members/{author.id}", is_active=False)

    with away(store):
        start()
        tasks.read_unread_ledgers()
    assert "keep trying" in capsys.readouterr().err
    tasks.read_unread_ledgers()

    author.get("/me", expect=401)


def test_a_damaged_file_stops_a_restored_database_and_the_sound_ones_are_applied(cast, admin, author, colleague, store):
    for member in (colleague, author):
        with after_the_backup(cast):
            admin.patch(f"/members/{member.id}", is_active=False)
    first = min(store.glob("*/ledger/*"))
    first.write_bytes(flipped(first.read_bytes(), 20))

    with pytest.raises(StartupError, match=first.name):
        start()

    author.get("/me", expect=401)


def test_a_store_that_has_lost_the_ledger_gets_it_again(cast, admin, author, store):
    admin.patch(f"/members/{author.id}", is_active=False)
    ledger_files.store_new_lines(cast.workspace.pk)
    next(store.glob("*/ledger/*")).unlink()

    start()
    cast.tick()

    assert author.id in next(store.glob("*/ledger/*")).read_text()


def test_a_workspace_with_no_snapshots_keeps_few_files_and_loses_no_line(cast, admin, author, store):
    with workspace_scope(cast.workspace.pk):
        agents = [Caller(author.member, f"agent-{number}") for number in range(ledger_files.MOST_FILES + 3)]
    with lost_afterwards():
        for key in (each for each in author.all("/keys") if each["agent"]):
            author.delete(f"/keys/{key['id']}")
            ledger_files.store_new_lines(cast.workspace.pk)
    assert len(list(store.glob("*/ledger/*"))) < 5

    start()

    assert {each.send("GET", "/me").status_code for each in agents} == {401}


def test_a_line_reaches_the_store_with_no_worker_and_no_scheduler(committed, store):
    committed.admin.patch(f"/members/{committed.author.id}", is_active=False)

    ledger_files.flush()

    assert committed.author.id in next(store.glob("*/ledger/*")).read_text()
