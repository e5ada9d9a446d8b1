"""One connected agent: its key, its config, the program that the config names, and whether that program works."""

import os
import shutil
from collections.abc import Iterator
from datetime import UTC, datetime
from typing import Any

from seconded_client import settings
from seconded_client.agent_config import environment, notes
from seconded_client.agent_config.agents import Agent
from seconded_client.agent_config.documents import dotted
from seconded_client.agent_config.plans import Installed, Plan
from seconded_client.doctor.findings import Finding, Verdict, skipped
from seconded_client.doctor.keys import check_key, holder_of
from seconded_client.errors import SecondedError
from seconded_client.hooks import health


def examine(agent: Agent) -> Iterator[Finding]:
    yield (key := _key(agent))
    config, installed = _config(agent)
    yield config
    yield (program := _program(agent, installed) if installed else skipped(f"{agent.name}.program", needs=config.name))
    if broken := next((each for each in (key, config, program) if each.verdict is Verdict.WRONG), None):
        yield skipped(f"{agent.name}.mcp", needs=broken.name)
    elif installed:
        yield _handshake(agent, installed.servers[0])
    if agent.events:
        yield _environment(agent, installed) if installed else skipped(f"{agent.name}.environment", needs=config.name)
        yield from _hooks(agent)
    if agent.has_notes:
        yield _notes(agent, installed) if installed else skipped(f"{agent.name}.notes", needs=config.name)


def _key(agent: Agent) -> Finding:
    name, remedy = f"{agent.name}.key", f"seconded connect {agent.name}"
    try:
        if (login := settings.saved_login(agent.name)) is None:
            return Finding(name, Verdict.WRONG, f"{settings.login_file(agent.name)} is missing: run `{remedy}`.")
        finding = check_key(name, holder_of(login), remedy=remedy)
    except SecondedError as error:
        return Finding(name, Verdict.WRONG, str(error))
    if finding.verdict is Verdict.OK and "SECONDED_KEY" in settings.overrides():
        detail = f"SECONDED_KEY is set, and {agent.title} will use it in place of its own key if started from here."
        return Finding(name, Verdict.WARNING, detail)
    return finding


def _config(agent: Agent) -> tuple[Finding, Installed | None]:
    name = f"{agent.name}.config"
    try:
        plan = Plan(agent, as_recorded=True)
        installed, obstacles = plan.installed(), plan.obstacles()
    except SecondedError as error:
        return Finding(name, Verdict.WRONG, str(error)), None
    if installed.missing:
        detail = f"Missing: {'; '.join(installed.missing)}. Run `seconded connect {agent.name}`."
        return Finding(name, Verdict.WRONG, detail), None
    if unreadable := plan.unreadable():
        return Finding(name, Verdict.WRONG, " ".join(unreadable)), installed
    if obstacles:
        return Finding(name, Verdict.WARNING, " ".join(obstacles)), installed
    return Finding(name, Verdict.OK, ", ".join(str(file.path) for file in plan.files)), installed


def _program(agent: Agent, installed: Installed) -> Finding:
    name = f"{agent.name}.program"
    if gone := [program for program in installed.programs if not shutil.which(program)]:
        return Finding(name, Verdict.WRONG, f"{gone[0]} cannot be run: run `seconded connect {agent.name}`.")
    return Finding(name, Verdict.OK, ", ".join(installed.programs))


def _handshake(agent: Agent, server: dict[str, Any]) -> Finding:
    # The SDK takes a second to load, which a machine with no agent should not pay.
    from seconded_client.doctor.handshake import require_endpoint, tools_of  # noqa: PLC0415

    name = f"{agent.name}.mcp"
    try:
        tools = tools_of(server)
        if login := settings.saved_login(agent.name):
            require_endpoint(login)
    except SecondedError as error:
        return Finding(name, Verdict.WRONG, str(error))
    if "recall" not in tools:
        return Finding(name, Verdict.WRONG, "The server answers, but offers no `recall` tool.")
    return Finding(name, Verdict.OK, f"answers, with {', '.join(tools)}")


def _environment(agent: Agent, installed: Installed) -> Finding:
    """Whether the tools would have the key, the server and the proxies that the hooks have. No value is shown."""
    name, server = f"{agent.name}.environment", installed.servers[0]
    missing, written_out = environment.not_forwarded(agent, server), environment.written_out(agent, server)
    remedy = f"Run `seconded connect {agent.name}`, after removing the server's entry if you wrote it yourself."
    if in_use := [each for each in missing if os.environ.get(each) and each not in written_out]:
        detail = f"The hooks get {', '.join(in_use)}, and {agent.title} is not told to give the tools the same."
        return Finding(name, Verdict.WRONG, f"{detail} {remedy}")
    if written_out:
        detail = f"The server's entry holds the value of {', '.join(written_out)}, where it should only name it."
        return Finding(name, Verdict.WARNING, f"{detail} {remedy}")
    if differing := environment.overridden(server):
        detail = f"The server's entry sets {', '.join(differing)} for the tools alone, so the hooks may differ."
        return Finding(name, Verdict.WARNING, detail)
    if missing:
        detail = f"{agent.title} is not told to give the tools {', '.join(missing)}, should you set any."
        return Finding(name, Verdict.WARNING, f"{detail} {remedy}")
    if installed.redacts_for_hooks and (hidden := environment.secret_looking()):
        detail = (
            f"{dotted(agent.redaction_switch)} may keep {', '.join(hidden)} from the hooks, and not from the tools."
        )
        return Finding(name, Verdict.WARNING, detail)
    return Finding(name, Verdict.OK, "the tools get the hooks' key and proxies")


def _hooks(agent: Agent) -> Iterator[Finding]:
    name = f"{agent.name}.hooks"
    try:
        report = health.report(agent.name)
    except OSError as error:
        yield Finding(name, Verdict.WRONG, f"{error.filename} cannot be read: {error.strerror}.")
        return
    if report.failing and (failure := report.last_failure):
        detail = f"The last one failed, at {_moment(failure.at)}: {failure.detail} The next that works clears this."
        yield Finding(name, Verdict.WRONG, detail)
    elif report.last_contact:
        yield Finding(name, Verdict.OK, f"last reached the server at {_moment(report.last_contact)}")
    else:
        yield Finding(name, Verdict.WARNING, " ".join([f"None has run yet: start {agent.title}.", *agent.next_steps]))

    name = f"{agent.name}.spool"
    if report.stranded_events:
        detail = f"Events that wait for another server or key, and will expire unsent: {report.stranded_events}."
        yield Finding(name, Verdict.WARNING, detail)
    elif report.spooled_events:
        yield Finding(
            name, Verdict.WARNING, f"Events that wait for the next hook to send them: {report.spooled_events}."
        )
    else:
        yield Finding(name, Verdict.OK, "empty")


def _notes(agent: Agent, installed: Installed) -> Finding:
    name = f"{agent.name}.notes"
    if installed.reads_notes:
        return Finding(name, Verdict.OK, f"read from {', '.join(notes.places(agent))}")
    option = "--notes" if agent.events else "--import-notes"
    return Finding(name, Verdict.OK, f"not read. To send them, run `seconded connect {agent.name} {option}`.")


def _moment(seconds: float) -> str:
    return f"{datetime.fromtimestamp(seconds, UTC).astimezone():%Y-%m-%d %H:%M}"
