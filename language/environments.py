"""The environments that a text names. "Test" and 测试 count only as a place, never as an activity."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

from language.negation import RULES_OUT
from language.phrases import Text, one_of, phrases

PRODUCTION = "prod"
NOT_PRODUCTION = "nonprod"

_PLACE = one_of("""
    env(?:ironment)?s? | databases? | dbs? | clusters? | instances?
    servers? | box(?:es)? | hosts? | machines? | nodes?
    systems? | stacks? | namespaces? | accounts? | tenants? | replicas? | primary | deployments? | setups? | sites?
    rigs? | tiers? | vms? | regions? | mysql | postgres | redis | kafka
""")
_PLACE_ZH = one_of("环境 | (?:数据|主|从)?库 | 集群 | 实例 | 服务?器? | 机器? | 节点 | 系统 | 账号")
_ACTIVITY = one_of("""
    suites? | cases? | runs? | files? | code | data | results? | coverage | plans? | reports? | failures? | fixtures?
    tables? | area | director(?:y|ies) | tools? | dependenc(?:y|ies) | team | that | which | output | names? | mode
    disks? | time | storage | cache | variables? | branch(?:es)? | ssds? | volumes?
""")
_SETTING = ("on ", "in ", "against ", "for ", "outside ", "this is ", "it's ", "it's only ", "it's just ")
_LISTED = ("staging and ", "staging or ", "dev and ", "dev or ", "在", "在 ", "是", "是 ", "=", "= ", "env: ", r"\|")


def _after(leads: tuple[str, ...], edge: str = "") -> str:
    return f"(?:{'|'.join(f'(?<={edge}{lead})' for lead in leads)})"


def _as_a_place(word: str) -> str:
    """An everyday word, where the words around it make it an environment."""
    in_a_setting = _after(_SETTING, edge=r"\b")
    return one_of(rf"""
        (?<!unit )(?<!load )(?<!to ){word}[ -]?(?:{_PLACE}|{_PLACE_ZH}|(?=[上里]))
        (?<=the ){word} (?!(?:the|of|on|in|for|and|or|to|against)\b)[a-z]{{2,15}} {_PLACE}
        (?={word}){in_a_setting}{word}(?![\w/-]| {_ACTIVITY}\b)
        (?={word}){_after(_LISTED)}{word}
        {word}[ -]only | {word}(?=\|) | {word}(?=(?: and|,| or|) ?/?(?:staging|prod|dev|qa)\b)
    """)


def _as_a_place_zh(word: str) -> str:
    return one_of(rf"""
        {word}(?:的|那[个台])? ?(?:{_PLACE_ZH}|那[套边]) | (?<=[=|]){word}
        (?<=在){word}(?=[上里]) | (?<=是){word}(?=的?(?:[,。嘛]|$))
        {word}(?=[和与或、及/](?:预发|开发|生产|测试环境))
    """)


_SPELLINGS = {
    NOT_PRODUCTION: "non-?prod(?:uction)? | lower environments? | 非生产(?:环境)? | 非线上(?:环境)? | 线下环境",
    "staging": rf"""
        staging(?! (?:tables?|area|director|files?|bucket|user|data in|them)) | pre-?prod(?:uction)? | stg
        stage {_PLACE} | (?:预发布?|预生产|准生产){_PLACE_ZH}?
    """,
    PRODUCTION: rf"""
        prod(?:uction)?(?! of )(?!-(?:ready|grade|like)) | prd | live {_PLACE}
        (?:生产|正式){_PLACE_ZH} | (?<![产在上下])线上(?!线下){_PLACE_ZH}?
        (?<=在)线上 | 现网 | 生产(?![者力商品线日消数速端方部计厂车工])
    """,
    "test": rf"{_as_a_place('test(?:ing)?')} | {_as_a_place_zh('测试')}",
    "dev": rf"{_as_a_place('dev(?:elopment)?')} | {_as_a_place_zh('(?:开发|联调)')}",
    "local": rf"""
        local (?:dev(?:elopment)?|env(?:ironment)?|machine|setup|database|db|cluster|box|stack|docker) | locally
        (?:my|your|a) (?:own )?(?:laptop|machine) | (?<=[=|])local
        本地(?:开发|调试|跑|起) | 本机 | {_as_a_place_zh("本地")}
    """,
    "qa": _as_a_place("qa"),
    "uat": "uat | 验收环境",
    "integration": rf"integration env(?:ironment)?s? | (?<==)integration | {_as_a_place('sit')} | 集成环境",
    "sandbox": "sandbox(?:es)? | 沙[箱盒](?:环境)?",
    "preview": rf"preview {_PLACE} | review apps? | (?<==)preview | 预览环境",
    "canary": rf"canary {_PLACE} | (?<==)canary | {_as_a_place_zh('(?:灰度|金丝雀)')}",
    "ci": rf"{_as_a_place('ci')} | ci runners? | continuous integration",
    "perf": rf"(?:perf|load[ -]?test(?:ing)?) {_PLACE} | (?<==)(?:perf|load-?test) | {_as_a_place_zh('压测')}",
    "demo": rf"demo {_PLACE} | (?<==)demo | {_as_a_place_zh('演示')}",
    "dr": rf"(?:dr|disaster[ -]recovery) {_PLACE} | (?<==)dr | {_as_a_place_zh('(?:灾备|容灾)')}",
}
_ENVIRONMENT = phrases(*(rf"(?<![/.])(?P<{name}>{one_of(spellings)})" for name, spellings in _SPELLINGS.items()))


@dataclass(frozen=True)
class Environment:
    name: str
    start: int
    end: int


def find_environments(text: Text) -> Iterator[Environment]:
    return (Environment(match.lastgroup or "", *match.span()) for match in text.find(_ENVIRONMENT))


def environments_named(text: str) -> set[str]:
    """The canonical names, such as "test", "staging", "dev" and "prod", of the environments in a text."""
    return {environment.name for environment in find_environments(Text(text))}


def is_ruled_out(text: Text, environment: Environment) -> bool:
    clause = text.before(environment.start) + text.after(environment.start)
    return "!=" in clause or bool(RULES_OUT.search(clause))


_ONLY_LIKE_IT = re.compile(
    r"\b(?:non|not|pre|like|copy|clone|mirror|test|sim|shadow)\b|[非预准仿类]|镜像|副本", re.IGNORECASE
)


@lru_cache(1000)
def is_production(env: str) -> bool:
    """For the value of a context's `env`, such as `prod`, `production`, `prod-eu`, `live` or 生产."""
    words = re.sub(r"[\d_./]+", " ", env)
    if _ONLY_LIKE_IT.search(words):
        return False
    return environments_named(f"{words} env") == {PRODUCTION} or environments_named(words) == {PRODUCTION}
