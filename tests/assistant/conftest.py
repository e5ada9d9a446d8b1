from ipaddress import ip_network

import pytest

from inference.language_model import LanguageModel
from tests.assistant.stage import LOG_TOOL, RUNBOOK, TICKET_TOOL, Script, tool_server


@pytest.fixture(autouse=True)
def on_loopback(settings, no_embedder):
    settings.SECONDED_PRIVATE_NETWORKS = [ip_network("127.0.0.1/32")]


@pytest.fixture
def model(settings):
    with Script() as script:
        settings.SECONDED_LANGUAGE_MODEL = LanguageModel(script.url, "scripted")
        yield script


@pytest.fixture
def runbook(cast):
    return cast.publish(RUNBOOK, title="Order service timeouts", kind="procedure")


@pytest.fixture
def desk(admin):
    with tool_server('{"ticket": "OPS-17"}') as server:
        server.tool = f"/tools/{admin.post('/tools', **TICKET_TOOL, url=server.url)['id']}"
        yield server


@pytest.fixture
def logs(admin):
    with tool_server("212 timeouts in the last hour") as server:
        server.tool = f"/tools/{admin.post('/tools', **LOG_TOOL, url=server.url)['id']}"
        yield server
