import django.contrib.postgres.fields
from django.db import migrations, models

import reviews.models.policy


class Migration(migrations.Migration):
    dependencies = [
        ("reviews", "0004_signers_comments"),
    ]

    operations = [
        migrations.AddField(
            model_name="revision",
            name="ask_first",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="revision",
            name="triggers",
            field=django.contrib.postgres.fields.ArrayField(base_field=models.TextField(), default=list, size=None),
        ),
        migrations.AlterField(
            model_name="doubt",
            name="kind",
            field=models.CharField(
                choices=[
                    ("lost_condition", "Lost condition"),
                    ("mixed_contexts", "Mixed contexts"),
                    ("conflict", "Possible conflict"),
                    ("secret", "Secret"),
                    ("missing_section", "Missing section"),
                    ("instruction", "Instruction to the agent"),
                    ("implied_privilege", "Implied privilege"),
                    ("missing_version", "Missing version"),
                    ("personal_preference", "Personal preference"),
                    ("unsupported", "Unsupported"),
                    ("echo_only", "Echoes only"),
                    ("duplicate", "Duplicate"),
                    ("broad_trigger", "Broad trigger"),
                    ("critic", "Critic"),
                    ("reviewer", "Reviewer"),
                ],
                max_length=32,
            ),
        ),
        migrations.AlterField(
            model_name="doubt",
            name="reason",
            field=models.CharField(
                choices=[
                    ("lost_condition.words", "The source says “%(words)s”, and the draft does not."),
                    (
                        "lost_condition.line",
                        "The source is limited by “%(words)s”, but no condition keeps the entry from being served elsewhere.",
                    ),
                    ("lost_condition.spoken", "The person said “%(words)s”, and the draft does not."),
                    (
                        "lost_condition.one_off",
                        "This source is a one-off. Strike it, or say why the team should have it.",
                    ),
                    ("lost_condition.widened", "Widened: learned only on %(words)s; will be served everywhere."),
                    ("lost_condition.widened_to", "Widened: learned only on %(words)s; will be served on %(note)s."),
                    ("lost_condition.entry_widened", "Widened: until now, the entry was served only on %(words)s."),
                    (
                        "mixed_contexts",
                        "This was learned on %(words)s and other sources on %(note)s. The draft does not tell them apart.",
                    ),
                    ("conflict.sources", "“%(words)s” disagrees with another source: “%(note)s”"),
                    ("conflict.entry", "“%(words)s” seems to disagree with live knowledge."),
                    ("conflict.rival", "“%(words)s” seems to disagree with another draft that is in review."),
                    ("conflict.retracted", "This repeats a text that was retracted: “%(note)s”"),
                    ("conflict.retracted_source", "This source was written from an entry that has been retracted."),
                    ("secret", "A secret was masked here. Say where to get it instead, and have it changed."),
                    ("missing_section", "This collection requires something under “%(words)s”."),
                    ("instruction", "“%(words)s” speaks to the agent, to widen its rights or override its orders."),
                    ("implied_privilege", "“%(words)s” takes rights that the draft does not name."),
                    ("missing_version.vague", "“%(words)s” depends on a version that the draft does not give."),
                    ("missing_version.source", "This was learned on %(words)s, and the draft names no version."),
                    (
                        "personal_preference",
                        "“%(words)s” is how one person likes things, not something the team knows.",
                    ),
                    ("unsupported", "No source says this."),
                    ("echo_only", "This source was only ever written after being recalled, so it confirms nothing."),
                    ("duplicate", "An entry already says much the same. Revise that one instead?"),
                    ("duplicate.rival", "Another draft that is in review says much the same."),
                    (
                        "broad_trigger.command",
                        "“%(words)s” matches everyday commands, such as “%(note)s”. Add the words that make it risky.",
                    ),
                    ("broad_trigger.path", "“%(words)s” matches files all over a project. Name a folder or a file."),
                    (
                        "broad_trigger.error",
                        "“%(words)s” is in many unrelated errors. Give words that only this one has.",
                    ),
                    ("critic", "%(note)s"),
                    ("reviewer", "%(note)s"),
                ],
                help_text="Worded when shown, in the reader's language.",
                max_length=32,
            ),
        ),
        migrations.AlterField(
            model_name="reviewpolicy",
            name="blocking_kinds",
            field=django.contrib.postgres.fields.ArrayField(
                base_field=models.CharField(
                    choices=[
                        ("lost_condition", "Lost condition"),
                        ("mixed_contexts", "Mixed contexts"),
                        ("conflict", "Possible conflict"),
                        ("secret", "Secret"),
                        ("missing_section", "Missing section"),
                        ("instruction", "Instruction to the agent"),
                        ("implied_privilege", "Implied privilege"),
                        ("missing_version", "Missing version"),
                        ("personal_preference", "Personal preference"),
                        ("unsupported", "Unsupported"),
                        ("echo_only", "Echoes only"),
                        ("duplicate", "Duplicate"),
                        ("broad_trigger", "Broad trigger"),
                        ("critic", "Critic"),
                        ("reviewer", "Reviewer"),
                    ],
                    max_length=32,
                ),
                default=reviews.models.policy.default_blocking_kinds,
                size=None,
            ),
        ),
    ]
