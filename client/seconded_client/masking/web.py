"""Secrets in URLs, connection strings and HTTP headers."""

from collections.abc import Iterator

from seconded_client.masking import appearance
from seconded_client.masking.text import Span, Text, compiled, holds, is_all
from seconded_client.masking.values import Test, Value, stands_alone, value_at, value_of

# The password runs to the last @ before the host. Digits and then a path are a port, not a password.
_USER_AND_PASSWORD = (
    r"""://(?!\[[0-9a-fA-F:]{2,45}\])[^\s:/"]*+:(?!@[\w.]{1,64}[/:]|(?:\d{1,5}|\$\{?[A-Z_]{1,40}\}?)[/?#,;])"""
    r"""((?>(?:[^\s"@，。:]++|:(?!//))*)(?:(?:(?!://|\?\w{1,40}=|["'`])[!-~])*(?<!/)(?=@))?)@(?!sha256:)"""
)
_WEBHOOKS = (
    r"hooks\.slack\.com/(?:services|workflows|triggers)/|/open-apis/bot/v2/hook/|/cgi-bin/webhook/send\?key="
    r"|discord(?:app)?\.com/api/webhooks/\d{1,20}/|/IncomingWebhook/|hooks\.zapier\.com/hooks/catch/"
)
_SECRET_PATHS = (
    r"/(?:(?:web)?hooks?|reset(?:[-_]password)?|password[-_/]reset|with/key|token|magic(?:-link)?|invite(?:/accept)?)/"
    r"|infura\.io/v3/|alchemy\.com/v2/"
)
_HEADER = r"""authorization(?:\\?["'`]\]?)?[ \t]*(?:[:=：,]|=>)?[ \t]*\\?["'`]?"""
_SCHEME = r"(?:basic|bearer|token|api-?key|negotiate|ntlm|bot|ssws|splunk|geniekey|key|oauth|digest) ++"

# What the text must hold, the pattern whose first group is the value, and what that must look like.
_PLACES: tuple[tuple[tuple[str, ...], str, Test], ...] = (
    (("@",), r"https?://([\w%.-]{20,}+)(?::(?:x-oauth-basic)?)?@", appearance.is_generated),
    (("@tcp(", "@unix(", "@("), r"""(?<=\w):([^\s:"']{1,128})@(?:tcp|unix)?\([\w/]""", appearance.is_filled_in),
    (("jdbc:oracle",), r"jdbc:oracle:\w{1,8}:\w{1,64}/([^\s/]{1,128})@", appearance.is_literal),
    (
        ("@",),
        r"""(?<![^\s"'=])\w{1,40}[:/]([^\s:/"']{6,64})@(?:\d{1,3}\.\d|[\w.-]{1,80}:\d{2,5}\b|//)""",
        appearance.is_lettered_password,
    ),
    (("hook",), rf"(?:{_WEBHOOKS})([\w/-]{{20,}})", lambda value: not holds("XXXX|xxxx", value.text)),
    (("://",), rf"(?:{_SECRET_PATHS})([\w-]{{20,}})", appearance.is_generated),
    (("rtmp",), r"rtmps?://[\w.:-]{1,80}/\w{1,20}/([\w-]{16,})", appearance.is_generated),
    (("code=",), r"[?&]code=([\w%/+=.-]{30,})", appearance.is_generated),
)


def find(text: Text) -> Iterator[Span]:
    if "@" in text.raw and "://" in text.raw:
        for url in compiled(_USER_AND_PASSWORD).finditer(text.raw):
            if url[1] and _is_a_real_password(text, value := value_of(text.raw, url.span(1))):
                yield value.span
    for cues, pattern, is_secret in _PLACES:
        if text.has(*cues):
            values = (value_of(text.raw, place.span(1), '"') for place in compiled(pattern).finditer(text.raw))
            yield from (value.span for value in values if is_secret(value))
    if text.has("authorization", "bearer ", "basic "):
        yield from _in_authorization(text)
    if text.has("cookie", "curl "):
        yield from _in_cookies(text)


def _is_a_real_password(text: Text, value: Value) -> bool:
    """Manuals show `root:123456@127.0.0.1`. Either half alone may be real; together they tell nobody anything."""
    on_loopback = text.at(value.end, r"@(?:127\.0\.0\.1|localhost)(?![\w.-])")
    is_a_name = is_all(r"[A-Z]+(?:_[A-Z]+)+", value.text)
    return (
        appearance.is_filled_in(value) and not is_a_name and not (on_loopback and is_all(r"123456(?:78)?", value.text))
    )


def _in_authorization(text: Text) -> Iterator[Span]:
    for header in compiled(rf"({_HEADER}){_SCHEME}|bearer ++|basic ++(?=[\w+/]{{8,}}=)").finditer(text.lowered):
        if value := value_at(text.raw, header.end()):
            is_word = holds("[:=]", header[1] or "") and stands_alone(text, value) and appearance.is_literal(value)
            if appearance.is_lettered_password(value) or (
                is_word and not holds(r"(?i)token|key|cred|=|^[A-Z_]+$", value.text)
            ):
                yield value.span


def _in_cookies(text: Text) -> Iterator[Span]:
    pair = r"""[\w.-]{1,64}=[^\s"';]*+"""
    header = rf"""(?:(set-)?cookie["']?[:=] *+["']?|\s(?:-b|--cookie) ["']?)({pair}(?>(?:; ?{pair})*))"""
    for cookies in compiled(header).finditer(text.lowered):
        for each in compiled(r"([\w.-]+)=([^;]+)").finditer(text.raw, *cookies.span(2)):
            value = value_of(text.raw, each.span(2), '"')
            is_a_session = holds(r"(?i)sess|sid|auth|token|jwt|login|remember", each[1]) and appearance.is_password(
                value
            )
            if is_a_session or (appearance.is_generated(value) and not each[1].startswith("_g")):
                # A request's cookies go together, since any of them may be the one that signs in.
                yield value.span if cookies[1] else cookies.span(2)
                break
