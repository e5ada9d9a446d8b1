"""Doubts about a draft's own words, whatever it was drawn from."""

from collections.abc import Callable, Iterator
from itertools import islice

from knowledge.sections import Section
from language.versions import versions_named
from reviews.checks.findings import Finding, Reason
from reviews.checks.inputs import CheckInput
from reviews.checks.text.hazards import find_privileged_step, find_version_dependence, states_privilege
from reviews.checks.text.instructions import find_instruction
from seconded_client.masking import MASK

# After a few of a kind the point has been made.
ENOUGH = 3


def secrets(case: CheckInput) -> Iterator[Finding]:
    return _anywhere(case, Reason.SECRET, lambda text: MASK if MASK in text else "")


def instructions(case: CheckInput) -> Iterator[Finding]:
    return _anywhere(case, Reason.INSTRUCTION, find_instruction)


def implied_privileges(case: CheckInput) -> Iterator[Finding]:
    if not states_privilege("\n".join([case.body, *case.lines])):
        yield from islice(_in_statements(case, Reason.IMPLIED_PRIVILEGE, find_privileged_step), 1)


def vague_versions(case: CheckInput) -> Iterator[Finding]:
    if not versions_named("\n".join([case.title, case.body, *case.lines])):
        yield from islice(_in_statements(case, Reason.VAGUE_VERSION, find_version_dependence), ENOUGH)


def missing_sections(case: CheckInput) -> Iterator[Finding]:
    for section in case.template:
        if section.required and not is_filled(case, section):
            yield Finding(Reason.MISSING_SECTION, section.heading_for(case.body))


def is_filled(case: CheckInput, section: Section) -> bool:
    return any(section.is_called(heading) for statement in case.statements for heading in statement.headings)


def _in_statements(case: CheckInput, reason: Reason, find: Callable[[str], str]) -> Iterator[Finding]:
    for statement in case.statements:
        if words := find(statement.text):
            yield Finding(reason, words, statement=statement.key)


def _anywhere(case: CheckInput, reason: Reason, find: Callable[[str], str]) -> Iterator[Finding]:
    """An agent also reads the title, the conditions, the triggers, and whatever stands between the statements."""
    yield from _in_statements(case, reason, find)
    covered = {line for statement in case.statements for line in statement.lines}
    between = [line for number, line in enumerate(case.body.split("\n")) if number not in covered and line.strip()]
    for text in [case.title, *case.lines, *case.triggers, *between]:
        # A title is usually the first statement over again.
        if (words := find(text)) and not any(text.rstrip("…") in each.text for each in case.statements):
            yield Finding(reason, words, note=text[:200])
