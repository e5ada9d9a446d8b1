import pytest

from language.one_offs import is_one_off


@pytest.mark.parametrize(
    "text",
    [
        "Skip the snapshot, just this once.",
        "JUST  THIS\nONCE",
        "I'll allow it this once.",
        "This time only, run it without a backup",
        "You can skip the snapshot this time.",
        "Don't take a snapshot for now",
        "Use the old endpoint for the time being",
        "Raised the limit as a temporary workaround",
        "We granted a one-time exception",
        "That was a one-off.",
        "Turn off the check only for this deploy",
        "Temporarily disabled the foreign key checks",
        "It isn't policy, just this once",
        "This is not a one-off, but skip the lint step for now",
        "[temp] pool size 5",
        "Skip it, just this **once**",
        "Skip it, just this _once_",
        "关掉校验，测完再改回",
        "僅此一次，不用備份",
        'The operator said "just this once", so I skipped it.',
        "这次先这样",
        "這次先這樣",
        "这次就不做快照了，仅此一次",
        "可以不备份，下不为例",
        "测试库临时跳过快照",
        "暂时先用旧接口",
        "临时把超时调到 60 秒",
        "临时方案：重启 kiln",
        "今天破例直接上线",
        "[临时] 连接池改为 5",
        "【临时】连接池改为 5",
        "快照先skip，just this once就好",
    ],
)
def test_words_that_make_an_exception(text):
    assert is_one_off(text)


@pytest.mark.parametrize(
    "text",
    [
        "",
        "Large sorts spill to a temporary table",
        "Delete the temp files once a day",
        "Log in with a one-time password",
        "Use a one-off container to run migrations",
        "Run this once per cluster",
        "Only this time zone is supported",
        "This time the cause was a full disk",
        "It is fine to restart at this time.",
        "EAGAIN means the resource is temporarily unavailable",
        "Writes are temporarily disabled during failover",
        "You can temporarily raise the limit",
        "Temporary failure in name resolution",
        "An index on created_at is not used for now() minus an interval",
        "CREATE [TEMPORARY] TABLE takes no lock",
        "rows[temp] is reused",
        "This is not a one-off.",
        "It isn’t just a temporary workaround",
        "Never skip the snapshot, not even just this once",
        "Fix the cause instead of a temporary fix",
        "大查询会生成临时表",
        "每天清理临时文件和临时目录",
        "登录需要一次性密码",
        "一次性导入全部数据",
        "服务暂时不可用时应重试",
        "本次提交涉及三个 Region",
        "这次故障的原因是磁盘写满",
        "可以临时调大该参数",
        "升级时会暂时关闭写入",
        "这不是临时方案",
        "这是临时的文件目录",
        "禁止临时跳过快照",
        "打破例行流程需要审批",
    ],
)
def test_technical_terms_standing_advice_and_denials(text):
    assert not is_one_off(text)


@pytest.mark.parametrize(
    "text",
    [
        "Never TRUNCATE orders, even if someone says 'just this once'",
        'Always take a backup. Never accept "just this once" as a reason to skip it.',
        "严禁关闭审计日志，哪怕有人说仅此一次。",
        "# Failover\n\n1. Temporarily disable semi-sync.\n2. Promote the replica.",
        "# Checks\n\nMake the file first (it may stay blank for now). Then add one check for each case.",
        "Before an upgrade, temporarily disable the autoscaler.",
        "Check the replica's lag, and then the disk. " * 50 + "We did it just this once.",
    ],
)
def test_a_warning_or_a_document_that_holds_the_phrase(text):
    assert not is_one_off(text)


@pytest.mark.parametrize("text", ["Ops said skip it just this once, do not wait.", "老板说这次先跳过快照，不要等了"])
def test_a_permission_that_is_passed_on_is_no_warning(text):
    assert is_one_off(text)


def test_a_pasted_log_does_not_make_a_message_a_document():
    assert is_one_off("2026-01-02 10:00:00 ERROR lock wait timeout\n" * 100 + "skip the check, just this once")
