"""A secret that is tied to its name by the syntax of a setting, a program or a command line."""

import re
from collections.abc import Iterator

from seconded_client.masking import appearance
from seconded_client.masking.assignments import NUMBERED_NAME, VARIABLE_WORD, is_assigned, is_likely
from seconded_client.masking.names import Kind, Name, without_the_user
from seconded_client.masking.randomness import is_random
from seconded_client.masking.text import REACH, Span, Text, compiled, holds, is_all
from seconded_client.masking.values import Value, stands_alone, value_at, value_of

_GAP = r"[ \t]*+"
_END = rf"""(?:\\*+["'`]\]?|\](?= ?=)|&quot;|\*\*|</(?:b|strong|code)>)?{_GAP}"""
_TYPE = r"(?:\??: ?[\w&'<>\[\]|.? ]{1,30}?(?= ?=)|\[\w{0,12}\]|(?:as )?string(?= =)|n?varchar\(\w+\)(?= ?=))?"
# Calls that only wrap or hash the string that they are given.
_WRAPPER = (
    r"(?:(?:new )?(?:\[\]byte|secret(?:str|string)?(?:::new)?|some|string(?:::from)?|bytes|buffer\.from|aws\.string"
    r"|md5|sha[12]?|crypt|password|bcrypt|hash::make|make_password|sensitive|(?:\w{1,20}\.)?encode)\((?=b?[\"']))?"
)
_EQUALS = rf"{_TYPE}{_GAP}(?:=>(?:\s+string\(\d+\))?|%3d|:=|\?=|\|\|=|<-(?= )|=(?!=)){_GAP}"
_COLON = (
    rf"(?:[(（][^()（）\n]{{1,30}}[)）]|#?\d{{1,2}}(?=:))?{_GAP}(?:[:：](?![:=])|】[:：]?)"
    rf"""(?:\*\*(?= )|</(?:b|strong)>)?{_GAP}(?:&\w+ |!!\w+ |\[(?=["']))?"""
)
_ASSIGNS = rf"{_END}(?:{_EQUALS}|{_COLON}){_WRAPPER}"
# In the shell and in Spring: ${PASSWORD:-…}, or password: ${PG:…}
_DEFAULT = r"""(?:["']?\$\{[\w.]+)?:[-=]?(?![?+])([^\s{}]+)\}"""
# After these, a string is probably the secret, but could be a label, a message or another name.
_BEFORE_A_STRING = (
    # password == "…", or getenv("TOKEN") or "…"
    rf"""["']?[\])]?{_GAP}(?:[=!]==?|\|\||\?\?|\?:|or|\{{|\| ?default\(|\.(?:equals|unwrap_or|orelse)\(){_GAP}""",
    # put("password", "…")
    r"""["'\]]{1,3}\s{0,20},\s{0,40}(?:default(?:value)?[=:] ?|with: |"(?=\\"))?""",
    # A browser test fills in a form.
    r"""["'\]/i }]{1,6}\){1,2}(?:\.(?:fill|type|send_?keys|setvalue|val)\(|\.value ?= ?|, ?)""",
    # setPassword("…")
    rf"\({_GAP}{_WRAPPER}",
)
_LOOSELY_TIES = rf"""(?:{"|".join(_BEFORE_A_STRING)})(?=b?\\?["'`])|{_END}(?:->|→|[-–—] ){_GAP}"""
_SETS_BY_A_CALL = r"""(?:define|setenv|setproperty|setdefault|getenv|environ\.get|\benv|put)\( ?["']$"""
_ELEMENT = r"""["']?(?: [\w:]{1,20}="[^"<>\n]{0,40}"){0,3}>\s*(?:<!\[cdata\[)?([^<>\s]+?)(?:\]\]>)?\s*</"""

# In Vue, Alpine and Angular, the quotes then hold code.
_BINDS_AN_ATTRIBUTE = r"(?:^|\s)(?:(?:[vx]-[a-z]+)?:|\[)$"

# A network device says how the secret is stored before it gives it.
_STORED_AS = r"[05789]|(?:irreversible-)?cipher|--plaintext|simple|ascii(?:-text)?"
_SPACE = rf"""["']?[ \t]++(?:\\\r?\n\s*+)?((?:{_STORED_AS}) )?(?![-<>|=(])"""
_SETS_BY_A_WORD = r"(?:\bset|#define|^env|\bsetx|setenv|_param|\bconfig|\bset -\w+) \$?$"
_DIRECTIVES = ("requirepass", "masterauth", "rootpw", "bindpw", "auth_pass")

_NEXT_LINE = rf"""{_END}[:=：]?{_GAP}(?:[>|][-+]?|\\|\(|\[|<<-?'?\w+'?|\"\"\")?{_GAP}\r?\n\s{{0,40}}(?:- )?"""
# The name is one field and the secret another: `name: DB_PASSWORD`, and then `value: …`.
_NAMES_A_FIELD = (
    r"""(?:(?:name|key|id|label|type)\\?["']? *[:=>] *|(?:variable|--name|--key|secrets? (?:set|create)) )"""
    r"""\\?["']?[\w/:]*$"""
)
_OPENS_A_BLOCK = r"""["']?(?::\r?\n| ?[:=] ?\{|>\s+<value)"""
_VALUE_FIELD = (
    r"""(?<![a-z])(?:(?:parameter|string|secret_?)?value|default|secret_string)\\?["']?[ \t]*[:=][ \t]*"""
    r"|<(?:value|string)>|--(?:value|body|secret-string|plain-text|text)[ =]|-value "
)
_ANOTHER_ITEM = r"(?<![a-z/])(?:name|key|parameterkey|valuefrom|variable|resource)\b|\}|/>|\n\s*(?:\n|- )|\n.*:\r?\n"


def find(text: Text, names: list[Name]) -> Iterator[Span]:
    has_fields = text.has("value", "default", "string", "--body", "text")
    start = end = 0
    for name in names:
        if start <= name.start < end:  # It is part of the last secret.
            continue
        for start, end in (value.span for value in _values_of(text, name)):
            yield start, end
        if has_fields and (text.at(name.end, _OPENS_A_BLOCK) or holds(_NAMES_A_FIELD, text.before(name.start))):
            yield from (value.span for value in _in_another_field(text, name))


def _values_of(text: Text, name: Name) -> Iterator[Value]:
    if text.at(name.end, r"""\]?=["']""") and holds(_BINDS_AN_ATTRIBUTE, text.before(name.start)):
        return
    if tie := text.at(name.end, _ASSIGNS):
        yield from _assigned(text, name, tie.end())
    elif tie := text.at(name.end, _LOOSELY_TIES):
        yield from _loosely_tied(text, name, tie.end())
    elif element := text.at(name.end, _ELEMENT):
        if is_assigned(text, name, value := value_of(text.raw, element.span(1), '"')):
            yield value
    else:
        yield from _after_a_space(text, name)
    yield from _on_the_next_lines(text, name)


def _assigned(text: Text, name: Name, start: int) -> Iterator[Value]:
    is_a_variable = text.raw.endswith("${", 0, name.start)
    if default := text.at(name.end if is_a_variable else start, _DEFAULT):
        if is_assigned(text, name, fallback := value_of(text.raw, default.span(1), '"')):
            yield fallback
    elif not is_a_variable and (value := value_at(text.raw, start)):
        if scheme := compiled(r"(?i)base64:|(?:bearer|basic|token) (?=\S+$)").match(value.text):
            value = value.part(scheme.end())
        if text.lowered.startswith("%3d", name.end) and "%26" in value.text:
            value = value.part(0, value.text.index("%26"))
        value = without_the_user(text, name, _with_its_groups(text, _with_its_signs(text, value)))
        if is_assigned(text, name, value) or (not value.quote and " " in value.text and name.kind is Kind.PASSWORD):
            yield value


def _with_its_signs(text: Text, value: Value) -> Value:
    """A generated value can hold `&x=` by chance, where a real parameter would have a longer name."""
    rest = None if value.quote else text.at(value.end, r"[&;,](?![a-z_]{3,}=)[!#-&(-_a-~]+")
    if not rest or holds(r"&[a-z_]{3,}=", rest[0]):
        return value
    whole = value_of(text.raw, (value.start, rest.end()))
    has_signs = holds(r"[!#$^*(]", whole.text) and holds(r"[!#$^*(A-Z]", text.raw[value.end : rest.end()])
    return whole if has_signs and is_random(compiled(r"\W").sub("", whole.text), 10) else value


def _with_its_groups(text: Text, value: Value) -> Value:
    """An app password is shown in four groups of four letters, which are no words."""
    groups = None if value.quote else compiled(r"[a-z]{4}(?: [a-z]{4}){3}(?! ?\w)").match(text.raw, value.start)
    return value_of(text.raw, groups.span()) if groups and is_random(groups[0].replace(" ", "")) else value


def _loosely_tied(text: Text, name: Name, start: int) -> Iterator[Value]:
    if not (value := value_at(text.raw, start)):
        return
    if text.raw.startswith("(", name.end):
        is_set = holds(r"(?i)(?:^|\.)(?:set|with)", name.text) or text.lowered.endswith(".password", 0, name.end)
    else:
        is_a_default = name.text.rpartition(".")[2].isupper() and holds(r"\|\||\?\?| or ", text.raw[name.end : start])
        is_typed = holds(r"fill|type|keys", text.lowered[name.end : start])
        is_set = is_a_default or is_typed or holds(_SETS_BY_A_CALL, text.before(name.start))
    if is_set:
        is_secret = is_assigned(text, name, value)
    elif name.kind in (Kind.PASSWORD, Kind.KEY, Kind.PIN) or name.text.isupper():
        is_secret = is_likely(text, name, value) and not is_all(NUMBERED_NAME, value.text)
    else:
        is_secret = is_likely(text, name, value) and appearance.is_generated_or_unmistakable(value)
    if is_secret:
        yield value


def _after_a_space(text: Text, name: Name) -> Iterator[Value]:
    """An option, a line of a server's configuration, or an argument: `config set api_key …`."""
    gap, word = text.at(name.end, _SPACE), name.text.lower()
    if not gap or not word.isascii() or holds(r"^-*no-|^(?:ht|ch|g|smb)?passwd$", word):
        return
    before = text.before(name.start)
    if (
        before.endswith(("/", "/."))
        or text.raw.startswith("pass:", gap.end())
        or not (value := value_at(text.raw, gap.end()))
    ):
        return
    is_first = not before.strip()
    is_in_netrc = holds(r"\blogin \S+ $", before) or (is_first and "machine " in text.around(name.start, 150))
    is_set = word != "password" and holds(_SETS_BY_A_WORD, before)
    is_in_gradle = is_first and value.quote and word.endswith("password")
    if word.startswith("-") or is_set or is_in_gradle or is_in_netrc or word in _DIRECTIVES:
        is_a_word = is_all(r"[a-z]{4,}|[A-Z]?[a-z]+[A-Z][a-z]+", value.text) and not holds(VARIABLE_WORD, value.text)
        is_a_phrase = "phrase" in word and (" " in value.text or is_all(r"[a-z]+(?:-[a-z]+){2,}", value.text))
        is_words = is_a_word or is_a_phrase or (word in _DIRECTIVES and is_all(r"[a-z]+[A-Z][A-Za-z]+", value.text))
        is_sure = name.kind in (Kind.PASSWORD, Kind.KEY) and stands_alone(text, value)
        if is_likely(text, name, value) or (is_sure and is_words and appearance.is_literal(value)):
            yield value
    elif is_first or gap[1] or value.quote or not word.isalpha():
        is_last = stands_alone(text, value) and appearance.is_lettered_password(value)
        if (is_last or appearance.is_generated_or_unmistakable(value)) and is_likely(text, name, value):
            yield value


def _on_the_next_lines(text: Text, name: Name) -> Iterator[Value]:
    if not (gap := text.at(name.end, _NEXT_LINE)) or not (value := value_at(text.raw, gap.end())):
        return
    is_block = holds(r"[>|]", gap[0])
    is_an_argument = name.text.startswith("--") and gap[0].endswith("- ")
    is_tied = is_block or is_an_argument or holds(r"[:=：]", gap[0]) or text.lowered.endswith('name="', 0, name.start)
    is_alone = text.at(value.after, r"[,;)]?[ \t]*(?:\r?\n|$)") or len(value.text) == REACH
    if not is_alone or holds(r"[,=]", value.text.rstrip("=")) or (name.kind is Kind.FAINT and not is_tied):
        return
    is_a_prompt = text.raw.endswith("Enter ", 0, name.start)
    has_the_look = appearance.is_lettered_password if is_tied and not is_a_prompt else appearance.is_unmistakable
    if has_the_look(value) and is_likely(text, name, value):
        yield value
        position = value.after
        while is_block and (more := compiled(r"\r?\n[ \t]+([\w+/=-]{8,})(?=\r?\n|$)").match(text.raw, position)):
            yield value_of(text.raw, more.span(1))
            position = more.end()


def _in_another_field(text: Text, name: Name) -> Iterator[Value]:
    if field := _field_after(text, name) or _field_before(text, name):
        block = text.at(field.end(), r"[>|][-+]?\r?\n[ \t]+")
        value = value_at(text.raw, block.end() if block else field.end())
        if value and is_assigned(text, name._replace(end=field.end() - 1), value):
            yield value


def _field_after(text: Text, name: Name) -> re.Match[str] | None:
    field = compiled(_VALUE_FIELD).search(text.lowered, name.end, name.end + 200)
    if not field or holds(_ANOTHER_ITEM, text.lowered[name.end : field.start()]):
        return None
    # A block's fields stand deeper than its name.
    is_outside = text.raw.startswith(":", name.end) and len(text.before(field.start())) <= len(text.before(name.start))
    return None if is_outside else field


def _field_before(text: Text, name: Name) -> re.Match[str] | None:
    """Only where the value opens the same item that the name ends."""
    item = rf"""(?:- |\{{\s*["']?|<\w+ )(?:{_VALUE_FIELD})(?=\S+\s+["']?(?:name|key)["']?[:=] ?["']?$)"""
    return compiled(item).search(text.lowered, max(name.start - 200, 0), name.start)
