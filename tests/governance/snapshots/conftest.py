import pytest

from seconded.env import snapshot_storage


@pytest.fixture(autouse=True)
def store(settings, tmp_path, no_embedder, monkeypatch):
    """The folder that holds this test's snapshots."""
    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")
    settings.STORAGES = {**settings.STORAGES, "snapshots": snapshot_storage({}, tmp_path)}
    return tmp_path / "snapshots"
