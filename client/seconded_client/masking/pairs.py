"""A secret that is tied to its name by the syntax of a setting, a program or a command line."""

import re
from collections.abc import Iterator

from seconded_client.masking import looks
from seconded_client.masking.names import Kind, Name, fits, without_the_user
from seconded_client.masking.randomness import is_hash
from seconded_client.masking.text import REACH, Span, Text, compiled, holds, is_all
from seconded_client.masking.values import Value, value_at, value_of

_GAP = r"[ \t]*+"
_END = rf"""(?:\\*+["'`]\]?|&quot;|\*\*|</(?:b|strong|code)>)?{_GAP}"""
_TYPE = r"(?:\??: ?[\w&'<>\[\]|.? ]{1,30}?(?= ?=)|\[\w{0,12}\]|(?:as )?string(?= =)|n?varchar\(\w+\)(?= ?=))?"
_REMARK = r"(?:[(（][^()（）\n]{1,30}[)）]|#?\d{1,2}(?=:))?"
# Calls that only wrap or hash the string that they are given.
_WRAPPER = (
    r"(?:(?:new )?(?:\[\]byte|secret(?:str|string)?(?:::new)?|some|string(?:::from)?|bytes|buffer\.from|aws\.string"
    r"|md5|sha[12]?|crypt|password|bcrypt|hash::make|make_password|sensitive|(?:\w{1,20}\.)?encode)\((?=b?[\"']))?"
)
_EQUALS = rf"{_END}{_TYPE}{_GAP}(?:=>|:=|\?=|\|\|=|<-(?= )|=(?!=)){_GAP}{_WRAPPER}"
_COLON = rf"{_END}{_REMARK}{_GAP}(?:[:：](?![:=])|】[:：]?)(?:\*\*(?= )|</(?:b|strong)>)?{_GAP}(?:&\w+ |!!\w+ |\[(?=[\"']))?{_WRAPPER}"
_QUOTE_NEXT = r"""(?=b?\\?["'`])"""
# After these, a string is probably the secret, but could be a label, a message or another name.
_LOOSE_TIES = (
    # password == "…", or a default: getenv("TOKEN") or "…"
    rf"""["']?[\])]?{_GAP}(?:[=!]==?|\|\||\?\?|\?:|or|\{{|\| ?default\(|\.(?:equals|unwrap_or|orelse)\(){_GAP}{_QUOTE_NEXT}"""
    # set("password", "…"), and a form's field that a test fills in.
    rf"""|["'\]]{{1,3}}\s{{0,20}},\s{{0,40}}(?:default(?:value)?[=:] ?)?(?:"(?=\\"))?{_QUOTE_NEXT}"""
    rf"""|["'\]/i }}]{{1,6}}\){{1,2}}(?:\.(?:fill|type|send_?keys|setvalue|val)\(|\.value ?= ?|, ?(?:with: )?){_QUOTE_NEXT}"""
    rf"""|["'], with: {_QUOTE_NEXT}"""
    # setPassword("…"), or an arrow in a note.
    rf"|\({_GAP}{_WRAPPER}{_QUOTE_NEXT}|{_END}(?:->|→|[-–—] ){_GAP}"
)
_ELEMENT = r"""(?:["']?(?: [\w:]{1,20}="[^"<>\n]{0,40}"){0,3})>\s{0,20}(?:<!\[cdata\[)?([^<>\s]+?)(?:\]\]>)?\s{0,20}</"""
_NEXT_LINE = rf"""{_END}[:=：]?{_GAP}(?:[>|][-+]?|\\|\(|\[|<<-?'?\w+'?|\"\"\")?{_GAP}\r?\n\s{{0,40}}(?:- )?"""
# The name is one field and the secret another: `name: DB_PASSWORD`, and then `value: …`.
_VALUE_FIELD = (
    r"""(?<![a-z])(?:(?:parameter|string|secret_?)?value|default|secret[-_]string|plaintext_value)\\?["']?[ \t]*[:=][ \t]*"""
    r"""|(?:<(?:value|string)>|--(?:value|body|secret-string|plain-text|text)[ =]|-(?:value|b) )"""
)
_ANOTHER_NAME = r"""(?<![a-z/])(?:name|key|parameterkey|valuefrom|variable|resource)\b|[}]|/>|\n\s*(?:\n|- )|:\r?\n.*:\r?\n"""
_NAMES_A_FIELD = r"""(?:(?:name|key|id|variable|label|type)\\?["']?(?: ?[:=]|>)? *|(?:secrets?|variable) (?:set|create) )\\?["']?[\w/]*$"""
# A network device says how the secret is stored before it gives it.
_SPACE = r"""["']?[ \t]++(?:\\\r?\n\s*+)?([05789] |(?:irreversible-)?cipher |simple |ascii(?:-text)? )?(?![-<>|=(])"""
_SETS = r"(?:\bset|#define|^env|\bsetx|setenv|_param|\bconfig|\bset -\w+) \$?$"
_DIRECTIVES = ("requirepass", "masterauth", "rootpw", "bindpw", "auth_pass")
_OPENS_A_BLOCK = r"""["']?(?::\r?\n| ?[:=] ?\{|>\s+<value)"""
_END_OF_VALUE = r"""[ \t]*(?:\.?(?:\r?\n|$)|\. |[#,;|})"'`，。；（]|//|&&|--?[a-z]|\\[n\n]|\[\w+\]$)"""
_NUMBERED_NAME = r"(?i)[a-z_]*(?:pass(?:word|wd)|token|key)_?\d"
_VARIABLE_WORD = r"(?i)pass|pwd|secret|token|key|cred|hash|value|input|config|param|arg|env"


def find(text: Text, names: list[Name]) -> Iterator[Span]:
    for name in names:
        for value in _values_of(text, name):
            yield value.span


def stands_alone(text: Text, value: Value) -> bool:
    return text.at(value.after, _END_OF_VALUE) is not None


def _values_of(text: Text, name: Name) -> Iterator[Value]:
    if tie := text.at(name.end, _EQUALS) or text.at(name.end, _COLON):
        yield from _assigned(text, name, tie.end())
    elif (tie := text.at(name.end, _LOOSE_TIES)) and (value := value_at(text.raw, tie.end())):
        if _is_assigned(text, name, value) if _is_being_set(text, name) else _is_loosely_tied(text, name, value):
            yield value
    elif element := text.at(name.end, _ELEMENT):
        if _is_assigned(text, name, value := value_of(text.raw, element.span(1), '"')):
            yield value
    else:
        yield from _after_a_space(text, name)
    yield from _on_the_next_lines(text, name)
    if holds(_NAMES_A_FIELD, text.before(name.start)[-40:]) or text.at(name.end, _OPENS_A_BLOCK):
        yield from _in_another_field(text, name)


def _assigned(text: Text, name: Name, start: int) -> Iterator[Value]:
    # A default in the shell or in Spring: ${PASSWORD:-…}, or password: ${PG:…}
    is_inside = text.raw.endswith("${", 0, name.start)
    if default := text.at(name.end if is_inside else start, r"""(?:["']?\$\{[\w.]+)?:[-=]?(?![?+])([^\s{}]+)\}"""):
        value = value_of(text.raw, default.span(1))
        if _is_assigned(text, name, value._replace(quote='"')):
            yield value
    elif not is_inside and (found := value_at(text.raw, start)):
        if scheme := compiled(r"(?i)base64:|(?:bearer|basic|token) (?=\S+$)").match(found.text):
            found = found.part(scheme.end())
        found = without_the_user(text, name, found)
        if _is_assigned(text, name, found):
            yield _with_its_groups(text, found)


def _is_assigned(text: Text, name: Name, value: Value) -> bool:
    if name.text.lower() == "passwd" and text.raw.endswith(("/", '"passwd:'), 0, name.start):
        return False
    is_in_a_connection_string = name.text.lower() == "pwd" and text.raw.endswith(";", 0, name.start)
    if name.kind not in (Kind.PASSWORD, Kind.KEY) and not is_in_a_connection_string:
        return _fits(text, name, value)
    if not looks.is_literal(value):
        return False
    tie = text.raw[name.end : value.start]
    is_variable = name.text.isupper() and tie.strip("\"'") == "="
    if is_all(r"\d+", value.text):
        return len(value.text) >= (4 if name.kind is Kind.PASSWORD else 8)
    if looks.is_password(value):
        return bool(value.quote) or is_variable or not is_all(_NUMBERED_NAME, value.text)
    if looks.is_technical(value) or len(value.text) < 3 or value.text.endswith(":"):
        return False
    if value.quote:
        return _is_a_string(text, name, value, is_variable=is_variable)
    return is_variable or _is_a_bare_word(text, name, value, tie)


def _is_a_string(text: Text, name: Name, value: Value, *, is_variable: bool) -> bool:
    """In quotes, words are a secret unless they are a label, a message or the name of something."""
    before = text.raw[text.line_start(name.start) : value.start - len(value.quote)]
    if value.quote in "\"'`" and before.count(value.quote) % 2:  # That quote closed a string.
        return False
    if not value.text.isascii():
        return value.quote not in "\"'" or is_variable
    if " " in value.text:
        is_a_sentence = r"^[A-Z][a-z]* |[.:?]$|(?i:\b(?:the|is|an?|to|of|for|not|be|your|pass\w*|key|token|secret)\b)"
        return not holds(is_a_sentence, value.text) or ("phrase" in name.text.lower() and value.text.islower())
    is_a_label = is_all(rf"[A-Z][A-Z_]*_[A-Z_]+|(?:[A-Za-z]+[-_.:]?)?(?i:{name.text})", value.text)
    names_itself = holds(r"(?i)(?:pass(?:word|wd)|token|key)s?(?![a-z])", value.text) and holds(r"[-_.A-Z]", value.text)
    repeats_the_name = holds(r"[-_]", value.text) and value.text.upper().replace("-", "_")[:8] in name.text.upper()
    return is_variable or not (is_a_label or names_itself or repeats_the_name)


def _is_a_bare_word(text: Text, name: Name, value: Value, tie: str) -> bool:
    """With no quotes and no digits, it may be a variable, a type or the start of a sentence."""
    before, after = text.before(name.start), text.raw[value.end : value.end + 1]
    if not holds(r"[A-Za-z]", value.text):
        return "=" in tie
    if not is_all(r"[\w!-]+", value.text):
        return False
    if tie == "=" and (name.text[0] == "-" or before.endswith(("?", "&", ";"))):
        return not is_all(r"[A-Z_]+", value.text)
    is_compound = holds(r"_|.[A-Z]|-", value.text)
    if after in (",", ")") or (is_compound and holds(_VARIABLE_WORD, value.text)) or is_all(r"[A-Z_]+", value.text):
        return False
    if tie == "=":
        return not (is_compound and before.strip() == "" and before)
    is_code = holds(r"\b(?:const|let|var|val|final|string|def|param|type|return)\b|[({$]", before) or after == ";"
    if is_code or holds(r"^(?:self|this)\.|^_", name.text) or (is_compound and "-" not in value.text and "=" in tie):
        return False
    is_a_type = ":" in tie and is_all(r"[A-Z][a-z]+(?:[A-Z][a-z]+)*", value.text) and before.isspace()
    return stands_alone(text, value) and not is_a_type and not ("=" in tie and before)


def _is_loosely_tied(text: Text, name: Name, value: Value) -> bool:
    if name.kind in (Kind.PASSWORD, Kind.KEY, Kind.PIN) or name.text.isupper():
        return _fits(text, name, value) and not is_all(_NUMBERED_NAME, value.text)
    return _fits(text, name, value) and looks.is_generated_or_unmistakable(value)


def _fits(text: Text, name: Name, value: Value) -> bool:
    if not value.quote and is_all(_NUMBERED_NAME, value.text):
        return False
    if name.kind is Kind.FAINT and is_hash(value.text) and len(value.text) >= 32:
        is_a_parameter = text.raw.endswith(("?", "&"), 0, name.start) or name.text.lower().endswith("sessionid")
        return is_a_parameter or speaks_of_access(text, name)
    if name.kind is Kind.FAINT and name.text.lower() == "key" and looks.is_unmistakable(value):
        return not holds(r"cache|redis|缓存|快取|bucket|public", text.around(name.start))
    if name.kind is Kind.MAYBE_KEY and name.text.lower() == "secret" and value.quote in ("'", '"'):
        return looks.is_password(value) and len(value.text) >= 8
    return fits(name, value)


def speaks_of_access(text: Text, name: Name) -> bool:
    """Whether a mere `key` is one that opens something."""
    around = text.around(name.start)
    is_other = holds(r"cache|redis|idempot|dedup|duplicate|bucket|gpg|pgp|public|fingerprint|kms|缓存|快取|公[钥鑰]", around)
    is_a_vendors = holds(r"[a-z] [A-Z][A-Za-z]+ $|[A-Za-z] ?的 ?$", text.raw[text.line_start(name.start) : name.start])
    return not is_other and (is_a_vendors or holds(r"api|aes|crypt|cipher|secret|hmac|licen|pagerduty|sdk|client|接口|地[图圖]|加密|高德|申[请請]", around))


def _is_being_set(text: Text, name: Name) -> bool:
    if text.raw.startswith("(", name.end):
        return holds(r"(?:^|\.)(?:set|with)", name.text.lower()) or text.raw.endswith(".", 0, name.start)
    return holds(r"""(?:define|setenv|setproperty|setdefault|getenv|environ\.get|\benv|put)\( ?["']$""", text.before(name.start))


def _after_a_space(text: Text, name: Name) -> Iterator[Value]:
    """An option, a line of a server's configuration, or an argument: `config set api_key …`."""
    gap = text.at(name.end, _SPACE)
    if not gap or not name.text.isascii() or not (value := value_at(text.raw, gap.end())):
        return
    before, word = text.before(name.start), name.text.lower()
    if word.lstrip("-").startswith("no-") or word.endswith(("htpasswd", "chpasswd")) or word == "passwd" or before.endswith(("/", "/.")):
        return
    is_first = not before.strip()
    is_in_netrc = holds(r"\blogin \S+ $", before) or (is_first and "machine " in text.around(name.start, 150))
    is_set = holds(_SETS, before) and word != "password"
    if word.startswith("-") or is_set or is_in_netrc or word in _DIRECTIVES:
        is_a_word = is_all(r"[a-z]{4,}|[A-Z]?[a-z]+[A-Z][a-z]+", value.text) and not holds(_VARIABLE_WORD, value.text)
        is_sure = name.kind in (Kind.PASSWORD, Kind.KEY) and stands_alone(text, value) and looks.is_literal(value)
        if _fits(text, name, value) or (is_sure and (is_a_word or (" " in value.text and "phrase" in word))):
            yield value
    elif is_first or gap[1] or value.quote or not word.isalpha():
        is_last = stands_alone(text, value) and looks.is_lettered_password(value)
        if (is_last or looks.is_generated_or_unmistakable(value)) and _fits(text, name, value):
            yield value


def _on_the_next_lines(text: Text, name: Name) -> Iterator[Value]:
    if not (gap := text.at(name.end, _NEXT_LINE)) or not (value := value_at(text.raw, gap.end())):
        return
    is_block = holds(r"[>|]", gap[0])
    is_tied = is_block or holds(r"[:=：]", gap[0])
    is_a_prompt = text.raw.endswith("Enter ", 0, name.start)
    is_alone = text.at(value.after, r"""[,;)]?[ \t]*(?:\r?\n|$)""") or len(value.text) == REACH
    if not is_alone or (name.kind is Kind.FAINT and not is_tied):
        return
    is_likely = looks.is_lettered_password if is_tied and not is_a_prompt else looks.is_unmistakable
    if is_likely(value) and _fits(text, name, value) and not holds(r"[,=]", value.text.rstrip("=")):
        yield value
        position = value.after
        while is_block and (more := compiled(r"\r?\n[ \t]+([\w+/=-]{8,})(?=\r?\n|$)").match(text.raw, position)):
            yield value_of(text.raw, more.span(1))
            position = more.end()


def _in_another_field(text: Text, name: Name) -> Iterator[Value]:
    field = compiled(_VALUE_FIELD).search(text.lowered, name.end, name.end + 200)
    if not field or holds(_ANOTHER_NAME, text.lowered[name.end : field.start()]):
        field = _field_before(text, name)
    if not field:
        return
    block = text.at(field.end(), r"[>|][-+]?\r?\n[ \t]+")
    value = value_at(text.raw, block.end() if block else field.end())
    if value and _is_assigned(text, name._replace(end=field.end() - 1), value):
        yield value


def _field_before(text: Text, name: Name) -> re.Match[str] | None:
    """Only where the value opens the same item that the name ends."""
    item = rf"""(?:- |[{{]\s*\\?["']?|<\w+ )(?:{_VALUE_FIELD})(?=\S+\s+["']?(?:name|key)["']?[:=] ?["']?$)"""
    return compiled(item).search(text.lowered, max(name.start - 200, 0), name.start)


def _with_its_groups(text: Text, value: Value) -> Value:
    """An app password is shown in groups of four, and a passphrase is several words."""
    groups = r"[a-z]{4}(?: [a-z]{4}){3}(?![ \w])|[a-z]{3,8}(?: [a-z]{3,8}){11,23}(?![ \w])"
    found = None if value.quote else compiled(groups).match(text.raw, value.start)
    return value_of(text.raw, found.span()) if found else value
