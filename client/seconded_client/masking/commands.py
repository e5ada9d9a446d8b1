"""A secret that a command takes by a short option, by position or on its standard input."""

from collections.abc import Iterator
from functools import cache

from seconded_client.masking import looks
from seconded_client.masking.looks import is_filled_in, is_generated, is_lettered_password, is_literal, is_password
from seconded_client.masking.text import Span, Text, compiled, holds, is_all
from seconded_client.masking.values import Test, Value, value_at

_LONGEST = 1000
_COMMAND = r"""(?>(?:[^\n|;&。'"\\]++|\\\r?\n|'[^'\n]{0,200}'|"[^"\n]{0,200}"|['"\\]|&(?=\w))*)"""
_ARGUMENT = r"""(?:"[^"\n]*"|'[^'\n]*'|[^\s-]\S*) +"""
_OPTIONS = r"(?:-\S+ +)*"
_USER = r"""["']?[^\s:"']{0,128}+"""


def _option(*flags: str) -> str:
    return rf"\s(?:{'|'.join(flags)})(?:[ =] *+(?!-)|(?=[\"'])|(?<=\s-\w)(?![\s-]))"


def _is_given(value: Value) -> bool:
    """After an option that takes only a secret. A manual would have PASSWORD there, and a container its ports."""
    return is_literal(value) and not is_all(r"[A-Z_]+|[\d.:]*\d:\d+(?:/\w+)?|\d{1,3}|[a-z]{1,3}", value.text)


# The commands, what leads to the secret in them, and what the secret must look like there.
_SECRETS: tuple[tuple[str, str, Test], ...] = (
    (
        "mysql mysqldump mysqladmin mysqlimport mysqlcheck mysqlshow mysqlbinlog mysqlpump mysqlslap mysqlsh mycli mariadb "
        "mariadb-dump mariadb-admin mariabackup xtrabackup innobackupex obclient 7z 7za 7zz rar unrar",
        r"\s-p(?=\S)",
        _is_given,
    ),
    ("mysql mysqldump mysqladmin mariadb", r"\s-p +", looks.is_unmistakable),
    ("mysqladmin mariadb-admin", r"\spassword +", is_password),
    ("sshpass", rf"\A +{_OPTIONS}-p *", _is_given),
    ("mongo mongosh mongodump mongorestore mongoexport mongoimport mongostat mongotop mongofiles", _option("-p"), _is_given),
    ("docker podman buildah nerdctl skopeo oras helm oc az cf argocd crane fly harbor", rf"\slogin\b.*?{_option('-p')}", _is_given),
    (
        "cqlsh cypher-shell beeline mydumper myloader dumpling rabbitmqadmin nxc netexec crackmapexec evil-winrm wmic "
        "psexec rdesktop influx nebula-console chntpw ncftp ncftpput ncftpget taos",
        _option("-p"),
        is_lettered_password,
    ),
    ("sqlcmd bcp osql isql tsql mssql-cli ipmitool mosquitto_pub mosquitto_sub mqttx zip unzip zipcloak", _option("-P"), _is_given),
    ("redis-cli valkey-cli keydb-cli redis-benchmark", _option("-a", "--pass", "(?i:auth(?: default)?)"), _is_given),
    ("ldapsearch ldapadd ldapmodify ldapdelete ldappasswd ldapwhoami ldapcompare ldapmodrdn dsconf", _option("-w"), _is_given),
    ("ldappasswd slappasswd", _option("-s", "-a"), is_lettered_password),
    ("gsql ksql vsql", _option("-W", "-w"), is_lettered_password),
    ("snmpwalk snmpget snmpset snmpbulkwalk snmpbulkget snmpgetnext snmptable snmptrap", _option("-c", "-A", "-X"), is_password),
    ("plink pscp psftp putty", _option("-pw"), _is_given),
    ("ssh-keygen", _option("-N", "-P"), _is_given),
    ("useradd usermod", _option("-p"), is_password),
    ("security", rf"-(?:password|keychain)\b.*?{_option('-w', '-p')}|\simport\b.*?{_option('-P')}", is_password),
    ("openssl", r"""\s["']?pass:|\s-[kK] +|\s-hmac +""", _is_given),
    ("openssl", r"\spasswd +(?:-salt \S+ +|-\S+ +)*", is_password),
    ("apksigner jarsigner", r"\spass:", _is_given),
    ("signtool xfreerdp wfreerdp cmdkey schtasks certutil sqlpackage", r"(?i)\s(?:/(?:p|pass|rp)[: ]|-p )", is_lettered_password),
    ("curl", rf"\s(?:-[a-zA-Z]{{0,4}}[uU]|--(?:proxy-)?user)[ =]?{_USER}:", is_filled_in),
    ("curl", r"""\s(?:-u|--user)[ =]?["']?(?=[\w-]+:["']?(?:\s|$))""", is_generated),
    ("http https xh ab hey wrk siege etcdctl skopeo podman buildah ngrok jf", rf"\s(?:-[aA]|--[\w-]*(?:auth|user|creds))[ =]{_USER}:", is_password),
    ("smbclient rpcclient smbget smbcacls net winexe samba-tool", r"""\s(?:-U ?|--user[ =])["']?[^\s%]+%""", _is_given),
    ("lftp", r"\s-u +[^\s,]+,", _is_given),
    ("sqlplus rman expdp impdp exp imp sqlldr sql sqlcl dgmgrl disql conn connect", r"""\s(?:userid=)?["']?[\w$#]+/(?=[^\s/]+@\S)""", _is_given),
    ("sqlplus rman expdp impdp sqlldr dgmgrl disql", r"""\s(?:userid=)?["']?[\w$#]+/(?=[^\s/]+(?:\s|$))""", _is_given),
    ("db2", rf"(?i)\suser +{_ARGUMENT}using +", _is_given),
    ("rabbitmqctl", rf"\s(?:add_user|change_password|authenticate_user) +{_ARGUMENT}", _is_given),
    ("htpasswd", rf"\A +(?=(?:-\w+ +)*-\w*b)(?:-\w*C +\d+ +|-\w+ +)+(?:{_ARGUMENT}){{1,2}}(?=\S+\s*$|\S+ >)", _is_given),
    ("mosquitto_passwd", rf"\s-b +{_OPTIONS}(?:{_ARGUMENT}){{2}}", _is_given),
    ("wpa_passphrase", rf"\A +{_ARGUMENT}", is_password),
    ("net", rf"(?i)\A +user +{_ARGUMENT}|\A +use\b.*?\s/user:\S+ +|\A +use +(?:\w: +)?\\\\\S+ +", is_password),
    ("mc mcli", rf"\s(?:alias set|config host add) +(?:{_ARGUMENT}){{3}}|\suser add +(?:{_ARGUMENT}){{2}}", _is_given),
    ("convertto-securestring", r"(?i)\A +(?:-(?:string|asplaintext|force) +)*", _is_given),
    ("az", r"\ssecret set\b.*?\s--value +", _is_given),
    ("gh", rf"\A +secret set\b.*?{_option('-b', '--body')}", _is_given),
    ("vault bao", rf"\s(?:login|unseal) +{_OPTIONS}", is_generated),
    ("grafana-cli grafana", r"\sreset-admin-password +", _is_given),
    ("nuget dotnet choco", _option("-k", "(?i:setapikey)"), is_generated),
    ("cargo ngrok wandb snyk cloudflared", r"\s(?:login|auth|install) +", is_generated),
    ("doctl codecov coveralls influx", _option("-t"), is_generated),
    ("consul", r"\s-encrypt[ =]", is_generated),
    ("oathtool", r"\s(?!-)", is_generated),
    ("x11vnc vncpasswd", _option("-storepasswd", "-passwd"), _is_given),
    ("rclone", r"\sobscure +", _is_given),
    ("mkpasswd", rf"\A +(?:-m \S+ +|-\S+ +)*", is_lettered_password),
    ("ansible-vault", r"\sencrypt_string +(?:--\S+ \S+ +)*", is_lettered_password),
    # Typed at a server's prompt, or in its configuration.
    ("auth", r"\A +(?:\w+ +)?(?=\S+\s*$)", looks.is_unmistakable),
    ("auth-pass", rf"\A +{_ARGUMENT}", is_password),
    ("setuser acl user", r"\s>(?=\w)(?<=on >)|(?<=\*) >(?=\w)", is_lettered_password),
    ("snmp-server rocommunity rwcommunity com2sec", r"\A +(?:community +)?|\s(?:sha|md5|aes(?: \d+)?|des) +", is_lettered_password),
    ("createuser", r"\s(?:SHA|MD5|AES|DES)\S* +", is_password),
    ("tacacs-server radius-server isakmp", r"\skey +(?:[067] +)?", is_lettered_password),
    ("enable username", r"\ssecret +(?:\d +)?", is_lettered_password),
    ("stats basicauth basic_auth addauth", rf"\A +(?:(?:auth|digest) +)?{_USER}:", is_password),
    ("send sendline sendln", r"""\A[ (]+(?:-- )?["'](?=[^\s"']+["'])""", looks.is_unmistakable),
    ("identified", r"\A(?: WITH \S+)? BY\s+(?:PASSWORD )?(?!RANDOM )", is_literal),
    ("user grant", r"(?i)\sidentified(?: with \S+)? by\s+(?=['\"]|\S+\d)", is_literal),
    ("password", r"(?i)\A(?: | for [^\s=]+ ?= ?(?:password\()?)(?=')(?!'[^']* [^']*')", is_literal),
)
_READS_A_SECRET = (
    r"\s*(?:sudo (?:-\w+ )*-S\b|.{0,120}?(?:stdin|with-token|passphrase-fd|data-file=-)|(?:sudo )?(?:kinit|passwd|smbpasswd|vncpasswd"
    r"|cryptsetup|openconnect)\b|.{0,60}?(?:secret (?:create|put|set)|login\b))"
)
_ECHO = r"""\b(?:echo|printf) +(?:-\w+ +)?(?:["']%s(?:\\n)?["'] +)?"""


def find(text: Text) -> Iterator[Span]:
    for command in text.words & _by_command().keys():
        for start, end in _uses(text, command):
            line = text.raw[start:end].replace("\\\n", "  ").replace("\\\r\n", "   ")
            for lead, is_secret in _by_command()[command]:
                for found in compiled(lead).finditer(line):
                    if (value := _value(text, start + found.end(), found[0])) and is_secret(value):
                        yield value.span
    if not text.words.isdisjoint(("echo", "printf", "chpasswd")) or "<<<" in text.raw:
        yield from _piped(text)
    if not text.words.isdisjoint(("-p", "-w", "-u", "--user")):
        yield from _of_any_command(text)


@cache
def _by_command() -> dict[str, list[tuple[str, Test]]]:
    table: dict[str, list[tuple[str, Test]]] = {}
    for commands, lead, is_secret in _SECRETS:
        for command in commands.split():
            table.setdefault(command, []).append((lead, is_secret))
    return table


def _uses(text: Text, command: str) -> Iterator[Span]:
    """The arguments of each use of a command, which end where the next use begins."""
    uses, position = [], 0
    while (start := text.lowered.find(command, position)) >= 0:
        position = start + len(command)
        is_whole = not holds(r"[\w-]", text.lowered[max(start - 1, 0) : start])
        if is_whole and (name := text.at(position, r"(?:\.exe)?(?=[\s(])")):
            uses.append((start, name.end()))
    for (_start, end), (limit, _end) in zip(uses, [*uses[1:], (len(text.raw), 0)], strict=False):
        if arguments := compiled(_COMMAND).match(text.raw, end, min(limit, end + _LONGEST)):
            yield arguments.span()


def _value(text: Text, start: int, lead: str) -> Value | None:
    if not (value := value_at(text.raw, start)):
        return None
    # Oracle's user/password@database
    if lead.endswith("/") and not value.quote and (database := compiled(r"@[A-Za-z/(][\w.:/()=-]*$|@\d+\.\S+$").search(value.text)):
        return value.part(0, database.start())
    return value


def _piped(text: Text) -> Iterator[Span]:
    for echo in compiled(_ECHO).finditer(text.raw):
        value = value_at(text.raw, echo.end())
        if not value or not (sink := text.at(value.after, r" *(?:\||>>?)([^\n;&]*)")):
            continue
        target = text.raw[sink.start(1) : sink.end(1)]
        if "chpasswd" in target or (":" in value.text and holds(r"passwd|base64", target)):
            password = value.part(value.text.find(":") + 1)
            if is_literal(password) if "chpasswd" in target else is_lettered_password(password):
                yield password.span
        elif compiled(_READS_A_SECRET).match(target) and "|" in sink[0][:3]:
            if _is_given(value) and " " not in value.text:
                yield value.span
        elif holds(r"(?i)pass|secret|token|key\b|^ ?base64 *$", target) and "=" not in value.text.rstrip("="):
            if looks.is_unmistakable(value) or ("base64" not in target and is_lettered_password(value)):
                yield value.span
    for string in compiled(r"(?:(chpasswd)|sudo -S|stdin|kinit|with-token)[^\n<]{0,100}<<< *").finditer(text.raw):
        if value := value_at(text.raw, string.end()):
            value = value.part(value.text.find(":") + 1) if string[1] else value
            if _is_given(value):
                yield value.span


def _of_any_command(text: Text) -> Iterator[Span]:
    """Most programs that take `-u` for a user take `-p` for the password."""
    for option in compiled(r"\s-[pPw] +|\s(?:-u|--user)[ =][\"']?[\w.@-]{1,60}:").finditer(text.raw):
        value = value_at(text.raw, option.end())
        has_user = option[0].endswith(":") or holds(r"\s(?:-u|-l|--user\w*)[ =]", text.around(option.start(), 120))
        if value and has_user and looks.is_unmistakable(value):
            yield value.span
