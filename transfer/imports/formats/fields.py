"""The fields that a file can give, by whatever name a column or a key has, and how each value is read."""

import json
import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from typing import Any

from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from governance import conditions
from governance.forms import ContextField
from seconded_client.triggers import trigger_from
from transfer.imports.formats.contents import Unreadable
from transfer.imports.formats.dates import read_date
from transfer.imports.formats.decoding import composed, with_plain_spaces

# Each field's label, and the other names that it goes by.
FIELDS = {
    "text": (
        gettext_lazy("Text"),
        "content body memory note notes lesson description details answer observation "
        "内容 正文 文本 记忆 笔记 经验 描述 详情 说明 答案 备注",
    ),
    "title": (gettext_lazy("Title"), "name subject heading question 标题 名称 主题 问题"),
    "kind": (gettext_lazy("Kind"), "type 类型 种类"),
    "tags": (gettext_lazy("Tags"), "tag category categories keywords 标签 分类 类别 关键词 关键字"),
    "applies_when": (gettext_lazy("Applies when"), "condition conditions appliesto onlywhen 适用条件 条件 适用范围"),
    "not_when": (gettext_lazy("Not when"), "unless exceptwhen 不适用条件 不适用 排除条件"),
    "triggers": (gettext_lazy("Triggers"), ""),
    "ask_first": (gettext_lazy("Ask first"), ""),
    "expires_at": (
        gettext_lazy("Expiry"),
        "expires expiry expirydate expireson expiration expirationdate validuntil "
        "到期 到期日 到期日期 到期时间 过期日期 过期时间 有效期 有效期至 失效日期 失效时间",
    ),
    "occurred_at": (
        gettext_lazy("Date"),
        "date time timestamp created createdat modified 日期 时间 创建时间 创建日期 发生时间 记录时间",
    ),
    "temporary": (gettext_lazy("One-off"), "temp oneoff 临时 是否临时"),
    "context": (gettext_lazy("Context"), "上下文"),
    "env": (gettext_lazy("Environment"), "environment 环境"),
    "quote": (gettext_lazy("Quote"), "原话"),
    "evidence": (gettext_lazy("Evidence"), "source link url 证据 依据 来源 链接"),
    "confidence": (gettext_lazy("Confidence"), "置信度"),
    "speaker": (gettext_lazy("Speaker"), "author 作者 说话人"),
    "session": (gettext_lazy("Session"), "会话"),
    "layer": (gettext_lazy("Layer"), ""),
    "status": (gettext_lazy("Status"), "状态"),
    "signers": (gettext_lazy("Signed by"), "signedby signoffs signedoffby approvedby reviewedby 审核人 签核人 批准人"),
    "id": (gettext_lazy("Id"), "uuid"),
}
# These mean something only in our own export. Elsewhere `version`, say, is more likely a database's.
OWN_FIELDS = (
    *("agent", "open", "echo", "pinned", "said", "labels", "metadata"),
    *("collection", "restricted", "version", "trial"),
)
# To overlook one of these would have a lesson served where, or for longer than, it holds.
LIMITS = ("applies_when", "not_when", "expires_at", "env", "temporary")
TEMPORARY_MARK = re.compile(r"[\[【［] ?(?:temp|temporary|临时) ?[\]】］](?!\()", re.IGNORECASE)
OWN_TYPES = ("memory", "knowledge", "session", "event")

_OWN_ID = re.compile(r"[0-9a-f-]{32,64}")
_KINDS = {
    "note": "笔记",
    "fact": "事实",
    "case": "案例",
    "procedure": "流程 步骤 操作流程 操作步骤",
    "profile": "画像 概况",
    "preference": "偏好",
    "correction": "更正 纠正",
    "summary": "摘要 总结",
    "standard": "标准 规范",
}
_KIND_BY_NAME = {name: kind for kind, names in _KINDS.items() for name in [kind, *names.split()]}
_BY_NAME = {
    name: field for field, (_label, names) in FIELDS.items() for name in [field.replace("_", ""), *names.split()]
}
_TRUTH = dict.fromkeys(["yes", "y", "true", "t", "1", "1.0", "x", "✓", "是"], True)
_TRUTH |= dict.fromkeys(["no", "n", "false", "f", "0", "0.0", "否", ""], False)
_NOTHING = ("", "-", "–", "—", "n/a", "na", "#n/a", "nan", "null", "none", "never", "无", "永久", "长期")
_EVERYWHERE = ("all", "any", "*", "所有", "全部", "不限")
_FLAGS = ("temporary", "pinned", "open", "echo", "restricted", "ask_first")


@lru_cache(maxsize=1000)
def field_called(name: str) -> str:
    """Case, width, spacing, punctuation and a hint in brackets make no difference."""
    folded = unicodedata.normalize("NFKC", name[:100]).casefold()
    return _BY_NAME.get(re.sub(r"(?<=.)\(.*\)|[\W_]", "", folded), "")


def kind_called(name: str) -> str | None:
    return _KIND_BY_NAME.get(unicodedata.normalize("NFKC", name[:100]).casefold().strip())


def is_own_id(value: object) -> bool:
    """As our export writes one: a UUID, or an event's key."""
    return isinstance(value, str) and _OWN_ID.fullmatch(value) is not None


def read_fields(
    given: Iterable[tuple[str, str, Any]], *, date_order: str = "", may_be_ours: bool = True
) -> dict[str, Any]:
    """From each name, its field and its value. Where two names share a field, texts and lists add up."""
    given = list(given)
    kinds = (value for _name, field, value in given if field == "kind" and may_be_ours)
    own_type = next((kind for kind in kinds if kind in OWN_TYPES), None)
    fields: dict[str, Any] = {"type": own_type} if own_type else {}
    for name, field, written in given:
        try:
            value = _value(field, written, is_ours=bool(own_type), date_order=date_order)
        except Unreadable as error:
            raise Unreadable(f"{name}: {error}") from error
        if field == "triggers" and value is None:
            continue
        earlier = fields.get(field)
        if earlier and value and isinstance(value, list | dict):
            value = earlier | value if isinstance(value, dict) else earlier + value
        elif earlier and value and field == "text":
            value = f"{earlier}\n\n{value}"
        elif earlier and value and field == "expires_at" and value != earlier:
            raise Unreadable(_("It gives two different expiry dates. Keep one of them."))
        else:
            value = earlier or value
        fields[field] = value
    return fields


def read_object(given: Mapping[str, Any]) -> dict[str, Any]:
    """The same, for JSON or front matter, whose keys need no correcting."""
    is_ours = given.get("type") in OWN_TYPES
    named = ((name, name if is_ours and name in OWN_FIELDS else field_called(name)) for name in given)
    return read_fields((name, field, given[name]) for name, field in named if field)


def split_tags(text: str) -> list[str]:
    return [tag.strip() for tag in re.split(r"[,;，；、|\n]", text) if tag.strip()]


def split_conditions(text: str) -> Iterator[str]:
    """`env=test, mysql>=8.0` as one line would be prose, and never checked."""
    for line in filter(None, (line.strip().removeprefix("- ") for line in text.split("\n"))):
        splits = ([part.strip() for part in re.split(at, line) if part.strip()] for at in (r"[,;，；、]", r"\s"))
        yield from next((parts for parts in splits if parts and all(map(conditions.parse, parts))), [line])


def _value(field: str, written: Any, *, is_ours: bool, date_order: str) -> Any:
    if field in ("tags", "applies_when", "not_when", "evidence", "said"):
        return _lines(field, written, is_ours=is_ours)
    if field in ("context", "labels", "metadata", "trial"):
        return _mapping(field, written, date_order)
    if field == "triggers":
        return _triggers(written, is_ours=is_ours)
    if field == "signers":
        return [_signer(each) for each in _as_list(written)]
    text = _text(written) if is_ours else with_plain_spaces(composed(_text(written))).strip()
    if field in ("text", "title", "quote"):
        return text
    if field in _FLAGS:
        return _truth(text)
    if field in ("expires_at", "occurred_at"):
        return None if _is_nothing(text) else read_date(text, date_order)
    if field in ("confidence", "version"):
        return None if _is_nothing(text) else _number(text, most=1 if field == "confidence" else 2**31)
    if field == "env" and (_is_nothing(text) or text.casefold() in _EVERYWHERE):
        return ""
    return kind_called(text) if field == "kind" else text


def _text(written: Any) -> str:
    if isinstance(written, Mapping | list):
        raise Unreadable(_("This must be plain text, and not a list or an object."))
    return "" if written is None else json.dumps(written) if isinstance(written, bool) else str(written)


def _is_nothing(text: str) -> bool:
    return text.strip().casefold() in _NOTHING


def _as_list(written: Any) -> list[Any]:
    written = _unpacked(written, "[")
    return [each for each in (written if isinstance(written, list) else [written]) if each]


def _unpacked(written: Any, opening: str) -> Any:
    """A cell may hold JSON."""
    try:
        return json.loads(written, parse_float=as_written) if written.startswith(opening) else written
    except (AttributeError, ValueError, RecursionError):
        return written


def as_written(digits: str) -> float | str:
    """A version of 8.10 is not 8.1, so a decimal that would not come back as it was written stays a text."""
    return float(digits) if repr(float(digits)) == digits else digits


def _lines(field: str, written: Any, *, is_ours: bool) -> list[str]:
    if is_ours and not isinstance(written, Mapping):
        return list(map(_text, written)) if isinstance(written, list) else _text(written).splitlines()
    if isinstance(written, Mapping) and field.endswith("_when"):
        written = [condition_of(key, [*map(_text, _as_list(value))]) for key, value in written.items()]
    texts = [composed(text) for each in _as_list(written) if not _is_nothing(text := _text(each))]
    if field.endswith("_when"):
        return [line for text in texts for line in split_conditions(text)]
    split = split_tags if field == "tags" else str.splitlines
    return [line for text in texts for line in split(text)]


def _triggers(written: Any, *, is_ours: bool) -> list[str] | None:
    """None if they are something else of that name, such as a skill's keywords or an incident's causes."""
    lines = []
    for each in _as_list(written):
        # YAML takes `command: git push` for a pair.
        pairs = each.items() if isinstance(each, Mapping) else ()
        lines += [f"{kind}:{one}" for kind, given in pairs for one in _as_list(given)] or str(each).splitlines()
    return lines if is_ours or not lines or any(map(trigger_from, lines)) else None


def condition_of(name: str, alternatives: list[str]) -> str:
    """For a condition that was written as a pair, like `env: [test, staging]`."""
    wanted = "|".join(alternatives)
    has_its_sign = unicodedata.normalize("NFKC", wanted).startswith(tuple("=!<>≥≤≠"))
    line = f"{name}{wanted}" if has_its_sign else f"{name}={wanted}"
    return line if conditions.parse(line) else f"{name}: {' '.join(wanted.split())}"


def _mapping(field: str, written: Any, date_order: str) -> dict[str, Any]:
    written = _unpacked(written, "{") or {}
    if isinstance(written, str) and field == "context":
        pairs = [part for part in re.split(ContextField.separator, written.replace("＝", "=")) if not _is_nothing(part)]
        if all("=" in pair for pair in pairs):
            written = dict(pair.split("=", 1) for pair in pairs)
    if not isinstance(written, Mapping):
        raise Unreadable(_("Write it as key=value, with commas between several."))
    if field == "trial" and written:
        return {
            "until": read_date(_text(written.get("until")), date_order),
            **{name: list(map(_text, _as_list(written.get(name)))) for name in ("applies_when", "teams")},
        }
    return dict(written) if field == "metadata" else {key: _text(value) for key, value in written.items()}


def _signer(written: Any) -> str:
    if not isinstance(written, Mapping):
        return _text(written)
    name, when = _text(written.get("name")), _text(written.get("at"))[:10]
    return f"{name} ({when})" if when else name


def _truth(text: str) -> bool:
    if (word := "" if _is_nothing(text) else text.strip().casefold()) not in _TRUTH:
        raise Unreadable(_("“%(value)s” is neither yes nor no.") % {"value": text[:60]})
    return _TRUTH[word]


def _number(text: str, *, most: int) -> float:
    match = re.fullmatch(
        r"\s*(\d{0,10}[.,]?\d{1,20}(?:e-\d{1,3})?)\s*(%?)\s*", unicodedata.normalize("NFKC", text[:60]).lower()
    )
    if not match or (value := float(match[1].replace(",", ".")) / (100 if match[2] else 1)) > most:
        raise Unreadable(_("“%(value)s” is not a number from 0 to %(most)d.") % {"value": text[:60], "most": most})
    return value
