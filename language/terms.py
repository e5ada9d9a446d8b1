"""Turn English, Chinese and mixed text into the terms that keyword search stores and looks up.

A text is indexed under all that it could be asked by; a query keeps only the terms that say what it is about.
Terms are stored, so a change to `index_terms` calls for a new index.
"""

import re
import unicodedata
from collections.abc import Iterator, Sequence

from Stemmer import Stemmer  # type: ignore[import-not-found]

from language.folding import simplified

MAX_TERM_LENGTH = 64

# Chinese characters, kana and hangul, whose words no space sets apart.
_CJK = (
    r"\u3005-\u3007\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U0003ffff"
    r"\u3041-\u3096\u30a1-\u30fa\u30fc\uac00-\ud7a3"
)
# \w leaves out combining marks, which are the vowels of Hindi, Thai and many other scripts.
_MARKS = "".join(char for char in map(chr, range(0x300, 0x2000)) if unicodedata.category(char).startswith("M"))
_LETTERS = rf"(?:[^\W_{_CJK}]|[{_MARKS}])+"
_TOKEN = re.compile(rf"(?P<run>[{_CJK}]+)|(?P<word>{_LETTERS}(?:(?:[-.]|_+){_LETTERS})*)")

# NFKC sorts a run of combining marks in quadratic time, so it is given one bounded stretch at a time.
_STRETCH = re.compile(r"\S{1,256}")
_NOISE = re.compile(
    r"""
      [\u00ad\u200b-\u200d\u2060\ufeff]     # invisible characters
    | \\(?=[-_.])                           # Markdown's escapes
    | (?<=\w)['’](?:s|d|m|ll|re|ve)\b       # the primary's, we've
    | (?<=n)['’](?=t\b)                     # can't
    """,
    re.VERBOSE | re.IGNORECASE,
)

# The ways in which an identifier comes apart, loosest joint first, so that the identifiers inside it are terms too.
_JOINTS = (
    re.compile(r"(?<!\d)\.|\.(?!\d)"),  # db-03|prod
    re.compile(r"-"),  # mysql|8.0.36
    re.compile(r"_+"),  # lock|wait
    re.compile(r"(?<=[^\W\d]{2})(?=\d[\d.]*$)|(?<=^[vV])(?=\d+\.)"),  # ORA|00060 and v|8.0, but not S3
    re.compile(r"(?<=\d)(?=[^\W\d]{2,}$)"),  # 500|ms, but not k8s
    re.compile(r"(?<=\.\d)\.|(?<=\.\d\d)\."),  # 8.0|36
    re.compile(r"\."),  # 8|0
    re.compile(r"(?<=[a-z]{3})(?=[A-Z])|(?<=\w\w)(?=[A-Z][a-z]{2})"),  # OOM|Killed, but neither MySQL nor URLs
)

# "Not", "down", "before", "may" and their like are missing on purpose: in a lesson they often are the point.
_ENGLISH_STOP_WORDS = """
    a an the this that these those some any such there here
    i me my we us our you your he him his she her it its they them their
    am is are was were be been being do does did doing have has had having
    can could shall should will would might must
    what which who whom whose when where why how
    and or but if so than then as also just very please
    about at by for from in into of on to with
"""
# Dropped only where they stand alone, since each is also part of telling words.
_CHINESE_STOP_WORDS = (
    "在 时 中 里 上 和 与 及 或 把 被 对 给 从 到 为 有 要 该 会 能 请 用 做 都 也 还 又 就 这 那 它 他 她"
)
# Dropped wherever they stand, so that they form no bigram with their neighbours.
_CHINESE_FILLERS = """
    怎么办 怎么样 怎么回事 怎么 怎样 咋办 如何 该怎么办 该怎么 该如何 为什么 为啥 为何
    什么 什么时候 什么样 有什么 多少 多久 啥 谁 哪 哪里 哪儿 哪些 有哪些 哪个 哪一 哪一个 哪几 哪种 哪位
    是不是 是否 有没有 能不能 能否 可不可以 要不要 需不需要 会不会 应该 可以
    请问 请帮我 帮我 告诉我 我想知道 一下 我们 你们 这个 那个 但是 还是 就是 总是 或者 为了 除了
    我 你 的 了 是 吗 呢 吧 啊 呀
"""
# Words that hold a filler without being one. 项目的 is "the project's", so 项目 has to be read before 目的 can be.
_CHINESE_LOOKALIKES = "目的 项目 条目 数目 了解 酒吧 自我 迷你"

_STOP_WORDS = frozenset(_ENGLISH_STOP_WORDS.split() + _CHINESE_STOP_WORDS.split())
_FILLER = "|".join(sorted(_CHINESE_FILLERS.split(), key=len, reverse=True))
_LOOKALIKE = "|".join(_CHINESE_LOOKALIKES.split())
_PHRASE = re.compile(rf"(?P<phrase>(?:{_LOOKALIKE}|(?!{_FILLER}).)+)|{_FILLER}")


def index_terms(text: str) -> list[str]:
    """Return every term under which a text can be found, in order and with repeats."""
    words: list[str] = []
    for run, word in _tokens(text):
        words += _characters_and_bigrams(run) if run else _whole_and_parts(word)
    return stems(words)


def query_terms(text: str) -> list[str]:
    """Return the distinct terms that say what a query is about, or all of them if it is nothing but filler."""
    if telling := telling_terms(text):
        return telling
    words = [word for run, word in _tokens(text) for word in (_bigrams(run) if run else _whole_and_parts(word))]
    return list(dict.fromkeys(stems(words)))


def telling_terms(text: str) -> list[str]:
    words = (
        each
        for run, word in _tokens(text)
        for each in (_bigrams_between_fillers(run) if run else _whole_and_parts(word))
    )
    return list(dict.fromkeys(stems([word for word in words if word not in _STOP_WORDS])))


def whole_terms(text: str) -> set[str]:
    """Without the parts of its identifiers: `localStorage` says little of storage."""
    words = [
        each for run, word in _tokens(text) for each in (_characters_and_bigrams(run) if run else [word.casefold()])
    ]
    return set(stems(words))


def is_stop_word(word: str) -> bool:
    return word in _STOP_WORDS


def _tokens(text: str) -> list[tuple[str, str]]:
    """Return a pair for each token: a run of CJK characters and "", or "" and a word."""
    text = _STRETCH.sub(lambda stretch: unicodedata.normalize("NFKC", stretch[0]), text)
    return _TOKEN.findall(_NOISE.sub("", simplified(text)).replace("\N{HYPHEN}", "-"))


def _characters_and_bigrams(run: str) -> Iterator[str]:
    for start, character in enumerate(run):
        yield character
        if start + 1 < len(run):
            yield run[start : start + 2]


def _bigrams(run: str) -> list[str]:
    """A character stands for itself only when it stands alone: beside bigrams it would match nearly everything."""
    return [run[start : start + 2] for start in range(len(run) - 1)] or [run]


def _bigrams_between_fillers(run: str) -> list[str]:
    return [bigram for phrase in _PHRASE.findall(run) if phrase for bigram in _bigrams(phrase)]


def _whole_and_parts(word: str, joints: Sequence[re.Pattern[str]] = _JOINTS) -> Iterator[str]:
    yield word.casefold()[:MAX_TERM_LENGTH]
    if word.isalpha() and word[1:].islower():
        return
    for index, joint in enumerate(joints):
        if len(parts := joint.split(word)) > 1:
            for part in parts:
                yield from _whole_and_parts(part, joints[index + 1 :])
            return


def stems(words: list[str]) -> list[str]:
    # A stemmer cannot be shared between threads, and one without a cache costs next to nothing to make.
    stemmer = Stemmer("english", maxCacheSize=0)
    return [stemmer.stemWord(word) if word.isascii() and word.isalpha() else word for word in words]
