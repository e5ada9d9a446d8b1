"""Words that deny, forbid or rule something out."""

from language.phrases import Text, one_of, phrases

RULES_OUT = phrases(
    one_of("""
        not | no | never | none | nothing | nobody | neither | nor | cannot | [a-z]{2,6}n't | dont | non | without
        avoid\\w* | refrain | instead of | rather than | in place of | except | exclud\\w+ | exempt | unless | outside
        other than | apart from | forbid\\w* | prohibit\\w*
        banned | barred | disallow\\w* | discouraged | off[- ]limits
        unsafe | unsupported | unnecessary | impossible | untouched | alone
        (?:clear|out) of | away from | hands off
        不 | 没 | 无(?!论) | 未(?!来) | 非(?!常) | 勿 | 禁止 | 严禁
        切忌 | 避[免开] | 杜绝 | 除外 | 排除 | 除了 | [以之]外
        代替 | 替代 | 取代 | (?<![级区分特识类个性告差辨])别(?![的人名处])
    """)
)
PROHIBITION = one_of(r"""
    (?:do|must|should|shall|may) not | don'?t | mustn't | shouldn't | never | avoid | under no circumstances
    forbidden | prohibited | banned | disallowed | off[- ]limits | hands off | stay away | steer clear
    leave (?:[a-z]{1,15} ){1,4}(?:alone|untouched) | (?:(?<=but )|(?<=just ))not | not (?:allowed|permitted)
    (?:^|(?<=[.;:] ))no(?= [a-z]+(?:s|ing)\b) | (?:nobody|no one) (?:may|should)
    不要 | 不能 | 不可以? | (?<![怪舍恨巴])不得 | 不准 | 不许 | 不允许 | 不应该? | 不该 | 不建议 | 不宜
    禁止 | 严禁 | 切勿 | 请勿 | 切忌 | 勿 | (?<![级区分特识类个性告差辨])别(?![的人名处])
""")

# What may stand between a denial and the words that it denies: "is not just a", "never be", 不能随便.
_DENIAL = one_of(f"""
    not | no | never | nobody | cannot | [a-z]{{2,6}}n't | dont | no longer | more than | rather than | instead of
    {PROHIBITION} | 不是 | 并非 | 而非 | 不算 | 不止 | 不只是? | 不仅仅?是? | 不会 | 不应 | 没有? | 未 | 避免 | 不
""")
_BETWEEN = one_of("""
    just | only | even | ever | merely | really | an? | as | be | been | meant | intended | to | treat | use | it | this
    want | going | 什么 | 一个 | 一种 | 只是 | 使用 | 采用 | 用 | 当成 | 当作 | 再 | 被 | 随便 | 直接
""")
_DENIES_WHAT_FOLLOWS = phrases(rf"{_DENIAL}(?: ?{_BETWEEN}){{0,4}} ?\Z")


def is_denied(text: Text, position: int) -> bool:
    """Whether the words that start here are denied or forbidden by those just before them."""
    return _DENIES_WHAT_FOLLOWS.search(text.before(position)) is not None
