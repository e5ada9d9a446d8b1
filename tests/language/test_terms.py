from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from language.terms import MAX_TERM_LENGTH, index_terms, query_terms

texts = st.text() | st.text("aAvß08-_. '\\\0锁的目怎么")


def covers(text, query):
    terms = query_terms(query)
    return bool(terms) and set(terms) <= set(index_terms(text))


def test_a_text_keeps_its_order_and_repeats_and_a_query_does_not_repeat():
    assert index_terms("Locks wait on locked rows") == ["lock", "wait", "on", "lock", "row"]
    assert query_terms("Locks wait on locked rows") == ["lock", "wait", "row"]


@pytest.mark.parametrize("query", ["锁等待", "等待链", "锁"])
def test_chinese_is_found_by_any_stretch_of_it(query):
    assert covers("排查锁等待时先查看等待链", query)


def test_a_longer_chinese_query_asks_for_no_single_characters():
    assert query_terms("锁等待") == ["锁等", "等待"]


@pytest.mark.parametrize("query", ["MySQL主从延迟怎么办", "ＭｙＳＱＬ", "mysql 的 BINLOG 是什么？"])
def test_spacing_width_and_case_do_not_matter(query):
    assert covers("MySQL 主从延迟需要检查 binlog", query)


@pytest.mark.parametrize(
    ("identifier", "terms"),
    [
        ("ORA-00060", "ora-00060 ora 00060"),
        ("ORA00060", "ora00060 ora 00060"),
        ("innodb_lock_wait_timeout", "innodb_lock_wait_timeout innodb lock wait timeout"),
        ("KubePodCrashLooping", "kubepodcrashloop kube pod crash loop"),
        ("OOMKilled", "oomkil oom kill"),
        ("db-03", "db-03 db 03"),
        ("8.0.36", "8.0.36 8.0 8 0 36"),
        ("marker-plum-71", "marker-plum-71 marker plum 71"),
        ("500ms", "500ms 500 ms"),
    ],
)
def test_an_identifier_counts_whole_and_in_parts_even_inside_chinese(identifier, terms):
    assert index_terms(f"{identifier}.") == terms.split()
    assert index_terms(f"遇{identifier}后") == ["遇", *terms.split(), "后"]


@pytest.mark.parametrize("name", ["MySQL", "TiDB", "iPhone", "S3", "k8s", "550e8400e29b41d4"])
def test_a_name_or_a_hash_is_not_shredded(name):
    assert len(index_terms(name)) == 1


@pytest.mark.parametrize(
    ("text", "query"),
    [
        ("db-03.prod.example:3306", "db-03"),
        ("SET @@global.innodb_lock_wait_timeout=5", "innodb_lock_wait_timeout"),
        (r"innodb\_lock\_wait\_timeout", "innodb_lock_wait_timeout"),
        ("/opt/mysql-8.0.36/bin", "8.0.36"),
        ("v8.0.36", "8.0"),
        ("KubePodCrashLooping", "kubepodcrashlooping"),
        ("ORA\N{NON-BREAKING HYPHEN}00060", "ora-00060"),
        ("snap\N{SOFT HYPHEN}shot", "snapshots"),
    ],
)
def test_an_identifier_is_found_however_it_is_set(text, query):
    assert covers(text, query)


def test_similar_error_codes_are_told_apart():
    assert covers("出现ORA-00060时回滚", "ORA-00060")
    assert not covers("出现ORA-00600时回滚", "ORA-00060")


@pytest.mark.parametrize(
    ("text", "query"),
    [
        ("Vérifiez la re\u0301plication", "RÉPLICATION"),
        ("Сделайте снимок базы", "СНИМОК"),
        ("再起動の前にスナップショットを取る", "ｽﾅｯﾌﾟｼｮｯﾄ"),
        ("먼저 스냅샷을 만드세요", "스냅샷"),
    ],
)
def test_other_scripts_are_found(text, query):
    assert covers(text, query)


def test_vowel_marks_do_not_break_a_word():
    assert index_terms("हिन्दी") == ["हिन्दी"]


@pytest.mark.parametrize(
    ("query", "terms"),
    [
        ("What should I do about the primary's locks?", "primari lock"),
        ("Why is it not down?", "not down"),
        ("请问主从延迟该怎么办呢", "主从 从延 延迟"),
        ("如何查看主库的锁", "查看 看主 主库 锁"),
        ("在 MySQL 中怎么备份", "mysql 备份"),
        ("了解备份的目的", "了解 解备 备份 目的"),
        ("项目的配置", "项目 配置"),
    ],
)
def test_a_query_keeps_only_what_it_is_about(query, terms):
    assert query_terms(query) == terms.split()


@pytest.mark.parametrize("query", ["to be or to be", "怎么办", "的"])
def test_a_query_of_nothing_but_filler_is_taken_at_its_word(query):
    assert covers(query, query)


def test_signs_alone_give_no_terms():
    assert query_terms("?! -- … \0 \ud800") == []


def test_an_over_long_word_still_finds_itself():
    assert covers(f"token {'ß9' * 200}", "ß9" * 200)


def test_threads_do_not_disturb_each_other():
    notes = [f"restarting replicas{'x' * number} generously " * 200 for number in range(16)]

    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(index_terms, notes)) == [index_terms(note) for note in notes]


@settings(derandomize=True, deadline=None, database=None)
@given(texts)
def test_any_text_gives_terms_that_can_be_stored_and_that_find_it(text):
    terms = index_terms(text)

    assert all(0 < len(term) <= MAX_TERM_LENGTH and b"\0" not in term.encode() for term in terms)
    assert covers(text, text) or not terms
