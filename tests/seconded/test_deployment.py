"""The settings of a site behind a proxy with TLS."""

import subprocess
import sys
from pathlib import Path

import pytest

from seconded import env
from seconded.instance import StartupError

ROOT = Path(__file__).parents[2]
VISITS = """
from django.core.management import call_command
from django.test import Client

call_command("check", "--deploy", "--fail-level=WARNING")
visitor = Client(headers={"Host": "seconded.example.com"})
page = visitor.get("/api/docs", headers={"X-Forwarded-Proto": "https"})
print(page.status_code, page["Strict-Transport-Security"])
print(visitor.get("/api/docs")["Location"])
print([Client(headers={"Host": "127.0.0.1"}).get(path).status_code for path in ("/healthz", "/api/v1/me", "/mcp")])
"""


def test_an_https_site_passes_djangos_checks_and_sends_only_browsers_to_the_proxy(server):
    environment = server.environment | {"SECONDED_PUBLIC_URL": "https://seconded.example.com"}
    command = [sys.executable, ROOT / "manage.py", "shell", "--no-imports", "-c", VISITS]

    checks, page, redirect, programs = subprocess.check_output(command, env=environment, text=True).splitlines()

    assert checks.startswith("System check identified no issues")
    assert page == "200 max-age=31536000; includeSubDomains"
    assert redirect == "https://seconded.example.com/api/docs"
    assert programs == "[200, 401, 401]"


@pytest.mark.parametrize("weak", ["hunter2", "a" * 64])
def test_a_weak_secret_is_refused_without_being_repeated(weak):
    with pytest.raises(StartupError, match="SECONDED_SECRET_KEY is too easy to guess") as raised:
        env.secret({"SECONDED_SECRET_KEY": weak}, "SECONDED_SECRET_KEY", length=50)

    assert weak not in str(raised.value)


def test_a_cap_is_read_as_people_write_numbers():
    given = {"SECONDED_MAX_WRITES_PER_DAY": " 1,000,000 ", "SECONDED_MAX_REQUESTS_PER_MINUTE": ""}

    assert env.limit_caps(given) == {"writes_per_day": 1_000_000}
    for wrong in ("0", "-5", "10k", "1.5"):
        with pytest.raises(StartupError, match="SECONDED_MAX_WRITES_PER_DAY is malformed"):
            env.limit_caps({"SECONDED_MAX_WRITES_PER_DAY": wrong})
