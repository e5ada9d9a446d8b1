"""The product's own help: a small collection that ships with the release.

It is read from files and never stored, so no workspace can edit it and an upgrade needs no migration. It is one of
the two exceptions to sign-offs, and is marked as built in wherever it is shown.
"""

import re
from collections import Counter
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from uuid import NAMESPACE_URL, UUID, uuid5

from django.utils.translation import gettext as _

from governance.errors import NotFound
from language.folding import is_chinese
from language.terms import index_terms, query_terms
from search.keywords import Statistics

MOST = 2

_PRODUCT = re.compile(r"(?<![A-Za-z/._-])seconded(?![A-Za-z/_-])", re.IGNORECASE)


@dataclass(frozen=True)
class Article:
    id: UUID
    language: str
    title: str
    body: str


@cache
def articles() -> tuple[Article, ...]:
    """A file is called NAME.LANGUAGE.md and opens with its title. Its id comes from its name, so never rename one."""
    found = []
    for file in sorted((files(__package__) / "builtin").iterdir(), key=lambda each: each.name):
        heading, _break, body = file.read_text(encoding="utf-8").partition("\n")
        language = file.name.split(".")[1]
        found.append(Article(uuid5(NAMESPACE_URL, f"seconded:{file.name}"), language, heading[2:], body.strip()))
    return tuple(found)


def article_or_none(pk: UUID | str) -> Article | None:
    return next((each for each in articles() if str(each.id) == str(pk).lower()), None)


def article(pk: UUID | str) -> Article:
    if found := article_or_none(pk):
        return found
    raise NotFound(_("There is no such help article."))


def articles_for(query: str, *, by_title: bool = True) -> list[tuple[Article, float]]:
    """The articles for a question that names the product, or that is all in an article's title, with their scores."""
    terms = query_terms(_PRODUCT.sub(" ", query))
    index = _index("zh-hans" if is_chinese(query) else "en")
    is_named = _PRODUCT.search(query) is not None
    eligible = [
        each for each in index if is_named or (by_title and len(terms) > 1 and {*terms} <= index[each].in_title)
    ]
    if not eligible:
        return []
    statistics = Statistics(
        passages=len(index),
        length=sum(indexed.counts.total() for indexed in index.values()),
        frequencies={term: sum(term in indexed.counts for indexed in index.values()) for term in terms},
    )
    scores = {each: statistics.score(index[each].counts, index[each].counts.total()) for each in eligible}
    scored = [(each, 0.5 + scores[each][1] / 2) for each in sorted(eligible, key=lambda each: -scores[each][0])[:MOST]]
    # Naming the product is enough for its introduction, which comes first, but not for a second article.
    return [(each, score) for place, (each, score) in enumerate(scored) if place == 0 or score >= 0.75]


@dataclass(frozen=True)
class _Indexed:
    in_title: frozenset[str]
    counts: Counter[str]


@cache
def _index(language: str) -> dict[Article, _Indexed]:
    return {
        each: _Indexed(frozenset(index_terms(each.title)), Counter(index_terms(f"{each.title}\n" * 3 + each.body)))
        for each in articles()
        if each.language == language
    }
