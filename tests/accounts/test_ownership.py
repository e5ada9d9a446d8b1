"""An admin of one workspace opens their own invitation link to someone else's address. Then `strangers` want them."""

import pytest
from django.test import Client

from accounts.snapshots import keep_out_unproven_accounts
from governance.actors import SystemActor
from governance.models import Member, User, memberships_of
from governance.models.memberships import every_membership_of
from governance.tenancy import workspace_scope
from seconded.commands.admin_actions import member_link, new_member
from tests.accounts.steps import NEW_PASSWORD, PASSWORD, App, accept, ended_at, is_in, link_for, signed_in, try_password
from tests.cast import Caller, run_jobs

VICTIM = "victim@example.com"


@pytest.fixture
def holder(admin):
    """The browser of whoever opened the link."""
    return accept(link_for(admin, VICTIM))


@pytest.fixture
def holders_key(holder):
    return Caller(Member.objects.get(user__email=VICTIM))


def add(cast):
    cast.admin.post("/members", email=VICTIM, role="admin")


def take_over(link):
    owner = Client()
    assert owner.post(link)["Location"] == "/claim"
    page = owner.post("/claim", {"take_over": ""})["Location"]
    owner.post(page, NEW_PASSWORD)
    return owner


def emailed_link(mailbox):
    Client().post("/password/reset", {"email": VICTIM})
    return mailbox.take_link()


def test_the_account_does_not_get_what_is_later_given_to_the_address(cast, strangers, holder):
    add(strangers)

    assert (is_in(holder, cast), is_in(holder, strangers)) == (True, False)
    assert strangers.workspace.slug not in holder.get(cast.page("memories")).text


def test_nor_what_was_given_before(cast, admin, strangers):
    add(strangers)

    holder = accept(link_for(admin, VICTIM))

    assert (is_in(holder, cast), is_in(holder, strangers)) == (True, False)


def test_nor_does_asking_the_operator_for_a_link_help(cast, strangers, holder, client):
    add(strangers)
    link = member_link(slug=cast.workspace.slug, email=VICTIM)

    assert holder.post(link.replace("holder.", "")).status_code == 404
    client.post(link)
    client.post("/claim", {"take_over": ""})

    assert (is_in(client, cast), is_in(client, strangers)) == (True, False)


def test_nor_a_workspace_that_the_owner_founds_with_a_key(strangers, holder):
    add(strangers)
    with workspace_scope(strangers.workspace.pk):
        owner = Caller(Member.objects.get(user__email=VICTIM))

    owner.post("/workspaces", name="Founded")

    assert len(every_membership_of(owner.member.user)) == 3
    assert len(memberships_of(User.objects.get(email=VICTIM))) == 1


def test_nor_does_restoring_a_workspace_in_which_the_owner_had_accepted(cast, holder):
    keep_out_unproven_accounts(SystemActor.operator(cast.workspace))

    assert not is_in(holder, cast)


@pytest.mark.parametrize("proof", ["reset", "invitation", "operator"])
def test_the_owner_takes_it_over_and_the_holder_is_left_with_nothing(strangers, holder, holders_key, mailbox, proof):
    if proof == "reset":
        add(strangers)
        owner = take_over(emailed_link(mailbox))
    elif proof == "invitation":
        strangers.admin.post("/invitations", emails=VICTIM)
        run_jobs(strangers.workspace)
        link = mailbox.take_link()
        owner = accept(link, take_over(link))
    else:
        with workspace_scope(strangers.workspace.pk):
            printed = new_member(slug=strangers.workspace.slug, email=VICTIM, role="member", name="")
        owner = take_over(printed.split()[-1])

    assert is_in(owner, strangers)
    assert is_in(signed_in(VICTIM, NEW_PASSWORD["password1"]), strangers)
    assert (is_in(holder, strangers), is_in(signed_in(VICTIM), strangers)) == (False, False)
    holders_key.get("/me", expect=401)


def test_the_owners_opening_the_link_gives_the_holder_nothing(strangers, holder, mailbox, client):
    add(strangers)
    holder.post("/security/address")

    client.post(mailbox.take_link())

    assert not is_in(holder, strangers)
    assert not is_in(signed_in(VICTIM), strangers)


def test_a_second_factor_neither_locks_the_owner_out_nor_yields_to_a_mailbox(cast, admin, strangers, holder, mailbox):
    App(holder)
    add(strangers)

    owner = take_over(emailed_link(mailbox))

    assert (is_in(owner, strangers), is_in(owner, cast)) == (True, False)
    assert admin.all("/audit")[0]["verb"] == "member.taken_over"


@pytest.mark.parametrize("way", ["signed in", "password", "code"])
def test_an_owner_who_made_the_account_keeps_everything(strangers, holder, holders_key, mailbox, way):
    add(strangers)
    app = App(holder) if way == "code" else None
    browser = holder if way == "signed in" else Client()

    browser.post(emailed_link(mailbox))
    if way != "signed in":
        asked = ended_at(browser.post("/claim", {"keep": ""}, follow=True))
        assert not User.objects.get(email=VICTIM).is_proven
        browser.post(asked, {"code": app.code()} if app else {"login": VICTIM, "password": PASSWORD})

    assert is_in(browser, strangers)
    assert try_password(VICTIM).status_code == 302
    holders_key.get("/me")


def test_an_unproven_account_can_accept_another_link(strangers, holder):
    assert is_in(accept(link_for(strangers.admin, VICTIM), holder), strangers)


def test_an_admin_cannot_become_a_former_member_and_read_their_memories(cast, admin, author):
    admin.post(f"/members/{author.id}/remove")
    link = link_for(admin, author.member.user.email)

    refused = Client().post(link, {"name": "Admin", "password": PASSWORD})

    assert "has been a member here before" in refused.text
    assert not User.objects.get(pk=author.member.user_id).has_usable_password()


def test_signing_in_opens_the_workspace_that_was_joined_and_not_one_that_added_the_address(cast, strangers, mailbox):
    add(strangers)
    cast.admin.post("/invitations", emails=VICTIM)
    run_jobs(cast.workspace)
    accept(mailbox.take_link())

    browser = signed_in(VICTIM)

    assert browser.get("/")["Location"] == cast.page("home")
    assert is_in(browser, strangers)
