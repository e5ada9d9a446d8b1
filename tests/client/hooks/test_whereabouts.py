"""From commands to a context: the laptop's half and the server's, with nothing between them."""

import json

import pytest

from governance.actions.workspaces import DEFAULT_ALIASES
from governance.models import Workspace
from governance.whereabouts import locate
from seconded_client.hooks.agents import call_from
from seconded_client.hooks.trail import Trail
from seconded_client.hooks.whereabouts import context_for
from seconded_client.mcp.hooked_session import moves_for
from seconded_client.moves import moves_in
from tests.client.hooks.laptop import Laptop

WORKSPACE = Workspace(aliases=DEFAULT_ALIASES, environments={"*.eu.internal": "prod", "prod-sandbox*": "dev"})
STAGING, PROD = "kubectl config use-context staging", "kubectl config use-context prod-eu"
VERSION = ("psql -h pg-stg-1 -c 'select version()'", " PostgreSQL 16.2 on x86_64-pc-linux-gnu")


def failed(command, output=""):
    return command, output, True


def sent_after(*commands):
    saved = {}
    for each in commands:
        command, output, is_error = (each, "", False) if isinstance(each, str) else (*each, False)[:3]
        Trail(saved).start("use", command)
        saved = json.loads(json.dumps(saved))
        Trail(saved).end("use", output, failed=is_error)
    return Trail(saved).as_context()


def after(*commands, **declared):
    return locate(declared | sent_after(*commands), WORKSPACE).context


@pytest.mark.parametrize(
    "command",
    [
        PROD,
        "sudo kubectl --context=prod-eu get pods | head",
        "kubectx prd1",
        "helm upgrade api ./chart --kube-context live",
        "export KUBECONFIG=~/.kube/prod.yaml",
        "ssh -p 22 -i key deploy@web-1.eu.internal uptime",
        "ssh jump 'mysql -hproddb -e status'",
        "psql postgres://app:FAKEpass1@pg-prod:5432/shop",
        "psql 'user=app host=pg-prod dbname=shop'",
        'H=pg-prod; psql -h "$H"',
        "PGHOST=pg-prod pg_dump shop",
        "redis-cli -u rediss://cache.production.example.com info",
        "mongosh mongodb+srv://prod0.example.net/shop",
        "export AWS_PROFILE=acme-prod",
        "aws s3 ls --profile 生产",
        "gcloud config set project shop-prod",
        "az account set --subscription=prod",
        "terraform -chdir=infra workspace select production",
    ],
)
def test_these_move_a_session_to_production(command):
    assert after(command, env="staging")["env"] == "prod"


@pytest.mark.parametrize(
    "command",
    [
        f"echo '{PROD}'",
        "grep -r 'psql -h pg-prod' .",
        "git clone git@prod.example.com:acme/api",
        "ssh -T git@prod.example.com",
        "ssh gitlab.prod.example.com",
        "kubectx -d prod",
        "kubectl exec api -- grep --context prod file",
        "psql --version",
        "<private>psql -h pg-prod</private>",
    ],
)
def test_these_only_mention_it(command):
    assert sent_after(command) == {}


@pytest.mark.parametrize(
    ("name", "env"),
    [
        *[("nonprod", None), ("non-prod-1", None), ("product-db", None), ("db.cluster.local", None)],
        *[("pre-prod", "staging"), ("uat2", "staging"), ("qa", "test"), ("localhost", "dev"), ("127.0.0.1", "dev")],
        *[("prod-test", "prod"), ("dev.eu.internal", "prod"), ("prod-sandbox-2", "dev")],
    ],
)
def test_patterns_come_before_the_words_in_a_name(name, env):
    assert after(f"psql -h {name}").get("env") == env


@pytest.mark.parametrize(
    ("commands", "declared", "env"),
    [
        ([PROD, STAGING], None, "staging"),
        ([PROD, "psql -h pg-stg-1"], None, "prod"),
        ([PROD, "kubectl --context staging get pods"], None, "prod"),
        ([PROD, f"ssh jump {STAGING}"], None, "prod"),
        ([STAGING, "kubectl --context prod get pods"], None, "prod"),
        ([STAGING, "kubectl --context prod get pods", "kubectl get pods"], None, "staging"),
        (["ssh bastion-prod psql -h pg-prod", STAGING], None, "staging"),
        (["export AWS_PROFILE=prod", STAGING], None, "prod"),
        (["export AWS_PROFILE=prod", STAGING, "unset AWS_PROFILE"], None, "staging"),
        ([PROD, failed(STAGING)], None, "prod"),
        ([PROD, (f"{STAGING} || true", 'error: no context exists with the name: "staging"')], None, "prod"),
        ([PROD, failed(f"{STAGING} && false", 'Switched to context "staging".')], None, "staging"),
        (["psql -h pg-prod", failed("psql -h pg-stg")], None, "prod"),
        ([STAGING, failed(f"{PROD} && false")], None, "prod"),
        ([failed(STAGING)], None, None),
        ([failed("kubectx dev")], "staging", "staging"),
        ([STAGING, "kubectx blue"], None, None),
        ([STAGING, "psql -h db7"], None, None),
        ([STAGING, "psql $DATABASE_URL"], None, None),
        ([PROD, "psql -h db7"], None, "prod"),
        ([PROD, "kubectx $NEXT"], None, "prod"),
        ([PROD, ("kubectx -", 'Switched to context "staging".')], None, "staging"),
        (["ssh web-prod psql -h localhost"], None, "prod"),
        ([STAGING], "production", "production"),
        ([STAGING], "dr", "dr"),
        ([PROD], "prod-us", "prod-us"),
        (["kubectx dev"], "staging", "dev"),
        (["psql -h localhost"], "staging", "staging"),
        (["psql -h db7"], "test", "test"),
    ],
)
def test_which_move_decides(commands, declared, env):
    assert after(*commands, **({"env": declared} if declared else {})).get("env") == env


def test_a_version_belongs_to_the_host_that_printed_it():
    assert after(VERSION, "psql -h pg-stg-1") == {"env": "staging", "instance": "pg-stg-1", "postgres": "16.2"}
    assert after(VERSION, "psql -h pg-stg-2") == {"env": "staging", "instance": "pg-stg-2"}
    assert after(VERSION, failed("psql -h pg-stg-1 -c selct")) == after(VERSION)
    assert after(VERSION, PROD) == {"env": "prod"}
    assert "postgres" not in after(("psql -h pg-stg-1 -c 'table notes'", "PostgreSQL 9.6"))
    assert "postgres" not in after(("psql -h a -c 'select version()'; psql -h b -c 'select version()'", VERSION[1]))
    assert after(("mysql -h db -e 'select version()'", "version()\n8.0.36-log"))["mysql"] == "8.0.36"
    assert after(("redis-cli -h cache info", "# Server\r\nredis_version:7.2.4\r\n"))["redis"] == "7.2.4"
    assert after("export PGHOST=pg", ("psql -Atc 'show server_version'", "14.9"))["postgres"] == "14.9"


def test_what_was_declared_of_a_host_goes_with_that_host():
    declared = {"env": "test", "instance": "db-03", "mysql": "8.0.36"}

    assert after("mysql -h db-03.internal", **declared) == declared
    assert after("mysql -h db-04", **declared) == {"env": "test", "instance": "db-04"}
    assert after(PROD, **declared) == {"env": "prod"}
    assert after(VERSION, env="prod", instance="db-01") == {"env": "prod", "instance": "db-01"}


@pytest.mark.parametrize(
    "command",
    [
        "psql postgres://FAKEuser:FAKE@pass@db/shop",
        "psql postgres://FAKEuser:FAKE/pass@db/shop",
        "psql 'postgres://db/shop?password=FAKE@FAKE'",
        "psql \"password='FAKE host=FAKE' host=db\"",
        "PGPASSWORD=FAKEpass psql -h db -U FAKEuser -c 'host=FAKE'",
        "mysql -h db -p -hFAKE'!'",
        "sshpass -p FAKEpass ssh FAKEuser@db",
    ],
)
def test_only_names_are_kept_or_sent(command):
    Trail(saved := {}).start("use", command)

    assert saved["running"]
    assert "fake" not in json.dumps(saved).lower()


def test_an_event_takes_the_context_that_holds_when_it_happens(laptop, stub):
    laptop.prompt("look at both")
    laptop.write("user", "look at both")
    laptop.use_tool(f"true {'x' * 600} && {PROD}", "")
    laptop.hook("Stop", last_assistant_message="Done.")

    names = [[move.name for move in moves_in(event["context"])] for event in stub.events]
    assert names == [[], *[["prod-eu"]] * 4]


def test_an_agent_with_no_transcript_is_followed_by_its_tool_hook(laptop):
    laptop.hook("PostToolUse", agent="codex", tool_name="Bash", tool_input={"command": PROD}, tool_response="")
    call = call_from("codex", json.loads(laptop.payload("UserPromptSubmit")))

    def foreseen(command):
        return locate(context_for(call, {}, command), WORKSPACE).context

    assert foreseen("redis-cli -h cache-1 flushall") == {"env": "prod", "instance": "cache-1"}
    assert foreseen(f"{STAGING}; kubectl delete ns shop") == {"env": "prod"}


def test_a_recall_over_mcp_heeds_a_session_beside_it_until_that_ends(laptop, stub, monkeypatch):
    other = Laptop(laptop.folder, stub.url, "any-key", session="s2")
    for each, command in [(other, PROD), (laptop, STAGING)]:
        each.use_tool(command, "")
        each.hook("Stop")
    monkeypatch.chdir(laptop.folder)

    def env(*, is_reading):
        return locate(moves_for("claude", is_reading=is_reading), WORKSPACE).context["env"]

    assert (env(is_reading=True), env(is_reading=False)) == ("prod", "staging")
    other.hook("SessionEnd")
    assert env(is_reading=True) == "staging"
