import pytest
from hypothesis import given
from hypothesis import strategies as st

from seconded_client.merges import merge_list, merge_set, merge_text

# What was shown, mine, theirs, and what they come to.
GO_TOGETHER = {
    "paragraphs": ("One.\n\nTwo.", "One!\n\nTwo.", "One.\n\nTwo!", "One!\n\nTwo!"),
    "neighbouring items": ("- a\n- b\n- c", "- A\n- b\n- c", "- a\n- B\n- c", "- A\n- B\n- c"),
    "a paragraph each at the end": (
        "Stop.",
        "Stop.\n\nTell the team.",
        "Stop.\n\nWait.",
        "Stop.\n\nWait.\n\nTell the team.",
    ),
    "an item each at the end": ("- stop", "- stop\n- tell", "- stop\n- wait", "- stop\n- wait\n- tell"),
    "an item after one that changed": ("- a\n- b", "- a\n- b\n- c", "- a\n- x", "- a\n- x\n- c"),
    "neighbours cut": ("A.\n\nB.\n\nC.\n\nD.", "A.\n\nC.\n\nD.", "A.\n\nB.\n\nD.", "A.\n\nD."),
    "a paragraph split in two": ("A.\nB.\n\nC.", "A.\n\nB.\n\nC.", "A.\nB.\n\nD.", "A.\n\nB.\n\nD."),
    "sentences": ("Stop it. Use 5.7.", "Drain it. Use 5.7.", "Stop it. Use 8.0.", "Drain it. Use 8.0."),
    "a sentence after one that changed": ("Stop it.", "Stop it. Then wait.", "Drain it.", "Drain it. Then wait."),
    "句子": ("先做快照。再加列。", "先做全量快照。再加列。", "先做快照。再加索引。", "先做全量快照。再加索引。"),
    "分句": ("先做快照，再加列。", "先做全量快照，再加列。", "先做快照，再加索引。", "先做全量快照，再加索引。"),
    "the same change": ("A.\n\nB.", "X.\n\nB.", "X.\n\nB!", "X.\n\nB!"),
    "the same addition beside a change": ("Stop.", "Drain.\n\nWait.", "Stop.\n\nWait.", "Drain.\n\nWait."),
    "indented code": ("a  b\n\n  c", "a  b\n\n  C", "Run:\n\na  b\n\n  c", "Run:\n\na  b\n\n  C"),
}
CLASH = {
    "one value": ("Pool size 20.", "Pool size 80.", "Pool size 50."),
    "one clause": ("Restart the replica.", "Never restart the replica.", "Restart the primary."),
    "同一个分句": ("连接池设为 20。", "连接池设为 80。", "不要把连接池设为 20。"),
    "cut and changed": ("A.\n\nSkip it.", "A.", "A.\n\nSkip it on test."),
    "cut and added to": ("A.\n\nSkip it.", "A.", "A.\n\nSkip it. But never on prod."),
    "cut beside a change, and added to": ("A.\n\nSkip it.", "B.", "A.\n\nSkip it. But never on prod."),
    "a sentence cut and added to": ("A. Skip it.", "A.", "A. Skip it. But never on prod."),
    "moved and cut": ("A.\n\nB.\n\nC.\n\nD.", "B.\n\nC.\n\nD.\n\nA.", "B.\n\nC.\n\nD."),
    "nearly the same addition": ("A.", "A.\n\nSet the pool size to 80.", "A.\n\nSet the pool size to 50."),
}


@pytest.mark.parametrize("case", GO_TOGETHER)
def test_changes_to_different_parts_of_a_text_go_together(case):
    shown, mine, theirs, merged = GO_TOGETHER[case]

    assert merge_text(shown, mine, theirs) == (merged, merged)


@pytest.mark.parametrize("case", CLASH)
def test_changes_to_the_same_part_clash_and_each_can_be_had(case):
    shown, mine, theirs = CLASH[case]

    assert merge_text(shown, mine, theirs) == (mine, theirs)
    assert merge_text(shown, theirs, mine) == (theirs, mine)


def test_either_way_out_of_a_clash_keeps_the_changes_that_did_not_clash():
    merged = merge_text("A.\n\nSize 20.\n\nC.", "Mine.\n\nSize 80.\n\nC.", "A.\n\nSize 50.\n\nTheirs.")

    assert merged == ("Mine.\n\nSize 80.\n\nTheirs.", "Mine.\n\nSize 50.\n\nTheirs.")


@given(
    st.lists(st.tuples(st.sampled_from(["mine", "theirs"]), st.sampled_from(["keep", "change", "cut"])), max_size=8),
    st.sampled_from(["\n", "\n\n"]),
)
def test_whoever_changes_or_cuts_a_line_that_the_other_left_alone_has_their_way(plan, joint):
    def text(*sides):
        fates = [(number, fate if side in sides else "keep") for number, (side, fate) in enumerate(plan)]
        lines = [f"Step {number} {fate}." for number, fate in fates if fate != "cut"]
        return joint.join(["Start.", *lines])

    both = text("mine", "theirs")
    assert merge_text(text(), text("mine"), text("theirs")) == (both, both)


def test_ticks_come_and_go_by_themselves():
    assert merge_set("abc", "abcd", "bce") == (list("bced"), list("bced"))


def test_two_values_for_one_key_clash():
    merged = merge_set(["a=1"], ["a=2", "b=1"], ["a=3", "c=1"], key=lambda pair: pair[0])

    assert merged == (["a=2", "c=1", "b=1"], ["a=3", "c=1", "b=1"])


def test_a_line_that_both_reworded_clashes_and_the_other_lines_merge():
    merged = merge_list(["mysql>=8.0", "env=test"], ["os=linux", "mysql>=8.1", "env=test"], ["mysql>=8.4"])

    assert merged == (["os=linux", "mysql>=8.1"], ["os=linux", "mysql>=8.4"])


def test_a_new_order_is_kept_with_the_other_sides_additions():
    assert merge_list("abc", "cab", "abcd") == merge_list("abc", "abcd", "cab") == (list("cabd"), list("cabd"))
