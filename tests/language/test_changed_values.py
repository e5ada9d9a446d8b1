import pytest

from language.changed_values import Note


@pytest.mark.parametrize(
    ("older", "newer"),
    [
        ("The request timeout is 30 seconds.", "The request timeout is now 2 minutes."),
        ("Releases go out on Tuesdays.", "Releases go out on Thursdays."),
        ("The queue's host is mq-01.internal.", "The queue moved to mq-04.internal."),
        ("The frontend uses yarn.", "The frontend now uses pnpm."),
        ("连接池大小是 20", "连接池调到了 50"),
    ],
)
def test_another_value_for_one_thing(older, newer):
    assert Note(newer).changes(Note(older))


@pytest.mark.parametrize(
    ("older", "newer"),
    [
        ("The read timeout is 30 seconds.", "The write timeout is 60 seconds."),
        ("The request timeout is 60 seconds.", "The request timeout is 1 minute."),
        ("The import took 4 hours.", "The import took 6 hours."),
        ("The frontend uses yarn.", "The frontend now also uses vite."),
    ],
)
def test_two_things_one_value_and_two_events_are_no_change(older, newer):
    assert not Note(newer).changes(Note(older))
