"""A secret that source code passes to a function by position, with no name beside it."""

from collections.abc import Iterator

from seconded_client.masking import appearance
from seconded_client.masking.randomness import is_hash
from seconded_client.masking.text import REACH, Span, Text, compiled, holds, is_all
from seconded_client.masking.values import Value, value_at

# These take a user and then a password.
_LOGINS = (
    r"log_?[io]n|sign_?in|auth|cred|connect|bind|pdo|mysqli|sequelize|create_?(?:super)?user|ftp|session|datasource"
    r"|wifi|oracle|pw_set|minio"
)
# These take a key or a password among other things.
_KEYED = r"sign|verify|jwt\.|hmac|fernet|cipher|crypt|aes|key|secret|token|passw|hashpw|totp|certificate2|cookieparser"
_CLIENTS = r"client|api|sdk|bot|init|configure|algolia"
_CALLEE = rf"(?:{_LOGINS}|{_KEYED}|{_CLIENTS})[\w.:]{{0,30}}(?: ?[=:] ?[(\[]| ?\(|\{{)"
_ONLY_LOOKS_UP = r"find|(?<!store\.)load|read|delete|remove|public|by_?id|error|author(?!iz)|get(?!connection)"
_SECRET_AFTER_THE_FIRST = (
    r"(?:log_?in|auth|credentials?|creds|authentication|andpassword|bind(?:_s)?|superuser|pw_set|crypt|keystore\.load"
    r"|certificate2|oracle\w*\.connect)\W+$"
)
_USER_AND_PASSWORD = r"(?:login|auth|credentials?) ?=? ?\($"
_SECRET_ANYWHERE = (
    r"^(?:sign(?:with)?|verify|jwt\.\w+|hmac\d*|cookieparser|secretkeyspec|hashpw|crypt\.hash\w*|auth ?\()\W*$"
)
_COULD_BE_ONE = r"""["'](?=[^\s"']{0,60}\d|[^\s"'_]{12}|(?<=["'], .)|(?<=["'],.))[^\s"']{6,300}+["']"""
_PIECE = r"""["'`(\[{)\]},;]"""


def find(text: Text) -> Iterator[Span]:
    end = 0
    for string in compiled(_COULD_BE_ONE).finditer(text.raw) if text.has("(", "[") else ():
        start, end = max(string.start() - REACH, end), string.start()
        for call in compiled(_CALLEE).finditer(text.lowered, start, end):
            for position, value in _strings(text, call.end()):
                is_a_getter = holds(r"(?:get|find|has|cache\.?)[a-z_]*$", text.before(call.start())[-12:])
                if (not is_a_getter or call[0].startswith("connect")) and _is_secret(text, call[0], position, value):
                    yield value.span


def _is_secret(text: Text, callee: str, position: int, value: Value) -> bool:
    if len(value.text) < 6 or holds(_ONLY_LOOKS_UP, callee):
        return False
    follows_a_user = holds(r"\D,\s*.$", text.raw[max(value.start - 30, 0) : value.start])
    takes_it_here = (
        (position > 0 and holds(_SECRET_AFTER_THE_FIRST, callee))
        or (position > 1 and follows_a_user and holds(r"connect|pdo|mysqli|sequelize|minio", callee))
        or (position == 0 and callee.startswith("hmac.new"))
        or holds(_SECRET_ANYWHERE, callee)
    )
    if position == 1 and holds(_USER_AND_PASSWORD, callee) and is_all(r"[a-z]{6,}|\d{6,}", value.text):
        return holds(r"""["'],\s*.$""", text.raw[max(value.start - 30, 0) : value.start]) and appearance.is_literal(
            value
        )
    if takes_it_here:
        is_a_phrase = holds(r"sign|jwt|hmac|verify", callee) and len(value.text) >= 12 and appearance.is_password(value)
        return is_a_phrase or (appearance.is_lettered_password(value) and not is_all(r"[a-z]+\d|\w+/\w+", value.text))
    if is_hash(value.text):
        is_keyed = holds(r"cipher|aes|secret|fernet|api_?key|token", callee)
        is_after_an_id = position > 0 and "-" not in value.text and holds(r"client|auth|cred|algolia", callee)
        return len(value.text) >= 32 and (is_keyed or is_after_an_id)
    if holds(rf"{_LOGINS}|passw|crypt|secret|keys\(", callee):
        return appearance.is_unmistakable(value) and "/" not in value.text[:12]
    return appearance.is_generated(value) and len(value.text) >= 20


def _strings(text: Text, start: int) -> Iterator[tuple[int, Value]]:
    """The strings among a call's arguments, each with the argument's position. One with a name is left to its name."""
    end, depth, position = start + REACH, 0, 0
    while piece := compiled(_PIECE).search(text.raw, start, end):
        start = piece.end()
        if piece[0] in "([{":
            depth += 1
        elif piece[0] in ")]};":
            depth -= 1
            if depth < 0 or piece[0] == ";":
                return
        elif piece[0] == ",":
            position += not depth
        elif string := compiled(rf"[^{piece[0]}\n]*{piece[0]}").match(text.raw, start, end):
            start = string.end()
            lead = text.lowered[max(piece.start() - 40, 0) : piece.start()]
            is_positional = holds(
                r"(?:[(,\[]|\bwith)\s*b?$" if not depth else r"(?:byte|bytes|some|from|parse|key)\(b?$", lead
            )
            if is_positional and (value := value_at(text.raw, piece.start())):
                yield position, value
        else:
            return
