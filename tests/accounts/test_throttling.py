import pytest
from django.test import Client

from accounts import emails
from governance.network.client_address import client_address
from seconded.commands.admin_actions import one_time_link
from tests.accounts.steps import NEW_PASSWORD, PASSWORD, App, accept, is_in, link_for, signed_in, try_password


def test_an_account_is_locked_for_a_while_from_every_address_whether_or_not_it_exists(user, later):
    for email in (user.email, "nobody@example.com"):
        tries = [try_password(email, "wrong", REMOTE_ADDR=f"192.0.2.{number}") for number in range(10)]
        refused = try_password(email.upper())
        assert ({each.status_code for each in tries}, refused.status_code) == ({200}, 429)
        assert refused["Retry-After"]

    later(minutes=16)

    assert try_password(user.email).status_code == 302


def test_a_reset_ends_the_lock(user, client, mailbox):
    for _try in range(10):
        try_password(user.email, "wrong")
    client.post("/password/reset", {"email": user.email})

    client.post(client.get(mailbox.take_link())["Location"], NEW_PASSWORD)

    assert try_password(user.email, NEW_PASSWORD["password1"]).status_code == 302


def test_an_address_is_locked_for_every_account_and_cannot_forge_another(user, settings):
    settings.SECONDED_PROXIES = 1
    for number in range(20):
        try_password(f"{number}@example.com", HTTP_X_FORWARDED_FOR=f"192.0.2.{number}, 198.51.100.1")

    assert try_password(user.email, HTTP_X_FORWARDED_FOR="198.51.100.1").status_code == 429
    assert try_password(user.email, HTTP_X_FORWARDED_FOR="198.51.100.2").status_code == 302


@pytest.mark.parametrize(
    ("proxies", "forwarded", "expected"),
    [
        (0, "192.0.2.1", "127.0.0.1"),
        (2, "192.0.2.9, 192.0.2.1,10.0.0.1", "192.0.2.1"),
        (1, "192.0.2.1:4711", "192.0.2.1"),
        (1, "[2001:db8::1]:4711", "2001:db8::1"),
        (2, "192.0.2.1", "127.0.0.1"),
        (1, "nonsense", "127.0.0.1"),
    ],
)
def test_the_client_is_whoever_called_the_first_trusted_proxy(rf, settings, proxies, forwarded, expected):
    settings.SECONDED_PROXIES = proxies

    assert client_address(rf.get("/", headers={"X-Forwarded-For": forwarded})) == expected


def test_a_mailbox_cannot_be_flooded_with_resets(user, client, mailbox):
    asked = [client.post("/password/reset", {"email": user.email}, REMOTE_ADDR=f"192.0.2.{n}") for n in range(4)]

    emails.flush()
    assert ([each.status_code for each in asked], len(mailbox.messages)) == ([302, 302, 302, 429], 3)


def test_a_stolen_session_cannot_guess_the_old_password(user):
    browser = signed_in(user.email)
    for _try in range(10):
        browser.post("/password", NEW_PASSWORD | {"oldpassword": "wrong"})

    assert browser.post("/password", NEW_PASSWORD | {"oldpassword": PASSWORD}).status_code == 429


def test_only_links_that_fail_are_counted(user, client):
    link = one_time_link(user)

    assert {client.get(link).status_code for _try in range(21)} == {200}
    assert {client.get(f"/{page}/guess").status_code for page in ["sign-in", "invitation"] * 10} == {404}
    assert client.get(link).status_code == 429


def test_without_redis_nothing_can_be_guessed_but_sessions_and_links_work(
    cast, admin, reviewer, user, mailbox, stop_redis
):
    browser, invitation = signed_in(user.email), link_for(admin, "new@example.com")
    app, halfway, by_link = App(browser), signed_in(user.email), Client()
    stop_redis()

    refused = [
        try_password(user.email),
        halfway.post("/two-factor", {"code": app.code()}),
        Client().post("/password/reset", {"email": user.email}),
        browser.post("/password", NEW_PASSWORD | {"oldpassword": PASSWORD}),
    ]
    by_link.post(one_time_link(reviewer.member.user))

    assert {(each.status_code, "cannot reach Redis" in each.text) for each in refused} == {(503, True)}
    assert [is_in(each, cast) for each in (halfway, browser, by_link, accept(invitation))] == [False, True, True, True]
    assert Client().get("/sign-in").status_code == 200
