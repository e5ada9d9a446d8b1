from datetime import timedelta

from django.utils import timezone

from memory import unrecognised_names
from memory.models import UnrecognisedName

NAMES = "/workspace/unrecognised-names"


def on(*hosts):
    return {f"@ran.{number}.host": f"ssh {host}" for number, host in enumerate(hosts)}


def work_on(caller, *hosts):
    caller.post("/events", session="s", context=on(*hosts), events=[{"role": "user", "text": "Look."}])


def test_an_admin_sees_a_name_until_a_pattern_knows_it(cast, admin, author):
    work_on(author, "pg-prod", "kiln-7", "ann@blue")
    work_on(author, "kiln-7")

    today = timezone.localdate(timezone=cast.workspace.zone).isoformat()
    assert admin.get(NAMES)["names"] == [
        {"name": "kiln-7", "count": 2, "last_seen": today},
        {"name": "*@blue", "count": 1, "last_seen": today},
    ]
    assert "kiln-7" in admin.browser().get(cast.page("policy")).text
    author.get(NAMES, expect=403)

    admin.patch("/workspace", environments={"KILN-?": "prod"})

    assert [each["name"] for each in admin.get(NAMES)["names"]] == ["*@blue"]
    pack = author.post("/recall", query="glaze", context=on("kiln-7"), expect=200)
    assert (pack["context"], pack["context_source"]) == ({"env": "prod", "instance": "kiln-7"}, "ssh kiln-7")
    assert "Context:" not in pack["text"]


def test_a_regular_expression_is_refused(admin):
    refusal = admin.patch("/workspace", environments={"^prod-(eu|us)$": "prod"}, expect=400)

    assert "is not a pattern" in refusal["detail"]


def test_nothing_is_noted_by_a_recall_or_while_capture_is_paused(admin, author):
    author.post("/recall", query="glaze", context=on("kiln-7"), expect=200)
    author.patch("/capture", paused=True)
    work_on(author, "kiln-7")

    assert admin.get(NAMES)["names"] == []


def test_names_are_few_and_old_ones_are_swept(cast, admin, author, monkeypatch):
    monkeypatch.setattr(unrecognised_names, "MAX_NAMES", 2)
    work_on(author, "one", "two")
    work_on(author, "one", "two", "three")
    assert [each["name"] for each in admin.get(NAMES)["names"]] == ["one", "two"]

    UnrecognisedName.objects.filter(name="one").update(last_seen=timezone.localdate() - timedelta(days=32))
    cast.sweep()

    assert [each["name"] for each in admin.get(NAMES)["names"]] == ["two"]
