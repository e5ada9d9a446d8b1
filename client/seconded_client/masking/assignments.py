"""Whether what is assigned to a name is the secret itself, and not a variable, a type, a label or a setting."""

from seconded_client.masking import appearance
from seconded_client.masking.names import Kind, Name, fits
from seconded_client.masking.randomness import is_hash
from seconded_client.masking.text import Text, holds, is_all
from seconded_client.masking.values import Value, stands_alone

NUMBERED_NAME = r"(?i)[a-z_]*(?:pass(?:word|wd)|token|key)_?\d"
VARIABLE_WORD = r"(?i)pass|pwd|secret|token|key|cred|hash|value|input|config|param|arg|env"

_SENTENCE = r"^[A-Z][a-z]* |[.:?]$|(?i:\b(?:the|is|to|of|for|not|be|your|pass\w*|key|token|secret)\b)"
_DECLARES = r"\b(?:const|let|var|val|final|string|def|param|type|return)\b|[({$]"
_OF_ACCESS = r"api|aes|crypt|cipher|secret|hmac|licen|pagerduty|sdk|client|接口|地[图圖]|加密|高德|申[请請]"
_OF_DATA = r"cache|redis|idempot|dedup|duplicate|bucket|gpg|pgp|public|fingerprint|kms|缓存|快取|公[钥鑰]"


def is_assigned(text: Text, name: Name, value: Value) -> bool:
    """After `=` or `:`, a name that is sure to be a secret's makes even a plain word one."""
    word = name.text.lower()
    if word == "passwd" and text.raw.endswith(("/", '"'), 0, name.start) and text.raw.startswith(":", name.end):
        return False
    is_beside_a_user = word in ("pw", "pwd", "pass") and holds(r"user|uid", text.around(name.start, 60))
    is_unpacked = text.raw.endswith(", ", 0, name.start) and text.raw.startswith(" =", name.end)
    is_short_for_password = is_beside_a_user and not is_unpacked and (value.quote or word != "pass")
    if name.kind not in (Kind.PASSWORD, Kind.KEY) and not is_short_for_password:
        return is_likely(text, name, value)
    if not appearance.is_literal(value):
        return False
    if value.text.isdigit():
        return len(value.text) >= (8 if name.kind is Kind.KEY else 4)
    tie = text.raw[name.end : value.start]
    is_in_the_environment = name.text.isupper() and tie.strip("\"'") == "="
    if appearance.is_password(value):
        return bool(value.quote) or is_in_the_environment or not is_all(NUMBERED_NAME, value.text)
    if _is_about_the_secret(name, value, tie):
        return False
    if value.quote:
        return _is_a_string(text, name, value, is_in_the_environment=is_in_the_environment)
    return is_in_the_environment or _is_a_bare_word(text, name, value, tie)


def is_likely(text: Text, name: Name, value: Value) -> bool:
    """For a weaker name or a weaker tie: the value must have the look too."""
    word = name.text.lower()
    if not value.quote and is_all(NUMBERED_NAME, value.text):
        return False
    if name.kind is Kind.GENERATED and word.endswith("id"):
        return fits(name, value) and holds(r"role_?id|approle|accessor", text.around(name.start, 150))
    if name.kind is Kind.FAINT and len(value.text) >= 32 and is_hash(value.text):
        is_a_parameter = text.raw.endswith(("?", "&"), 0, name.start)
        return is_a_parameter or word.endswith("id") or speaks_of_access(text, name)
    if word == "key" and name.kind is Kind.FAINT:
        return appearance.is_unmistakable(value) and not holds(_OF_DATA, text.around(name.start))
    if word == "secret" and value.quote in ("'", '"'):
        return len(value.text) >= 8 and appearance.is_password(value)
    if name.kind is Kind.MAYBE_KEY and name.text.islower() and text.at(value.after, r" [a-z]+ [a-z]"):
        return fits(name._replace(kind=Kind.GENERATED), value)  # A sentence goes on from it.
    return fits(name, value)


def speaks_of_access(text: Text, name: Name) -> bool:
    """Whether a mere `key` is one that opens something, like "our Datadog key"."""
    around, before = text.around(name.start), text.raw[max(name.start - 30, 0) : name.start]
    is_a_vendors = holds(r"[a-z] [A-Z][A-Za-z]+ $|[A-Za-z] ?的 ?$", before)
    return (is_a_vendors or holds(_OF_ACCESS, around)) and not holds(_OF_DATA, around)


def _is_about_the_secret(name: Name, value: Value, tie: str) -> bool:
    """Its algorithm, the command that fetches it, a prompt for it, or the name that it is kept under."""
    is_a_command = value.quote == "`" and " " in value.text and "=" in tie
    if is_a_command or len(value.text) < 3 or value.text.endswith(":") or appearance.is_setting(value):
        return True
    word = name.text.lower()
    is_in_kubernetes = word.endswith("secret") and ":" in tie and not value.quote and not name.text.isupper()
    is_a_file_or_field = word.endswith("key") and "secret" not in value.text.lower()
    return (is_in_kubernetes or is_a_file_or_field) and appearance.names_something(value)


def _is_a_string(text: Text, name: Name, value: Value, *, is_in_the_environment: bool) -> bool:
    """In quotes, words are a secret unless they are a label, a message or the name of something."""
    before = text.raw[text.line_start(name.start) : value.start - len(value.quote)]
    is_a_closing_quote = text.raw.endswith(value.quote, 0, value.start) and before.count(value.quote) % 2
    if value.quote in "\"'`" and is_a_closing_quote:
        return False
    if " " in value.text:
        return not holds(_SENTENCE, value.text) or ("phrase" in name.text.lower() and value.text.islower())
    if is_in_the_environment:
        return True
    if not value.text.isascii():
        return value.quote not in "\"'"
    is_compound = holds(r"[-_.]|.[A-Z]", value.text)
    is_a_name = holds(r"^[A-Z]+(?:_[A-Z]+)+$|(?i:pass(?:word|wd)|token|key)s?(?![a-z])", value.text)
    return not (is_compound and (is_a_name or value.text.upper().replace("-", "_")[:8] in name.text.upper()))


def _is_a_bare_word(text: Text, name: Name, value: Value, tie: str) -> bool:
    """With no quotes, it may be a variable, a type or the start of a sentence."""
    before, after = text.before(name.start), text.raw[value.end : value.end + 1]
    if not holds(r"[A-Za-z]", value.text):
        return "=" in tie
    if holds(r"\d\d|[@#]", value.text):  # Only its likeness to a label has kept it from being taken.
        return "=" not in value.text and stands_alone(text, value)
    if not is_all(r"[\w!-]+", value.text) or is_all(r"[A-Z_]+|_\w+", value.text):
        return False
    is_compound = holds(r"_|.[A-Z]|-", value.text)
    if is_compound and holds(VARIABLE_WORD, value.text):
        return False
    if tie == "=" and (name.text[0] == "-" or holds(r"[?&;]$|\w,$", before)):
        return True
    if after in (",", ")"):
        return False
    if tie == "=":
        return not (is_compound and before.isspace())
    if after == ";" or holds(_DECLARES, before) or name.text.startswith(("self.", "this.", "_")):
        return False
    if "=" in tie:
        return not before and not holds(r"_|.[A-Z]", value.text) and stands_alone(text, value)
    is_a_type = before.isspace() and is_all(r"(?:[A-Z][a-z]+)+", value.text)
    return not is_a_type and stands_alone(text, value)
