"""The environment that the name of a host, a cluster or a profile stands for."""

import re
from collections.abc import Mapping
from fnmatch import fnmatchcase

from language.environments import PRODUCTION, is_production
from language.folding import caseless

_WORDS = {
    "dev": "dev development local localhost minikube",
    "test": "test testing qa",
    "staging": "staging stage stg preprod preproduction uat",
    PRODUCTION: "prod production prd live",
}
_MEANS = {word: env for env, words in _WORDS.items() for word in words.split()}
# From the laxest. An environment of a workspace's own, such as `dr`, may be nearly anything.
_RANKS = ("dev", "test", "staging", None, PRODUCTION)
_PREFIXED = re.compile(r"(?<![^\W\d_])(non|not|pre)[-_.](?=pro?d|live)")
# Production has hosts in `cluster.local` and `example.dev` too.
_DOMAIN = re.compile(r"\.(?:local|dev)$")


def environment_of(name: str, patterns: Mapping[str, str], aliases: Mapping[str, str]) -> str | None:
    """By the longest pattern that matches, or else by the most production-like of its words."""
    name = caseless(name)
    if matching := [pattern for pattern in patterns if fnmatchcase(name, caseless(pattern))]:
        return patterns[max(matching, key=lambda each: (len(each.replace("*", "")), rank(patterns[each], aliases)))]
    return _by_words(name, aliases)


def rank(env: str, aliases: Mapping[str, str]) -> int:
    """How much like production it is."""
    return _RANKS.index(_by_words(caseless(env), aliases))


def is_lax(env: str, aliases: Mapping[str, str]) -> bool:
    return rank(env, aliases) < _RANKS.index(None)


def _by_words(name: str, aliases: Mapping[str, str]) -> str | None:
    spellings = {caseless(word): caseless(value) for word, value in aliases.items()}
    words = re.findall(r"[^\W\d_]+", _PREFIXED.sub(r"\1", _DOMAIN.sub("", spellings.get(name, name))))
    meant = [each for word in words for each in (spellings.get(word, word), word.removesuffix("db"))]
    found = [_MEANS.get(word) or (PRODUCTION if not word.isascii() and is_production(word) else None) for word in meant]
    return max(filter(None, found), key=_RANKS.index, default=None)
