from uuid import uuid4

import pytest

from tests.accounts.steps import PASSWORD
from tests.mailbox import mail_server


@pytest.fixture(autouse=True)
def fresh_counts(settings):
    """Real Valkey, in a corner that no other test's attempts are counted in."""
    settings.CACHES = {"default": settings.CACHES["default"] | {"KEY_PREFIX": uuid4().hex}}


@pytest.fixture(autouse=True)
def pauses(monkeypatch):
    asked = []
    monkeypatch.setattr("accounts.views.passwords.sleep", asked.append)
    return asked


@pytest.fixture
def stop_redis(settings, tmp_path):
    def stop():
        settings.CACHES = {"default": settings.CACHES["default"] | {"LOCATION": f"unix://{tmp_path}/gone"}}

    return stop


@pytest.fixture
def mailbox(settings):
    with mail_server(settings) as mailbox:
        yield mailbox


@pytest.fixture
def user(author):
    """The author, with a password."""
    author.member.user.set_password(PASSWORD)
    author.member.user.save()
    return author.member.user
