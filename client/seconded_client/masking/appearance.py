"""What a value looks like. The tests run from the most willing to the least, and each place picks the one it needs."""

from seconded_client.masking import lookalikes
from seconded_client.masking.randomness import is_hash, is_random
from seconded_client.masking.text import compiled, holds, is_all
from seconded_client.masking.values import Value

_HAS_SIGNS = r"(?=.*(?:\d|[@#$%^&*+!].))[!-~]{4,}|[A-Za-z]{5,}[!@#$]"
_SLUG = r"[a-z][a-z0-9]{0,11}(?:[-_./:](?:[a-z]+\d?|\d+)|@(?:[a-z]+\d{0,2}|\d\d?))+|[A-Z]+(?:_[A-Z0-9]+)+"
# A host has a shorter number, and a name a year.
_WORDS_AND_A_NUMBER = r"(?:[a-z]{3,}[-_]){1,4}(?!(?:19|20)\d\d)\d{3,}"
_MADE_UP = (
    r"(?=.{7})(?=.*\d)(?=.*[A-Za-z]{2})(?=.*[A-Z].*[!#$%^&*@]|.*[!#$%^&*@].*[A-Z]|.*[!$^*])[\w!#$%^&*@+?~.-]+"
    r"|[A-Z][a-z]{3,}[_.-]?\d{2,}[a-z]*|[a-z]{3,}[@#]\d{3,}"
)
_SURELY_SYNTAX = r"\$\{|\{\{|\$\(|^\$[A-Z_]+\d*$|\\|\[\^|\[.*(?:a-z|0-9)|\]\(|^[a-z_.]{3,}[(\[]|^[a-z]\.[a-z]"


def is_filled_in(value: Value) -> bool:
    """For a place where nothing but a secret can stand, such as between `user:` and `@host`."""
    if is_all(lookalikes.PLACEHOLDER, value.text):
        return False
    return not is_all(lookalikes.VARIABLE, value.text) or _is_noise(value.text)


def is_literal(value: Value) -> bool:
    """For the place after `password=`, where a path, a setting or code can stand too."""
    text = value.text
    if text.lower() in lookalikes.ORDINARY_WORDS or not is_filled_in(value):
        return False
    if is_all(lookalikes.ADDRESS, text):
        return is_all(r"(?=.*[A-Z])/[\w/+]{30,}", text) and is_random(text)  # Base64 can start with a slash.
    return bool(value.quote) or not is_all(lookalikes.EXPRESSION, text) or _is_noise(text)


def is_password(value: Value) -> bool:
    """For a place where the next word of a sentence could stand, such as after "the password is"."""
    text = value.text
    if not (is_all(_HAS_SIGNS, text) or is_random(text, 12)) or not is_literal(value):
        return False
    return (is_random(text) and not holds(r"PKCS|SHA\d|AES\d", text)) or not (
        is_setting(value) or is_all(lookalikes.LABEL, text) or names_something(value)
    )


def is_lettered_password(value: Value) -> bool:
    """For a place where a number or the name of a host could stand too."""
    text = value.text
    if len(text) < 6 or not holds(r"[A-Za-z]", text):
        return False
    return is_password(value) and (not is_all(_SLUG, text) or is_all(_WORDS_AND_A_NUMBER, text) or is_random(text))


def is_unmistakable(value: Value) -> bool:
    """For anywhere near talk of passwords: one as people make them up, or as a generator does."""
    is_drawn = is_random(value.text, 12) and not is_hash(value.text) and not _is_an_id(value.text)
    return (is_drawn or is_all(_MADE_UP, value.text)) and is_lettered_password(value)


def has_signs_or_is_random(value: Value) -> bool:
    """The same, less `Reset2024`, which could name a template or a release."""
    return is_unmistakable(value) and (holds(r"[!#$%^&*@]", value.text) or is_random(value.text, 12))


def is_generated(value: Value, shortest: int = 16) -> bool:
    """For a place where an id or any other word could stand, such as after `key:`."""
    is_one_word = is_all(r"[\w+/=.~:|%$!@#^&*-]+", value.text)
    return is_one_word and is_random(value.text, shortest) and not _is_an_id(value.text) and is_literal(value)


def is_generated_or_unmistakable(value: Value) -> bool:
    return is_generated(value) or is_unmistakable(value)


def is_setting(value: Value) -> bool:
    return is_all(lookalikes.SETTING, value.text)


def names_something(value: Value) -> bool:
    is_a_slug = is_all(r"[a-z0-9]+(?:[-_.:/][A-Za-z0-9]+)+|[A-Z0-9]+(?:[-_.][A-Z0-9]+)+", value.text)
    return is_a_slug and holds(lookalikes.NAME_PART, value.text)


def _is_an_id(text: str) -> bool:
    return is_all(lookalikes.ID, text) and not holds(rf"^(?:base64|hex|sk|{lookalikes.SECRET_WORD})[:_-]", text)


def _is_noise(text: str) -> bool:
    """A generated password can look like a variable or a call by chance."""
    is_drawn = len(text) >= 12 and is_random(compiled(r"\W").sub("", text), 9)
    return not holds(_SURELY_SYNTAX, text) and holds(r"[A-Z].*\d|\d.*[A-Z]|\d[a-z]+\d", text) and is_drawn
