"""A value that nothing ties to a name, but that looks so like a secret that talk of access nearby is enough."""

from collections.abc import Iterator

from seconded_client.masking import appearance
from seconded_client.masking.prose import is_labelled_otherwise
from seconded_client.masking.randomness import is_hash
from seconded_client.masking.text import Span, Text, compiled, holds
from seconded_client.masking.values import Value, value_of

# Kettle#2291, and what a generator makes when it is told to use signs.
_MADE_UP = r"[A-Z][A-Za-z]{1,20}[!@#$%&*]{1,2}\d{2,8}[!@#$%&*]?|[A-Z][a-z]{2,20}\d{2,8}[!@#$%&*]{1,2}"
_WITH_SIGNS = r"(?=[\w!#$%^&*@+-]{0,40}\w[!#%^*])[\w!#$%^&*@+-]{12,40}"
_PASSWORD = rf"(?<![\w!#$%^&*@+/.\\=-])(?!-)(?:({_MADE_UP})|{_WITH_SIGNS})(?![\w!#$%^&*@+/(\[=-]|\.\w)"
# The same shape numbers a build or an order, and an escape in a URL has a sign too.
_NO_PASSWORD = (
    r"(?i)^(?:build|issue|bug|pr|mr|order|room|ticket|case|job|run|task|thread|object|line|item|invoice|rule|step|test"
    r"|note|error|worker|pool|node|sheet|port|ref|fix|fixes|release|change|incident|request|session|connection)[#!]\d+$"
    r"|(?-i:%[23][0-9A-F])"
)
_OF_LOGINS = (
    r"pass(?:word|wd|phrase)|\bpwd?\b|log ?[io]n|sign ?in|\b(?:admin|root|user(?:name)?s?|sa|account|creds?|p:)"
    r"|\bssh|wi-?fi|airport|vpn|redis\(|connect|btoa|base64|secure|unlock|decrypt|opens"
    r"|[后後]台|密[码碼]|口令|[账帐帳][号號户戶]|登[录錄入陆陸]"
)

_KEY = r"(?<![\w+/.\\%-])[A-Za-z0-9][\w+/-]{23,200}+={0,2}(?![\w+/=-]|\.\w)"
_OF_KEYS = (
    r"(?<![a-z])(?:key|token|secret|password|credential|apikey|keyfile)s?(?![a-z])|[密秘私金][钥鑰]|令牌|[权權]杖"
)
_OF_OTHER_THINGS = (
    r"public|\.pub\b|ssh-(?:rsa|ed)|fingerprint|cache|idempot|nonce|cursor|\| ?base64|begin cert|enc\("
    r"|公[钥鑰]|指[纹紋]|[\w+/]{40}\n|\n[\w+/]{40}"
)
_IN_A_BLOCK_OF_SECRETS = r"(?m)^( *)(?:secrets|tokens|credentials|api_?keys):(?:\n\1 +\S.*)+\Z"
_VARIABLE_OF_OTHER_THINGS = (
    r"ID|HASH|SHA|SUM|DIGEST|PUB|SITE|VERS|REV|COMMIT|TAG|BUILD|NAME|PATH|DIR|FILE|FOLDER|UR[LI]|CERT|CA\b|PRINT|NONCE"
    r"|SHEET|DOC|VERIF|ADDR|CURSOR|PAGE|NEXT|CACHE|DATA|PAYLOAD|B(?:ASE)?64|IMAGE|BUCKET|CHANNEL|PROJECT|IDEMP|SEED"
    r"|SLUG|TOKEN|KEY"
)


def find(text: Text) -> Iterator[Span]:
    for sign in compiled(r"[!@#$%&*^](?<=[A-Za-z0-9].)[!-~]{0,60}+").finditer(text.raw):
        for found in compiled(_PASSWORD).finditer(text.raw, max(sign.start() - 40, 0), sign.end() + 2):
            value = value_of(text.raw, found.span())
            if value.end <= sign.end() and _is_a_password(text, value, is_made_up=bool(found[1])):
                yield value.span
    for start, end in text.long_runs:
        for found in compiled(_KEY).finditer(text.raw, start, end):
            if _is_a_key(text, value := value_of(text.raw, found.span())):
                yield value.span


def _is_a_password(text: Text, value: Value, *, is_made_up: bool) -> bool:
    if holds(_NO_PASSWORD, value.text) or not (is_made_up or appearance.is_generated(value, 12)):
        return False
    return holds(_OF_LOGINS, text.around(value.start, 100)) and appearance.is_unmistakable(value)


def _is_a_key(text: Text, value: Value) -> bool:
    if value.text.islower() or value.text.isupper() or is_hash(value.text) or not appearance.is_generated(value):
        return False
    before = text.raw[max(value.start - 70, text.line_start(value.start)) : value.start]
    # A name with KEY or TOKEN in it has been judged as a name.
    if variable := compiled(r"""\b([A-Z][A-Z0-9_]{2,60})=["']?$""").search(before):
        return not holds(_VARIABLE_OF_OTHER_THINGS, variable[1])
    if before.endswith((" -k ", " -s ")):
        return holds(r"config|login|account", before)
    if holds(_IN_A_BLOCK_OF_SECRETS, text.lowered[max(value.start - 300, 0) : value.start]):
        return not is_labelled_otherwise(before.lower()) and not holds(_OF_OTHER_THINGS, before.lower())
    if holds(r"""[:=：] ?["']?$|\S  +$""", before) or is_labelled_otherwise(before.lower()):
        return False
    around = f"{text.lowered[max(value.start - 80, 0) : value.start]} {text.lowered[value.end : value.end + 60]}"
    return holds(_OF_KEYS, around) and not holds(_OF_OTHER_THINGS, around)
