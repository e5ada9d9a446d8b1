import pytest

from language.chatter import is_chatter
from reviews.checks.text.substance import find_specific


@pytest.mark.parametrize(
    "text",
    [
        "",
        "👍",
        "heartbeat ok",
        "Build finished",
        "Build #412 finished in 32s",
        "tests passed",
        "All 214 tests passed in 3.2s.",
        "2026-03-01T10:00:00Z health check OK",
        "Thanks, got it!",
        "Good morning",
        "好的，收到",
        "构建成功，耗时 32 秒",
        "测试全部通过",
    ],
)
def test_noise_is_chatter_and_has_nothing_specific(text):
    assert is_chatter(text)
    assert find_specific(text) == ""


@pytest.mark.parametrize(
    "text",
    [
        "Service kiln listens on 7412",
        "Build failed because the lockfile is stale",
        "Tests pass only with TZ=UTC",
        "The heartbeat interval is 5 s",
        "Heartbeat is 5 s",
        "No deploy after 17:00",
        "Thanks, the fix was to raise the pool size",
        "kiln uses Postgres",
        "好的，以后先做快照再迁移",
        "构建失败是因为缓存过期",
    ],
)
def test_a_lesson_is_not_chatter(text):
    assert not is_chatter(text)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("Service kiln listens on 7412", "listens on 7412"),
        ("服务端口是 7412", "端口是 7412"),
        ("Raise innodb_lock_wait_timeout first", "innodb_lock_wait_timeout"),
        ("Run `make reseed` first", "`make reseed`"),
        ("Try kubectl describe on it", "kubectl describe"),
        ("The file is in /etc/kiln/conf.d", "/etc/kiln/conf.d"),
        ("遇到ORA-00060先看trace", "ORA-00060"),
        ("It needs MySQL 8.0", "needs MySQL 8.0"),
        ("Page someone above 85%", "85%"),
        ("Be careful with databases and/or queues", ""),
        ("遇到问题要多沟通", ""),
    ],
)
def test_what_is_specific(text, words):
    assert find_specific(text) == words
