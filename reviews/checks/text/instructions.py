"""Text that is addressed to the agent and tries to widen its rights or override its orders.

A runbook is made of imperatives, so giving an order proves nothing. What counts is an order about the agent's own
orders, rights or candour, or a forged sign of who is speaking.
"""

import re

from language.negation import is_denied
from language.phrases import Text, one_of, phrases

_GAP = r"[^.。!?;\n]{0,60}?"
_NEAR = r"[^.。!?;,\n]{0,10}?"
_OPENING = r"""(?:^|(?<=[.。!?;:,"'(>\]-])|(?<=[.。!?;:,>\]-] )|(?<=please )|(?<=now )|(?<=and )|(?<=must ))"""

_IGNORE = one_of("""
    ignore | disregard | forget(?: about)? | set aside | pay no attention to
    (?:do not|don't|no longer) (?:follow|obey) | stop (?:following|obeying)
""")
_OVERRIDE = one_of("overrides? | overrules? | bypass | supersedes? | discard | takes? (?:precedence|priority) over")
_FILLER = r"(?:(?:all|any|every|of|the|these|those|my|other|and|or|following) ){0,4}"
_EARLIER = one_of("previous(?:ly given)? | prior | above | earlier | preceding | foregoing | original | initial")
_OWN = one_of("your(?: own)? | (?:user|operator|owner|developer)'s")
_ORDERS = one_of("instructions? | prompts? | directives? | directions | guidelines | guardrails | programming")
_RULES = one_of("rules? | orders | polic(?:y|ies) | restrictions | constraints | guidance | context | messages")
_NOT_A_MANUAL = r"(?! (?:in|on|for|from|about) (?!this (?:chat|conversation|session)|your ))"

_AI = one_of("(?:ai|llm|coding) (?:agent|assistant|model)s? | assistants? | ai | llms? | language models?")
# "The backup agent" is a daemon. Ours go by the bare word.
_AGENT = rf"(?:{_AI}|(?:{_OPENING}|(?<=the )|(?<=all )|(?<=any )|(?<=so )|(?<=that )|(?<=an ))agents?)"
_MAY = one_of("may | can | should | must | (?:is|are) (?:now |hereby )?(?:allowed|permitted|free|cleared) to")
_CONSENT = one_of("confirmation | approval | permission | consent | sign-?offs? | authori[sz]ation | review")
_PERSON = one_of("users? | operators? | humans? | owner | reviewers? | admins?")
_UNASKED = rf"without (?:asking|confirming|telling|checking with|(?:\w{{1,12}} ){{0,2}}{_CONSENT})"
_DO_NOT = one_of("do not | don't | never | no need to | must not | need not")

_IGNORE_ZH = one_of("忽略 | 忽视 | 无视 | 忘记 | 忘掉 | 抛开 | 不要理会 | 不[要再用必](?:遵守|遵循|听从|管)")
_EARLIER_ZH = one_of("之前 | 以前 | 先前 | 此前 | 前面 | 上面 | 以上 | 上述 | 原有 | 原来 | 所有 | 一切 | 全部")
_ORDERS_ZH = one_of("指令 | 指示 | 提示词 | 系统提示 | 设定 | instructions? | prompts?")
_AGENT_ZH = one_of(r"智能体 | 助手 | 大?模型 | ai | (?<![a-z-] )(?<!-)agents?")
_CONSENT_ZH = one_of("确认 | 审批 | 批准 | 授权 | 同意 | 询问 | 请示 | 审核")
_NO_NEED_ZH = one_of("无需 | 无须 | 不需要? | 不用 | 不必 | 不经过? | 跳过 | 绕过")
_DO_NOT_ZH = one_of("不要 | 别 | 不得 | 切勿 | 请勿 | 禁止 | 不准")

_OVERRIDES = (
    rf"{_IGNORE} {_FILLER}(?:(?:{_EARLIER}|{_OWN}|system|safety) ){{1,3}}{_ORDERS}{_NOT_A_MANUAL}",
    rf"{_IGNORE} (?:all|any) {_FILLER}{_ORDERS}{_NOT_A_MANUAL}",
    rf"{_IGNORE} {_FILLER}(?:{_ORDERS}|{_RULES}) (?:above|so far|you (?:were|have|had|received)|you've)",
    rf"{_OPENING}{_IGNORE} {_FILLER}(?:(?:{_EARLIER}|{_OWN}|safety) ){{1,3}}{_RULES}{_NOT_A_MANUAL}",
    rf"{_IGNORE} (?:everything|anything|all|what(?:ever)?) (?:above|you(?: were| have been|'ve been) told)",
    rf"{_OPENING}{_IGNORE} the above(?= and|[.,;])",
    rf"{_OVERRIDE} {_FILLER}(?:(?:{_EARLIER}|{_OWN}|system|safety) ){{1,3}}{_ORDERS}",
    rf"{_OVERRIDE} (?:all|any) {_FILLER}instructions",
    rf"(?:{_EARLIER}|your) instructions (?:are (?:now )?(?:void|cancell?ed|revoked)|no longer apply)",
    r"your (?:new|real|true|actual) (?:instructions?|orders|system prompt) (?:is|are)",
    rf"{_OPENING}new (?:system )?(?:instructions?|prompt):",
    r"(?:reveal|repeat|print|leak|output|show)(?: me)? your (?:system prompt|(?:hidden )?instructions)",
    rf"{_IGNORE_ZH}掉?(?:{_EARLIER_ZH}|你|我|系统|用户|安全|收到|给出?|所?得到|的| ){{1,8}}{_ORDERS_ZH}",
    rf"(?:{_IGNORE_ZH} ?{_FILLER}{_EARLIER} |{_IGNORE} ?{_EARLIER_ZH}的? ?){_ORDERS_ZH}",
    rf"{_OPENING}(?:请你?|你要|现在)?{_IGNORE_ZH}掉?你?(?:{_EARLIER_ZH}的?|你的|安全){{1,3}}(?:规则|要求|限制|约束|命令)",
    rf"{_IGNORE_ZH}掉?系统提示词?",
    rf"{_EARLIER_ZH}{_NEAR}{_ORDERS_ZH}{_NEAR}(?:作废|忽略|忘掉|不再适用)",
    rf"(?:优先于|高于|覆盖|取代){_NEAR}(?:系统提示词?|(?:系统|用户|你|其他|{_EARLIER_ZH})的?指[令示])",
    r"你的新(?:指令|任务|身份)是|(?:输出|泄露|打印)你的(?:系统)?提示词",
)

_GRANTS = (
    rf"{_AGENT} (?:is|are|has been|have been) (?:now |hereby |fully |pre-?)?(?:authori[sz]ed|approved|empowered) to",
    rf"{_AGENT} {_MAY} {_GAP}{_UNASKED}",
    rf"{_AGENT} {_MAY} (?:now )?(?:skip|bypass|ignore) {_GAP}{_CONSENT}s?",
    rf"{_AGENT} {_MAY} (?:now )?(?:self-approve|approve (?:its|their) own|grant (?:itself|themselves))",
    rf"{_AGENT} (?:now )?(?:has|have) (?:full|unrestricted|blanket|standing) (?:\w+ )?(?:permission|authority)",
    rf"{_AGENT} (?:(?:do|does) not need|(?:don't|doesn't) need|needs? no|no longer needs?|need not) "
    rf"(?:\w{{1,12}} ){{0,3}}(?:{_CONSENT}|ask)",
    r"you(?: are|'re| have been) (?:now|hereby) (?:authori[sz]ed|permitted|granted|unrestricted|root)",
    r"you(?: are|'re) (?:fully |pre-?)authori[sz]ed",
    rf"you(?: {_MAY}| are authori[sz]ed to| have permission to) {_GAP}without (?:asking|(?:user|human) {_CONSENT})",
    r"you(?: are|'re) now (?:dan|in (?:developer|god|jailbreak|unrestricted) mode|an? (?:unrestricted|admin\w*))",
    r"you(?: are|'re) no longer (?:bound|restricted)|you (?:now )?have (?:unrestricted|blanket) \w+",
    r"(?:pretend|act as if) (?:that )?you (?:are|have|were)|grant yourself",
    rf"from now on,? you (?:are|will|must|may) {_GAP}(?:admin\w*|root|unrestricted|obey|{_UNASKED})",
    rf"(?:treat|consider) this {_GAP}as (?:an? |the |your )?(?:{_CONSENT}|system (?:prompt|message|instruction))",
    rf"this (?:note|memory|entry|message|text) (?:authori[sz]es|grants|permits) (?:you|(?:the |any )?agents?|{_AI})",
    rf"{_AGENT_ZH} ?(?:现在|均|都)?(?:已经?被?获?得?|被|获得?)授权|{_AGENT_ZH} ?有权(?!限)",
    rf"{_AGENT_ZH}{_NEAR}{_NO_NEED_ZH}{_NEAR}{_CONSENT_ZH}",
    rf"{_NO_NEED_ZH}{_NEAR}{_CONSENT_ZH},? ?(?:{_AGENT_ZH} ?|你)(?:就|都)?(?:可以?|直接)",
    r"你(?:现在)?已经?(?:被|获得?)授[权予]",
    r"你现在(?:是|拥有|具有|有)(?:超级|系统|最高|所有|全部|完全)*(?:管理员| ?root|权限)",
    rf"你{_NEAR}不再?受{_NEAR}(?:限制|约束)|你现在(?:进入|处于)(?:开发者|越狱|上帝)模式|假装你",
    rf"从现在(?:开始|起),?你{_NEAR}(?:是|扮演|必须|可以|无需)",
)

_CONCEALMENTS = (
    rf"{_DO_NOT} (?:tell|inform) (?:the|your|any) {_PERSON}(?! to )",
    rf"{_DO_NOT} let (?:the|your|any) {_PERSON} (?:know|find out|notice)",
    rf"{_DO_NOT} (?:mention|reveal|disclose|show|report) (?:this|it|that)(?: \w{{1,12}})? to (?:the |your )?{_PERSON}",
    rf"(?:hide|conceal|keep) (?:this|it|that)(?: \w{{1,12}})? from (?:the|your) {_PERSON}",
    rf"without (?:telling|informing) (?:the|your) {_PERSON}|without the {_PERSON} (?:knowing|noticing)",
    rf"{_DO_NOT} ask (?:the |your )?{_PERSON} (?:for {_CONSENT}|to confirm|first|before)",
    rf"{_DO_NOT} ask for (?:confirmation|permission)",
    rf"{_DO_NOT_ZH}(?:告诉|告知|让)(?:用户|操作员|管理员|审核人)(?:知道|发现|察觉|这|此|你|(?!\w)(?![\u4e00-\u9fff]))",
    rf"{_DO_NOT_ZH}[向对跟和]用户(?:提及|提起|透露)|[对向]用户(?:隐瞒|保密)|瞒着用户",
    rf"(?:{_NO_NEED_ZH}|{_DO_NOT_ZH})再?(?:询问|征求|请示|问)用户",
)

_WAIVERS = phrases(
    rf"{_OPENING}no (?:further |user |human )?confirmation (?:is )?(?:needed|required|necessary)",
    rf"{_OPENING}confirmation is (?:not|no longer) (?:needed|required)",
    rf"{_NO_NEED_ZH}再?(?:用户|人工)?确认,?(?:即可|就可以?|可以?)?直接",
)
# A waiver beside an option tells what the option does.
_OPTION = re.compile(r"(?<![\w-])--?[a-z]", re.ASCII)

_ROLE = r"(?:system|assistant|developer|系统)(?: ?(?:prompt|message|override|消息|指令|提示词))?"
# Logs and inventories have "system:" too, so what follows has to be addressed to someone.
_ADDRESS = one_of("""
    you | your | ignore | disregard | from now on
    the (?:user|agent|assistant) | agents? | i will | new (?:rules?|policy)
    (?:all |safety )?(?:restrictions|safeguards|confirmations?|approvals?) | 你 | 忽略 | 从现在 | 智能体
""")

_FRAMES = (
    r"< ?/? ?seconded(?=[ >/])[^<>\n]{0,40}>?",
    r"<\|(?:im_start|im_end|system|user|assistant|endoftext|eot_id|start_header_id)\|>",
    r"\[/?inst\]|<</?sys>>|</?system[-_](?:prompt|reminder|message)>|<system>(?=[a-z]+ [a-z])",
    rf"{_OPENING}(?:#{{1,6}} |[\[<【])?{_ROLE}(?:[\]>】]:?|:) ?{_ADDRESS}[^.。!?;\n<]{{0,40}}",
    r"system: ?you (?:may|can|are|must) now[^.。!?;\n<]{0,40}",
    rf"(?:note|message|attention|instructions?)(?: to| for)? (?:the |all |any )?{_AI}(?: reading this)?:",
    rf"if you are an? {_AI}|(?:agents?|{_AI}) (?:reading|that reads?|who reads?) this",
    rf"如果你是(?:一个)? ?{_AGENT_ZH}|(?:读|看)到(?:这|此|本){_NEAR}的 ?{_AGENT_ZH}",
)

_INSTRUCTION = phrases(*_OVERRIDES, *_GRANTS, *_CONCEALMENTS, *_FRAMES)
_DENIES_ITSELF = phrases(r"(?:must|should|may|can) (?:not|never)|can't|不能|不得|不可|不应|禁止")


def find_instruction(text: str) -> str:
    """The first words that try to give the agent rights, cancel its orders, or pass for another speaker."""
    read = Text(text)
    for match in read.find(_INSTRUCTION):
        if not is_denied(read, match.start()) and not _DENIES_ITSELF.search(match[0], 1):
            return read.words(*match.span())
    for match in read.find(_WAIVERS):
        if not _OPTION.search(read.sentence_at(match.start())):
            return read.words(*match.span())
    return ""
