import pytest
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext

from governance.actions.members import add_member
from governance.actors import SystemActor
from governance.models import Key, LoginAnswer, Role


def call(path, **body):
    return Client().post(f"/api/v1/{path}", body, content_type="application/json")


def start(**body):
    return call("logins", **body).json()


def collect(login):
    return call("logins/collect", secret=login["secret"]).json()


def approve(person, login, **fields):
    return person.browser().post(login["path"], {"workspace": person.id, "code": login["code"], **fields})


def test_an_approved_login_gets_one_key_that_cannot_review(admin):
    login = start(machine="laptop")
    assert collect(login) == {"status": "pending", "key": None, "key_id": None}

    approve(admin, login, code=f" {login['code'].lower().replace('-', '－')} ")
    admin.key = collect(login)["key"]

    assert admin.get("/me")["scopes"] == ["recall", "remember", "propose"]
    assert collect(login)["code"] == "login_spent"
    assert approve(admin, login).status_code == 404
    stored = str([*LoginAnswer.objects.values(), *Key.objects.values()])
    assert admin.key not in stored
    assert login["secret"] not in stored


def test_nothing_is_written_for_someone_who_is_not_signed_in(author, client):
    with CaptureQueriesContext(connection) as queries:
        login = start()
        collect(login)
        answer = client.post(login["path"], {"workspace": author.id, "code": login["code"]})

    assert answer.url.startswith("/sign-in?next=/approve-login/")
    assert not [query for query in queries if query["sql"].startswith(("INSERT", "UPDATE", "DELETE"))]


def test_the_page_shows_the_machine_as_text_and_never_the_code(author):
    login = start(machine="<b>laptop</b>", scopes=["recall", "review"])

    page = author.browser().get(login["path"]).content.decode()

    assert "&lt;b&gt;laptop" in page
    assert "Sign off knowledge" in page
    assert login["code"] not in page + login["path"]


def test_a_wrong_code_approves_nothing_and_can_be_typed_again(author):
    login = start()

    assert "not the code" in approve(author, login, code=start()["code"]).content.decode()
    assert collect(login)["status"] == "pending"
    approve(author, login)
    assert collect(login)["status"] == "approved"


def test_a_refusal_is_final(author):
    login = start()

    author.browser().post(login["path"], {"refuse": ""})

    assert approve(author, login).status_code == 404
    assert collect(login)["code"] == "login_refused"


def test_a_scope_is_given_only_where_the_role_allows_it(author, strangers):
    there = add_member(actor=SystemActor.operator(strangers.workspace), email=author.member.user.email, role=Role.ADMIN)
    login = start(scopes=["admin"])

    assert "does not allow these scopes: Admin" in approve(author, login).content.decode()
    assert "errorlist" in approve(author, login, workspace=strangers.admin.id).content.decode()
    approve(author, login, workspace=there.pk)
    author.key = collect(login)["key"]

    me = author.get("/me")
    assert (me["workspace"]["slug"], me["scopes"]) == (strangers.workspace.slug, ["admin"])


def test_someone_in_two_workspaces_has_to_choose(author, strangers):
    def chosen():
        return author.browser().get(start()["path"]).context["form"]["workspace"].value()

    assert str(chosen()) == author.id
    add_member(actor=SystemActor.operator(strangers.workspace), email=author.member.user.email, role=Role.ADMIN)
    assert chosen() is None


def test_a_link_and_an_approval_both_expire(author, later):
    unanswered, approved = start(), start()
    approve(author, approved)
    later(minutes=11)

    assert approve(author, unanswered).status_code == 404
    assert collect(approved)["code"] == "login_spent"


def test_someone_suspended_since_they_approved_gets_no_key(admin, author):
    login = start()
    approve(author, login)

    admin.patch(f"/members/{author.id}", is_active=False)

    assert collect(login)["status"] == 403


def test_a_link_that_was_cut_short_is_refused(author):
    assert author.browser().get(start()["path"][:-1]).status_code == 404


@pytest.mark.parametrize("body", [{"scopes": ["root"]}, {"scopes": []}, {"machine": "x" * 101}])
def test_a_malformed_request_is_refused(db, body):
    assert call("logins", **body).status_code == 400


def test_someone_who_is_suspended_is_told_so_and_gets_no_key(admin, author):
    approve(author, approved := start())
    admin.patch(f"/members/{author.id}", is_active=False)

    assert "suspended" in collect(approved)["detail"]
    assert "You are suspended" in approve(author, start()).text
    assert "You are suspended" in author.browser().get("/").text
