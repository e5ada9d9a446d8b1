"""Finding what is wrong. The server's package makes the same command, with its own checks in front."""

from collections.abc import Callable, Iterable

import click

from seconded_client.cli import terminal
from seconded_client.cli.failures import Exit
from seconded_client.cli.invocation import Command, Invocation
from seconded_client.doctor.findings import Finding, Verdict


def doctor_of(examine: Callable[[], Iterable[Finding]]) -> click.Command:
    @click.command(cls=Command)
    def doctor(run: Invocation) -> None:
        """Say what is wrong, and the remedy. It exits 1 if anything is."""
        findings = []
        for finding in examine():
            findings.append(finding)
            if not run.as_json:
                verdict = finding.verdict.upper() if finding.verdict is Verdict.WRONG else finding.verdict
                terminal.say(f"{verdict:<8} {finding.name:<16} {terminal.one_line(finding.detail)}")
        is_well = all(finding.verdict is not Verdict.WRONG for finding in findings)
        run.answer({"ok": is_well, "checks": [finding._asdict() for finding in findings]}, lambda _report: "")
        if not is_well:
            raise SystemExit(Exit.FAILED)

    return doctor


def _examine() -> Iterable[Finding]:
    # The checks are slow to load, and every command imports this module.
    from seconded_client.doctor import checks  # noqa: PLC0415

    return checks.examine()


doctor = doctor_of(_examine)
