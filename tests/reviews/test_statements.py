from hypothesis import given, settings
from hypothesis import strategies as st

from language.sentences import sentences
from reviews.statements import split, without

BODY = """\
Intro.

## Steps

1. First.
   - nested
2. Run:

   ```sh
   ls
   ```

Then this:

```sql
select 1;
```

| a |
|---|
| 1 |
"""


def test_statements_are_paragraphs_items_and_tables_and_code_stays_with_its_sentence():
    assert [(each.number, each.headings, each.text) for each in split(BODY)] == [
        (1, (), "Intro."),
        (2, ("Steps",), "First.\n- nested"),
        (3, ("Steps",), "Run:\n\n```sh\nls\n```"),
        (4, ("Steps",), "Then this:\n\n```sql\nselect 1;\n```"),
        (5, ("Steps",), "| a |\n|---|\n| 1 |"),
    ]


@given(st.sets(st.integers(0, 4)))
@settings(derandomize=True, deadline=None)
def test_striking_some_statements_leaves_the_others_exactly(struck):
    listed = split(BODY)

    left = split(without(BODY, [listed[index] for index in struck]))

    assert [each.key for each in left] == [each.key for index, each in enumerate(listed) if index not in struck]


def test_sentences_end_in_both_languages_and_not_inside_versions_or_code():
    text = "Use 8.0.36, e.g. On replicas. It is\nfine!先看日志。再重启。\n\n```\na. B\n```"

    assert sentences(text) == ["Use 8.0.36, e.g. On replicas.", "It is fine!", "先看日志。", "再重启。"]
