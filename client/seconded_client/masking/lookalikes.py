"""Patterns for what can stand where a secret does, and is none. Each is matched against the whole value."""

SECRET_WORD = r"pass(?:word|wd|phrase)?|pwd?|secret|token|key|credentials?"

PLACEHOLDER = (
    # Hidden already.
    r"(?i).*\[secret.*|(?:\[|%5b)?redacted.*|[*•●.#_=x-]+|.{0,16}(?:x{4}|\*{3}|•{3}|\.{3}|…).{0,40}|.{0,16}x{8,}"
    r"|(?:[\w-]{0,12}[_.-])?x{3,}|[a-z]{2,8}[_-]|\W{1,3}|0{8}[0-]*|abcdefghij[a-z]{10}.*|user\w*%3apass\w*"
    # In brackets.
    r"|[(\[][a-z _-]+[)\]]*|<(?:.*>\]?|[a-z_|-]*|[^ -~].*|<.*)|&(?:lt|#x3c);.*"
    # In words.
    r"|(?:[a-z]{2,8}[_-]){0,2}(?:your|insert|enter|replace|paste|(?:change|fill|set)[_-]?(?:me|this|in))"
    r"(?:[a-z]*!?|[ _-][a-z0-9 _-]*)|(?:my|some|put)[ _-][a-z _-]*(?:password|key|token|secret|value)"
    r"|[a-z _-]+[ _-]here|.*(?:example(?:key)?|placeholder)|string\?"
    r"|not?[-_ ](?:needed|required|used|set|key|token|password|a[-_ ][a-z_ -]+)"
    rf"|[你您请請].*|.*(?:密[码碼钥鑰]|口令).*|{SECRET_WORD}"
)
VARIABLE = (
    # In a shell, PHP or Perl.
    r"\$(?:[{(].*|(?:[A-Z_][A-Z0-9_]*|[a-z_][A-Za-z_]*\d?)(?:(?:->|[.\[:/$]).*)?|\d|[Ee]nv:.*|\$.*[A-Z_]{3})"
    # In a template or a format string.
    r"""|.*(?:\$\{|\{\{|#\{|\$\([a-z]|<%|<\$|\{\}|%s\W*%s|\$\w+::).*|[\w-]*\{[\w.:!\[\]'"()]*\}?[\w-]*"""
    r"|%(?:\w+%|[\d.]*[sdvqr@]|\(\w+(?:\)s)?|\{.*)|\(\(.*|\+.*\+|[:@*&][a-z][A-Za-z_.-]*|@[A-Za-z_.]+@?|__\w+__"
    # A regular expression, or a link in Markdown.
    r"|\\\d.*|\(?(?:\.[*+]|\?).*|.*(?:\[\^|\[.*(?:a-z|A-Z|0-9)|\\[SsdwW][*+]|\)\$|\]\().*"
)
ADDRESS = (
    # A path, a file or a URL.
    r"(?:~|\.{1,2}|@)?/[a-z_.-][\w.-]*(?:/[\w.@*-]*)*|/[A-Z][a-z]+(?:/[\w. -]+)+|(?:[A-Za-z]:|\.)\\.*"
    r"|[a-z_.][a-z0-9_.-]*(?:/[a-z0-9_.#:-]+)+/?|[a-z+]{2,16}://.*|0x[0-9a-fA-F]{40}"
    r"|[\w./-]+\.(?:txt|json|ya?ml|pem|key|crt|pub|p12|pfx|jks|env|conf|cfg|ini|toml|xml|py|js|ts|go|sh|md|gpg|enc)"
    # A place in a store of secrets, a digest, or the secret in encrypted form.
    r"|(?:arn|vault|env|file|ssm|secretsmanager|classpath|keyring|urn|sha\d+|SHA256|h1|ref\+\w+):.*|![A-Za-z]+(?: .*)?"
    r"|@Microsoft\..*|ENC[(\[].*|\{(?:cipher|vault)\}.*|AQICAH.*|Ag[A-D][\w+/=]{60,}"
)
# A call, an index, a member or a generic type, and then the other things that only code has.
EXPRESSION = (
    r"[!&*(\[]*[A-Za-z_$][\w$]*+(?:!?[(\[]|<[A-Za-z\[]|(?:\??\.|!\.|::|->)[A-Za-z_#<(](?![a-z]*\d{2,}\W?$)).*"
    r"""|@[a-z_.]+\(.*|[(\[]*[rf]{1,2}['"].*|(?:qr)?/[\^\[(\\].*|![01!].*|[!&*(\[]+[A-Za-z_]+"""
)
# These have digits in them as passwords do, but are the value of a setting even under the name `password`.
SETTING = (
    # An algorithm or an encoding, by itself or in a name.
    r"(?i)(?:[a-z]+[-_]?)??(?:(?:sha|aes|rsa)[-_]?(?:1|2|128|192|224|256|384|512|2048|3072|4096)|md5|argon2(?:id?)?"
    r"|pbkdf2|chacha20|tlsv?1[.\d]*|utf8mb4)(?:[-_/+][a-z0-9]+)*|latin-?1"
    r"|[\w.-]*(?:oauth[12]|sha(?:256|512)|25519|u?int(?:8|16|32|64)(?!\d)|b(?:ase)?64(?!\d)|utf-?8|ipv[46]|x\.?509"
    r"|pkcs#?\d|sha1and|aes256)[\w.-]*"
    # A size, a length of time, a range, a version or a date.
    r"|[<>=~+]*\d{1,5}(?:[-~+.]\d{0,3})?-?(?:bits?|bytes?|digits?|char\w*|days?|hours?|min\w*|sec\w*|[kmgt]i?b|ms)"
    r"|\d{1,4}[smhdwykx%]|\d{1,3}(?:[-~/]\d{1,3}|\+)|[<>=~^v]*\d+(?:\.[\dx*]+)+(?:[-+:/][\w.]+)?"
    r"|\d{4}[-/]\d\d(?:[-/]\d\d(?:[t ].*)?)?|\d\d?:\d\d.*|0x[0-9a-f]{1,8}"
    # An option, a list of rules, or a name in a namespace.
    r"|--[a-z].*|[a-z_]+(?:[|,][a-z_:\d]+)+|\w+(?:::\w+)+"
)
# These could be passwords under that name. Anywhere else they are what they seem.
LABEL = (
    # A standard or a product.
    r"(?i)(?:sm|[hrep]s|p|v|rfc|iso|fido|wpa|ec|k|s)-?(?!123)\d[\d.]{0,4}s?(?:-\w+)*|[2m]fa|auth0|log4j|i18n|e2e"
    r"|(?:win(?:dows)?|office|server|python|java|ubuntu|centos|debian|mysql|postgres|oracle|node|float|chrome)"
    r"(?!123)\d[\d.]{0,4}|[\w@/-]+@[v^~]?\d+\.\d[\w.-]*"
    # An address, a ticket, a colour or an anchor.
    r"|[\w.+-]+@(?:[a-z][\w-]*\.)+[a-z]{2,}|(?:[a-z0-9-]+\.)+[a-z]{2,}(?::\d+)?|[a-z-]+:\d{2,5}"
    r"|(?:pr|mr|issue)?[#!]\d{1,6}|(?-i:[A-Z]{2,8}-\d[\d-]*)|#[0-9a-f]{6}|#[a-z#-]+|\*[a-z]+"
    # A class, a test or a path.
    r"|(?-i:(?!My|Super)[A-Z]\w+(?:Key|Token|Auth|Credentials?)|Test[A-Z][a-z].*)|[\w.-]+(?:/[\w.-]+)+"
    # A migration, a private name, an object in Java, or another parameter.
    r"|\d{4}_[a-z]\w+|_\w+|[\w.$]+@[0-9a-f]{7,8}|[a-z_.-]+=[^=].*|-[a-z].*"
)
# With one of these among its parts, `orders-db-v2` is the name of something.
NAME_PART = (
    r"(?i)(?:^|[-_.:/])(?:tls|ssl|certs?|secrets?|creds?|credentials|auth|db|database|prod|production|staging|stage|dev"
    r"|test|v\d+|keys?|tokens?|config|api|app|svc|service|users?|id|registry|redis|mysql|postgres|pg|s3|aws|cache|node"
    r"|cluster|server|host|web|backup|name|main|ci|ro|rw)\d{0,2}(?:$|[-_.:/])"
)
# A random part under a label, as in `cus_…`, `user:…` or a pod's name; or a public key or a certificate.
ID = (
    r"(?:[a-z]{1,12}[:#]|[a-z]{1,12}/(?!.{38})).*|[a-z]{2,6}_[A-Za-z0-9]{12,28}"
    r"|(?:[A-Z]?[a-z]+-){2,}[0-9a-z]{5,64}(?:-\w{5})?"
    r"|pk[_.].*|AAAA[BCE]\w.*|sha\d+-.*|age1.*|MI[IG]\w{2,3}ANBg.*|MFkw.*|LS0tLS1CRUdJTiB(?:DRVJU|QVUJM).*"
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
    login host port a an the and or to is in for from with when if as instead option options requires flag flags
    argument parameter field see below above here it that be will must should can via of by at are was bearer basic
    oauth jwt passwort kennwort senha wachtwoord
"""
ORDINARY_WORDS = frozenset(_ORDINARY.split())
