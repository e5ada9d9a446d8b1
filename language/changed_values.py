"""Whether a later note gives another value for the same thing: "heron has 4 workers", "we raised heron to 16 workers".

They are about one thing when, apart from their values and the words for setting one, either says nothing that the
other does not. Each having a word of its own, as a read and a write timeout do, makes them two things.
"""

import re
from functools import cached_property

from language.phrases import Text, one_of, phrases
from language.quantities import find_quantities
from language.terms import is_stop_word, stems

LONGEST = 400

_CHANGED = one_of("""
    now | raised | lowered | bumped | cut | grew | increased | decreased | reduced | changed | moved | switched
    upgraded | downgraded | migrated | scaled | replaced | updated | doubled | halved | extended | shortened | instead
    现在 | 已经 | [改换调提降升扩缩迁][成为到大小高低级容移用]* | 增加 | 减少 | 延长 | 缩短
""")
_SETTING = phrases(
    _CHANGED,
    one_of(r"""
    set | sets | use[sd]? | using | runs? | needs? | requires? | required | listens? | lives? | starts? | kicks? off
    kept | keeps? | retained | retention | limits? | limited to(?= \d+ ?[kmg]b) | times
    allows? | up | down | count | number | size | value
    host | version | every | each | per | after | goes | go | out | through | served | currently | default
    大小 | 数量 | 时间 | 阈值 | 上限 | 设置 | 使用 | 执行 | 监听 | 部署 | 主机 | 版本 | 调用 | 工具
    [的了是为在到有个每次用跑成把]
    """),
)
_SAYS_CHANGED, _ADDS = phrases(_CHANGED), phrases("too|also|as well|another|也|还|另")
_NAMED_VALUE = phrases(
    r"(?:mon|tues|wednes|thurs|fri|satur|sun)days?(?!')|(?:周|星期)[一二三四五六日天]",
    r"[a-z]\w*(?:[-.]\w+)*[-.]\d[\w.-]*\w?|[a-z][\w-]*(?:\.[a-z][\w-]*){2,}",
)
# What happened once is not changed by what happened another time.
_EVENT = phrases(r"[a-z]+-\d+(?=:)|outages?|incidents?|was|were|had|took|failed|故障|事故|\d+ ?月 ?\d+ ?[日号]")
_CHOICE = re.compile(r"(?:\b(?:uses?|using|with|to|on|by)(?: the)? |[用成为到] ?)([a-z][\w.+-]*\w)(?a:\b)", re.ASCII)
_AFTERTHOUGHT = re.compile(r"[.;!] |[。；]|,? (?:because|since|so that|as)\b")
_CLAUSE_END = re.compile(r", | so |,(?!\d)")
_WORD = re.compile(r"[a-z][a-z0-9_]+|[\u3400-\u9fff]")
_GLIMPSE = re.compile(r"\b[a-z]{4}|[\u3400-\u9fff]")


class Note:
    """Read only as far as it needs to be: nearly all pairs fail at a glimpse."""

    def __init__(self, text: str) -> None:
        self._text = text if len(text) <= LONGEST else ""
        self._glimpse = frozenset(_GLIMPSE.findall(self._text.casefold()))

    def changes(self, older: "Note") -> bool:
        if 2 * len(self._glimpse & older._glimpse) < max(min(len(self._glimpse), len(older._glimpse)), 1):
            return False
        (values, matter, rest), (old_values, old_matter, _rest) = self._parts, older._parts
        if not (values and old_values) and _SAYS_CHANGED.search(self._folded) and not _ADDS.search(self._folded):
            values, old_values = self._choices - older._words, older._choices - self._words
            matter, old_matter = matter - values, old_matter - old_values
        if not old_values - values or not values or _EVENT.search(older._folded):
            return False
        shared = old_matter & rest
        return 2 * len(shared) >= max(len(old_matter), 1) and (shared == old_matter or matter <= old_matter)

    @cached_property
    def _folded(self) -> str:
        return _AFTERTHOUGHT.split(Text(self._text).folded, maxsplit=1)[0]

    @cached_property
    def _words(self) -> set[object]:
        return _matter_of(self._folded)

    @cached_property
    def _choices(self) -> set[object]:
        return _matter_of(" ".join(_CHOICE.findall(self._folded)))

    @cached_property
    def _parts(self) -> tuple[set[object], set[object], set[object]]:
        """Its values, the other words of the clauses that hold one, and the other words of all its clauses."""
        values, matter, rest = set[object](), set[object](), set[object]()
        for clause in _CLAUSE_END.split(self._folded):
            found: set[object] = {name.removesuffix("s") for name in _NAMED_VALUE.findall(clause)}
            left = Text(_NAMED_VALUE.sub(" ", clause))
            words = left.folded
            for quantity in reversed(list(find_quantities(left))):
                found.add(quantity.amount)
                words = f"{words[: quantity.start]} {words[quantity.end :]}"
            values |= found
            rest |= (terms := _matter_of(words))
            matter |= terms if found else set()
        return values, matter or rest, rest


def _matter_of(text: str) -> set[object]:
    return set(
        stems([word for word in _WORD.findall(_SETTING.sub(" ", text)) if not word.isascii() or not is_stop_word(word)])
    )
