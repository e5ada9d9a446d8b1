"""A lesson starts as narrow as where it was learned, and widening it is an act that a second person sees."""

from collections.abc import Iterator, Sequence

from governance import conditions
from governance.condition_overlap import Terms, can_overlap
from governance.conditions import Aliases, Condition, Verdict
from governance.inputs.text import headline
from language.environments import is_production
from language.one_offs import find_one_off
from language.terms import query_terms
from reviews.checks.citations import CLAIMED_SHARE
from reviews.checks.findings import Finding, Reason
from reviews.checks.inputs import CheckInput, SourceText


def learned_under(sources: Sequence[SourceText], aliases: Aliases) -> list[str]:
    """Their project, if they share one, and their envs, if none was production."""

    def values(key: str, source: SourceText) -> set[str]:
        return {value for where in source.contexts if (value := conditions.value_of(key, where, aliases))}

    projects = [values("project", source) for source in sources]
    # What was learned under a project's short name goes with what was learned under its full one.
    every = [where for source in sources for where in source.contexts]
    name = min(set().union(*projects), key=lambda each: (each.count("/"), each), default="")
    is_shared = all(
        conditions.in_project(name, where, aliases) is Verdict.HOLDS
        for where in every
        if conditions.value_of("project", where, {})
    )
    envs = {env for source in sources for env in values("env", source)}
    found = []
    if projects and all(projects) and is_shared:
        found.append(Condition("project", "=", (name,)))
    if envs and not any(map(is_production, envs)):
        found.append(Condition("env", "=", tuple(sorted(envs))))
    return list(map(str, found))


def narrowing(draft: Terms, lines: Sequence[str], aliases: Aliases) -> list[str]:
    """Those of the lines that the draft needs and can take. One that says otherwise gets a doubt instead."""
    return [line for line in lines if _reaches_beyond(draft, line, aliases) and _can_meet(draft, line, aliases)]


def widenings(case: CheckInput) -> Iterator[Finding]:
    learned = learned_under(case.sources, case.aliases)
    for line in case.held_to:
        if _is_a_home(line) and line not in learned and _reaches_beyond(case, line, case.aliases):
            yield Finding(Reason.ENTRY_WIDENED, line)
    for line in learned:
        if _reaches_beyond(case, line, case.aliases):
            key = line.partition("=")[0]
            instead = [each for each in case.applies_when if _key_of(each) == key]
            instead += [f"not {each}" for each in case.not_when if _key_of(each) == key]
            yield Finding(Reason.WIDENED_TO if instead else Reason.WIDENED, line, note=", ".join(instead))


def one_offs(case: CheckInput) -> Iterator[Finding]:
    """However faithfully the draft repeats it. Only a source of which nothing is left in the draft is passed over."""
    for source in case.sources:
        words = find_one_off(source.excerpt) or find_one_off(source.quote)
        if (words or source.temporary) and (statement := _statement_of(case, source)):
            words = words or headline(source.excerpt).rstrip("…")
            yield Finding(Reason.ONE_OFF, words, statement=statement, source=source.id)


def _statement_of(case: CheckInput, source: SourceText) -> str:
    if citing := case.citing(source):
        return citing[0].key
    theirs = set(query_terms(source.excerpt))
    for statement in case.statements:
        ours = set(query_terms(statement.text))
        if len(ours & theirs) >= CLAIMED_SHARE * min(len(ours), len(theirs)) and statement.key not in case.inherited:
            return statement.key
    return ""


def _is_a_home(line: str) -> bool:
    """Whether it is such a condition as `learned_under` gives."""
    if (condition := conditions.parse(line)) is None or condition.sign != "=":
        return False
    return condition.key == "project" or (condition.key == "env" and not any(map(is_production, condition.values)))


def _reaches_beyond(draft: Terms, line: str, aliases: Aliases) -> bool:
    return can_overlap(draft, Terms(not_when=[line]), aliases)


def _can_meet(draft: Terms, line: str, aliases: Aliases) -> bool:
    return can_overlap(draft, Terms(applies_when=[line]), aliases)


def _key_of(line: str) -> str:
    condition = conditions.parse(line)
    return condition.key if condition else ""
