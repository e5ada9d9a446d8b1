"""Installed, not cloned: the server from its wheel, and the client from its own."""

import json
import re
import subprocess
import zipfile

import httpx2

from tests.seconded.installing import ROOT, SOURCES, install

IMPORT_EVERYTHING = """
import django, importlib, pkgutil, sys
django.setup()
for name in sys.argv[1:]:
    for module in pkgutil.walk_packages(importlib.import_module(name).__path__, f"{name}."):
        importlib.import_module(module.name)
"""


def test_the_wheel_has_every_file_of_the_source_and_no_other(live):
    [wheel] = live.home.parent.glob("dist/*.whl")
    places = {name: name for name in SOURCES} | {
        "templates": "seconded/templates",
        "client/seconded_client": "seconded_client",
    }

    assert {name for name in zipfile.ZipFile(wheel).namelist() if ".dist-info/" not in name} == {
        f"{place}/{path.relative_to(ROOT / folder)}"
        for folder, place in places.items()
        for path in (ROOT / folder).rglob("*")
        if path.is_file() and "__pycache__" not in path.parts
    }


def test_the_wheel_declares_all_that_it_imports(live):
    python = live.command[0].with_name("python")
    environment = live.environment | {"DJANGO_SETTINGS_MODULE": "seconded.settings"}

    subprocess.run([python, "-P", "-c", IMPORT_EVERYTHING, *SOURCES, "seconded_client"], env=environment, check=True)


def test_the_demo_opens_in_chinese_with_its_styles_and_scripts(live):
    link = next(line.split()[-1] for line in live.lines if "Reviewer" in line)
    with httpx2.Client(
        base_url=live.url, headers={"Accept-Language": "zh-CN"}, follow_redirects=True, timeout=60, trust_env=False
    ) as browser:
        browser.get(link)
        browser.post(link, data={"csrfmiddlewaretoken": browser.cookies["seconded_csrf"]})
        queue = browser.get("/w/demo/promotions").raise_for_status().text
        files = re.findall(r'"(/static/.+?)"', queue + browser.get("/api/docs").text)

        assert "Clearing a lock pile-up" in queue
        assert "签署" in queue
        assert {".css", ".js"} <= {re.search(r"\.\w+$", each)[0] for each in files}
        assert {browser.get(each).status_code for each in files} == {200}


def test_the_client_alone_does_the_main_job(live, tmp_path):
    programs = install(ROOT / "client", tmp_path)
    assert not list(programs.glob("django*"))

    def shell_of(name, agent=None):
        key = live.operator("key", "create", "demo", f"{name}@demo.example", *(["--agent", agent] if agent else []))
        environment = live.environment | {"SECONDED_KEY": key}
        return lambda *arguments: json.loads(
            subprocess.check_output([programs / "seconded", *arguments, "--json"], env=environment, cwd=tmp_path)
        )

    owner, reviewer, colleagues_agent = shell_of("operator"), shell_of("reviewer"), shell_of("developer", "coder")

    memory = owner("remember", "Oil the kiln's door in March.", "--applies-when", "env=prod")
    promotion = owner("promotion", "create", memory["id"], "--title", "Kiln door")["id"]
    owner("promotion", "submit", promotion, "--revision", "1")
    owner("promotion", "sign-off", promotion, "--yes")
    assert colleagues_agent("recall", "kiln door")["items"] == []
    entry = reviewer("promotion", "sign-off", promotion, "--yes")["entry"]

    [item] = colleagues_agent("recall", "kiln door", "--context", "env=prod")["items"]
    assert (item["id"], item["applies_when"]) == (entry, ["env=prod"])
