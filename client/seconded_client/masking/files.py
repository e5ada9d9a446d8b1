"""Files whose layout alone says where the secret is."""

from collections.abc import Iterator

from seconded_client.masking import appearance
from seconded_client.masking.text import Span, Text, compiled, holds
from seconded_client.masking.values import Test, value_at, value_of

_BREAKS = r"(?>(?:\s++|\\[rn])*)"
# A key that was cut off before its END line is still masked, as far as the lines look like a key. `seconded import`
# masks one line by line, and those masks become one here.
_PRIVATE_KEY = (
    rf"-----BEGIN (?:[A-Z0-9 ]{{0,20}}PRIVATE KEY(?: BLOCK)?|OpenVPN Static key V1)-----{_BREAKS}"
    r"((?:(?!-----)[\s\w+/=\\:,.>#()\[\]\"'-])+?(?=(?:\r?\n|(?:\\r)?\\n| )?-----END)"
    rf"|(?>(?:{_BREAKS}(?:[A-Za-z0-9+/=]{{16,}}+|\[secret\]))+))"
)
_LINE = r"""(?m)(?:^[ \t>]{0,12}|["'`]|\\n)"""
_HOST = r"[\w.*/-]{1,100}+"

# What the text must hold, the pattern whose first group is the value, and what that must look like.
_LAYOUTS: tuple[tuple[tuple[str, ...], str, Test], ...] = (
    # .pgpass
    (
        (":5432:", ":5433:", ":6432:", ":5439:", ":*:", "pgpass"),
        rf"""(?<![\w.*/:-]){_HOST}:(?:\d{{4,5}}|\*):[A-Za-z_*][\w*-]{{0,63}}:[A-Za-z_*][\w.@*-]{{0,63}}:([^\s"'`，。]+)""",
        appearance.is_literal,
    ),
    # Postfix's sasl_passwd
    (
        ("]:587", "]:465", "]:25", "sasl_passwd"),
        rf"{_LINE}\[?{_HOST}\]?(?::\d+)?[ \t]+[\w.@+-]{{1,80}}:(\S+)",
        appearance.is_password,
    ),
    # PgBouncer's userlist.txt
    (('" "',), r'(?m)^"[\w.-]{1,63}" "([^\s"]+)"[ \t]*$', appearance.is_lettered_password),
    # chap-secrets
    (
        ("-secrets", "l2tpd", "pptpd"),
        r"""(?m)^[\w."@-]{1,63}[ \t]+[\w"*-]{1,20}[ \t]+"?([^\s"]+)"?[ \t]+[\d.*]""",
        appearance.is_password,
    ),
    # The hashes in shadow and htpasswd can be cracked.
    ((":$",), r"(?<=\w):(\$(?:[156y]|2[aby]|apr1)\$[\w./$=]{20,})", lambda value: True),
    # A JSON Web Key's private parts.
    (('"kty"',), r'"(?:[dpqk]|dp|dq|qi)": ?"([\w-]{20,})"', appearance.is_generated),
    # Files with one `user:secret` on a line.
    (("passwd", "secrets", "credentials"), r"(?m)^ {0,12}[\w.@-]{1,64}:([^\s:]{7,})$", appearance.is_unmistakable),
    # Kafka's JAAS file names a password after its user.
    (("loginmodule",), r'\buser_\w{1,40}="([^"\s]+)"', appearance.is_literal),
    # A command at Redis's prompt.
    (("> auth ",), r"(?i)> auth (?:\w+ )?(\S+)(?!.)", appearance.is_password),
    (("machinekey",), r'(?:validation|decryption)Key="(\w{32,})"', appearance.is_generated),
)


def find(text: Text) -> Iterator[Span]:
    if "-----BEGIN" in text.raw:
        keys = compiled(_PRIVATE_KEY).finditer(text.raw)
        yield from (key.span(1) for key in keys if holds(r"[A-Za-z0-9+/]{16}|\[secret\]\s+\[", key[1]))
    if not text.has(":", '"', "*", ">", "codes", "码", "碼"):
        return
    for cues, pattern, is_secret in _LAYOUTS:
        if text.has(*cues):
            values = (value_of(text.raw, place.span(1), '"') for place in compiled(pattern).finditer(text.raw))
            yield from (value.span for value in values if is_secret(value))
    if "private-lines" in text.words:
        yield from _lines_after(text, r"private-lines: \d+", r"\s+([\w+/=]{8,}|\[secret\])(?=\s|$)")
    if "codes" in text.words or text.has("恢复码", "復原碼", "备用码", "備用碼"):
        heading = r"(?:(?:recovery|backup) codes|恢复码|復原碼|[备備]用[码碼])[^\n:：]{0,60}[:：\n]"
        yield from _lines_after(
            text, heading, r"[\s,*-]+(?:\d\d?\. )?((?=[a-z-]*\d)\w{4,6}[- ]\w{4,6}(?:-\w{4,6})*|\d{8,10})\b"
        )
    if "secret" in text.words and text.has("data:"):
        yield from _in_a_kubernetes_secret(text)


def _lines_after(text: Text, heading: str, line: str) -> Iterator[Span]:
    for found in compiled(heading).finditer(text.lowered):
        position = found.end()
        while each := text.at(position, line):
            yield each.span(1)
            position = each.end()


def _in_a_kubernetes_secret(text: Text) -> Iterator[Span]:
    """Its values are secret whatever their names, but many also hold a user, a host or a certificate."""
    for block in compiled(r"(?m)^( {0,8})(?:string)?data:[ \t]*\r?\n((?:\1 .*\n?)+)").finditer(text.lowered):
        before = text.lowered[max(block.start() - 600, 0) : block.start()].rpartition("\n---")[2]
        after = text.lowered[block.end() : block.end() + 40]
        if not holds(r"kind: secret\s", before + after) or "kind: configmap" in before.rpartition("kind: secret")[2]:
            continue
        for field in compiled(r"(?m)^ +([\w.-]+): +").finditer(text.lowered, *block.span(2)):
            value = value_at(text.raw, field.end())
            is_public = holds(r"user|host|port|name|crt|cert|ca\b|region|endpoint|bucket|id$|database$", field[1])
            if value and not is_public and (appearance.is_generated(value) or appearance.is_lettered_password(value)):
                yield value.span
