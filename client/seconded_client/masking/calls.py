"""A secret that source code passes to a function by position, with no name beside it."""

from collections.abc import Iterator

from seconded_client.masking import looks
from seconded_client.masking.randomness import is_hash
from seconded_client.masking.text import REACH, Span, Text, compiled, holds, is_all
from seconded_client.masking.values import Value, value_at

# These take a user and then a password.
_LOGINS = r"log_?[io]n|sign_?in|auth|cred|connect|bind|pdo|mysqli|sequelize|create_?(?:super)?user|ftp|session|datasource|wifi"
# These take a key or a password among other things.
_KEYED = r"sign|verify|jwt\.|hmac|fernet|cipher|crypt|aes|key|secret|token|passw|hashpw|totp|cookieparser"
_CLIENTS = r"client|api|sdk|bot|init|configure"
_CALLEE = rf"(?:{_LOGINS}|{_KEYED}|{_CLIENTS})[\w.:]{{0,30}}(?: ?[=:] ?[(\[]| ?\(|\{{)"
_ONLY_LOOKS_UP = r"find|load|read|delete|remove|public|by_?id|error|author(?!iz)|^key\W+$|get(?!connection)"
_PIECE = r"""["'`]|[(\[{]|[)\]}]|[,;]"""


def find(text: Text) -> Iterator[Span]:
    if not (text.has("(", "[") and text.has('"', "'")):
        return
    for call in compiled(_CALLEE).finditer(text.lowered):
        callee = call[0]
        for position, value in _strings(text, call.end()):
            if _is_secret(callee, position, value):
                yield value.span


def _is_secret(callee: str, position: int, value: Value) -> bool:
    if len(value.text) < 6 or holds(_ONLY_LOOKS_UP, callee):
        return False
    is_after_a_user = holds(r"(?:log_?in|auth|credentials?|creds|bind_s|superuser)\W+$", callee) and position > 0
    if is_after_a_user or (holds(r"connect|pdo|mysqli|sequelize", callee) and position == 2):
        return looks.is_lettered_password(value) and not is_all(r"[a-z]+\d", value.text)
    if is_hash(value.text):
        is_keyed = holds(r"hmac|cipher|aes|secret|fernet|jwt|sign\b|api_?key|token", callee)
        is_after_an_id = position > 0 and "-" not in value.text and holds(r"client|auth|cred", callee)
        return len(value.text) >= 32 and (is_keyed or is_after_an_id)
    if holds(r"^(?:sign|verify|jwt\.\w+|hmac[\w.]*|cookieparser|secretkeyspec|hashpw|crypt\.hash\w*)\W+$", callee):
        return len(value.text) >= 8 and looks.is_password(value) and not value.text.isdigit()
    if holds(rf"{_LOGINS}|passw|crypt|secret|keys\(", callee):
        return looks.is_unmistakable(value)
    return looks.is_generated(value) and len(value.text) >= 20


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
            is_positional = holds(r"(?:[(,\[]|\bwith)\s*b?$" if not depth else r"(?:byte|bytes|from|parse|key)\(b?$", lead)
            if is_positional and (value := value_at(text.raw, piece.start())):
                yield position, value
        else:
            return
