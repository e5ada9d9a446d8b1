"""A secret in a sentence, in English or Chinese, or on the line that a sentence or a command leads into."""

from collections.abc import Iterator

from seconded_client.masking import appearance
from seconded_client.masking.assignments import speaks_of_access
from seconded_client.masking.names import Kind, Name, fits, without_the_user
from seconded_client.masking.randomness import is_hash
from seconded_client.masking.text import MASK, Span, Text, compiled, holds, is_all
from seconded_client.masking.values import Value, stands_alone, value_at

_KEYS = (Kind.KEY, Kind.MAYBE_KEY, Kind.GENERATED)
_EVERYDAY_WORDS = ("pass", "auth", "community", "cookie", "authorization")
_LONGEST_SENTENCE = 140
_END_OF_SENTENCE = r"[.!?](?= |$)(?<![a-z0-9]!)|[。！？\n]|\\n"
_IN_CODE = r"""["'\]]?[ \t]*=|["'][:,)\]>]|[(\[.&<|/]\S| pass:|: enc\["""
# The start of a word that has a digit or a sign in it or is long, or an opening quote.
_CANDIDATE = r"""(?<![!-'*+\-.-9<>-Z\\^-z~])(?![A-Za-z]{1,11}(?![!-+\-/-9<-~]))[!-'*+\-.-9<-\[^-z~“‘「『【０-ｚ]"""

_BECOMES = r"(?:修改|更改|[设設][置定]|重[置设設]|更新|初始化|[改设設换換变變])(?:[为為成]了?|了)"
_ADVERB = r"已[经經]?|默认|預設|现在|現在|[统統]一|[暂暫][时時]|[就还還都也被]"
_IS_CHINESE = rf"(?:{_ADVERB}){{0,3}}(?:[是为為]|{_BECOMES}|使?用|填)"
_IS = r"(?:is|was|are|(?:is |was |has been |been )?(?:set|reset|changed|updated|rotated) to|should be|will be)"
_DIRECTLY = (
    r"""["'`*]{0,2}(?: string| value| phrase)?"""
    rf"(?:(?: {_IS}|'s(?= \S+\d))(?: now| still| just| currently)?:? +"
    rf"|(?: |(?<![!-~]))[(（](?=[!-~]+[)）])| *{_IS_CHINESE} *[:：]? *)"
)
# What may stand between the name and the secret.
_OWNER = r" (?:for|of|on)(?: [\w@.'-]+){1,5}(?: is| was|:| =)(?: now| still)? "
_LEADS_IN = rf"(?:\b(?:{_IS}|it's|its|now|still|use|try)|[:：=→—–]|->|\s-|{_IS_CHINESE})[ *]*$"
_NEW_CLAUSE = r"[,;，；(（]| (?:and|but|so|because|when|if|that|which) | is .* is |是.*是"
_RESUMES = (
    r"(?:\b(?:it's|it is(?: now)?|one is|one:|now|use|try)|(?:新的|[现現]在)[是为為]|[改换換][成为為]了?)[ :：]*$"
)
_CHANGES = r"\b(?:(?:re)?set|chang|updat|rotat)"
# What follows one of these is something else, whatever the sentence was about.
_OTHER_LABEL = (
    r"(?:(?<![a-z])(?:ids?|uuid|guid|commits?|sha\d*|md5|hash|digest|checksum|fingerprint|thumbprint|etag|revision|rev"
    r"|version|build|request|trace|ticket|serial|strength|kid|jti|accessor|name|named|called|prefix|user(?:name)?"
    r"|account|login|host|port|path|file|branch|tag|pod|job|run|error|code|length|policy|ttl|limit|expiry|public key"
    r"|nonce|ssid|sid|\w*_id|(?:app|client|key|request|trace|tenant)id|fixed in|merged in|see|ref)"
    r"|提交|哈希|雜湊|指[纹紋]|[编編][号號]|[单單][号號]|版本|[错錯][误誤][码碼]|用[户戶]名?|[账帐帳][号號户戶]"
    r"|路[径徑]|端口|[长長]度|公[钥鑰]|名[称稱字]|有效期|上限|次[数數]|[时時][间間])"
    r"""(?: is| was| *[是为為])?[ :：=#"'`*]*$"""
)
# "The password policy is …"
_A_PROPERTY = (
    r"\W{0,2}(?:hash|id|name|file|path|polic|length|field|fingerprint|expir|ttl|limit|version|prefix"
    r"|的?(?:[长長]度|哈希|指[纹紋]|名[称稱字]|[策规規][略则則]))"
)
_COUNTED = r" ?(?:位|个|個|天|次|年|秒|char|digit|day|bit|byte|time|sec|iter|round)"
_ODD_WORD = (
    r"root|admin|postgres|(?=.{6})(?:[A-Z]{2,}[a-z]{3,}|[A-Z]?[a-z]+(?:[A-Z][a-z]+)+)"
    r"|[a-z]{14,}(?<!ed|ly|al|ic|nt|us)(?<!ing|ble|ive|ion|ess)"
)
_LEADS_TO_A_LINE = r"(?:[:：?？]|如下[。.]?|below\.?|follows\.?|[是为為])[\s*]*$"
_SHOWS_IT = r"\b(?:cat|echo|printenv|base64|type|get|show|print|read|reveal|create|generate|gen|rand|auth)[ -]"
_FOLLOWS_IT = (
    r" (?:is|as|for) (?:the|your|my|our|a|an) (?:[\w-]+ ){0,3}$| ?(?:就?是|作[为為]|[当當]作?)[^ -~，。]{0,8}$"
    r"|  ?<-+ (?:\w+ ){0,3}$"
)


def find(text: Text, names: list[Name]) -> Iterator[Span]:
    # Each name answers for the stretch up to the next, so that no stretch is read many times.
    limit = next_key = len(text.raw)
    for name in sorted(names, key=lambda name: -name.start):
        is_faint = name.kind is Kind.FAINT
        if (is_faint and name.text.lower() != "key") or name.text.lower().endswith("id"):
            continue
        end = min(next_key if is_faint else limit, name.end + _LONGEST_SENTENCE) + 1
        if value := _said_directly(text, name) or _said_later(text, name, end) or _said_before(text, name):
            yield value.span
        limit, next_key = limit if is_faint else name.start, name.start


def is_labelled_otherwise(before: str) -> bool:
    return holds(_OTHER_LABEL, before[-40:])


def _said_directly(text: Text, name: Name) -> Value | None:
    tie = text.at(name.end, _DIRECTLY)
    if not tie or not (value := value_at(text.raw, tie.end())):
        return None
    value = without_the_user(text, name, value)
    if _is_said(text, name, value):
        return value
    if name.kind is not Kind.PASSWORD or holds(r"[用填(（]", tie[0]):
        return None
    if value.quote in ("", "**"):
        is_a_word = is_all(_ODD_WORD, value.text) or (not tie[0].isascii() and is_all(r"[a-z]{4,}", value.text))
        is_words = is_a_word and stands_alone(text, value)
    else:
        is_words = "phrase" in name.text.lower() or not is_all(r"[A-Z_]+|\w+_\w+|\S+ \S+", value.text)
    return value if is_words and appearance.is_literal(value) and not appearance.is_setting(value) else None


def _is_said(text: Text, name: Name, value: Value) -> bool:
    """For a value that the sentence gives as this secret."""
    if is_all(r"[\w.@-]+/[^/]+", value.text) and not appearance.is_generated(value):  # A user and a password.
        return False
    if name.kind is Kind.FAINT:
        return appearance.is_generated(value) and (not is_hash(value.text) or speaks_of_access(text, name))
    if name.kind in _KEYS:
        is_sure = name.kind is Kind.KEY or name.text.lower() == "secret"
        is_made_up = is_sure and is_all(r"[A-Za-z]{3,}\d{2,}\w*", value.text) and stands_alone(text, value)
        return fits(name if is_made_up else name._replace(kind=Kind.GENERATED), value)
    return fits(name, value) and not text.at(value.after, _COUNTED)


def _said_later(text: Text, name: Name, limit: int) -> Value | None:
    if text.at(name.end, _IN_CODE) or text.at(name.end, _A_PROPERTY):
        return None
    stop = compiled(_END_OF_SENTENCE).search(text.lowered, name.end, limit + 1)
    position, end = name.end, stop.start() if stop else limit
    for candidate in compiled(_CANDIDATE).finditer(text.raw, name.end, limit + 12):
        if candidate.start() >= end:
            break
        if text.raw.startswith(MASK, candidate.start()):
            return None
        if candidate.start() < position or not (value := value_at(text.raw, candidate.start())):
            continue
        position = position if " " in value.text else value.end
        if _could_be_one(text, value):
            value = without_the_user(text, name, value)
            if _is_meant(text, name, value, text.lowered[name.end : candidate.start()]):
                return value
    return _on_a_line_below(text, name) if limit > text.line_end(name.end) else None


def _could_be_one(text: Text, value: Value) -> bool:
    is_code = holds(r"^[-/]|=[^=]", value.text) or (not value.quote and holds(r"[(){}\[\]',]|&#", value.text))
    return len(value.text) >= 4 and not is_code and not text.raw.endswith('="', 0, value.start)


def _is_meant(text: Text, name: Name, value: Value, between: str) -> bool:
    """The further a value stands from the name, the more it must look like a secret."""
    if not appearance.is_password(value):
        return False
    word, is_owned = name.text.lower(), is_all(_OWNER, between)
    if is_labelled_otherwise(between) and not is_owned:
        return False
    is_changed = holds(r"\b(?:to|as) $", between) and holds(_CHANGES, text.before(name.start) + between)
    is_in_the_clause = holds(_LEADS_IN, between) and not holds(_NEW_CLAUSE, between)
    is_led_in = is_changed or is_owned or is_in_the_clause or holds(_RESUMES, between)
    is_next = not between.strip(" `*") and not word.endswith("passwd")
    if is_next or (is_led_in and not is_all(r"\d{1,5}|[a-z]+\d", value.text)):
        is_a_number = is_all(r"\d{6,}", value.text) and (is_changed or is_owned or not word.isascii())
        follows_a_user = word == "pass" and holds(
            r"\b(?:user(?:name)?|login):? \S+ (?:and )?$", text.before(name.start)
        )
        is_plain = word.isalpha() and (word not in _EVERYDAY_WORDS or follows_a_user)
        if name.kind is Kind.PIN or (is_plain and (is_a_number or appearance.is_lettered_password(value))):
            return _is_said(text, name, value)
    if name.kind in (Kind.FAINT, Kind.PIN) or (word in _EVERYDAY_WORDS and not is_next):
        return False
    if is_hash(value.text):
        return (is_led_in or is_next) and name.kind is not Kind.MAYBE_PASSWORD
    if name.kind in _KEYS and not (is_led_in or is_next):
        return appearance.is_generated(value, 20)
    is_set_off = is_led_in or is_next or holds(r"[,，(（] ?$", between)
    has_the_look = appearance.is_unmistakable if is_set_off else appearance.has_signs_or_is_random
    return has_the_look(value) and "/" not in value.text[:12]


def _on_a_line_below(text: Text, name: Name) -> Value | None:
    end = text.line_end(name.end)
    gap = text.at(
        end, r"\s{1,40}(?:```\w*\s{1,20}|[>*-] |(?:new value|[\w.]{1,20}|[^\s!-~]{1,8}?)(?:: |： ?)(?=\S+(?:\r?\n|$)))?"
    )
    if not gap or not (value := value_at(text.raw, gap.end())) or not text.at(value.after, r"[ \t]*(?:\r?\n|$)"):
        return None
    rest, line = text.lowered[name.end : end], text.lowered[text.line_start(name.start) : end]
    is_something_else = is_labelled_otherwise(rest + gap[0].strip()) or holds(r"sum |sha\d|md5|hash|\bpub", line)
    if is_something_else or line.startswith("enter ") or holds(r"[,=]", value.text.rstrip("=")):
        return None
    if holds(_LEADS_TO_A_LINE, rest) or holds(_SHOWS_IT, line):
        return value if _is_said(text, name, value) and appearance.is_lettered_password(value) else None
    is_sure = name.kind in (Kind.PASSWORD, Kind.KEY) and not holds("(?<!new value)[:：]", gap[0])
    return value if is_sure and appearance.is_unmistakable(value) else None


def _said_before(text: Text, name: Name) -> Value | None:
    """Use … as the password."""
    if name.kind not in (Kind.PASSWORD, Kind.KEY, Kind.MAYBE_KEY):
        return None
    start = text.line_start(name.start)
    if not (tie := compiled(_FOLLOWS_IT).search(text.lowered, max(name.start - 50, start), name.start)):
        return None
    word = compiled(r"[!-~]+").match(text.raw[start : tie.start()][::-1])
    value = value_at(text.raw, tie.start() - word.end()) if word else None
    is_loose = tie[0].startswith(" for")
    if not value or text.at(name.end, _A_PROPERTY) or (is_loose and is_hash(value.text)):
        return None
    ends_the_clause = stands_alone(text, Value(name.start, name.end, name.text)) or text.at(name.end, " (?:to|for) ")
    is_sure = name.kind is Kind.PASSWORD and not is_loose and ends_the_clause
    has_the_look = appearance.is_lettered_password if is_sure else appearance.is_generated_or_unmistakable
    return value if has_the_look(value) else None
