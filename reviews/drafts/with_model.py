"""A draft written by a language model, and the critic's pass over it. Nothing that the model says is trusted."""

import json
from collections.abc import Mapping, Sequence
from importlib.resources import files
from typing import Any

from governance.condition_overlap import Terms
from governance.errors import Invalid
from governance.inputs.text import clean_line, headline
from inference.language_model import Failure, LanguageModel, ModelError, object_schema, string_schema
from knowledge.sections import Section
from language.folding import is_chinese
from language.sentences import sentences
from reviews.checks.findings import Finding, Reason
from reviews.checks.inputs import CheckInput, SourceText
from reviews.drafts import rule_based
from reviews.drafts.artifacts import Drafted, DraftedStatement

MAX_STATEMENTS = 100
MAX_CRITICISMS = 10
LONGEST_STATEMENT = 600


def compose(model: LanguageModel, sources: Sequence[SourceText], template: Sequence[Section], terms: Terms) -> Drafted:
    """Raises ModelError for a reply that is late or malformed, or that cites a source which does not exist."""
    headings = [section.heading for section in template] or [""]
    schema = draft_schema([source.excerpt for source in sources], headings)
    reply = _ask(model, "draft", sources, schema, sections=headings)

    statements = [
        DraftedStatement(
            text=_cleaned(each["text"], limit=5000),
            sources=[str(sources[int(number) - 1].id) for number in dict.fromkeys(each["sources"])],
            section=each["section"],
        )
        for each in reply["statements"]
    ]
    # A model that passes over a source has taken a side. That is for the reviewers to do.
    cited = {pk for each in statements for pk in each.sources}
    for source in sources:
        if str(source.id) not in cited:
            statements += rule_based.statements_of(source, template, terms)
    return Drafted(title=_cleaned(reply["title"], limit=200), statements=statements, model=model.name or "default")


def draft_schema(excerpts: Sequence[str], headings: Sequence[str]) -> dict[str, Any]:
    # Bounded by the material, so that a model which rambles is stopped before its token limit cuts the JSON short.
    most = min(MAX_STATEMENTS, sum(map(bool, headings)) + sum(len(sentences(each)) + 2 for each in excerpts))
    statement = object_schema(
        section={"type": "string", "enum": headings},
        text=string_schema(max(LONGEST_STATEMENT, *map(len, excerpts))),
        sources={"type": "array", "items": _number(len(excerpts)), "minItems": 1, "maxItems": len(excerpts)},
    )
    return object_schema(
        title=string_schema(200),
        statements={"type": "array", "items": statement, "minItems": 1, "maxItems": most},
    )


def criticise(model: LanguageModel, case: CheckInput) -> list[Finding]:
    numbers = {source.id: number for number, source in enumerate(case.sources, start=1)}
    statements = [
        {
            "number": each.number,
            "text": each.text,
            "sources": [numbers.get(pk) for pk in case.citations.get(each.key, ())],
        }
        for each in case.statements
    ]
    doubt = object_schema(statement=_number(len(statements)), words=string_schema(200), why=string_schema(400))
    schema = object_schema(
        doubts={"type": "array", "items": doubt, "maxItems": min(MAX_CRITICISMS, 2 * len(statements))}
    )

    findings = []
    for each in _ask(model, "critic", case.sources, schema, statements=statements)["doubts"]:
        statement = case.statements[int(each["statement"]) - 1]
        is_quoted = each["words"].strip() and each["words"] in statement.text
        words = each["words"] if is_quoted else headline(statement.text).rstrip("…")
        findings.append(Finding(Reason.CRITIC, words, _cleaned(each["why"], limit=2000), statement.key))
    return findings


def _ask(
    model: LanguageModel, prompt: str, sources: Sequence[SourceText], schema: Mapping[str, Any], **material: object
) -> dict[str, Any]:
    described = [
        {
            "number": number,
            "text": source.excerpt,
            "quote": source.quote,
            "context": source.context,
            "applies_when": source.applies_when,
            "not_when": source.not_when,
            "one_off": source.temporary,
        }
        for number, source in enumerate(sources, start=1)
    ]
    language = "Chinese" if is_chinese(" ".join(source.excerpt for source in sources)) else "English"
    # As JSON, so that no source can pose as the end of the material or as part of the instructions.
    user = json.dumps({"language": language, "sources": described, **material}, ensure_ascii=False)
    system = (files(__package__) / "prompts" / f"{prompt}.md").read_text(encoding="utf-8")
    return model.ask_json(system=system, user=user, schema=schema)


def _cleaned(text: str, *, limit: int) -> str:
    try:
        return clean_line(text, field="reply", limit=limit, required=True)
    except Invalid:
        raise ModelError(Failure.MALFORMED, "The model wrote an empty or overlong text.") from None


def _number(count: int) -> dict[str, Any]:
    return {"type": "integer", "enum": list(range(1, count + 1))}
