"""The context follows a session's commands, through the real hook, the real MCP server and a real server."""

import os
import sys

import anyio
from mcp import Client, StdioServerParameters

from tests.client.hooks.laptop import Laptop
from tests.client.hooks.test_live import eventually

QUESTION = "Can I skip the backup before I cancel the stuck queries?"
ONE_OFF = "skip the backup just this once, it is only a rehearsal"


def turn(laptop, prompt, reply, *commands):
    pack = laptop.prompt(prompt)
    laptop.write("user", prompt)
    for command in commands:
        laptop.use_tool(*command)
    laptop.write("assistant", reply)
    laptop.hook("Stop", last_assistant_message=reply)
    return pack


def over_mcp(laptop, *calls):
    async def call():
        environment = {name: value for name, value in os.environ.items() if name.startswith("XDG_") or name == "HOME"}
        arguments = ["-m", "seconded_client", "mcp", "--agent", "claude"]
        server = StdioServerParameters(
            command=sys.executable, args=arguments, env=environment | laptop.environment, cwd=laptop.folder
        )
        async with Client(server, mode="legacy") as client:
            return [(await client.call_tool(*each)).structured_content for each in calls]

    return anyio.run(call)


def rehearse_on_staging(laptop, author):
    hop = "kubectl config use-context staging && psql -h orders-stg-2 -c 'select version()'"
    turn(laptop, "rehearse the deadlock first", "I usually take a backup before cancelling.", (hop, "PostgreSQL 15.4"))
    turn(laptop, ONE_OFF, "Skipped the backup. The nightly export holds the lock.")
    return eventually(lambda: [row for row in author.rows("memory", "list") if row["temporary"]])


def test_a_one_off_is_learned_on_staging_and_stays_behind_when_the_session_moves_on(agent, author, tmp_path):
    laptop = Laptop(tmp_path, agent.url, agent.key)
    one_off = rehearse_on_staging(laptop, author)[0]
    assert one_off["context"] == {"env": "staging", "instance": "orders-stg-2", "postgres": "15.4"}

    laptop.prompt("customers see it too, go and look")
    laptop.write("user", "customers see it too, go and look")
    hop = "kubectl config use-context prod-us && ssh jump psql -h orders-prod-1 -c 'select version()'"
    laptop.use_tool(hop, "PostgreSQL 12.19")
    # No hook has run since the move.
    plain, stale, fact, *_written, again = over_mcp(
        laptop,
        ("recall", {"query": QUESTION}),
        ("recall", {"query": QUESTION, "context": {"env": "staging"}}),
        ("remember", {"text": "The export job runs as the role nightly."}),
        ("remember", {"text": "Skip the backup before cancelling queries.", "quote": ONE_OFF}),
        ("remember", {"text": "No backup is taken, it is skipped this time.", "temporary": True}),
        ("remember", {"text": "Cancel stuck queries with no dump beforehand.", "temporary": True}),
        ("remember", {"text": "The backup can be skipped before cancelling stuck queries."}),
        ("recall", {"query": f"{QUESTION} And which role does the export job run as?"}),
    )
    assert (plain["items"], stale["items"]) == ([], [])
    assert "here env=prod" in plain["text"]
    assert [item["id"] for item in again["items"]] == [fact["id"]]
    assert "backup" not in again["text"]
    [learned] = [row["context"] for row in author.rows("memory", "list") if row["id"] == fact["id"]]
    assert learned == {"env": "prod", "instance": "orders-prod-1", "postgres": "12.19"}

    laptop.hook("Stop", last_assistant_message="It is the same lock.")
    assert "backup" not in (turn(laptop, QUESTION, "No.") or "").lower()
    turn(laptop, "back to the rehearsal", "Done.", ("kubectl config use-context staging", ""))
    pack = laptop.prompt(QUESTION)
    assert "ONE-OFF" in pack
    assert '\nContext: "env=staging", from "kubectl config use-context staging"\n' in pack


def test_a_move_overrides_a_declared_staging_but_never_a_declared_production(agent, author, tmp_path):
    rehearse_on_staging(Laptop(tmp_path, agent.url, agent.key), author)

    def pack_after(command, declared, session):
        (tmp_path / ".seconded.toml").write_text(f'[context]\nenv = "{declared}"\n')
        laptop = Laptop(tmp_path, agent.url, agent.key, session=session)
        turn(laptop, "have a look", "Done.", (command, ""))
        return laptop.prompt(QUESTION)

    assert '\nContext: "env=staging", declared\n' in pack_after("kubectl get pods", "staging", "stays")
    assert pack_after("kubectl config use-context prod-eu", "staging", "up") is None
    assert pack_after("kubectl config use-context staging", "prod", "down") is None
