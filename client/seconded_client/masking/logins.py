"""A password that stands beside its user, where nobody says "password": log in with admin / …"""

from collections.abc import Iterator

from seconded_client.masking import appearance
from seconded_client.masking.prose import is_labelled_otherwise
from seconded_client.masking.text import Span, Text, compiled, holds, is_all
from seconded_client.masking.values import Value, value_at

_CUES = ("login", "log in", "logon", "log on", "logged", "logging", "sign in", "signin", "cred", "account", "/pass")
_CHINESE_CUES = "登账帐帳户戶"
_LOGIN = (
    r"\b(?:log(?:ged|ging)? ?(?:in|on)(?:to)?|logins|sign ?in|creds|credentials|account|user(?:name)?/pass\w*)\b"
    r"|登[录錄入陆陸]|[账帐帳][号號户戶密]|用[户戶]名"
)
_USER = r"""(?<![\w/.:@$-])[a-z][\w.@\\-]{1,40}[`'"]?(?: ?/ ?|:(?! ))"""
_INTRODUCES_BOTH = (
    r"(?:creds|credentials|pass\w*|密[码碼]?|口令|login)(?: are| is| for [\w -]+)?[ :：是为為`]*$"
    r"|\b(?:with|as|using) `?$"
)


def find(text: Text) -> Iterator[Span]:
    if text.has(*_CUES) or (not text.raw.isascii() and text.has(*_CHINESE_CUES)):
        end = 0
        for cue in compiled(_LOGIN).finditer(text.lowered):
            start, end = max(cue.end(), end), min(text.line_end(cue.end()), cue.end() + 100)
            yield from _after_a_user(text, start, end)
            if cue[0].startswith(("log", "sign", "登")):
                yield from _logged_in_with(text, start, end)
    if "admin" in text.words or "root" in text.words or "administrator" in text.words:
        for user in compiled(r"(?:admin(?:istrator)?|root) ?/ ?").finditer(text.lowered):
            is_a_path = holds(r"[\w/.-]", text.raw[max(user.start() - 1, 0) : user.start()])
            value = None if is_a_path else value_at(text.raw, user.end())
            if value and "/" not in value.text and appearance.is_unmistakable(value):
                yield value.span


def _after_a_user(text: Text, start: int, end: int) -> Iterator[Span]:
    for user in compiled(_USER).finditer(text.lowered, start, end):
        if (
            (value := value_at(text.raw, user.end()))
            and "/" not in value.text
            and _is_theirs(text, user.start(), value)
        ):
            yield value.span


def _is_theirs(text: Text, user: int, value: Value) -> bool:
    label = text.lowered[user : value.start]
    if holds(_INTRODUCES_BOTH, text.before(user)):
        return appearance.is_lettered_password(value) or ("/" in label and is_all(r"\d{6,}", value.text))
    return appearance.is_unmistakable(value) and not is_labelled_otherwise(label)


def _logged_in_with(text: Text, start: int, end: int) -> Iterator[Span]:
    for lead in compiled(r"\b(?:with|using|and) |[用，] ?").finditer(text.lowered, start, end):
        value = value_at(text.raw, lead.end())
        if value and appearance.is_unmistakable(value) and not is_all(r"[A-Z][a-z]+\d{1,2}", value.text):
            yield value.span
