import gc
import shutil
from copy import deepcopy
from datetime import timedelta

import pytest
from django.conf import settings
from django.db import connection
from django.utils import timezone, translation

from governance import tenancy
from governance.snapshots import ledger_files
from governance.tenancy import workspace_scope
from inference.model_files.catalogue import ENTAILMENT_MODEL
from inference.model_files.prepare import prepare
from seconded.embedded import services
from seconded.instance import Instance
from tests import lock_watch
from tests.cast import Cast
from tests.seconded.databases import Template
from tests.stack import with_room

# The tests of each share servers or take long. So each stays on one worker, and they go first, longest first, which
# leaves quick tests to even out the end.
GROUPS = {
    "live": lambda item: "live" in item.fixturenames and item.nodeid.startswith("tests/seconded/"),
    "client": lambda item: "instance" in item.fixturenames and item.nodeid.startswith("tests/client/"),
    "browser": lambda item: item.nodeid.startswith("tests/browser/"),
    "pages": lambda item: item.nodeid.startswith("tests/pages/test_every_page.py"),
    "matrix": lambda item: item.nodeid.startswith("tests/promises/test_matrix.py"),
    "records": lambda item: item.nodeid.startswith("tests/promises/test_records.py"),
    "guards": lambda item: item.nodeid.endswith("test_removing_a_few_guards_fails_their_tests"),
    "forms": lambda item: item.nodeid.startswith("tests/forms/test_every_form.py"),
    "patches": lambda item: item.nodeid.startswith("tests/governance/test_if_match.py::TestEveryRoute"),
    "schema": lambda item: item.nodeid.startswith("tests/promises/test_schema.py"),
    "external": lambda item: item.nodeid.startswith("tests/seconded/test_external_servers.py"),
    "machine": lambda item: item.nodeid.startswith("tests/promises/test_machine.py"),
    "round_trip": lambda item: item.nodeid.endswith("test_the_content_is_equal"),
    "services": lambda item: item.nodeid.startswith("tests/seconded/test_services.py"),
    "scheduled": lambda item: item.nodeid.startswith("tests/seconded/test_scheduled.py"),
    "bucket": lambda item: item.nodeid.startswith("tests/governance/snapshots/test_bucket.py"),
    "disk": lambda item: item.nodeid.startswith("tests/seconded/test_full_disk.py"),
    "chunked": lambda item: item.nodeid.startswith("tests/seconded/test_chunked.py"),
    "pools": lambda item: item.nodeid.startswith("tests/seconded/test_workers.py"),
    "worker": lambda item: item.nodeid.startswith("tests/reviews/test_live_worker.py"),
}


@pytest.hookimpl(wrapper=True)
def pytest_collection_modifyitems(items):
    grouped = {}
    for name, belongs in GROUPS.items():
        for item in filter(belongs, items):
            item.add_marker(pytest.mark.xdist_group(name))
            grouped[item] = len(grouped)
    yield  # xdist reads the marks, and pytest-django puts the tests in an order of its own.
    items.sort(key=lambda item: grouped.get(item, len(grouped)))


def pytest_collection_finish():
    # Or a tenth of the run goes to searching the same imported modules for garbage.
    gc.freeze()
    gc.set_threshold(50_000)


def pytest_runtest_protocol(item, nextitem):
    return with_room(item.config.pluginmanager.get_plugin("runner").pytest_runtest_protocol, item, nextitem)


@pytest.fixture(scope="session")
def template():
    return Template()


@pytest.fixture(scope="session")
def django_db_setup(template):
    """Real Postgres, under the plain role that the product uses, real Valkey and the real models."""
    prepare(settings.SECONDED_MODELS, print)
    prepare(settings.SECONDED_MODELS, print, ENTAILMENT_MODEL)
    instance = Instance.from_environment()
    template.copy_to(instance.home)
    with services(instance):
        yield
        ledger_files.flush()
        connection.close()
        connection.close_pool()


@pytest.fixture(autouse=True)
def in_english():
    with translation.override("en"):
        yield


@pytest.fixture(scope="session")
def troupes(django_db_setup, django_db_blocker):
    """Two casts, committed once. Tests get copies, and what they do to them is rolled back."""
    with django_db_blocker.unblock():
        return Cast.assemble(), Cast.assemble()


@pytest.fixture
def cast(troupes, db):
    """The test runs inside their workspace, and is rolled back."""
    cast = deepcopy(troupes[0])
    with workspace_scope(cast.workspace.pk), connection.execute_wrapper(lock_watch.watch):
        tenancy._transaction.set(None)  # Each request or action then ends as its own transaction would.
        yield cast
    # No rollback reaches the store, and a later test's restore would apply the ledger that is in it.
    for troupe in troupes:
        shutil.rmtree(settings.SECONDED_HOME / "snapshots" / str(troupe.workspace.pk), ignore_errors=True)


@pytest.fixture
def strangers(troupes, cast):
    """The same cast in another workspace."""
    return deepcopy(troupes[1])


@pytest.fixture
def committed(django_db_setup, django_db_blocker):
    """A cast whose writes really commit, for threads and workers. What it leaves behind is sealed from other tests."""
    with django_db_blocker.unblock():
        yield Cast.assemble()
        ledger_files.flush()


@pytest.fixture
def no_embedder(settings):
    settings.SECONDED_EMBEDDER = "off"


@pytest.fixture
def lists_only(settings):
    settings.SECONDED_ENTAILMENT = False


@pytest.fixture
def later(time_machine):
    return lambda **span: time_machine.move_to(timezone.now() + timedelta(**span))


@pytest.fixture
def admin(cast):
    return cast.admin


@pytest.fixture
def reviewer(cast):
    return cast.reviewer


@pytest.fixture
def author(cast):
    return cast.author


@pytest.fixture
def agent(cast):
    return cast.agent


@pytest.fixture
def colleague(cast):
    return cast.colleague


@pytest.fixture
def colleagues_agent(cast):
    return cast.colleagues_agent


@pytest.fixture
def submitted(author):
    return author.propose(title="Snapshots", body="Take a snapshot before a schema change.")
