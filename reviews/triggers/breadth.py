"""Whether a trigger would bring its entry up during everyday work."""

import re
from functools import cache
from pathlib import Path

from reviews.checks.findings import Finding, Reason
from seconded_client.shell import Command, commands_in
from seconded_client.triggers import Trigger

_USUAL_FOLDERS = {"", ".", "src", "app", "lib", "test", "tests", "home"}
_ANY_NAME = re.compile(r"[*?]+(?:\.[\w*]+)?")
_SHORTEST_ERROR = 4
_USUAL_ERRORS = (
    "error errors failed failure fatal exception warning panic invalid timeout timed out cannot unable to "
    "command not found no such file or directory permission denied connection refused exit code status 0 1 "
    "traceback most recent call last an occurred unexpected unknown undefined null none "
    "assertionerror attributeerror importerror indexerror keyerror modulenotfounderror filenotfounderror nameerror "
    "oserror referenceerror runtimeerror syntaxerror timeouterror typeerror valueerror "
    "illegalargumentexception illegalstateexception nullpointerexception runtimeexception 错误 失败 异常 报错 超时"
)


def why_too_broad(trigger: Trigger) -> Finding | None:
    if trigger.kind == "path":
        is_broad = all(part in _USUAL_FOLDERS or _ANY_NAME.fullmatch(part) for part in trigger.pattern.split("/"))
        return Finding(Reason.BROAD_PATH, str(trigger)) if is_broad else None
    if trigger.kind == "error":
        words = set(re.findall(r"\w+", trigger.pattern.casefold()))
        is_broad = len(trigger.pattern.encode()) < _SHORTEST_ERROR or words <= set(_USUAL_ERRORS.split())
        return Finding(Reason.BROAD_ERROR, str(trigger)) if is_broad else None
    example = next((line for line, commands in _everyday().items() if trigger.matches_command(commands)), None)
    return Finding(Reason.BROAD_COMMAND, str(trigger), note=example) if example else None


@cache
def _everyday() -> dict[str, list[Command]]:
    lines = Path(__file__).with_name("everyday_commands.txt").read_text().splitlines()
    return {line: commands_in(line) for line in lines}
