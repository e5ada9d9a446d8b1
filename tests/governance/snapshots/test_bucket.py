import random
from base64 import b64encode
from uuid import uuid4

import pytest

from governance.snapshots import bucket
from memory.models import Memory
from seconded.env import snapshot_storage
from tests.cast import run_jobs
from tests.governance.snapshots.files import flipped
from tests.governance.snapshots.seaweed import BUCKET, KEY_ID, SECRET, Relay, seaweed


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with seaweed(tmp_path_factory.mktemp("s3")) as started:
        yield started


@pytest.fixture
def s3(server, settings, tmp_path):
    port, client = server
    with Relay(port) as relay:
        folder = uuid4().hex

        def use(secret=SECRET):
            environment = {"SECONDED_SNAPSHOTS": f"s3://{BUCKET}/{folder}", "SECONDED_S3_ENDPOINT": relay.url}
            environment |= {"SECONDED_S3_KEY_ID": KEY_ID, "SECONDED_S3_SECRET": secret}
            settings.STORAGES = {**settings.STORAGES, "snapshots": snapshot_storage(environment, tmp_path)}

        def archives():
            listed = client.list_objects_v2(Bucket=BUCKET, Prefix=folder).get("Contents", [])
            return [each["Key"] for each in listed if each["Key"].endswith(".zip")]

        use()
        relay.client, relay.use, relay.archives = client, use, archives
        yield relay
        relay.shutdown()


def test_a_snapshot_goes_to_the_bucket_comes_back_and_is_pruned(cast, admin, author, s3):
    admin.patch("/upkeep-policy", snapshots_kept=1, snapshot_weeks=0)
    memory = author.remember("kiln listens on 7412")
    snapshot = cast.snapshot()
    author.patch(f"/memories/{memory['id']}", text="Something else.")

    assert cast.restore(snapshot) == {"memories_changed": 1}

    assert len(s3.archives()) == 2
    cast.snapshot()
    assert [key.rpartition("/")[2] for key in s3.archives()] == [admin.get("/snapshots/latest")["name"]]


def test_one_flipped_byte_in_the_bucket_is_found(cast, s3):
    cast.snapshot()
    [key] = s3.archives()
    data = s3.client.get_object(Bucket=BUCKET, Key=key)["Body"].read()
    s3.client.put_object(Bucket=BUCKET, Key=key, Body=flipped(data, len(data) // 2))

    assert "does not match its checksum" in cast.job("/snapshots/latest/verify", "failed")["error"]


@pytest.mark.parametrize("size", [200_000, bucket.PART + 500_000], ids=["one part", "several parts"])
def test_a_store_that_goes_away_in_mid_upload_costs_nothing_but_time(cast, admin, author, agent, s3, later, size):
    first = cast.snapshot()
    author.remember("A long one.")
    Memory.objects.update(quote=b64encode(random.Random(1).randbytes(size)).decode())
    s3.allowance = size - 100_000

    job = cast.job("/snapshots", "queued")

    assert s3.allowance <= 0
    assert "snapshot store failed" in job["error"]
    assert ([each["id"] for each in admin.all("/snapshots")], len(s3.archives())) == ([first], 1)
    assert agent.found(agent.remember("written meanwhile")["text"])

    s3.allowance = float("inf")
    later(seconds=10)
    run_jobs(cast.workspace)
    assert [each["status"] for each in admin.all("/snapshots")] == ["verified"] * 2
    assert len(s3.archives()) == 2


def test_a_wrong_secret_is_the_stores_failure_and_not_the_snapshots(cast, admin, s3):
    cast.snapshot()
    s3.use(secret="wrong")

    assert "snapshot store failed" in cast.job("/snapshots/latest/verify", "queued")["error"]
    assert admin.get("/snapshots/latest")["status"] == "verified"
