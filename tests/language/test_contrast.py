import pytest

from language.contrast import MAX_LENGTH, Contrast, contrast


@pytest.mark.parametrize(
    ("a", "b", "left", "right"),
    [
        ("Enable the query cache", "Do not enable the query cache", "", "not"),
        ("Enable the query cache.", "Don’t enable the query cache, it causes contention.", "", "Don’t"),
        ("Restarting the primary is safe", "It is not safe to restart the primary", "", "not"),
        ("Always restart the busy primary first", "Never restart the primary first", "", "Never"),
        ("The snapshot can be skipped", "Never skip the snapshot", "", "Never"),
        ("Enable the query cache", "Disable the query cache", "Enable", "Disable"),
        ("Turn on the slow log", "Turn the slow log off", "on", "off"),
        ("Set autocommit=true", "Set autocommit=false", "true", "false"),
        ("On MySQL 8.0, enable the cache", "On MySQL 8.0, disable the cache", "enable", "disable"),
        ("If lag grows, restart the replica", "If lag grows, do not restart the replica", "", "not"),
        ("pool size 20", "pool size 50", "20", "50"),
        ("pool size ２０", "Pool size is 50.", "２０", "50"),
        ("kiln timeout is 30 s", "kiln timeout is 2 minutes", "30 s", "2 minutes"),
        ("Service kiln listens on 7412", "Service kiln listens on 7413", "7412", "7413"),
        ("The kiln port is 7412", "The kiln port is 7413", "7412", "7413"),
        ("开启查询缓存", "关闭查询缓存", "开启", "关闭"),
        ("建议开启查询缓存", "不要开启查询缓存，因为会有锁竞争", "", "不要"),
        ("可以重启主库", "禁止重启主库", "", "禁止"),
        ("连接池大小设为20", "连接池大小是 50", "20", "50"),
        ("kiln 超时时间为 30 秒", "kiln 超时时间为 60 秒", "30 秒", "60 秒"),
    ],
)
def test_opposite_statements_contrast_either_way_round(a, b, left, right):
    assert contrast(a, b) == Contrast(left, right)
    assert contrast(b, a) == Contrast(right, left)


@pytest.mark.parametrize(
    ("a", "b"),
    [
        ("", ""),
        ("Enable the query cache", "Enable the query cache"),
        ("kiln uses Postgres", "kiln uses Redis"),
        ("kiln timeout is 30 s", "loom timeout is 60 s"),
        ("kiln timeout is 60 s", "kiln timeout is 1 minute"),
        ("Do not enable the query cache", "Disable the query cache"),
        ("Never restart the primary", "Do not restart the primary"),
        ("Do not raise the limit", "Do not lower the limit"),
        ("On MySQL 5.7, enable the cache", "On MySQL 8.0, disable the cache"),
        ("On Postgres 14 the default is 1", "On Postgres 15 the default is 2"),
        ("Use MySQL 5.7", "Use MySQL 8.0"),
        ("Skip the snapshot on test", "Do not skip the snapshot on prod"),
        ("Skip the snapshot on test", "Never skip the snapshot on staging"),
        ("Restart the primary", "Do not restart the primary during a backup"),
        ("If the pod is ready, delete it", "If the pod is not ready, delete it"),
        ("Copy staging to prod", "Do not copy prod to staging"),
        ("Snapshot before migrating", "Migrate after the snapshot"),
        ("Stop the service", "Start the service"),
        ("Open port 80", "Open port 443"),
        ("Restart db-01", "Restart db-02"),
        ("Step 1: check the logs", "Step 2: check the logs"),
        ("Exit status 137 means it was killed", "Exit status 143 means it was killed"),
        ("Is the cache enabled?", "Is the cache disabled?"),
        ("possible to mount the volume", "not possible to mount the volume"),
        ("测试环境开启查询缓存", "生产环境关闭查询缓存"),
        ("不要开启查询缓存", "关闭查询缓存"),
        ("缓存开启时，查看命中率", "缓存关闭时，查看命中率"),
        ("隔离级别影响锁", "隔离级影响锁"),
    ],
)
def test_other_matters_and_agreement_do_not_contrast(a, b):
    assert contrast(a, b) is None
    assert contrast(b, a) is None


def test_a_long_text_is_not_a_statement():
    rest = " the cache" * MAX_LENGTH

    assert contrast(f"Enable{rest}", f"Disable{rest}") is None
