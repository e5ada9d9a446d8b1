"""A secret in a sentence, in English or Chinese, or on the line that a sentence or a command leads into."""

from collections.abc import Iterator

from seconded_client.masking import looks
from seconded_client.masking.names import Kind, Name, fits, without_the_user
from seconded_client.masking.pairs import speaks_of_access, stands_alone
from seconded_client.masking.randomness import is_hash
from seconded_client.masking.text import MASK, Span, Text, compiled, holds, is_all
from seconded_client.masking.values import Value, value_at

_KEYS = (Kind.KEY, Kind.MAYBE_KEY, Kind.GENERATED)
_SENTENCE = 140
_END_OF_SENTENCE = r"[.!?](?= |$)(?<![a-z0-9]!)|[。！？\n]|\\n"
_CANDIDATE = r"""(?<![!-'*+\-.-9<>-Z\\^-z~])[!-'*+\-.-9<-\[^-z~“‘「『【０-ｚ]"""

_BECOMES = r"(?:修改|更改|[设設][置定]|重[置设設]|更新|初始化|[改设設换換变變])(?:[为為成]了?|了)"
_IS_CHINESE = rf"(?:已[经經]?|默认|預設|现在|現在|[统統]一|[暂暫][时時]|[就还還都也被])*(?:[是为為]|{_BECOMES}|使?用|填)"
_IS = r"(?:is|was|are|(?:is |was |has been |been )?(?:set|reset|changed|updated|rotated) to|should be|will be)"
_DIRECTLY = rf"""["'`*]{{0,2}}(?: {_IS}(?: now| still| just| currently)?:? +| *{_IS_CHINESE} *[:：]? *)"""
# What may stand just before the secret, further on in the sentence.
_LEADS_IN = rf"(?:\b(?:{_IS}|it's|its|now|still|use|try)|[:：=→—–]|->|\s-|{_IS_CHINESE})[ *]*$"
_NEW_CLAUSE = r"[,;，；(（]| (?:and|but|so|because|when|if|that|which) | is .* is |是.*是"
_RESUMES = r"(?:\b(?:it's|it is(?: now)?|one is|one:|now|use|try)|(?:新的|现在|現在)[是为為]|[改换換][成为為]了?)[ :：]*$"
# What follows one of these is something else, whatever the sentence was about.
_OTHER_LABEL = (
    r"(?:(?<![a-z])(?:ids?|uuid|guid|commits?|sha\d*|md5|hash|digest|checksum|fingerprint|thumbprint|etag|revision|rev"
    r"|version|build|request|trace|ticket|serial|kid|jti|accessor|name|named|called|prefix|user(?:name)?|account|login"
    r"|host|port|path|file|branch|tag|pod|job|run|error|code|length|policy|ttl|limit|expiry|public key|nonce|ssid|sid"
    r"|\w*_id|(?:app|client|key|request|trace|tenant)id|fixed in|merged in|see|ref)"
    r"|提交|哈希|雜湊|指[纹紋]|[编編][号號]|[单單][号號]|版本|[错錯][误誤][码碼]|用[户戶]名?|[账帐帳][号號户戶]|路[径徑]|端口|[长長]度"
    r"|公[钥鑰]|名[称稱字]|有效期|上限|次[数數]|[时時][间間])"
    r"""(?: is| was| *[是为為])?[ :：=#"'`*]*$"""
)
_IS_NOT_THE_VALUE = r"^\W{0,2}(?:hash|id|name|file|path|polic|length|field|fingerprint|expir|ttl|limit|version|prefix|的?(?:[长長]度|哈希|指[纹紋]|名[称稱字]|[策规規][略则則]))"
_ODD_WORD = r"root|admin|postgres|(?=.{6})(?:[A-Z]{2,}[a-z]{3,}|[A-Z]?[a-z]+(?:[A-Z][a-z]+)+)"
_LEADS_TO_A_LINE = r"(?:[:：?？]|如下[。.]?|below\.?|follows\.?|[是为為])[ *]*$"
_SHOWS_IT = r"\b(?:cat|echo|printenv|base64|type|get|show|print|read|reveal|create|generate|gen|rand|auth)[ -]"

_LOGIN_WORDS = frozenset({"login", "logins", "log", "logged", "logging", "sign", "signin", "creds", "credentials", "account", "admin", "root", "user"})
_LOGIN = (
    r"\b(?:log(?:ged|ging)? ?(?:in|on)(?:to)?|logins|sign ?in|creds|credentials|account|user(?:name)?/pass\w*)\b"
    r"|登[录錄入陆陸]|[账帐帳][号號户戶密]|用[户戶]名"
)
_USER = r"(?<![\w/.:@$-])[a-z][\w.@\\-]{1,40}[`'\"]?(?: ?/ ?|:(?! ))"


def find(text: Text, names: list[Name]) -> Iterator[Span]:
    starts = sorted(name.start for name in names if name.kind is not Kind.FAINT)
    following = dict(zip(starts, starts[1:], strict=False))
    for name in names:
        if name.kind is Kind.FAINT and name.text.lower() not in ("key", "keys"):
            continue
        # Each name answers for the stretch up to the next, so that no stretch is read many times.
        limit = min(following.get(name.start, len(text.raw)) + 1, name.end + _SENTENCE)
        if value := _said_directly(text, name) or _said_later(text, name, limit) or _said_before(text, name):
            yield value.span


def find_logins(text: Text) -> Iterator[Span]:
    """Where nobody says "password": log in with admin / …"""
    if _LOGIN_WORDS.isdisjoint(text.words) and (text.raw.isascii() or not text.has(*"登账帐帳户戶")):
        return
    end = 0
    for cue in compiled(_LOGIN).finditer(text.lowered):
        start, end = max(cue.end(), end), min(text.line_end(cue.end()), cue.end() + 100)
        for user in compiled(_USER).finditer(text.lowered, start, end):
            value = value_at(text.raw, user.end())
            if value and "/" not in value.text and "@" not in value.text[-1:] and _is_a_login(text, user.start(), value):
                yield value.span
        for lead in compiled(r"(?:\b(?:with|using|and)|[用，]) ?").finditer(text.lowered, start, end):
            value = value_at(text.raw, lead.end())
            if value and holds(r"^(?:log|sign|登)", cue[0]) and looks.is_unmistakable(value) and not is_all(r"[A-Z][a-z]+\d{1,2}", value.text):
                yield value.span
    for user in compiled(r"(?<![\w/.-])(?:admin|root|administrator) ?/ ?").finditer(text.lowered):
        if (value := value_at(text.raw, user.end())) and "/" not in value.text and looks.is_unmistakable(value):
            yield value.span


def _is_a_login(text: Text, user: int, value: Value) -> bool:
    before = text.before(user)
    if holds(r"(?:creds|credentials|pass\w*|密[码碼]?|口令|login)(?: are| is| for [\w -]+)?[ :：是为為`]*$|\b(?:with|as|using) `?$", before):
        return looks.is_lettered_password(value) or (is_all(r"\d{6,}", value.text) and "/" in text.raw[user : value.start])
    return looks.is_unmistakable(value) and not holds(_OTHER_LABEL, text.lowered[user : value.start])


def _said_directly(text: Text, name: Name) -> Value | None:
    tie = text.at(name.end, _DIRECTLY)
    if not tie or not (value := value_at(text.raw, tie.end())):
        return None
    value = without_the_user(text, name, value)
    if _is_said(text, name, value):
        return value
    if name.kind is not Kind.PASSWORD or not looks.is_literal(value) or looks.is_technical(value) or holds("用|填", tie[0]):
        return None
    is_word = is_all(_ODD_WORD, value.text) or (not tie[0].isascii() and is_all(r"[a-z]{4,}", value.text))
    is_quoted = value.quote not in ("", "**") and not is_all(r"[A-Z_]+|\w+_\w+", value.text)
    return value if is_quoted or (is_word and stands_alone(text, value)) else None


def _is_said(text: Text, name: Name, value: Value) -> bool:
    """For a value that the sentence gives as this secret."""
    if "/" in value.text and holds(r"^[\w.@-]+/[^/]+$", value.text) and not looks.is_generated(value):
        return False  # A user and a password.
    if name.kind is Kind.FAINT:
        return looks.is_generated(value) and (not is_hash(value.text) or speaks_of_access(text, name))
    if name.kind in _KEYS:
        return looks.is_generated_or_unmistakable(value) or (name.kind is Kind.KEY and len(value.text) >= 8 and fits(name, value))
    is_counted = text.at(value.after, r" ?(?:位|个|個|天|次|年|秒|char|digit|day|bit|byte|time|sec|iter|round)")
    return fits(name, value) and not is_counted


def _said_later(text: Text, name: Name, limit: int) -> Value | None:
    if text.at(name.end, r"""["']?[ \t]*=|["'][:,)\]]|[(\[.]\S""") or holds(_IS_NOT_THE_VALUE, text.lowered[name.end : name.end + 15]):
        return None
    stop = compiled(_END_OF_SENTENCE).search(text.lowered, name.end, name.end + _SENTENCE)
    end = min(stop.start() if stop else len(text.raw), limit)
    position = name.end
    while candidate := compiled(_CANDIDATE).search(text.raw, position, end):
        if text.raw.startswith(MASK, candidate.start()):
            return None
        value = value_at(text.raw, candidate.start())
        position = max(value.end if value and " " not in value.text else 0, candidate.end())
        if value and _could_be_one(value):
            value = without_the_user(text, name, value)
            if _is_meant(text, name, value, text.lowered[name.end : candidate.start()]):
                return value
    return _on_a_line_below(text, name) if limit > text.line_end(name.end) else None


def _could_be_one(value: Value) -> bool:
    is_a_word = value.text.isalpha() and len(value.text) < 12
    is_code = not value.quote and holds(r"[(){}\[\]',]", value.text)
    return len(value.text) >= 4 and not is_a_word and not is_code


def _is_meant(text: Text, name: Name, value: Value, between: str) -> bool:
    is_owner = is_all(r" (?:for|of|on)(?: [\w@.'-]+){1,5}(?: is| was|:) ", between)
    if (holds(_OTHER_LABEL, between) and not is_owner) or "=" in value.text.rstrip("="):
        return False
    is_changed = holds(r"\bto $", between) and holds(r"\b(?:(?:re)?set|chang|updat|rotat)", text.before(name.start)[-60:] + between)
    is_led_in = is_changed or (holds(_LEADS_IN, between) and not holds(_NEW_CLAUSE, between)) or holds(_RESUMES, between)
    is_next = not between.strip(" `*") and name.text.lower() != "passwd"
    if (is_led_in and not is_all(r"\d{1,5}|[a-z]+\d", value.text)) or is_next:
        is_plain = name.text.isalpha() and name.kind is not Kind.MAYBE_PASSWORD
        is_number = is_all(r"\d{6,}", value.text) and (is_changed or is_owner or not name.text.isascii())
        if name.kind is Kind.PIN or (is_plain and (is_number or looks.is_lettered_password(value))):
            return _is_said(text, name, value)
    if name.kind in (Kind.FAINT, Kind.PIN) or (name.text.lower() in ("pass", "auth", "community", "cookie") and not is_next):
        return False
    if is_hash(value.text):
        return (is_led_in or is_next) and name.kind is not Kind.MAYBE_PASSWORD
    if name.kind in _KEYS and not (is_led_in or is_next):
        return looks.is_generated(value) and len(value.text) >= 20
    return looks.is_unmistakable(value) and "/" not in value.text[:12]


def _on_a_line_below(text: Text, name: Name) -> Value | None:
    end = text.line_end(name.end)
    rest, line = text.lowered[name.end : end], text.lowered[text.line_start(name.start) : end]
    gap = text.at(end, r"\s{1,40}(?:```\w*\s{1,20}|[>*-] |[\w.]{1,20}[:：] (?=\S+$))?")
    if not gap or not (value := value_at(text.raw, gap.end())) or holds(_OTHER_LABEL, rest + gap[0].strip()):
        return None
    is_alone = text.at(value.after, r"[ \t]*(?:\r?\n|$)") and not holds(r"[,=]", value.text.rstrip("="))
    if not is_alone or holds(r"sum |sha\d|md5|hash|\bpub|^enter ", line):
        return None
    if holds(_LEADS_TO_A_LINE, rest.rstrip()) or holds(_SHOWS_IT, line):
        return value if _is_said(text, name, value) and looks.is_lettered_password(value) else None
    is_sure = name.kind in (Kind.PASSWORD, Kind.KEY) and ":" not in gap[0]
    return value if is_sure and looks.is_unmistakable(value) else None


def _said_before(text: Text, name: Name) -> Value | None:
    """Use … as the password."""
    if name.kind not in (Kind.PASSWORD, Kind.KEY, Kind.MAYBE_KEY):
        return None
    start = max(name.start - 160, text.line_start(name.start))
    tie = r" (?:is|as|for) (?:the|your|my|our|a|an) (?:[\w-]+ ){0,3}$| ?(?:就?是|作[为為]|[当當]作?)[^ -~，。]{0,8}$|  ?<?-+ (?:\w+ ){0,3}$"
    if not (found := compiled(tie).search(text.lowered, max(name.start - 60, start), name.start)):
        return None
    word = compiled(r"[!-~]+").match(text.raw[start : found.start()][::-1])
    value = value_at(text.raw, found.start() - word.end()) if word else None
    if not value or holds(_IS_NOT_THE_VALUE, text.lowered[name.end : name.end + 15]) or (is_hash(value.text) and " for" in found[0]):
        return None
    is_password = name.kind is Kind.PASSWORD and " for" not in found[0] and stands_alone(text, Value(*name[:3]))
    return value if looks.is_generated_or_unmistakable(value) or (is_password and looks.is_lettered_password(value)) else None
