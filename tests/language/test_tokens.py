import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from language.tokens import estimate_tokens

texts = st.text() | st.text("aB3 -\n锁é")


@pytest.mark.parametrize(
    ("text", "measured"),
    [
        # The higher of the counts by OpenAI's cl100k and o200k.
        ("Take a full snapshot before you look at lock waits on production.", 13),
        ("排查锁等待时先查看等待链，不要直接重启主库。", 23),
        ("MySQL 8.0.36 主从延迟需要检查 binlog", 18),
        ("SELECT trx_id, trx_state FROM information_schema.innodb_trx WHERE trx_wait_started IS NOT NULL;", 22),
        ("def ready(pods):\n    return [pod.name for pod in pods if pod.phase == 'Running']\n", 21),
        ("9f1c2b7e-4d3a-4e8f-b6a1-0c5d7e9f2a34", 34),
    ],
)
def test_the_estimate_is_high_but_not_wasteful(text, measured):
    assert measured <= estimate_tokens(text) < 2 * measured


def test_nothing_costs_nothing():
    assert estimate_tokens("") == 0


@pytest.mark.parametrize("character", ["a", "A", "7", " ", "\n", "-", "\0", "锁", "🎉", "\ud800"])
def test_no_kind_of_character_is_free(character):
    assert estimate_tokens(character * 800) >= 100


@settings(derandomize=True, deadline=None, database=None)
@given(texts, texts)
def test_two_lines_cost_no_more_than_their_parts_and_a_newline(first, second):
    assert estimate_tokens(f"{first}\n{second}") <= estimate_tokens(first) + estimate_tokens(second) + 1
