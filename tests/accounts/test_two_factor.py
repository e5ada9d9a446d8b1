import pytest
from django.test import Client

from seconded.commands.admin_actions import clear_two_factor, one_time_link
from tests.accounts.steps import NEW_PASSWORD, PASSWORD, App, ended_at, is_in, signed_in
from tests.cast import tables_holding

FULL_WIDTH = {ord("0") + digit: ord("０") + digit for digit in range(10)}


@pytest.fixture
def browser(user):
    return signed_in(user.email)


@pytest.fixture
def app(browser):
    return App(browser)


def gets_in_with(code, cast, user):
    browser = signed_in(user.email)
    assert not is_in(browser, cast)
    browser.post("/two-factor", {"code": code})
    return is_in(browser, cast)


def test_a_code_is_needed_and_works_once_however_it_is_typed(cast, user, app):
    code = app.code()

    assert not gets_in_with("12345", cast, user)
    assert gets_in_with(f"{code[:3]} {code[3:]}".translate(FULL_WIDTH), cast, user)
    assert not gets_in_with(code, cast, user)


def test_a_recovery_code_is_shown_once_and_works_once(cast, user, browser, app):
    first, second, *_others = app.recovery_codes

    assert first not in browser.get("/security/recovery-codes").text
    assert [gets_in_with(first, cast, user) for _try in range(2)] == [True, False]
    assert "9 recovery codes left" in browser.get("/security").text
    browser.post("/security/recovery-codes/new")
    assert not gets_in_with(second, cast, user)


def test_a_one_time_link_does_not_get_round_it(cast, user, app, client):
    assert ended_at(client.post(one_time_link(user), follow=True)) == "/two-factor"
    assert ended_at(client.post("/password", NEW_PASSWORD, follow=True)) == "/two-factor"
    assert ended_at(client.post("/two-factor", follow=True)) == "/two-factor"

    client.post("/two-factor", {"code": app.code()})

    assert is_in(client, cast)


def test_nor_does_a_reset(cast, user, app, client, mailbox):
    client.post("/password/reset", {"email": user.email})

    form = client.get(mailbox.take_link())["Location"]

    assert client.post(form, NEW_PASSWORD)["Location"] == "/two-factor"
    assert not is_in(client, cast)


def test_codes_cannot_be_guessed_from_many_addresses(cast, user, app):
    browser = signed_in(user.email)
    for number in range(10):
        browser.post("/two-factor", {"code": "1"}, REMOTE_ADDR=f"192.0.2.{number}")

    assert browser.post("/two-factor", {"code": app.code()}).status_code == 429
    assert not is_in(browser, cast)


def test_an_old_session_must_confirm_before_turning_it_off(cast, user, browser, app, mailbox, later):
    later(minutes=11)
    confirm = browser.post("/security/two-factor/off")["Location"]
    assert "not your password" in browser.post(confirm, {"password": "wrong"}).text
    assert not is_in(signed_in(user.email), cast)

    browser.post(confirm, {"password": PASSWORD})

    assert is_in(signed_in(user.email), cast)
    assert "turned off" in mailbox.take()["Subject"]


def test_someone_with_no_password_can_turn_it_on(author):
    assert len(App(author.browser()).recovery_codes) == 10


def test_the_operator_clears_a_lost_one_on_the_record(cast, admin, user, app):
    where = {"slug": cast.workspace.slug, "email": user.email}

    assert clear_two_factor(**where).startswith("Cleared.")

    assert is_in(signed_in(user.email), cast)
    assert admin.all("/audit")[0]["verb"] == "member.two_factor_cleared"
    assert "has no second factor" in clear_two_factor(**where)


def test_the_database_does_not_give_its_secret_away(browser, app):
    assert tables_holding(app.secret) == []
    assert app.secret not in str(dict(browser.session))


def test_under_another_secret_key_nobody_gets_round_it_and_the_operator_can_clear_it(cast, user, app, settings):
    settings.SECRET_KEY = "another" * 10
    browser = signed_in(user.email)

    refused = browser.post("/two-factor", {"code": app.code()})

    assert (refused.status_code, is_in(browser, cast)) == (409, False)
    assert "clear your second factor" in refused.text
    clear_two_factor(slug=cast.workspace.slug, email=user.email)
    assert is_in(signed_in(user.email), cast)


def test_its_pages_are_only_for_the_signed_in(db):
    pages = ["", "/two-factor/on", "/two-factor/off", "/recovery-codes", "/recovery-codes/new", "/confirm-code"]

    assert {ended_at(Client().get(f"/security{page}", follow=True)) for page in pages} == {"/sign-in"}
