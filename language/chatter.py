"""Tells status noise and small talk from a text that says something."""

from language.phrases import Text, one_of, phrases

_LONGEST_CHATTER = 300

_PLEASANTRY = one_of("""
    hi | hello | hey | there | good (?:morning|afternoon|evening|night|job) | bye | cool | see you | cheers | team
    thanks? | thank you | thx | a lot | (?:so|very) much | you're welcome | no problem | no worries | sorry | please
    ok(?:ay)? | k | sure | yes | yeah | yep | no | nope | right | alright | good | great | nice | perfect | lgtm | ack
    got it | noted | understood | acknowledged | roger | will do | on it | sounds good | looks good | makes sense
    goodbye | let me (?:check|look|see) | (?:one|a) (?:moment|sec) | working on it | how are you | everyone
    你好 | 您好 | 大家好 | 早上好 | 早安? | 晚安 | 再见 | 在吗 | 谢谢你? | 多谢 | 感谢 | 辛苦 | 不客气 | 抱歉
    好的? | 收到 | 明白 | 了解 | 知道 | 没问题 | 可以 | 行 | 对 | 是的 | 嗯 | 哦 | 哈 | 稍等 | 我看看 | 我看一下 | 马上
""")
_STATUS = one_of("""
    finished | completed? | done | passed | pass | succeeded | success(?:ful)? | failed | started | starting | running
    in progress | queued | pending | skipped | green | healthy | alive | up(?: to date)? | ready | idle | fine
    normal | pong | heartbeat | keep-?alive | nothing (?:to do|to report|new) | no (?:changes|errors|issues|news)
    deployed | merged | saved | sent | received | connected | operational
    完成 | 完毕 | 结束 | 成功 | 通过 | 失败 | 开始 | 正常 | 运行中 | 进行中 | 就绪 | 搞定 | 心跳 | 无异常 | 无变化
""")
_ROUTINE = one_of("""
    builds? | tests? | jobs? | tasks? | runs? | checks? | health(?:check)? | ping | status | ci | pipeline | lint | unit
    deploy(?:ment)? | backup | sync | cron | suite | step | session | services? | systems? | server | worker | pr | exit
    code | nightly | daily | warnings? | errors? | everything | all | the | is | are | was | has | have | been | and
    in | at | of | with | after | took | still | now | just | again | successfully | normally
    构建 | 编译 | 测试 | 单元 | 用例 | 任务 | 部署 | 发布 | 备份
    同步 | 检查 | 检测 | 健康 | 状态 | 服务 | 系统 | 流水线
    执行 | 运行 | 处理 | 耗时 | 用时 | 一切 | 全部 | 所有 | 定时 | 已经? | 都 | 均 | 共 | 了 | 啦 | 吧 | 呀 | 啊
""")
_FIGURE = r"\d[\d:.,hmtz-]{0,30} ?(?:ms|s|secs?|seconds?|mins?|minutes?|毫秒|秒|分钟?|个|次|项)?"

_CHATTER = phrases(_PLEASANTRY, _STATUS)
# Routine words can still add up to a setting or a ban.
_RULE = phrases(rf"(?:is|are) \d[\d.]*[a-z]*|no {_ROUTINE}(?<!errors)(?<!warnings)")
_NOISE = phrases(_STATUS, _PLEASANTRY, _ROUTINE, _FIGURE)


def is_chatter(text: str) -> bool:
    """Whether a text is nothing but a greeting, an acknowledgement or the news that a routine step has run."""
    if len(text) > _LONGEST_CHATTER:
        return False
    folded = Text(text).folded
    if not any(map(str.isalpha, folded)):
        return True
    if _RULE.search(folded):
        return False
    return bool(_CHATTER.search(folded)) and not any(map(str.isalpha, _NOISE.sub("", folded)))
