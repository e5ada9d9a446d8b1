import httpx2
import pytest

from tests.seconded.installing import ROOT, install
from tests.seconded.operator import operator_of
from tests.seconded.running import Server


@pytest.fixture
def server(tmp_path):
    """Not yet started. It goes without the model, which these tests have no use for."""
    server = Server(tmp_path, environment={"SECONDED_EMBEDDER": "off"})
    yield server
    server.stop()


@pytest.fixture(scope="package")
def live(template, tmp_path_factory):
    """`seconded up --demo`, installed from the wheel, and started from a shell that is set up for other systems.

    Its stories run in order, and the last one stops it.
    """
    folder = tmp_path_factory.mktemp("live")
    foreign = {"CELERY_BROKER_URL": "memory://", "PGSSLMODE": "nonsense", "DJANGO_SETTINGS_MODULE": "shop"}
    server = Server(folder, demo=True, environment={"SECONDED_EMBEDDER": "off", **foreign})
    server.command = [install(ROOT, folder) / "seconded"]
    template.copy_to(server.home, durable=True)
    try:
        server.start()
        with operator_of(server) as server.operator, httpx2.Client(timeout=60, trust_env=False) as server.http:
            yield server
    finally:
        server.stop()
