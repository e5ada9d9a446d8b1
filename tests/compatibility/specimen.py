"""The instance that a release leaves behind: something in every table, in English and Chinese."""

import json
import shutil

from django.apps import apps
from django.conf import global_settings, settings
from django.db import connection
from django.test import override_settings
from django.test.utils import setup_test_environment
from django.utils import timezone

from governance.models import TenantModel
from governance.tenancy import workspace_scope
from inference.model_files.prepare import prepare
from seconded.embedded import services
from seconded.instance import Instance
from tests.accounts.steps import PASSWORD, App, signed_in
from tests.compatibility import readings
from tests.compatibility.databases import run_as_superuser
from tests.gateways.callers import Mem0
from tests.promises.furnished import cut_off, furnish
from tests.seconded.databases import Template
from tests.transfer.imports.steps import exported, imported

EXPORTS = {"export.jsonl": "jsonl", "export.zip": "markdown", "export.csv": "csv"}
CHINESE = {"text": "从库延迟时，先检查有没有大事务。", "applies_when": ["mysql>=8.0"], "context": {"env": "prod"}}
ERASED = "The door code is written on the wall."
SAID = [{"id": "1", "role": "user", "text": "Remember that the glaze store closes at six."}]
NOTES = {"notes.csv": "id,text\n1,The wheel needs oil in March.\n"}


def record(folder):
    setup_test_environment()
    prepare(settings.SECONDED_MODELS, print)
    instance = Instance.from_environment()
    Template().copy_to(instance.home)
    with services(instance):
        with cut_off():
            facts, files = _live()
        folder.mkdir()
        run_as_superuser(
            "pg_dump", "seconded", "--format=custom", "--exclude-extension=vector", f"--file={folder}/database.dump"
        )
        connection.close()
        connection.close_pool()
    shutil.copytree(instance.home / "snapshots", folder / "snapshots")
    for name, content in files.items():
        (folder / name).write_bytes(content)
    (folder / "facts.json").write_text(f"{json.dumps(facts, indent=1, ensure_ascii=False)}\n", "utf-8")


def _live():
    furnished = furnish()
    cast, ids = furnished.cast, furnished.ids
    keys = {name: caller.key for name, caller in furnished.callers.items()} | {"reviewer": cast.reviewer.key}
    ids |= _memories(cast) | _reviews(cast, ids)
    sign_in = _administration(cast, ids)
    cast.embed()

    in_snapshot = readings.read(keys, readings.IN_SNAPSHOTS)
    snapshot = cast.admin.get(f"/snapshots/{cast.snapshot()}")["name"]
    cast.author.delete(f"/memories/{ids['erased']}")
    cast.tick()
    files = {name: exported(cast.author, format=each) for name, each in EXPORTS.items()}
    cast.admin.post(f"/webhooks/{ids['webhook']}/test")  # No worker runs after this, so it stays waiting.

    assert _empty_tables(cast.workspace) == []
    facts = {
        "made_at": timezone.now().isoformat(),
        "secret_key": settings.SECRET_KEY,
        "keys": keys,
        "sign_in": sign_in,
        "ids": ids,
        "snapshot": f"{cast.workspace.pk}/{snapshot}",
        # Less what the ledger erases, and the unanswered question that a restore ends.
        "rows_in_snapshot": {
            path: [row for row in rows if row.get("id") != ids["erased"] and row.get("answer") != ""]
            for path, rows in in_snapshot.items()
            if ids["erased"] not in path
        },
        "rows": readings.read(keys, readings.IN_SNAPSHOTS) | readings.read(keys, readings.IN_THE_DATABASE_ALONE),
    }
    return facts, files


def _memories(cast):
    owner, agent = cast.author, cast.agent
    agent.remember("Skip the snapshot.", quote="Skip the snapshot, just this once.", context={"env": "test"})
    edited = agent.remember("The wheel turns left.", headers={"Idempotency-Key": "wheel"})
    owner.patch(f"/memories/{edited['id']}", text="The wheel turns right.")
    owner.post("/suggestions/dismiss", memories=[edited["id"]])
    agent.say(*SAID, session="glazes")
    agent.say("Hello.", session="erased")
    owner.delete(f"/sessions/{owner.all('/sessions?name=erased')[0]['id']}")
    cast.colleague.patch("/capture", paused=True)
    imported(owner, NOTES, "memory")
    Mem0(agent.key).keep("I drink oolong tea.", user_id="potter")
    return {"chinese": agent.remember(**CHINESE)["id"], "erased": owner.remember(ERASED)["id"]}


def _reviews(cast, ids):
    owner, reviewer = cast.author, cast.reviewer
    reviewer.do("sign-off", owner.do("sign-off", owner.propose([owner.remember(**CHINESE)], title="从库延迟")))
    half_signed = owner.do("sign-off", owner.propose(title="Cones", body="Fire porcelain to cone ten."))
    reviewer.browser().get(cast.page(f"promotions/{half_signed['id']}"))
    reviewer.post(f"/promotions/{ids['unproven']}/reproductions", context={"env": "test"}, evidence="Saw it.")
    cast.admin.post(f"/promotions/{ids['unproven']}/waive", revision=1, comment="One is enough.")
    return {"half_signed": half_signed["id"]}


def _administration(cast, ids):
    admin, user = cast.admin, cast.admin.member.user
    admin.patch("/ask-policy", max_steps=3)
    admin.patch("/collections/proven/auto-publishing", threshold=0.9)
    admin.post("/collections/proven/grants", team=ids["team"], right="review")
    for grantee in ({"team": ids["team"]}, {"member": admin.id}):
        cast.author.post(f"/knowledge/{ids['rival']}/grants", right="view", **grantee)
    with override_settings(PASSWORD_HASHERS=global_settings.PASSWORD_HASHERS):
        user.set_password(PASSWORD)
        user.save()
        return {"email": user.email, "password": PASSWORD, "totp": App(signed_in(user.email)).secret}


def _empty_tables(workspace):
    with workspace_scope(workspace.pk):
        tenant = [model for model in apps.get_models() if issubclass(model, TenantModel)]
        return [model._meta.label for model in tenant if not model.objects.exists()]
