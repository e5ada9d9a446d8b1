"""A review's own checks, on texts that are in no database."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache
from typing import Any
from uuid import uuid4

from django.conf import settings

from governance.inputs.text import headline
from inference.entailment import Entailer
from inference.model_files.catalogue import ENTAILMENT_MODEL, model_folder
from inference.model_files.prepare import prepare
from reviews.checks.citations import find_citations
from reviews.checks.inputs import CheckInput, SourceText
from reviews.checks.run import CheckResult, cosine_between


@cache
def entailer() -> Entailer:
    prepare(settings.SECONDED_MODELS, print)
    prepare(settings.SECONDED_MODELS, print, ENTAILMENT_MODEL)
    return Entailer(model_folder(settings.SECONDED_MODELS, ENTAILMENT_MODEL))


def examined(draft: str, sources: Sequence[Mapping[str, Any]], **more: Any) -> CheckResult:
    texts = [SourceText(id=uuid4(), **source) for source in sources]
    case = CheckInput(title=headline(draft), body=draft, sources=texts, cosine=cosine_between(), **more)
    return CheckResult.of(
        replace(case, citations=find_citations(case.statements, texts, claimed={}, cosine=case.cosine))
    )


def doubts_on(
    draft: str, sources: Sequence[Mapping[str, Any]], kind: str, *, with_model: bool = True, **more: Any
) -> list[str]:
    """The words that each doubt of this kind points at."""
    model, examination = entailer(), examined(draft, sources, **more)
    answers = dict(zip(examination.pairs, model.infer(examination.pairs), strict=True)) if with_model else {}
    return [finding.words for finding in examination.findings(answers) if finding.reason.kind == kind]
