import httpx2
import pytest

from tests.browser.chromium import launched
from tests.browser.live import workspace_with
from tests.seconded.operator import operator_of
from tests.seconded.running import running


@pytest.fixture(scope="package")
def server():
    with (
        running() as server,
        operator_of(server) as operator,
        httpx2.Client(timeout=60, trust_env=False) as http,
    ):
        server.operator, server.http = operator, http
        server.set_up_link = server.lines[-1].strip()
        yield server


@pytest.fixture(scope="module")
def chromium():
    """Not for the whole session: Playwright keeps an event loop running, and Django refuses queries inside one."""
    with launched() as browser:
        yield browser


@pytest.fixture(autouse=True)
def pages_closed(chromium):
    yield
    for context in chromium.contexts:
        context.close()


@pytest.fixture(scope="module")
def people(server):
    return workspace_with(server, owner="member", colleague="member", reviewer="reviewer", admin="admin")
