"""Secrets that their issuers mark with a prefix, and that need no words around them."""

from collections.abc import Iterator

from seconded_client.masking.randomness import is_random
from seconded_client.masking.text import Span, Text, compiled, holds

_SHAPES = (
    r"sec_[0-9a-f]{32}_[\w-]{43,}",  # Seconded
    r"(?:AKIA|ASIA)[A-Z0-9]{16}[A-Za-z0-9]*|(?:IQoJb3JpZ2lu|FwoGZXIvYXdz)[\w+/=]{40,}",  # AWS
    r"gh[pousr]_[A-Za-z0-9]{30,}|github_pat_\w{30,}",  # GitHub
    r"gl(?:pat|ptt|dt|rt|cbt|oas|agent|ft|imt|soat)-[\w-]{20,}(?:(?:\.[0-9a-z]{2})?\.[0-9a-z]{9}\b)?|GR1348941[\w-]{20}",
    r"(?:xox[abceprs]|xapp)-\d[A-Za-z0-9-]{10,}",  # Slack
    r"sk-(?:ant|proj|svcacct|admin|or|lf)-[\w-]{32,}|sk-[A-Za-z0-9]{20,}",  # Anthropic, OpenAI and their look-alikes
    r"AIza[\w-]{35,}|ya29\.[\w.-]{20,}[\w-]|GOCSPX-[\w-]{20,}|1//0[\w-]{40,}",  # Google
    r"(?:[sr]k_(?:live|test)|whsec)_[A-Za-z0-9]{16,}",  # Stripe
    r"LTAI[A-Za-z0-9]{12,}|AKID[A-Za-z0-9]{32,}|SEC[0-9a-f]{64}",  # Aliyun, Tencent, DingTalk
    r"(?:hf|npm)_[A-Za-z0-9]{34,}|pypi-Ag[\w-]{50,}|hv[sbr]\.[\w-]{24,}",  # Hugging Face, npm, PyPI, Vault
    r"(?<![_-])eyJ[\w-]{8,}+(?:\.[\w-]++){2,4}",  # JWT
    r"SG\.[\w-]{20,24}\.[\w-]{40,}|key-[0-9a-f]{32}|[0-9a-f]{32}-us\d{1,2}\b",  # SendGrid, Mailgun, Mailchimp
    r"(?:(?<=bot)|\b)\d{8,10}:AA[\w-]{30,}|[MNO][\w-]{23,25}\.[\w-]{6}\.[\w-]{27,}",  # Telegram, Discord
    r"AGE-SECRET-KEY-1[A-Z0-9]{50,}|[\w~.]{3}\dQ~[\w~.-]{30,33}[\w~-]|[A-Za-z0-9]{14}\.atlasv1\.[\w-]{40,}",
    r"dapi[0-9a-f]{32}|AKCp[A-Za-z0-9]{60,}|ATATT3[\w=-]{40,}|sk\.eyJ[\w.-]{40,}[\w-]|dp\.(?:st|pt|sa|ct)\.[\w.-]{39,}\w",
    r"LS0tLS1CRUdJTiB(?:SU0EgUFJJ|QUklW|FQyBQUklW|PUEVOU1NI)[\w+/=]+",  # A private key in PEM, encoded once more
)
# These are common enough as the start of a name, so the rest must be random.
_PREFIXES = (
    r"(?:sk|gsk|r8|shp(?:at|ca|pa|ss)|do[opr]_v1|dckr_(?:pat|oat)|glsa|glc|sq[uap]|sntry[su]|lin_api|ntn|figd|sbp|nfp|pul"
    r"|rubygems|pscale_(?:tkn|pw)|lsv2_(?:pt|sk)|pcsk|bkua|CCIPAT|ops|sq0(?:atp|csp)|tskey-[a-z]+|xkeysib|xai|pplx|nvapi"
    r"|SWMTKN-1|NRAK|PMAK|tvly|(?:[a-z]{2,12}_)?(?:secret|sk|pat|apikey|api_key|live(?<!pk_live)))[_-]"
)
_START = r"(?:(?<![A-Za-z0-9\\])|(?<=\\n)|(?<=%3D|%20)|(?<=/bot))"
_MARKED = f"{_START}(?:{'|'.join(_SHAPES)})"
_PREFIXED = rf"(?<![\w\\-]){_PREFIXES}([\w+-]{{24,}}=*)"


def find(text: Text) -> Iterator[Span]:
    for start, end in text.long_runs:
        for token in compiled(_MARKED).finditer(text.raw, start, end):
            if not holds(r"EXAMPLE|[xX]{8}|0{12}", token[0]):
                yield token.span()
        for token in compiled(_PREFIXED).finditer(text.raw, start, end):
            if is_random(token[1]):
                yield token.span()
