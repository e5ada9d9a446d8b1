"""Doubts about a draft's sources: their conditions, where they are from, and what they are worth."""

import re
from collections import Counter
from collections.abc import Iterator

from governance import conditions
from governance.condition_overlap import Terms, can_overlap
from governance.inputs.text import headline
from language.environments import environments_named
from language.versions import versions_named
from reviews.checks.findings import Finding, Reason
from reviews.checks.inputs import CheckInput, SourceText
from reviews.checks.text.hazards import find_preference
from reviews.checks.widening import learned_under

_RELEASE_LINE = re.compile(r"v?(\d{1,4}\.\d{1,3})(?:\.\d+)?(?![.\d])")


def lost_condition_lines(case: CheckInput) -> Iterator[Finding]:
    # Dropping one of these is widening, which has a doubt of its own.
    learned = set(map(conditions.canonical, learned_under(case.sources, case.aliases)))
    for source in case.sources_in_use:
        for line in _lost_lines(case, source, case.said_of(source)):
            if conditions.canonical(line) not in learned or line not in source.applies_when:
                yield _about(case, source, Reason.LOST_LINE, line)


def _lost_lines(case: CheckInput, source: SourceText, said: str) -> Iterator[str]:
    for line in source.lines:
        is_required = line in source.applies_when
        condition = conditions.parse(line)
        if condition is None:
            kept = case.applies_when if is_required else case.not_when
            if line not in kept and line.casefold() not in said.casefold():
                yield line
            continue
        elsewhere = Terms(not_when=[line]) if is_required else Terms(applies_when=[line])
        # A draft that gives each case its own advice must be served in all of them, so words are all that it has.
        is_one_case = any(not can_overlap(source, other, case.aliases) for other in case.sources_in_use)
        in_words = all(value in said.casefold() for value in condition.values)
        if can_overlap(case, elsewhere, case.aliases) and not (is_one_case and in_words and not source.temporary):
            yield line


def mixed_contexts(case: CheckInput) -> Iterator[Finding]:
    settings = {source.id: _setting(source, case.aliases) for source in case.sources_in_use}
    for key in dict.fromkeys(key for setting in settings.values() for key in setting):
        values = {source.id: settings[source.id][key] for source in case.sources_in_use if key in settings[source.id]}
        placed = [source for source in case.sources_in_use if source.id in values]
        counts = Counter(values.values())
        if len(counts) < 2 or all(_names(case, source, values[source.id]) for source in placed):
            continue
        usual = max(counts, key=lambda value: (value == "prod", counts[value]))
        for source in placed:
            if values[source.id] != usual:
                yield _about(case, source, Reason.MIXED, f"{key}={values[source.id]}", note=f"{key}={usual}")


def _setting(source: SourceText, aliases: conditions.Aliases) -> dict[str, str]:
    """A source's env, and the release line of each version in its context: a patch level is not a difference."""
    setting = dict(_versions(source))
    named = environments_named(f"{source.excerpt}\n{source.quote}") - {"nonprod"}
    if env := conditions.value_of("env", source.context, aliases) or (named.pop() if len(named) == 1 else None):
        setting["env"] = env
    return setting


def _versions(source: SourceText) -> Iterator[tuple[str, str]]:
    for key, value in source.context.items():
        if match := _RELEASE_LINE.match(value):
            yield key.casefold(), match[1]


def _names(case: CheckInput, source: SourceText, value: str) -> bool:
    said = "\n".join(text for each in case.citing(source) for text in (*each.headings, each.text)).casefold()
    spellings = [value, *(spelling.casefold() for spelling, meant in case.aliases.items() if meant == value)]
    return value in environments_named(said) or any(
        re.search(rf"(?<![a-z0-9.]){re.escape(spelling)}(?![a-z0-9])", said) for spelling in spellings
    )


def unstated_versions(case: CheckInput) -> Iterator[Finding]:
    if versions_named("\n".join([case.title, case.body, *case.lines])):
        return
    first_on = {f"{key}={line}": source for source in reversed(case.sources_in_use) for key, line in _versions(source)}
    for version, source in first_on.items():
        yield _about(case, source, Reason.UNSTATED_VERSION, version)


def preferences(case: CheckInput) -> Iterator[Finding]:
    tastes = {
        statement.key: source
        for source in case.sources_in_use
        if source.is_preference or find_preference(source.excerpt)
        for statement in case.citing(source)
    }
    for statement in case.statements:
        words, source = find_preference(statement.text), tastes.get(statement.key)
        if words or source:
            words = words or headline(statement.text).rstrip("…")
            yield Finding(Reason.PREFERENCE, words, statement=statement.key, source=source.id if source else None)


def echoes(case: CheckInput) -> Iterator[Finding]:
    for source in case.sources_in_use:
        if source.independent == 0:
            yield _about(case, source, Reason.ECHO_ONLY, headline(source.excerpt, 30).rstrip("…"))


def _about(case: CheckInput, source: SourceText, reason: Reason, words: str, note: str = "") -> Finding:
    return Finding(reason, words, note, statement=case.citing(source)[0].key, source=source.id)
