"""What a name such as `DB_PASSWORD`, `apiKey` or 密码 says about the value that goes with it."""

from collections.abc import Iterator
from enum import Enum
from functools import lru_cache
from typing import NamedTuple

from seconded_client.masking import appearance
from seconded_client.masking.randomness import is_hash
from seconded_client.masking.text import Text, compiled, holds, is_all
from seconded_client.masking.values import Value, in_half_width


class Kind(Enum):
    PASSWORD = "Even a plain word is a secret here."
    KEY = "So it is here, but a sentence that speaks of a key must show a generated one."
    MAYBE_PASSWORD = "`pass`, `credentials`, `auth`: it has other meanings."
    MAYBE_KEY = "`token`, `secret`, `MAPS_KEY`: it has other meanings."
    GENERATED = "`maps_key`, `API_KEYS`, `update_password`: only what a machine drew is a secret here."
    FAINT = "`key`, `signature`, `tokens`: not even a hash is a secret here."
    PIN = "Digits."


_WEAKER = {
    Kind.PASSWORD: Kind.MAYBE_PASSWORD,
    Kind.KEY: Kind.GENERATED,
    Kind.MAYBE_PASSWORD: Kind.FAINT,
    Kind.MAYBE_KEY: Kind.GENERATED,
    Kind.GENERATED: Kind.FAINT,
}


class Name(NamedTuple):
    start: int
    end: int
    text: str
    kind: Kind


_CHINESE = {
    Kind.PASSWORD: "密 ?[码碼](?!学|學)|口令|通行[码碼]|帐密|账密|帳密|提取[码碼]",
    Kind.KEY: "[密秘私金][钥鑰匙]|令牌(?!桶)|[权權]杖|授[权權][码碼]|激活[码碼]|[启啟]用[码碼]|助[记記][词詞]",
    Kind.MAYBE_KEY: "[凭憑][证据證據]|加[签簽]|[盐鹽]值?(?=[是为為：])",
}
_CUE = (
    r"p(?:ass|w|sw|sk|epper|in(?![a-z])(?<![a-z]pin)|at(?<=_pat)(?![a-z]))|key|token|auth(?!or(?!iz)|entic)"
    r"|s(?:ecret|ig(?:nature)?(?![a-z])|alt|k(?![a-z])(?<![a-z]sk)|ess(?:ion)?_?id|eed(?<=[ _p]seed))"
    r"|c(?:red(?:ential|s?(?![a-z]))|ommunity|ookie)|mnemonic|ak(?<=[?&]ak)|dockerconfigjson|login(?<=sonar.login)"
    r'|hmac(?="? {0,20}[=:])|encrypt(?="? {0,20}[=:])'
)
# The word that gives a name its meaning, with what is glued to its front, and its plural. The short ones stand alone.
_HEAD = (
    r"(.*?)(password|passwd|passphrase|passcode|pass|pwd|pw|pswd?|psk|secret|token|key|credential|cred|authtok"
    r"|authorization|auth|mnemonic|community|signature|salt|pepper|cookie|hmac)(s?)"
    r"|()(pin|pat|sig|sk|ak|seed|encrypt|dockerconfigjson)()"
)


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


# Words that may follow without changing what the name means: `API_KEY_PROD`, `client-key-data`.
_HARMLESS_ENDINGS = _words(
    """material base b base64 hex data value val string str raw plain plaintext text wo code phrase prod production
    live staging dev test qa old new current previous primary secondary v confirm confirmation"""
)
# Words that make it the name of something about a secret: `password_file`, `TOKEN_TTL`.
_OTHER_ENDINGS = _words(
    """file files path dir name names id ids arn ref url uri endpoint type kind ttl len length size count limit min
    max header field param prefix suffix pattern regex format policy hash hasher digest sha checksum fingerprint
    thumbprint algorithm alg method mode version alias label hint prompt error msg message expiry expires expiration
    at timeout lifetime issuer audience scope store manager provider class env var command cmd index user username
    host port location source server pair ring reset changed required enabled accessor encoder strength chars
    challenge page form input service pub public address ts tsx js jsx py go rb rs java kt cs php vue"""
)
_VERBS = _words(
    """update forgot forget reset change show hide has is use uses require requires required ask no need needs allow
    enable validate check invalid wrong incorrect enter remember save generate min max prompt label empty missing
    weak hashed hash encrypted verify skip without random existing pull tls"""
)
_OWNERS_OF_A_PASS = _words(
    """db database ssh key store srcstore deststore srckey destkey keystore smtp mail email imap admin root user
    require bind ftp sftp sql mysql pg redis mongo wifi become sudo auth ldap vpn login rabbitmq default mq es web
    app my"""
)
_NOT_A_PASS = _words("proxy fastcgi uwsgi scgi grpc by com sur over under tres encom first second one two multi single")
_SECRET_KEYS = _words(
    """api access secret private priv app application account signing sign encryption encrypt master license licence
    auth client consumer subscription shared preshared unseal recovery hmac aes jwt admin role deploy stream
    integration"""
)
_OTHER_KEYS = _words(
    """public pub publishable site host cache idempotency idempotence partition sort primary foreign unique row
    range hash object s3 storage lock dedup dedupe shard flag socket websocket get message map lookup index group
    query translation i18n topology gpg pgp apt recv kms project issue hot short mon tur don hoc whis search field
    config state meta item node order cursor selector label tag concurrency restore redis verify verification start
    evaluated record entity instance by"""
)
_SECRET_TOKENS = _words(
    "access auth api refresh session bearer private bot client app jwt key webhook signing consumer shared totp oauth"
)
_OTHER_TOKENS = _words(
    """next page continuation pagination sync resume cursor eos bos eot pad unk sep cls mask max min num total stop
    start end idempotency fencing lock cancel cancellation design color image video special per last prev first
    request change"""
)


def names_in(text: Text) -> list[Name]:
    return [*_latin_names(text), *_chinese_names(text)]


def without_the_user(text: Text, name: Name, value: Value) -> Value:
    """`credentials` and 账号密码 stand for a user and a password together."""
    is_both = (
        name.kind is Kind.MAYBE_PASSWORD
        or name.text[-1] == "密"
        or holds(r"(?:[号號名户戶]|user\w*|login) ?[/和与與及]? ?$", text.before(name.start))
    )
    user = compiled(r"[a-z][a-z0-9_.@-]{1,30}[:/](?=[^/]{4,}$)").match(value.text) if is_both else None
    return value.part(user.end()) if user else value


@lru_cache(maxsize=500)
def as_a_name(label: str) -> Name | None:
    """For a name that comes apart from any text, such as a key or the heading of a column."""
    label = in_half_width(label.strip()[-100:])
    return next((name for name in names_in(Text(label)) if name.end == len(label)), None)


def hides(name: Name, value: Value) -> bool:
    """Whether such a name's value is a secret. There is no code or sentence here to mistake for one."""
    if name.text.lower() == "pwd" and holds(r"^(?:[/~]|[A-Za-z]:\\)", value.text):
        return False
    is_plain = holds(
        r"(?i)(?:token|secret|credentials?|authorization|cookie|(?<![a-z])(?:pass|pwd)|[^ -~])$", name.text
    )
    return name.kind in (Kind.PASSWORD, Kind.KEY) or is_plain or fits(name, value)


def fits(name: Name, value: Value) -> bool:
    """For a value that is tied to the name, but where a word could stand too."""
    match name.kind:
        case Kind.PASSWORD:
            return appearance.is_password(value)
        case Kind.KEY | Kind.MAYBE_PASSWORD:
            return appearance.is_lettered_password(value)
        case Kind.MAYBE_KEY:
            is_mixed = holds(r"[A-Z]", value.text) or name.text.isupper() or len(value.text) >= 8
            return is_mixed and appearance.is_lettered_password(value)
        case Kind.PIN:
            return is_all(r"\d{4,8}", value.text)
        case Kind.GENERATED:
            return appearance.is_generated(value) or appearance.has_signs_or_is_random(value)
    return appearance.is_generated(value) and not is_hash(value.text)


def _chinese_names(text: Text) -> Iterator[Name]:
    if not text.raw.isascii() and text.has(*"密令码碼钥鑰杖凭憑助签簽盐鹽"):
        for kind, pattern in _CHINESE.items():
            yield from (Name(*match.span(), match[0], kind) for match in compiled(pattern).finditer(text.raw))


def _latin_names(text: Text) -> Iterator[Name]:
    end = 0
    for cue in compiled(_CUE).finditer(text.lowered):
        if cue.start() < end:
            continue
        behind = text.raw[max(cue.start() - 60, end) : cue.start()][::-1]
        start = cue.start() - _length(r"(?:[\w-]|\.(?=\w))*", behind)
        # After a line break in JSON, the n of `\n` is no part of the name.
        start += text.raw.startswith("\\n", start - 1) if start else 0
        end = cue.end() + _length(r"(?:\w|[.-](?=\w))*", text.raw[cue.end() : cue.end() + 60])
        word = text.raw[start:end]
        earlier = compiled(r"([a-z]+) $").search(text.lowered, max(start - 16, 0), start) if word.isalpha() else None
        if word.lower() == "secret" and text.raw[start - 1 : end + 1] == "[secret]":
            continue
        if text.lowered.endswith("checksum/", 0, start):
            continue
        if kind := kind_of(word, earlier[1] if earlier else ""):
            yield Name(start, end, word, kind)


def _length(pattern: str, text: str) -> int:
    match = compiled(pattern).match(text)
    return match.end() if match else 0


@lru_cache(maxsize=2000)
def kind_of(name: str, word_before: str = "") -> Kind | None:
    """Names are read from their end, so `db.password` is a password and `password_file` is not."""
    words = [word.lower() for word in compiled(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])").findall(name)]
    if is_all(r"(?i).*sess(?:ion)?_?id", name):
        return Kind.FAINT if name.upper() in ("JSESSIONID", "PHPSESSID") else None
    if name.lower().endswith(("sonar.login", "sonar_login", "secret_id", "secretid")):  # Sonar's, Vault's.
        return Kind.GENERATED
    if name.endswith("signingkey"):  # Git's, which only says which key signs.
        return None
    is_altered, is_constant = False, name.rpartition(".")[2].isupper()
    while words:
        word = words.pop()
        if head := compiled(_HEAD).fullmatch(word):
            glued, stem, plural = head.groups()[:3] if head[2] else head.groups()[3:]
            owner = glued or (words[-1] if words else word_before)
            kind = _kind_of_head(stem, owner, is_joined=bool(glued or words), is_constant=is_constant)
            is_a_coincidence = glued and stem in ("pass", "pw", "pwd", "cred", "auth", "salt")
            if (
                not kind
                or (is_a_coincidence and kind is not Kind.PASSWORD)
                or ("public" in words and stem in ("key", "token"))
            ):
                return None
            if is_altered or (plural and not stem.startswith("cred")):
                return _WEAKER.get(kind) if is_constant or kind in (Kind.PASSWORD, Kind.KEY) else Kind.FAINT
            return kind
        if word in _OTHER_ENDINGS:
            return None
        is_altered |= word not in _HARMLESS_ENDINGS
    return None


def _kind_of_head(stem: str, owner: str, *, is_joined: bool, is_constant: bool) -> Kind | None:
    is_a_setting = is_joined and owner in _VERBS
    match stem:
        case "password" | "passwd" | "passphrase" | "passcode" | "pswd" | "psw" | "psk" | "authtok" | "mnemonic":
            return Kind.GENERATED if is_a_setting else Kind.PASSWORD
        case "pass" | "pw" | "pwd":
            is_owned = owner in _OWNERS_OF_A_PASS or (is_constant and not is_a_setting and owner not in _NOT_A_PASS)
            if is_joined and is_owned:
                return Kind.PASSWORD
            return None if owner in _NOT_A_PASS and not is_constant else Kind.MAYBE_PASSWORD
        case "key":
            return _kind_of_key(owner, is_joined=is_joined, is_constant=is_constant)
        case "token" | "secret":
            if is_joined and owner in _OTHER_TOKENS:
                return None
            is_sure = owner in _SECRET_TOKENS or (is_constant and is_joined and not is_a_setting)
            return Kind.KEY if is_sure else Kind.MAYBE_KEY
        case "auth":
            return Kind.PASSWORD if owner in ("master", "rediscli") else Kind.MAYBE_PASSWORD
        case "credential" | "cred" | "community":
            return Kind.MAYBE_PASSWORD
        case "pin":
            return Kind.PIN
        case "seed":
            return Kind.KEY if owner in ("totp", "otp", "mfa", "wallet") else None
        case "authorization" | "pepper":
            return Kind.MAYBE_KEY
        case "pat" | "sk" | "ak" | "hmac" | "cookie" | "dockerconfigjson":
            return Kind.GENERATED
    return Kind.GENERATED if (is_constant and stem == "salt") or owner == "amz" else Kind.FAINT


def _kind_of_key(owner: str, *, is_joined: bool, is_constant: bool) -> Kind | None:
    if owner in _OTHER_KEYS or owner in _VERBS:
        return None
    if owner in _SECRET_KEYS:
        return Kind.KEY
    if not is_joined or len(owner) == 1 or owner == "routing":
        return Kind.FAINT
    return Kind.MAYBE_KEY if is_constant else Kind.GENERATED
