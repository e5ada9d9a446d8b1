"""Against a real provider on loopback: discovery, redirects, the token exchange and user info."""

from urllib.parse import parse_qs, urlsplit
from uuid import uuid4

import httpx2
import oidc_provider_mock
import pytest
from django.test import Client

from governance.models import User
from seconded.instance import StartupError
from seconded.sign_in_settings import oidc_settings
from tests.accounts.steps import App, accept, ended_at, is_in, link_for, signed_in
from tests.seconded.running import free_port

NEW = "new@example.com"


class Provider:
    def __init__(self, http, issuer, callback):
        self.http, self.issuer = http, issuer
        client = http.post(f"{issuer}/oauth2/clients", json={"redirect_uris": [callback]}).json()
        self.given = {"ISSUER": issuer, "CLIENT_ID": client["client_id"], "CLIENT_SECRET": client["client_secret"]}

    def person(self, email, subject=None, **claims):
        subject = subject or uuid4().hex
        self.http.put(f"{self.issuer}/users/{subject}", json={"email": email, "email_verified": True, **claims})
        return subject

    def way_back(self, browser, answer, destination=""):
        there = browser.post("/oidc/start", {"next": destination})["Refresh"].partition("url=")[2]
        return self.http.post(there, data=answer).headers["Location"]

    def visit(self, browser, subject, destination=""):
        return browser.get(self.way_back(browser, {"sub": subject}, destination), follow=True)


def settings_from(given):
    return oidc_settings({f"SECONDED_OIDC_{name}": value for name, value in given.items()})


@pytest.fixture(scope="module")
def issuer():
    with oidc_provider_mock.run_server_in_thread(require_client_registration=True) as server:
        yield f"http://localhost:{server.server_port}"


@pytest.fixture
def configure(settings):
    def configure(given):
        for name, value in settings_from(given).items():
            setattr(settings, name, value)

    return configure


@pytest.fixture
def provider(issuer, settings, configure, monkeypatch, db):
    monkeypatch.setenv("AUTHLIB_INSECURE_TRANSPORT", "1")
    monkeypatch.setenv("no_proxy", "localhost,127.0.0.1")
    with httpx2.Client(trust_env=False, verify=False) as http:
        provider = Provider(http, issuer, f"{settings.SECONDED_PUBLIC_URL}/oidc/callback")
        configure(provider.given | {"NAME": "Staff ID"})
        yield provider


def test_the_way_there_has_pkce_and_is_no_redirect_that_the_policy_would_block(provider, client):
    assert "Continue with Staff ID" in client.get("/sign-in").text

    started = client.post("/oidc/start")

    asked = parse_qs(urlsplit(started["Refresh"].partition("url=")[2]).query)
    assert (started.status_code, asked["code_challenge_method"]) == (200, ["S256"])
    assert "form-action 'self';" in started["Content-Security-Policy"]


def test_a_member_gets_in_by_a_verified_address_and_from_then_on_by_subject(cast, user, admin, provider, client):
    subject = provider.person(user.email.upper())
    assert ended_at(provider.visit(client, subject, "/security")) == "/security"

    provider.person(admin.member.user.email, subject)
    again, successor = Client(), Client()

    assert provider.visit(again, subject).context["user"] == user
    assert "linked to another account" in provider.visit(successor, provider.person(user.email)).text
    assert (is_in(again, cast), is_in(successor, cast)) == (True, False)


@pytest.mark.parametrize("verified", [False, "false", None])
def test_an_unverified_address_gets_nobody_in(cast, user, provider, client, verified):
    refused = provider.visit(client, provider.person(user.email, email_verified=verified))

    assert (refused.status_code, is_in(client, cast)) == (403, False)


def test_a_stranger_gets_no_account_and_a_suspended_member_no_session(admin, author, user, provider, client):
    admin.patch(f"/members/{author.id}", is_active=False)

    for email in (NEW, user.email):
        assert "is in no workspace" in provider.visit(client, provider.person(email)).text

    assert not User.objects.filter(email=NEW).exists()
    assert ended_at(client.get("/security", follow=True)) == "/sign-in"


def test_someone_who_is_invited_becomes_a_member(cast, admin, provider, client):
    link = link_for(admin, NEW, role="reviewer")

    landed = provider.visit(client, provider.person(NEW, name="Newcomer"), urlsplit(link).path)

    assert ended_at(landed).startswith(cast.page(""))
    assert [(each["name"], each["role"]) for each in admin.all(f"/members?q={NEW}")] == [("Newcomer", "reviewer")]


def test_it_does_not_get_round_a_second_factor(cast, user, provider, client):
    app = App(signed_in(user.email))

    assert ended_at(provider.visit(client, provider.person(user.email))) == "/two-factor"
    client.post("/two-factor", {"code": app.code()})

    assert is_in(client, cast)


def test_it_gives_the_owner_an_account_that_someone_else_made(admin, strangers, provider, client):
    holder = accept(link_for(admin, NEW))
    strangers.admin.post("/members", email=NEW, role="member")

    assert ended_at(provider.visit(client, provider.person(NEW))) == "/claim"
    assert not is_in(holder, strangers)
    client.post("/claim", {"take_over": ""})

    assert (is_in(client, strangers), is_in(holder, strangers)) == (True, False)


def test_it_is_linked_and_unlinked_on_the_security_page(user, admin, provider):
    browser = signed_in(user.email)
    assert "another address" in provider.visit(browser, provider.person(admin.member.user.email)).text

    assert provider.visit(browser, provider.person(user.email), "/security").context["linked"]

    assert not browser.post("/security/unlink", follow=True).context["linked"]


def test_an_answer_works_once_and_only_in_the_browser_that_asked(cast, user, provider, client):
    back, other = provider.way_back(client, {"sub": provider.person(user.email)}), Client()

    assert (other.get(back).status_code, is_in(other, cast)) == (403, False)
    assert [client.get(back).status_code for _try in range(2)] == [302, 403]


def test_cancelling_there_leads_back_to_signing_in(provider, client):
    assert client.get(provider.way_back(client, {"action": "deny"}))["Location"] == "/sign-in"


def test_the_log_names_what_is_wrong(user, provider, configure, client, caplog):
    configure(provider.given | {"CLIENT_SECRET": "marker-wrong"})
    assert provider.visit(client, provider.person(user.email)).status_code == 503
    configure(provider.given | {"ISSUER": f"http://127.0.0.1:{free_port()}"})
    assert client.post("/oidc/start").status_code == 503

    wrong_secret, away = (each.message for each in caplog.records if each.name == "accounts.oidc")
    assert "invalid_client" in wrong_secret
    assert "marker" not in wrong_secret
    assert "Check SECONDED_OIDC_ISSUER" in away


def test_each_issuer_has_subjects_of_its_own_however_it_is_spelled():
    def id_of(issuer):
        return settings_from({"ISSUER": issuer, "CLIENT_ID": "i", "CLIENT_SECRET": "s"})["SECONDED_OIDC"]["id"]

    assert id_of("https://a.example") == id_of(" https://a.example/.well-known/openid-configuration ")
    assert id_of("https://a.example") == id_of("https://a.example/") != id_of("https://b.example")


@pytest.mark.parametrize(
    ("given", "error"),
    [
        ({"CLIENT_SECRET": " "}, "set SECONDED_OIDC_CLIENT_SECRET too"),
        ({"ISSUER": "id.example.com"}, "SECONDED_OIDC_ISSUER is malformed"),
        ({"ISSUER": "https://id.example.com:port"}, "SECONDED_OIDC_ISSUER is malformed"),
        ({"ISSUER": "http://id.example.com"}, "must start with https://"),
        ({"SECRET": "s"}, "SECONDED_OIDC_SECRET is not a setting"),
    ],
)
def test_a_bad_setting_is_named(given, error):
    with pytest.raises(StartupError, match=error):
        settings_from({"ISSUER": "https://id.example.com", "CLIENT_ID": "i", "CLIENT_SECRET": "s"} | given)
