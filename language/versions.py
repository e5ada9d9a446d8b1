"""The versions of software that a text names, and on which side of each the text holds."""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum, auto

from language.phrases import Text, one_of, phrases

_PRODUCT = one_of(r"""
    mysql | mariadb | postgres(?:ql)? | pg | oracle | sql server | sqlite | tidb | tikv | redis | valkey | mongo(?:db)?
    elasticsearch | es | opensearch | clickhouse | cassandra | kafka | rabbitmq | zookeeper | etcd | spark | flink
    hadoop | hive | kubernetes | k8s | helm | docker | terraform | ansible | nginx | tomcat | openssl | grafana
    prometheus | airflow | gitlab | jenkins | python | java | (?:open)?jdk | node\.?js | php | ruby | rails | django
    react | vue | angular | spring(?: ?boot)? | dubbo | npm | pnpm | yarn | gradle | maven | gcc | webpack | xcode
    ubuntu | debian | centos | rhel | windows(?: server)? | macos | ios | android | chrome | safari | firefox | ie
    pandas | numpy | pydantic | typescript | firmware | sdk | api level | 安卓 | 固件
""")
_VERSION_WORD = one_of(r"versions? | release | ver\.? | 版本号?")
_UNIT = one_of("""
    % | [kmgt]i?b?(?![a-z]) | ms | s | secs? | seconds? | mins? | minutes? | h | hours? | days? | times | percent
    cores? | v?cpus? | million | qps | rows | nodes | replicas | instances | connections | pods | workers
    毫?秒 | 分钟 | 小时 | 天 | 倍 | 万 | 亿 | 核 | 个 | 次 | 条 | 台 | 行
""")
_MEASURED = rf"(?:(?: to| ?[降升涨]?到|-) ?[\d.]{{1,8}})? ?{_UNIT}(?:(?<![a-z])|(?![a-z]))"
_END = rf"(?:\.x|c|g)?(?!\w|[.:]\d|{_MEASURED})"
_NUMBERING = r"(?:20\d\d|\d{1,3})(?:\.\d{1,4}){0,3}"
_DOTTED = r"\d{1,4}(?:\.\d{1,4}){1,2}"

_VERSION = phrases(
    # tikv-1 is a pod, and 4000 in "TiDB 4000" is a port.
    rf"(?:{_PRODUCT}|{_VERSION_WORD})(?: |-(?=\d+\.))?(?:[<>=≥≤]=? ?)?v?(?P<named>{_NUMBERING}){_END}",
    rf"(?<![./-])v(?P<marked>{_NUMBERING}){_END}",
    rf"(?:(?<![.$/:-])|(?<=pre-)|(?<=post-))(?P<dotted>{_DOTTED}){_END}",
    r"node (?P<node>1[0-9]|2[0-9])(?!\.?\d)",
    r"(?<![.-])(?P<major>\d{1,3})(?:\.x| ?版本)",
    r"(?<=[a-z] )(?P<onwards>\d{1,4})(?= (?:(?:and|or) (?:later|newer|earlier)|onwards?)| ?[以之][前后])",
)
# What stands before a decimal that is a value and not a version.
_MEASURE = one_of(r"""
    ratio | factor | threshold | rate | load | average | score | weight | probability | temperature | target
    section | chapter | step | figure | table | clause | set \S{1,60} | [a-z]{1,30}_[a-z]{1,30}
""")
_VALUE = phrases(
    rf"{_MEASURE}(?: (?:is|of|to|at|above|below|under|over|exceeds|was|stays)){{0,2}} ?=? ?\Z",
    r"(?:比例|系数|阈值|负载|权重|率|第|设置?[为成]|调[到为成整]{1,2})[^\d]{0,4}\Z",
)


class Side(Enum):
    AT = auto()
    FROM = auto()
    UP_TO = auto()


_LEADS = {
    Side.FROM: r"since|from|after|starting (?:with|in|from|at)|as of|at least|newer than|later than|above|>=?|≥"
    r"|(?:added|introduced) in|requires|needs|从|自|高于|至少|不低于",
    Side.UP_TO: r"before|prior to|until|up to|through|older than|earlier than|below|under|pre-?|<=?|≤|(?<!不)低于|早于",
}
_TRAILS = {
    Side.FROM: r"\+|(?:and|or) (?:later|newer|above|up|higher)|onwards?|[及或]?(?:以上|[以之]后|更[高新])|起|开始",
    Side.UP_TO: r"(?:and|or) (?:earlier|older|below|lower)|[及或]?(?:以下|[以之]前|更[低早])",
}
_SIDES = [
    (side, phrases(rf"(?:{_LEADS[side]}) ?(?:[a-z]{{1,15}} ?)?\Z"), phrases(rf" ?(?:版本?)?(?:{_TRAILS[side]})"))
    for side in (Side.UP_TO, Side.FROM)
]


@dataclass(frozen=True)
class Version:
    number: str
    side: Side
    start: int
    end: int

    @property
    def release(self) -> str:
        """The number without the zeros that 14, 14.0 and 14.0.0 differ by."""
        return self.number.removesuffix(".0").removesuffix(".0")


def find_versions(text: Text) -> Iterator[Version]:
    for match in text.find(_VERSION):
        form = match.lastgroup or ""
        number = match[form]
        is_decimal = form == "dotted" and number.count(".") == 1
        if is_decimal and (number.startswith("0.") or _VALUE.search(text.before(match.start()))):
            continue
        yield _with_side(text, number, match.start(), match.start(form), match.end())


def versions_named(text: str) -> list[str]:
    """The distinct version numbers in a text, in their order."""
    return list(dict.fromkeys(version.number for version in find_versions(Text(text))))


def _with_side(text: Text, number: str, start: int, digits: int, end: int) -> Version:
    for side, _, trail in _SIDES:
        if found := trail.match(text.folded, end):
            return Version(number, side, start, found.end())
    for side, lead, _ in _SIDES:
        for position in (start, digits):
            if found := lead.search(text.before(position, reach=40)):
                return Version(number, side, min(start, position - len(found[0])), end)
    return Version(number, Side.AT, start, end)
