"""A draft made of the sources' own sentences, under the template's headings. Pure: it needs no database."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby
from textwrap import indent

from governance import conditions
from governance.condition_overlap import Terms
from governance.inputs.text import headline
from knowledge.sections import Section
from language.folding import is_chinese
from language.one_offs import is_one_off
from language.sentences import sentences
from language.troubles import reports_trouble
from reviews.checks.inputs import SourceText
from reviews.drafts.artifacts import Drafted, DraftedStatement


def shared_terms(sources: Sequence[Terms]) -> Terms:
    """The conditions that every source has. They become the entry's own; any other stays beside its statement."""

    def common(lists: list[Sequence[str]]) -> list[str]:
        others = [set(map(conditions.canonical, lines)) for lines in lists[1:]]
        return [line for line in lists[0] if all(conditions.canonical(line) in lines for lines in others)]

    if not sources:
        return Terms()
    return Terms(
        applies_when=common([source.applies_when for source in sources]),
        not_when=common([source.not_when for source in sources]),
    )


def compose(sources: Sequence[SourceText], template: Sequence[Section], terms: Terms) -> Drafted:
    statements = [statement for source in sources for statement in statements_of(source, template, terms)]
    return Drafted(title=headline(sources[0].excerpt), statements=statements)


def statements_of(source: SourceText, template: Sequence[Section], terms: Terms) -> Iterator[DraftedStatement]:
    if problem := _problem_in(source):
        yield DraftedStatement(problem, [str(source.id)], template[0].heading if template else "")
    # Only a plain run of sentences can be taken apart safely.
    parts = sentences(source.excerpt) if template and "\n" not in source.excerpt else [source.excerpt]
    placed = [(_section_for(part if len(parts) > 1 or "\n" not in part else "", template), part) for part in parts]
    joiner = "" if is_chinese(source.excerpt) else " "
    for section, group in groupby(placed, key=lambda pair: pair[0]):
        text = joiner.join(part for _section, part in group)
        yield DraftedStatement(_own_conditions(source, terms) + text, [str(source.id)], section)


def as_markdown(statements: Sequence[DraftedStatement], template: Sequence[Section]) -> str:
    """A section with no source stays empty."""

    def listed(section: str) -> str:
        return "\n".join(as_item(statement) for statement in statements if statement.section == section)

    everything = " ".join(statement.text for statement in statements)
    sections = [f"## {section.heading_for(everything)}\n\n{listed(section.heading)}".strip() for section in template]
    return "\n\n".join(filter(None, [listed(""), *sections]))


def as_item(statement: DraftedStatement) -> str:
    return "- " + indent(statement.text, "  ").lstrip()


def _problem_in(source: SourceText) -> str:
    """A case may say only what was found. What went wrong is then in the person's words."""
    reports = (line for line in source.quote.splitlines() if reports_trouble(line) and not is_one_off(line))
    return next((line for line in reports if line not in source.excerpt), "") if source.is_a_case else ""


def _section_for(sentence: str, template: Sequence[Section]) -> str:
    """The section whose cue comes first in the sentence, or else the first section that has no cues."""
    cued = [
        (match.start(), section.heading)
        for section in template
        for cue in section.cues
        if (match := re.search(rf"(?<![a-z]){re.escape(cue)}", sentence, re.IGNORECASE))
    ]
    return min(cued)[1] if cued else next((section.heading for section in template if not section.cues), "")


def _own_conditions(source: SourceText, terms: Terms) -> str:
    def own(lines: Sequence[str], of_the_entry: Sequence[str]) -> list[str]:
        stated = set(map(conditions.canonical, of_the_entry))
        return [line for line in lines if conditions.canonical(line) not in stated]

    only, never = ("仅当 ", "不适用于 ") if is_chinese(source.excerpt) else ("only when ", "not when ")
    limits = [only + line for line in own(source.applies_when, terms.applies_when)]
    limits += [never + line for line in own(source.not_when, terms.not_when)]
    if not limits:
        return ""
    return f"({'; '.join(limits)})" + ("\n\n" if "\n" in source.excerpt else " ")
