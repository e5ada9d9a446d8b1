"""A real S3-compatible server on loopback, from conda-forge, behind a relay that can hang up."""

import asyncio
import fcntl
import json
import socket
import socketserver
import subprocess
from contextlib import contextmanager, suppress
from threading import Thread

import boto3
import rattler
from botocore.config import Config
from botocore.exceptions import BotoCoreError, ClientError

from seconded.embedded.conda import TIMEOUT, locked_record
from seconded.instance import Instance
from tests.seconded.running import eventually, free_port

BUILD = "9267bfd6eaa3b3c0fd8278f28cca98b8f63c8593b1ab02b309aad26043445288 linux-64/seaweedfs-4.18-hfc2019e_0.conda"
KEY_ID, SECRET, BUCKET = "test-key", "test-secret", "snapshots"


def program():
    prefix = Instance.from_environment().cache / "tests" / BUILD[:12]
    prefix.parent.mkdir(parents=True, exist_ok=True)
    with prefix.with_suffix(".lock").open("a") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (prefix / "installed").exists():
            options = {"cache_dir": prefix / "downloads", "client": rattler.Client(timeout=TIMEOUT)}
            asyncio.run(rattler.install([locked_record(BUILD)], prefix, show_progress=False, **options))
            (prefix / "installed").touch()
    return prefix / "bin/weed"


@contextmanager
def seaweed(folder):
    """Yields its port, and a client of its own."""
    identity = {"name": "test", "credentials": [{"accessKey": KEY_ID, "secretKey": SECRET}], "actions": ["Admin"]}
    (folder / "s3.json").write_text(json.dumps({"identities": [identity]}))
    ports = {
        f"{part}.port{kind}": free_port() for part in ("master", "volume", "filer", "s3") for kind in ("", ".grpc")
    }
    command = [program(), "server", "-s3", f"-dir={folder}", f"-s3.config={folder}/s3.json", "-s3.port.iceberg=0"]
    command += ["-ip=127.0.0.1", "-ip.bind=127.0.0.1", "-master.telemetry=false", "-master.peers=none"]
    command += ["-volume.minFreeSpace=0", "-master.volumeSizeLimitMB=64", "-volume.max=32"]
    command += [f"-{name}={port}" for name, port in ports.items()]
    client = boto3.client(
        "s3",
        endpoint_url=f"http://127.0.0.1:{ports['s3.port']}",
        aws_access_key_id=KEY_ID,
        aws_secret_access_key=SECRET,
        region_name="us-east-1",
        config=Config(retries={"total_max_attempts": 1}, proxies={}, request_checksum_calculation="when_required"),
    )

    def takes_a_file():
        with suppress(BotoCoreError, ClientError):
            with suppress(ClientError):
                client.create_bucket(Bucket=BUCKET)
            return client.put_object(Bucket=BUCKET, Key="ready", Body=b"yes")

    with (folder / "log").open("w") as log, subprocess.Popen(command, cwd=folder, stdout=log, stderr=log) as process:
        try:
            eventually(lambda: takes_a_file() or process.poll() is not None, seconds=120)
            assert process.poll() is None, (folder / "log").read_text()[-2000:]
            yield ports["s3.port"], client
        finally:
            process.kill()


class Relay(socketserver.ThreadingTCPServer):
    """Passes bytes on until `allowance` of them have gone to the server, and from then on hangs up."""

    daemon_threads = True
    allowance = float("inf")

    def __init__(self, port):
        super().__init__(("127.0.0.1", 0), None)
        self.port, self.url = port, f"http://127.0.0.1:{self.server_address[1]}"
        Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def finish_request(self, client, address):
        def answer():
            with suppress(OSError):
                while data := server.recv(65536):
                    client.sendall(data)

        with socket.create_connection(("127.0.0.1", self.port)) as server, suppress(OSError):
            Thread(target=answer, daemon=True).start()
            while self.allowance > 0 and (data := client.recv(65536)):
                self.allowance -= len(data)
                server.sendall(data)
            server.shutdown(socket.SHUT_RDWR)
