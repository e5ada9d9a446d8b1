"""A collection's template: the sections that its entries have."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from django.db.models import TextChoices
from django.utils.translation import gettext_lazy as _

from language.folding import fold, is_chinese

MAX_SECTIONS = 20

_NUMBERING = re.compile(r"^(?:\d+|[一二三四五六七八九十]+)[.、)]\s*")


@dataclass(frozen=True)
class Section:
    heading: str
    required: bool = False
    aliases: Sequence[str] = ()  # Other headings that mean this section, such as a translation.
    # Words that send a sentence here in a draft made with no language model. The rest go to a section with none.
    cues: Sequence[str] = ()

    def is_called(self, heading: str) -> bool:
        return _folded(heading) in map(_folded, [self.heading, *self.aliases])

    def heading_for(self, text: str) -> str:
        """The heading in the text's own language, if there is one."""
        same = (name for name in [self.heading, *self.aliases] if is_chinese(name) == is_chinese(text))
        return next(same, self.heading)


def _folded(heading: str) -> str:
    return _NUMBERING.sub("", fold(heading)).strip(" :")


class Template(TextChoices):
    NONE = "none", _("No sections")
    RUNBOOK = "runbook", _("Runbook")
    INCIDENT = "incident", _("Incident case")
    PROFILE = "profile", _("System profile")


def _section(heading: str, chinese: str, cues: str = "", *, required: bool = True) -> Section:
    return Section(heading, required, [chinese], cues.split(", ") if cues else [])


TEMPLATES: dict[Template, list[Section]] = {
    Template.NONE: [],
    Template.RUNBOOK: [
        _section(
            "Versions", "适用版本", "version, tested on, verified on, works on, or later, and later, 版本, 及以上"
        ),
        _section("Privileges", "所需权限", "privilege, permission, role, as root, access to, 权限, 角色"),
        _section("Steps", "步骤"),
        _section(
            "When it does not apply",
            "不适用情形",
            "not apply, not applicable, not use this, not work, not for, 不适用, 不要用于, 无效",
        ),
        _section("Rollback", "回滚", "roll back, rollback, revert, undo, 回滚, 回退, 撤销, 还原"),
    ],
    Template.INCIDENT: [
        _section("Symptoms", "现象"),
        _section("Cause", "原因", "cause, because, due to, turned out, 原因, 根因, 因为, 由于, 导致"),
        _section("Fix", "处理", "fix, resolved, solved, mitigated, workaround, 修复, 解决, 处理, 恢复"),
        _section("Prevention", "预防", "prevent, next time, in future, from now on, 预防, 避免, 以后", required=False),
    ],
    Template.PROFILE: [
        _section("System", "系统"),
        _section("What is normal", "正常状态", "normal, usual, typical, baseline, expected, 正常, 通常, 平时, 基线"),
        _section("Known quirks", "已知问题", "quirk, beware, watch out, known issue, 注意, 已知", required=False),
        _section("Owners", "负责人", "owner, owned by, on-call, contact, 负责, 值班, 联系", required=False),
    ],
}
