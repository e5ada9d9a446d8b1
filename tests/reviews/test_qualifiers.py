import pytest
from hypothesis import given
from hypothesis import strategies as st

from language.environments import environments_named
from language.versions import versions_named
from reviews.checks.text.qualifiers import Limit, Qualifier, lost_qualifiers

LOST = {
    Limit.ENVIRONMENT: [
        ("On test, skip the snapshot.", "Skip the snapshot.", "test"),
        ("Skip the snapshot on test.", "Test the migration and skip the snapshot.", "test"),
        ("Only on ＳＴＡＧＩＮＧ: reset it.", "Reset it.", "ＳＴＡＧＩＮＧ"),
        ("On staging, reset it.", "Reset it on staging and production.", "staging"),
        ("测试库可以跳过快照", "可以跳过快照", "测试库"),
    ],
    Limit.VERSION: [
        ("Use NOWAIT on MySQL 8.0 and later.", "Use NOWAIT on MySQL.", "MySQL 8.0 and later"),
        ("Before Kafka 3.0 acks is 1.", "Since Kafka 3.0 acks is 1.", "Before Kafka 3.0"),
    ],
    Limit.REVERSAL: [
        ("Do not restart the primary.", "Restart the primary.", "Do not restart the primary"),
        ("Never skip the snapshot.", "Skip the snapshot.", "Never skip the snapshot"),
        ("It won't send mail. It isn't slow.", "It sends mail, and is not slow.", "won't send mail"),
        ("不要重启主库", "重启主库", "不要重启主库"),
    ],
    Limit.NEGATION: [
        ("Cancel it in the UI. Don't kill the worker.", "Cancel it in the UI.", "Don't kill the worker"),
    ],
    Limit.AMOUNT: [
        ("Delete at most 500 rows.", "Delete rows.", "at most 500"),
        ("Stay below 25 MB.", "Stay below 250 MB.", "below 25 MB"),
        ("Wait at least 5 s.", "Wait at most 5 s.", "Wait at least 5 s"),
        ("每批最多五千条", "分批删除", "每批最多五千条"),
    ],
    Limit.PROVISO: [
        ("Run it only on replicas.", "Run it.", "only on replicas"),
        ("Restart it unless a backup is running.", "Restart it.", "unless a backup is running"),
        ("Wipe every bucket except audit.", "Wipe every bucket.", "except audit"),
        ("只有主账号能改地址", "地址可在后台修改", "只有主账号"),
        ("前提是已有全量备份，可以升级", "可以升级", "前提是已有全量备份"),
    ],
}


@pytest.mark.parametrize(
    ("kind", "source", "draft", "words"), [(kind, *case) for kind, cases in LOST.items() for case in cases]
)
def test_a_dropped_qualifier_is_pointed_at(kind, source, draft, words):
    assert lost_qualifiers(source, draft=draft) == [Qualifier(kind, words)]


@pytest.mark.parametrize(
    ("source", "draft"),
    [
        ("On staging you can reset it.", "It can be reset in pre-production."),
        ("测试环境可以跳过快照", "Snapshots can be skipped on test."),
        ("Just this once, we skipped the canary.", "The canary was skipped as an exception."),
        ("On PG 14+ use multiranges.", "From PostgreSQL 14 on, use multiranges."),
        ("Don't put secrets in the repo.", "Keep secrets out of the repository."),
        ("Never deploy without a backup.", "Always take a backup before deploying."),
        ("不要在事务里调接口", "Never call an API inside a transaction."),
        ("别直接 alter 啊，大表都走 gh-ost", "大表必须使用 gh-ost"),
        ("No more than half an hour.", "Limit it to 30 minutes."),
        ("At most 10k rows.", "Up to 10,000 rows."),
        ("一天最多发三条", "每日发送上限为 3 条"),
        ("Restart one at a time.", "Restart them one by one."),
        ("Only admins can purge.", "Purging is restricted to administrators."),
    ],
)
def test_a_qualifier_in_other_words_is_kept(source, draft):
    assert lost_qualifiers(source, draft=draft) == []


@pytest.mark.parametrize(
    ("source", "draft"),
    [
        ("no idea why, but clearing the cache fixes it", "Clearing the cache fixes it."),
        ("The pod wouldn't start, so recreate the secret.", "Recreate the secret."),
        ("We lost over 2 hours: cron runs in UTC.", "Cron runs in UTC."),
        ("A unit test showed that totals are in cents.", "Totals are in cents."),
        ("See section 4.2 for the list.", "The handbook has the list."),
        ("不好意思，临时表要加索引", "中间表需加索引"),
    ],
)
def test_asides_and_lookalikes_qualify_nothing(source, draft):
    assert lost_qualifiers(source, draft=draft) == []


@pytest.mark.parametrize(
    ("source", "applies_when", "not_when", "kinds"),
    [
        ("Skip it, only on test.", ["env=test"], [], []),
        ("Skip it on dev and staging.", ["env=dev|staging"], [], []),
        ("Skip it, never in production.", [], ["env=prod"], []),
        ("Skip it, never in production.", ["env=test"], [], []),
        ("Skip it before Postgres 11.", [], ["postgres>=11"], []),
        ("Skip it if lag is under 5 minutes.", ["lag_minutes<5"], [], []),
        ("Skip it unless a backup is running.", [], ["during backups"], []),
        ("Skip it on test.", ["env=prod"], [], [Limit.ENVIRONMENT]),
        ("Skip it on test.", ["env=test|prod"], [], [Limit.ENVIRONMENT]),
        ("Skip it on test.", [], ["env=test"], [Limit.ENVIRONMENT]),
        ("Skip it since Postgres 12.", ["postgres>=10"], [], [Limit.VERSION]),
    ],
)
def test_conditions_keep_what_they_state(source, applies_when, not_when, kinds):
    lost = lost_qualifiers(source, draft="Skip it.", applies_when=applies_when, not_when=not_when)

    assert [qualifier.kind for qualifier in lost] == kinds


def test_qualifiers_come_once_each_and_in_their_order():
    lost = lost_qualifiers("On MySQL 5.7, on staging, skip it. On staging!", draft="Skip it.")

    assert [qualifier.words for qualifier in lost] == ["MySQL 5.7", "staging"]


PIECES = (
    "not only |never |on test |unless |8.0 |at most |5 |一半|ｓ|\n|, |. |ß|ﬁ|\u200b|不要|的话|临时|just this once |x"
)
texts = st.lists(st.sampled_from(PIECES.split("|")) | st.text(max_size=3), max_size=20).map("".join)


@given(source=texts, draft=texts)
def test_the_words_are_always_a_piece_of_the_source(source, draft):
    for qualifier in lost_qualifiers(source, draft=draft):
        assert qualifier.words
        assert qualifier.words in source


@given(source=texts, rest=texts)
def test_a_draft_that_holds_the_source_loses_nothing(source, rest):
    assert lost_qualifiers(source, draft=f"{rest}\n{source}\n{rest}") == []


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("Fine on test, never in production.", {"test", "prod"}),
        ("env=dev|staging", {"dev", "staging"}),
        ("预发和线上都一样", {"staging", "prod"}),
        ("开发环境", {"dev"}),
        ("Add a unit test, then test the staging table in /dev/shm.", set()),
        ("生产者的测试用例", set()),
    ],
)
def test_environments_named(text, names):
    assert environments_named(text) == names


@pytest.mark.parametrize(
    ("text", "numbers"),
    [
        ("MySQL 8.0 differs from 5.7, and 8.0 is faster.", ["8.0", "5.7"]),
        ("升级到v7.5.1以后", ["7.5.1"]),
        ("Postgres 14", ["14"]),
        ("Restart tikv-1, then try TiDB 4000.", []),
        ("It took 1.5 s on 10.0.0.12 with a ratio of 2.5 and 99.9% uptime.", []),
    ],
)
def test_versions_named(text, numbers):
    assert versions_named(text) == numbers
