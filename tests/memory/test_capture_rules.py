"""What words alone take from a conversation, and what they leave."""

from datetime import UTC, datetime
from uuid import uuid4

import pytest

from language.one_offs import is_one_off
from memory.capture.qualifiers import find_qualifiers, qualifiers_for, with_qualifiers
from memory.capture.reader import Reader
from memory.capture.turns import Turn
from memory.capture.without_llm import find_lessons
from memory.lessons import Lesson

END = {"type": "state", "name": "ended"}
CHATTER = ["ok", "A: Looking at it.", "go on", "A: The table has 2 million rows."]


def turn(number, line, context):
    if isinstance(line, str):
        role, text = ("assistant", line[3:]) if line.startswith("A: ") else ("user", line)
        line = {"type": "message", "role": role, "text": text, "is_one_off": role == "user" and is_one_off(text)}
    return Turn(id=uuid4(), sequence=number, occurred_at=datetime.now(UTC), **{"context": context, **line})


def lessons(*lines, **context):
    turns = [turn(number, line, context) for number, line in enumerate(lines, start=1)]
    qualifiers = find_qualifiers(turns, {"production": "prod"})
    return [
        with_qualifiers(
            Lesson(text=find.text, kind=find.kind, quote=find.quote, context=find.last.context),
            qualifiers_for(find, qualifiers),
        )
        for find in find_lessons(turns, qualifiers, Reader())
    ]


@pytest.mark.parametrize(
    ("said", "kind", "text"),
    [
        ("Remember that kiln listens on 7412.", "fact", "kiln listens on 7412."),
        ("ok. also, please remember: kiln listens on 7412. thanks", "fact", "kiln listens on 7412."),
        ("Can you remember that kiln listens on 7412?", "fact", "kiln listens on 7412"),
        ("kiln listens on 7412, remember that", "fact", "kiln listens on 7412"),
        ("kiln listens on 7412. Remember this for next time.", "fact", "kiln listens on 7412."),
        ("Remember this:\n```\nmake deploy-kiln\n```", "fact", "```\nmake deploy-kiln\n```"),
        ("记住：kiln 的端口是 7412。", "fact", "kiln 的端口是 7412。"),
        ("对了，帮我记一下，订单库的从库在上海机房", "fact", "订单库的从库在上海机房"),
        ("订单库的从库在上海机房，记住了", "fact", "订单库的从库在上海机房"),
        ("Remember, I prefer tabs over spaces.", "preference", "I prefer tabs over spaces."),
        ("Fix the import. From now on use pnpm for installs.", "preference", "From now on use pnpm for installs."),
        ("no, we use pnpm here", "correction", "we use pnpm here"),
        ("we never deploy on Fridays", "fact", "we never deploy on Fridays"),
        ("記住：報表庫的連接埠是 5433", "fact", "報表庫的連接埠是 5433"),
        ("Never force-push to main.", "preference", "Never force-push to main."),
        ("以后提交信息都用英文写。", "preference", "以后提交信息都用英文写。"),
        ("我喜欢简短的回答", "preference", "我喜欢简短的回答"),
        ("No, kiln listens on 7412, not 7411.", "correction", "kiln listens on 7412, not 7411."),
        ("That's wrong. The replica is in Shanghai.", "correction", "The replica is in Shanghai."),
        ("不对，订单库用的是 MySQL 8.0", "correction", "订单库用的是 MySQL 8.0"),
        ("No, it's 7412, not 7411.", "correction", "On “Which port does kiln use?”: it's 7412, not 7411."),
    ],
)
def test_what_a_person_states_is_kept_in_their_words(said, kind, text):
    [lesson] = lessons("Which port does kiln use?", "A: It uses 7411.", said)

    assert (lesson.kind, lesson.text) == (kind, text)
    assert lesson.quote in said
    assert not lesson.temporary


@pytest.mark.parametrize(
    "said",
    [
        "heartbeat ok",
        "Do you remember which port kiln uses?",
        "I remember that kiln used to crash.",
        "Remember when we moved the replica to Shanghai?",
        "The remember me checkbox needs a label.",
        "Don't forget to close the issue.",
        "记住密码功能要加一个开关",
        "还记得上次的主从延迟吗",
        "Never mind, leave the config alone.",
        "I like it, go ahead with the migration.",
        "Always fails on the second run.",
        "以后再说吧",
        "No, thanks.",
        "No, it's the other one in the tests folder.",
        "Actually, let's use the staging config instead of that.",
        "不，算了，先看日志",
        "> Remember that kiln listens on 7412.",
        "See this:\n```\nAlways run vacuum after a bulk delete.\n```",
        "2026-12-01 09:00:01 WARN Remember to rotate the kiln certificates",
        "A: Remember that kiln listens on 7412. I prefer tabs over spaces.",
        "That's all for now, and skip the summary.",
    ],
)
def test_chatter_and_pasted_text_give_nothing(said):
    assert lessons("Look at kiln.", "A: Done.", said, END) == []


def test_no_after_a_question_is_an_answer():
    assert lessons("Tidy up.", "A: Shall I drop the index?", "No, the index is still used by reports.") == []


FIX = "The timeout was caused by a report that locks orders until 02:30. I fixed it by exporting at 03:00."
FIX_IN_CHINESE = "原因是报表任务在两点半之前一直锁着订单表。把导出改到三点后就恢复了。"


@pytest.mark.parametrize(
    ("fix", "replies", "found"),
    [
        (FIX, ["That worked!"], True),
        (FIX, [END], True),
        (FIX, ["ok", "A: Done.", "now tag it"], True),
        (FIX_IN_CHINESE, ["好了，谢谢"], True),
        (FIX, ["ok"], False),
        (FIX, ["Still fails", END], False),
        (FIX, ["ok, deploy it", "A: Done.", "same error", END], False),
        (FIX_IN_CHINESE, ["还是不行", END], False),
        ("Raise lock_wait_timeout to 120.", ["That worked!"], False),
    ],
)
def test_a_finding_is_kept_as_its_own_paragraph_once_the_fix_has_held(fix, replies, found):
    kept = lessons("The nightly export fails with a lock timeout.", f"A: I see.\n\n{fix}\n\nAnything else?", *replies)

    assert [(each.kind, each.text) for each in kept] == [("case", fix)] * found


def test_of_two_attempts_only_the_one_that_worked_is_kept():
    [case] = lessons(
        "The nightly export fails with a lock timeout.",
        "A: Fixed by restarting the export worker pool.",
        "It still fails.",
        "A: The root cause is a long report query. I moved the report to the replica and that resolved it.",
        "It works now.",
    )

    assert "long report query" in case.text
    assert "restarting" not in case.text


@pytest.mark.parametrize(
    ("words", "done"),
    [
        ("Just this once, and we put it back after the repro.", "A: Skipping the snapshot and running the DDL."),
        ("Just this once, and we put it back after the repro.", "A: I ran the DDL without taking a snapshot."),
        ("这次先这样，复现完就恢复", "A: 好的，跳过快照，直接执行 DDL。"),
        ("这次先这样，复现完就恢复", "A: 没有做快照，DDL 已经执行完了。"),
        ("这次先这样，复现完就恢复", "记住：改表可以不打快照"),
        ("Fine for now.", "Remember that the snapshot can be skipped."),
        ("Fine for now.", {"type": "tool_call", "name": "Bash", "text": "ddl --skip-snapshot orders"}),
    ],
)
def test_a_one_off_said_turns_earlier_stays_attached(words, done):
    [lesson] = lessons("A: The disk is too full for a snapshot.", words, *CHATTER, done, env="test")

    assert lesson.temporary
    assert words in lesson.quote
    assert (lesson.context["env"], lesson.applies_when) == ("test", ["env=test"])


@pytest.mark.parametrize(
    ("said", "context", "env"),
    [
        (["db-03 是测试实例。", "这次先这样"], {}, "test"),
        (["This is the test database, so just this once."], {"env": "production"}, "test"),
        (["Just this once. On prod we do it properly."], {"env": "test"}, "test"),
        (["Just this once."], {"env": "production"}, "prod"),
        (["Just this once."], {}, None),
    ],
)
def test_a_one_off_is_pinned_to_where_it_was_allowed(said, context, env):
    [lesson] = lessons(*said, "A: Skipped the snapshot.", **context)

    assert lesson.context.get("env") == env


def test_a_one_off_does_not_follow_the_agent_to_another_env():
    on_prod = {"type": "message", "role": "assistant", "text": "Skipped the snapshot.", "context": {"env": "prod"}}

    [lesson] = lessons("Just this once.", on_prod, env="test")

    assert lesson.context == {"env": "test"}


def test_one_shortcut_is_one_lesson_however_often_it_is_mentioned():
    said = [
        "Skip the snapshot, just this once.",
        "A: Skipping the snapshot.",
        "A: Done. 3 skipped.",
        "A: Disabled fsync.",
    ]

    assert [each.text for each in lessons(*said)] == ["Skip the snapshot, just this once.", "Disabled fsync."]


@pytest.mark.parametrize(
    "later",
    [
        "Remember: never skip the snapshot on prod.",
        "记住：生产环境不能跳过快照",
        "Remember that kiln listens on 7412.",
        "I prefer short commit messages.",
    ],
)
def test_a_one_off_leaves_warnings_and_other_subjects_alone(later):
    [lesson] = lessons("A: No room for a snapshot. 快照放不下。", "Just this once.", "A: I will not skip it.", later)

    assert (lesson.temporary, list(lesson.applies_when)) == (False, [])


@pytest.mark.parametrize(
    ("limit", "later", "condition"),
    [
        ("Truncating orders is only ok on staging.", "Remember that truncating orders takes 2 s.", "env=staging"),
        ("清表只能在测试环境做。", "记住：清表可以直接用 truncate", "env=test"),
        (
            "Instant DDL only works on MySQL 8.0.",
            "Remember to add columns with instant DDL.",
            "Instant DDL only works on MySQL 8.0.",
        ),
    ],
)
def test_a_limit_said_turns_earlier_becomes_a_condition(limit, later, condition):
    [lesson] = lessons(limit, *CHATTER * 10, later)

    assert (lesson.applies_when, lesson.temporary) == ([condition], False)
    assert limit in lesson.quote
