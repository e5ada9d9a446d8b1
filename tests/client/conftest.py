"""One real server for all these stories, and for each, a workspace of its own."""

import tempfile
import threading
from functools import cache
from pathlib import Path
from unittest.mock import patch
from uuid import uuid4

import httpcore2
import pytest

from seconded_client import Client
from tests.client.canned import Canned
from tests.client.shell import Shell
from tests.seconded.operator import operator_of
from tests.seconded.running import running

ROOT = Path(__file__).parents[2]
ROLES = {"admin": "admin", "reviewer": "reviewer", "author": "member"}


# Not for the whole session: the scheduler would go on visiting every one of these workspaces.
@pytest.fixture(scope="package")
def instance(template):
    with running(environment={"SECONDED_EMBEDDER": "off"}, template=template) as server:
        yield server


@pytest.fixture(scope="package")
def operator(instance):
    with operator_of(instance) as operator:
        yield operator


@pytest.fixture(scope="session", autouse=True)
def certificates_read_once():
    """Each command makes an HTTP client, and reading the system's certificates would be half of its time."""
    with patch.object(httpcore2, "default_ssl_context", cache(httpcore2.default_ssl_context)):
        yield


@pytest.fixture
def stranger(tmp_path, monkeypatch):
    """A shell with no settings and no saved login."""
    for name in ("SECONDED_URL", "SECONDED_KEY", "SECONDED_CONTEXT", "EDITOR", "VISUAL"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "config"))
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))
    # Inside the checkout, its name would join every context.
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    return Shell()


@pytest.fixture
def shells(request, instance, operator, stranger):
    """Only for those who have a part in the story. One with no review in it has the author alone."""
    slug, shells = f"w{uuid4().hex}", {}
    operator("workspace", "create", slug)
    has_team = not {"admin", "reviewer", "submitted"}.isdisjoint(request.fixturenames)
    for name in ROLES if has_team else ["author"]:
        operator("member", "add", slug, f"{name}@example.com", "--role", ROLES[name], "--name", name.title())
        if name in request.fixturenames:
            key = operator("key", "create", slug, f"{name}@example.com")
            shells[name] = stranger.given(SECONDED_URL=instance.url, SECONDED_KEY=key)
    return shells


@pytest.fixture
def admin(shells):
    return shells["admin"]


@pytest.fixture
def reviewer(shells):
    return shells["reviewer"]


@pytest.fixture
def author(shells):
    return shells["author"]


@pytest.fixture
def agent(author):
    return author.given(SECONDED_KEY=author("key", "create", "--agent", "coder").stdout.strip())


@pytest.fixture
def submitted(author):
    """Submits a typed text as the author, and returns the promotion's id."""

    def submit(*options, title="Snapshots", body="Take a snapshot before a migration."):
        draft = author.json("promotion", "create", "--title", title, "--body", body, *options)
        author("promotion", "submit", draft["id"], "--revision", 1)
        return draft["id"]

    return submit


@pytest.fixture
def publish(author, reviewer):
    """Signs a promotion twice, and returns its entry's id. A batch is quickest: its answer describes no promotion."""

    def sign(prefix):
        [row] = [row for row in reviewer.rows("promotion", "list") if row["id"].startswith(prefix)]
        batch = {"promotions": [{"id": row["id"], "revision": row["revision"]}]}
        for signer in (author, reviewer):
            with Client(signer.url, signer.key) as client:
                [result] = client.post("/promotions/sign-off", batch)["results"]
            assert result["signed"], result
        return result["entry"]

    return sign


@pytest.fixture
def canned():
    with Canned() as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def caller(stranger, canned):
    """A shell that calls the canned server."""
    return stranger.given(SECONDED_URL=canned.url, SECONDED_KEY="any-key")
