"""Where each well-known program takes a secret that no name points to."""

from seconded_client.masking.appearance import (
    is_filled_in,
    is_generated,
    is_lettered_password,
    is_literal,
    is_password,
    is_unmistakable,
)
from seconded_client.masking.text import is_all
from seconded_client.masking.values import Test, Value

_ARGUMENT = r"""(?:"[^"\n]*"|'[^'\n]*'|[^\s-]\S*) +"""
_OPTIONS = r"(?:-\S+ +)*"
_USER = r"""["']?[^\s:"']{0,128}+"""


def _option(*flags: str) -> str:
    return rf"\s(?:{'|'.join(flags)})(?:[ =] *+(?!-)|(?=[\"'])|(?<=\s-\w)(?![\s-]))"


def is_given(value: Value) -> bool:
    """After an option that takes only a secret. A manual would have PASSWORD there, and a container its ports."""
    is_something_else = is_all(r"[A-Z_]+|[\d.:]*\d:\d+(?:/\w+)?|\d{1,3}|[a-z]{1,3}|--?[A-Za-z-]+", value.text)
    return is_literal(value) and not is_something_else


# The commands, what leads to the secret in them, and what the secret must look like there.
SECRETS: tuple[tuple[str, str, Test], ...] = (
    (
        "mysql mysqldump mysqladmin mysqlimport mysqlcheck mysqlshow mysqlbinlog mysqlpump mysqlslap mysqlsh mycli "
        "mariadb mariadb-dump mariadb-admin mariabackup xtrabackup innobackupex obclient 7z 7za 7zz rar unrar",
        r"\s-p(?=\S)(?!(?:rint0?|ath|erm|rune|ort|assword)\b)",
        is_given,
    ),
    ("mysql mysqldump mysqladmin mariadb", r"\s-p +", is_unmistakable),
    ("mysqladmin mariadb-admin", r"\spassword +", is_password),
    ("sshpass", rf"\A +{_OPTIONS}-p *", is_given),
    (
        "mongo mongosh mongodump mongorestore mongoexport mongoimport mongostat mongotop mongofiles",
        _option("-p"),
        is_given,
    ),
    (
        "docker podman buildah nerdctl skopeo oras helm oc az cf argocd crane",
        rf"\slogin\b.*?{_option('-p')}",
        is_given,
    ),
    (
        "cqlsh cypher-shell beeline mydumper myloader dumpling rabbitmqadmin psexec rdesktop influx "
        "nebula-console ncftp ncftpput ncftpget taos",
        _option("-p"),
        is_lettered_password,
    ),
    (
        "sqlcmd bcp osql isql tsql mssql-cli ipmitool mosquitto_pub mosquitto_sub mqttx zip unzip zipcloak",
        _option("-P"),
        is_given,
    ),
    ("redis-cli valkey-cli keydb-cli redis-benchmark", _option("-a", "--pass", "(?i:auth(?: default)?)"), is_given),
    (
        "ldapsearch ldapadd ldapmodify ldapdelete ldappasswd ldapwhoami ldapcompare ldapmodrdn dsconf",
        _option("-w"),
        is_given,
    ),
    ("ldappasswd slappasswd", _option("-s", "-a"), is_lettered_password),
    ("gsql ksql vsql", _option("-W", "-w"), is_lettered_password),
    (
        "snmpwalk snmpget snmpset snmpbulkwalk snmpbulkget snmpgetnext snmptable snmptrap",
        _option("-c", "-A", "-X"),
        is_password,
    ),
    ("plink pscp psftp putty", _option("-pw"), is_given),
    ("ssh-keygen", _option("-N", "-P"), is_given),
    ("useradd usermod", _option("-p"), is_password),
    ("security", rf"-(?:password|keychain)\b.*?{_option('-w', '-p')}|\simport\b.*?{_option('-P')}", is_password),
    ("openssl", r"""\s["']?pass:|\s-[kK] +|\s-hmac +""", is_given),
    ("openssl", r"\spasswd +(?:-salt \S+ +|-\S+ +)*", is_password),
    ("apksigner jarsigner", r"\spass:", is_given),
    (
        "signtool xfreerdp wfreerdp cmdkey schtasks certutil sqlpackage",
        r"(?i)\s(?:/(?:p|pass|rp)[: ]|-p )",
        is_lettered_password,
    ),
    ("curl", rf"\s(?:-[a-zA-Z]{{0,4}}[uU]|--(?:proxy-)?user)[ =]?{_USER}:", is_filled_in),
    ("curl", r"""\s(?:-u|--user)[ =]?["']?(?=[\w-]+:["']?(?:\s|$))""", is_generated),
    (
        "http https xh ab hey wrk siege etcdctl skopeo podman buildah ngrok jf",
        rf"\s(?:-[aA]|--[\w-]*(?:auth|user|creds))[ =]{_USER}:",
        is_password,
    ),
    ("smbclient rpcclient smbget smbcacls net winexe samba-tool", r"""\s(?:-U ?|--user[ =])["']?[^\s%]+%""", is_given),
    ("lftp", r"\s-u +[^\s,]+,", is_given),
    (
        "sqlplus rman expdp impdp exp imp sqlldr sql sqlcl dgmgrl disql conn connect",
        r"""[\s(](?:userid=)?["']?[\w$#]+/(?=[^\s/]+@\S)""",
        is_given,
    ),
    ("sqlplus rman expdp impdp sqlldr dgmgrl disql", r"""\s(?:userid=)?["']?[\w$#]+/(?=[^\s/]+(?:\s|$))""", is_given),
    ("db2", rf"(?i)\suser +{_ARGUMENT}using +", is_given),
    ("rabbitmqctl", rf"\s(?:add_user|change_password|authenticate_user) +{_ARGUMENT}", is_given),
    (
        "htpasswd",
        rf"\A +(?=(?:-\w+ +)*-\w*b)(?:-\w*C +\d+ +|-\w+ +)+(?:{_ARGUMENT}){{1,2}}(?=\S+\s*$|\S+ >)",
        is_given,
    ),
    ("mosquitto_passwd", rf"\s-b +{_OPTIONS}(?:{_ARGUMENT}){{2}}", is_given),
    ("wpa_passphrase", rf"\A +{_ARGUMENT}", is_password),
    ("net", rf"(?i)\A +user +{_ARGUMENT}|\A +use\b.*?\s/user:\S+ +|\A +use +(?:\w: +)?\\\\\S+ +", is_password),
    ("mc mcli", rf"\s(?:alias set|config host add) +(?:{_ARGUMENT}){{3}}|\suser add +(?:{_ARGUMENT}){{2}}", is_given),
    ("convertto-securestring", r"(?i)\A +(?:-(?:string|asplaintext|force) +)*(?!-)", is_given),
    ("aws", r"""\s--secret-string[ =](?!["']?\{)""", is_given),
    ("az", r"\ssecret set\b.*?\s--value +", is_given),
    ("poetry composer", rf"\shttp-basic\.\S+ +{_ARGUMENT}|-oauth\.\S+ +", is_password),
    ("gh", rf"\A +secret set\b.*?{_option('-b', '--body')}", is_given),
    ("vault bao", rf"\s(?:login|unseal) +{_OPTIONS}", is_generated),
    ("grafana-cli grafana", r"\sreset-admin-password +", is_given),
    ("nuget dotnet choco", _option("-k", "(?i:setapikey)"), is_generated),
    ("cargo ngrok wandb snyk cloudflared", r"\s(?:login|auth|install) +", is_generated),
    ("doctl codecov coveralls influx", _option("-t"), is_generated),
    ("consul", r"\s-encrypt[ =]", is_generated),
    ("oathtool", r"\s(?!-)", is_generated),
    ("x11vnc vncpasswd", _option("-storepasswd", "-passwd"), is_given),
    ("rclone", r"\sobscure +", is_given),
    ("mkpasswd", r"\A +(?:-m \S+ +|-\S+ +)*", is_lettered_password),
    ("ansible-vault", r"\sencrypt_string +(?:--\S+ \S+ +)*", is_lettered_password),
    # Typed at a server's prompt, or in its configuration.
    ("auth", r"\A +(?:\w+ +)?(?=\S+\s*$)", is_unmistakable),
    ("auth-pass", rf"\A +{_ARGUMENT}", is_password),
    ("setuser acl user", r"\s>(?=\w)(?<=on >)|(?<=\*) >(?=\w)", is_lettered_password),
    (
        "snmp-server rocommunity rwcommunity com2sec",
        r"\A +(?:community +)?|\s(?:sha|md5|aes(?: \d+)?|des) +",
        is_lettered_password,
    ),
    ("createuser", r"\s(?:SHA|MD5|AES|DES)\S* +", is_password),
    ("tacacs-server radius-server isakmp", r"\skey +(?:[067] +)?", is_lettered_password),
    ("message-digest-key authentication-key", r"\smd5 +(?:[07] +)?", is_password),
    ("enable username", r"\ssecret +(?:\d +)?", is_lettered_password),
    ("stats basicauth basic_auth addauth", rf"\A +(?:(?:auth|digest) +)?{_USER}:", is_password),
    ("send sendline sendln", r"""\A[ (]+(?:-- )?["'](?=[^\s"']+["'])""", is_unmistakable),
    ("identified", r"\A(?: WITH \S+)? BY\s+(?:PASSWORD )?(?!RANDOM )", is_literal),
    (
        "create alter grant",
        r"(?i)\A(?: user\b|.* on .* to ).*?\sidentified(?: with \S+)? by\s+(?=['\"]|\S+\d)",
        is_literal,
    ),
    ("password", r"(?i)\A(?: | for [^\s=]+ ?= ?(?:password\()?)(?=')(?!'[^']* [^']*')", is_literal),
)
