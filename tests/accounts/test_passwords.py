import pytest
from django.test import Client

from accounts import emails
from governance.actions.preferences import choose_preferences
from tests.accounts.steps import NEW_PASSWORD, PASSWORD, is_in, signed_in, try_password


def reset(link):
    browser = Client()
    browser.post(browser.get(link)["Location"], NEW_PASSWORD)
    return browser


def test_a_wrong_password_and_an_unknown_address_get_the_same_answer(user):
    known, unknown = (try_password(email, "wrong").context["form"].errors for email in (user.email, "no@example.com"))

    assert known == unknown == {"__all__": ["The email address or the password is wrong."]}


@pytest.mark.parametrize(
    ("asked", "reached"), [("/security", "/security"), ("//evil.example", "/"), ("http://localhost:9/", "/")]
)
def test_signing_in_leads_on_only_to_our_own_pages(user, client, asked, reached):
    assert client.post("/sign-in", {"login": user.email, "password": PASSWORD, "next": asked})["Location"] == reached


def test_signing_out_takes_a_post(cast, user):
    browser = signed_in(user.email)

    assert browser.get("/sign-out").status_code == 405
    assert browser.post("/sign-out")["Location"] == "/sign-in"
    assert not is_in(browser, cast)


def test_a_change_needs_the_old_password_ends_other_sessions_and_is_announced(cast, user, mailbox):
    here, elsewhere = signed_in(user.email), signed_in(user.email)
    weak = {"password1": "password123", "password2": "password123", "oldpassword": PASSWORD}
    assert "too common" in here.post("/password", weak).text
    assert "not your password" in here.post("/password", NEW_PASSWORD | {"oldpassword": "wrong"}).text

    here.post("/password", NEW_PASSWORD | {"oldpassword": PASSWORD})

    assert (is_in(here, cast), is_in(elsewhere, cast)) == (True, False)
    assert mailbox.take()["Subject"] == "Your password for Seconded was changed"


def test_an_emailed_link_sets_a_password_once(cast, user, client, mailbox, settings):
    client.post("/password/reset", {"email": user.email.upper()}, headers={"Host": "localhost:9"})
    link = mailbox.take_link()

    assert link.startswith(f"{settings.SECONDED_PUBLIC_URL}/password/reset/")
    assert is_in(reset(link), cast)
    assert not is_in(signed_in(user.email), cast)
    assert Client().get(link).status_code == 404


def test_it_also_lets_in_a_member_who_was_added_and_has_none(cast, admin, client, mailbox):
    admin.post("/members", email="added@example.com", role="member")

    client.post("/password/reset", {"email": "added@example.com"})

    assert is_in(reset(mailbox.take_link()), cast)


def test_it_is_in_the_readers_language_and_lasts_an_hour(user, client, mailbox, later):
    choose_preferences(user=user, language="zh-hans", time_zone="Europe/Oslo")
    client.post("/password/reset", {"email": user.email})
    emails.flush()
    assert "密码" in mailbox.messages[0]["Subject"]
    assert "Europe/Oslo" in mailbox.messages[0].get_content()

    later(minutes=61)

    assert client.get(mailbox.take_link()).status_code == 404


def test_asking_shows_nothing_about_the_address_even_if_the_mail_server_fails(user, client, mailbox, pauses, caplog):
    mailbox.answers = {"author": "451 Busy"}

    known, unknown = (client.post("/password/reset", {"email": email}) for email in (user.email, "no@example.com"))

    emails.flush()
    assert known["Location"] == unknown["Location"] == "/password/reset/sent"
    assert (mailbox.messages, len(pauses)) == ([], 2)
    assert "[451]" in caplog.text
    assert user.email not in "".join(each.message for each in caplog.records if each.name == "governance.network.mail")


def test_with_no_mail_server_the_page_gives_the_way_out(user, client):
    assert "seconded admin member link" in client.post("/password/reset", {"email": user.email}).text


@pytest.mark.parametrize(
    "path", ["/signup", "/accounts/signup/", "/accounts/login/", "/accounts/email/", "/oidc/start"]
)
def test_nothing_else_of_allauths_is_served(db, client, path):
    assert client.post(path).status_code == 404
