"""What a value looks like. The tests run from the most willing to the least, and each place picks the one it needs."""

from seconded_client.masking.randomness import is_hash, is_random
from seconded_client.masking.text import holds, is_all
from seconded_client.masking.values import Value

_SECRET_WORD = r"pass(?:word|wd|phrase)?|pwd?|secret|token|key|credentials?"
_VARIABLE = (
    r"\$(?:[{(].*|(?:[A-Z_][A-Z0-9_]*|[a-z_][A-Za-z_]*\d?)(?:(?:->|[.\[:/$]).*)?|\d|[Ee]nv:.*|\$.*[A-Z_]{3})"
    r"|.*(?:\$\{|\{\{|#\{|\$\([a-z]|<%).*|[\w-]*\{[\w.:!\[\]'\"()]*\}?[\w-]*|%(?:\w+%|[\d.]*[sdvqr@]|\(\w+(?:\)s)?|\{.*)"
    r"|\(\(.*|\+.*\+|[:@*&][a-z][A-Za-z_.-]*|@[A-Za-z_.]+@?|__\w+__|\\\d.*|\(?(?:\.[*+]|\?).*"
    r"|.*(?:\[\^|a-z|A-Z|0-9|\\[SsdwW][*+]|\{\}|%s\W*%s|\)\$|\]\(|<\$|\$\w+::).*"
)
_PLACEHOLDER = (
    r"(?i)\[(?:secret|redacted|hidden|masked|filtered|removed).*|[(\[][a-z _-]+[)\]]?|<(?:.*>\]?|[a-z_|-]*|[^ -~].*|<.*)"
    r"|\W{1,3}|string\?|[*•●.#_=x-]+|.{0,16}(?:x{4}|\*{3}|•{3}|\.{3}|…).{0,40}|.{0,16}x{8,}|%5Bredacted.*|abcdefghij[a-z]*|(?:[\w-]{0,12}[_.-])?x{3,}|[a-z]{2,8}[_-]"
    r"|(?:[a-z]{2,8}[_-]){0,2}(?:your|insert|enter|replace|paste|put[_-]|some[ _-]|(?:change|fill|set)[_-]?(?:me|this|in))"
    r"[a-z0-9 _!-]*|my[ _-][a-z _-]*(?:password|key|token|secret)|[a-z _-]+[ _-]here|.*(?:example(?:key)?|placeholder)"
    rf"|\[\w+\]*|&lt;.*|redacted.*|(?:你|您|请|請).*|.*(?:密[码碼钥鑰]|口令).*|{_SECRET_WORD}|0{{8}}[0-]*"
)
# Where a secret is kept, or its encrypted form.
_ADDRESS = (
    r"(?:~|\.{1,2}|@)?/[a-z_.-][\w.-]*(?:/[\w.@*-]*)*|/[A-Z][a-z]+(?:/[\w. -]+)+|[A-Za-z]:\\.*|\.\\.*|[a-z+]{2,16}://.*"
    r"|(?:arn|vault|env|file|ssm|secretsmanager|classpath|keyring|urn|sha\d+|SHA256|h1|ref\+\w+):.*|ENC[(\[].*|AQICAH.*"
    r"|\{(?:cipher|vault)\}.*|![A-Za-z]+(?: .*)?|@Microsoft\..*|[a-z_.][a-z0-9_.-]*(?:/[a-z0-9_.#:-]+)+/?"
    r"|[\w./-]+\.(?:txt|json|ya?ml|pem|key|crt|pub|p12|pfx|jks|env|conf|cfg|ini|toml|xml|py|js|ts|go|sh|md|html|gpg|enc|kdbx)"
)
# A call, an index, a member, a generic type, or a regular expression.
_EXPRESSION = (
    r"[!&*(\[]*[A-Za-z_$][\w$]*+(?:!?[(\[]|<[A-Za-z\[]|(?:\??\.|!\.|::|->)[A-Za-z_#<(](?![a-z]*\d{2,}\W?$)).*"
    r"|(?:qr)?/[\^\[(\\].*|![01!].*|[!&*(\[]+[A-Za-z_]+"
)
_ORDINARY = """
    yes no on off true false none null nil nullptr undefined empty blank unset not never always auto enabled disabled
    required optional default unknown wrong incorrect invalid valid correct expired missing changed unchanged rotated
    hidden masked same ok n/a na todo tbd fixme sensitive present set needed provided omit inherit include ignore prompt
    ask read write deny allow accepted rejected failed error reset revoked removed stored saved strong weak secure
    dummy sample unused ignored 0 1 -1 on_create str string text bytes byte char varchar int integer number bool
    boolean any object array list dict map unicode secretstr securestring vault keychain keyring bitwarden lastpass
    keepass 1password bcrypt scrypt argon hashed hash encrypted plain plaintext env environment file files compat stdin
    await new async yield typeof function func lambda self this value val data input result user username name email
    login host port a an the and or to is in for from with when if as instead option options flag flags argument parameter field
    see below above here it that be will must should can via of by at are was bearer basic oauth jwt
    passwort kennwort senha wachtwoord
"""
_ORDINARY_WORDS = frozenset(_ORDINARY.split())
# Terms that have digits in them, as passwords do: algorithms, products, sizes, versions, dates and addresses.
_TECHNICAL = (
    r"(?i)(?:[a-z]+[-_]?)??(?:sha|md|aes|rsa|base|utf|argon|pbkdf|oauth|ecdsa|chacha|ed(?=25)|x\.?(?=509)|pkcs#?|tlsv?)"
    r"[-_]?\d[\d.]*(?:id|i|mb4)?(?:[-_/+][a-z0-9]+)*|(?:sm|[hrep]s|p|v|rfc|iso|fido|wpa|ipv|ec|k|s)-?\d[\d.]{0,4}s?(?:-\w+)*"
    r"|(?:win(?:dows)?|office|server|python|java|ubuntu|centos|debian|mysql|postgres|oracle|node|u?int|float|chrome)\d[\d.]*"
    r"|[<>=~+]*\d{1,5}(?:[-~+.]\d{0,3})?-?(?:bits?|bytes?|digits?|char\w*|days?|hours?|min\w*|sec\w*|[kmgt]i?b?|ms|[smhdwyx%])"
    r"|\d{1,3}[-~/]\d{1,3}|\d{1,3}\+|[<>=~^v]*\d+(?:\.[\dx*]+)+(?:[-+:/][\w.]+)?|\d{4}[-/]\d\d(?:[-/]\d\d(?:[t ].*)?)?"
    r"|\d\d?:\d\d.*|[2m]fa|auth0|log4j|i18n|e2e|[\w.+-]+@(?:[\w-]+\.)+[a-z]{2,}|[\w@/-]+@[v^~]?\d+\.[\w.-]+"
    r"|(?:[a-z0-9-]+\.)+[a-z]{2,}(?::\d+)?|[a-z-]+:\d{2,5}|(?:pr|mr|issue)?[#!]\d{1,6}|(?-i:[A-Z]{2,8}-\d[\d-]*)"
    r"|#[0-9a-f]{6}|0x[0-9a-f]{1,8}|latin-?1|\d{4}_[a-z_]+|_\w+"
    r"|[\w.-]*(?:oauth[12]|sha(?:1|256|512)|25519|u?int(?:8|16|32|64)|b(?:ase)?64|utf-?8|ipv[46]|x509|pkcs\d)[\w.-]*"
    r"|[\w.$]+@[0-9a-f]{7,8}|[a-z_.-]+=[^=].*|--?[a-z].*|[a-z_]+(?:[|,][a-z_:\d]+)+"
)
# With one of these among its parts, `orders-db-v2` is the name of something.
_NAME_PART = (
    r"(?i)(?:^|[-_.:/])(?:tls|ssl|certs?|secrets?|creds?|credentials|auth|db|database|prod|production|staging|stage|dev"
    r"|test|v\d+|keys?|tokens?|config|api|app|svc|service|users?|id|registry|redis|mysql|postgres|pg|s3|aws|cache|node"
    r"|cluster|server|host|web|backup|name|main|ci|ro|rw)\d{0,2}(?:$|[-_.:/])"
)


def is_filled_in(value: Value) -> bool:
    """For a place where nothing but a secret can stand, such as between `user:` and `@host`."""
    return not is_all(_PLACEHOLDER, value.text) and not (is_all(_VARIABLE, value.text) and not _is_noise(value.text))


def is_literal(value: Value) -> bool:
    """For the place after `password=`, where a path, a setting or code can stand too."""
    text = value.text
    if text.lower() in _ORDINARY_WORDS or not is_filled_in(value):
        return False
    if is_all(_ADDRESS, text) and not (holds(r"[A-Z]", text) and is_all(r"/[\w/+]{30,}", text) and is_random(text)):
        return False
    return bool(value.quote) or not is_all(_EXPRESSION, text) or _is_noise(text)


def is_password(value: Value) -> bool:
    """For a place where the next word of a sentence could stand, such as after "the password is"."""
    text = value.text
    has_signs = is_all(r"(?=.*(?:\d|[@#$%^&*+!].))[!-~]{4,}|[A-Za-z]{5,}[!@#$]", text)
    if not (has_signs or is_random(text, 12)) or holds(r"x{8}", text) or not is_literal(value):
        return False
    return is_random(text) or not (is_technical(value) or _is_a_name(text))


def is_lettered_password(value: Value) -> bool:
    """For a place where a number or the name of a host could stand too."""
    text = value.text
    is_slug = is_all(r"[a-z][a-z0-9]{0,11}(?:[-_./@:](?:[a-z]+\d?|\d+))+|[A-Z]+(?:_[A-Z0-9]+)+", text)
    return len(text) >= 6 and holds(r"[A-Za-z]", text) and is_password(value) and (not is_slug or is_random(text))


def is_unmistakable(value: Value) -> bool:
    """For anywhere near talk of passwords: one as people make them up, or as a generator does."""
    made_up = (
        r"(?=.{7})(?=.*\d)(?=.*[A-Za-z]{2})(?=.*[A-Z].*[!#$%^&*@]|.*[!#$%^&*@].*[A-Z]|.*[!$^*])[\w!#$%^&*@+?~.-]+"
        r"|[A-Z][a-z]{3,}[_.-]?\d{2,}[a-z]*|[a-z]{3,}[@#]\d{3,}"
    )
    is_drawn = is_random(value.text, 12) and not is_hash(value.text) and not _is_an_id(value.text)
    return (is_drawn or is_all(made_up, value.text)) and is_lettered_password(value)


def is_generated(value: Value) -> bool:
    """For a place where an id or any other word could stand, such as after `key:`."""
    is_one_word = is_all(r"[\w+/=.~:|%$!@#^&*-]+", value.text)
    return is_one_word and is_random(value.text) and not _is_an_id(value.text) and is_literal(value)


def is_generated_or_unmistakable(value: Value) -> bool:
    return is_generated(value) or is_unmistakable(value)


def is_technical(value: Value) -> bool:
    return is_all(_TECHNICAL, value.text)


def _is_a_name(text: str) -> bool:
    return is_all(r"[A-Za-z0-9]+(?:[-_.:/][A-Za-z0-9]+)+", text) and holds(_NAME_PART, text)


def _is_an_id(text: str) -> bool:
    """A random part under a label that is not a secret's: `cus_…`, `user:…`, a pod's name, or a public key."""
    labelled = r"(?:[a-z]{1,12}[:/#])+.*|[a-z]{2,6}_[A-Za-z0-9]{12,28}|pk[_.].*|(?:[A-Z]?[a-z]+-){2,}[0-9a-z]{5,64}(?:-\w{5})?"
    public = r"AAAA[BCE]\w.*|sha\d+-.*|age1.*|MI[IG]\w{2,3}ANBg.*|MFkw.*|LS0tLS1CRUdJTiB(?:DRVJU|QVUJM).*|0x[0-9a-fA-F]{40}"
    is_secrets = holds(rf"^(?:base64|hex|sk|{_SECRET_WORD})[:_-]", text)
    return not is_secrets and is_all(f"{labelled}|{public}", text) and not is_all(r"[a-z]+/.{38,}", text)


def _is_noise(text: str) -> bool:
    """A generated password can look like a variable or a call by chance."""
    is_syntax = holds(r"\$\{|\{\{|\$\(|^\$[A-Z_]+\d*$|\\|\[\^|a-z|0-9|\]\(|x{8}|^[a-z_.]{3,}[(\[]|^[a-z]\.[a-z]", text)
    return not is_syntax and holds(r"[A-Z].*\d|\d.*[A-Z]|\d[a-z]+\d", text) and is_random(text, 12)
