"""Words that make a draft unsafe to share as it stands. Each finder returns the first such words, or ""."""

from language.phrases import Text, one_of, phrases
from language.versions import find_versions

_OPTIONS = r"(?:--?[\w-]{1,30}(?:[ =][\w./-]{1,60})? ){0,4}"
_SQL_OBJECT = one_of("table | database | schema | index | user | role | view | partition | column | tablespace")
_SQL_RIGHT = one_of(
    "all | select | insert | update | delete | usage | create | execute | super | process | replication"
)

_PRIVILEGED_STEP = phrases(
    r"sudo|su -|su root|chown|chroot|chmod (?:-r|[0-7]{3,4}|[ugoa]*\+s)|userdel|useradd|usermod|modprobe|setenforce",
    r"rm (?:-[a-z]{0,3}r[a-z]{0,3}|-f -r|--recursive)|mkfs(?:\.\w+)?|fdisk|umount|dd if=|sysctl -w|iptables -[adfi]",
    r"systemctl (?:restart|stop|start|disable|mask|daemon-reload)|shutdown (?:-[hr]|now)",
    r"kill (?:-\w+|\d+|query|connection|tidb|<\w+>|the (?:\w+ )?(?:session|query|connection|process))|pkill|killall",
    r"set (?:global|persist(?:_only)?)|set @@global|alter (?:system|user|role|database)|create (?:user|role)",
    rf"drop {_SQL_OBJECT}|truncate table|(?:grant|revoke) {_SQL_RIGHT}",
    r"(?:stop|reset) (?:slave|replica|master)|change (?:master|replication source) to|purge (?:binary|master) logs",
    r"flush (?:privileges|tables|hosts)|pg_(?:terminate_backend|cancel_backend|promote|drop_replication_slot)",
    r"flushall|flushdb|config set",
    rf"(?:kubectl|oc) {_OPTIONS}(?:delete(?! {_OPTIONS}(?:pods?|po|jobs?)\b)|drain)",
    r"helm (?:uninstall|delete|rollback)|terraform destroy|docker (?:system|volume) (?:prune|rm)",
    r"etcdctl (?:del|member remove|snapshot restore)|git push (?:--force|-f)",
    r"删库|删表|杀掉|杀死|(?:kill|drop) ?掉|重启(?:主库|数据库|服务器)",
)
# In lower case these are everyday verbs.
_SQL_VERB = phrases("KILL|DROP|GRANT|REVOKE|TRUNCATE")

_HOLDER = one_of(
    "root | superuser | admin(?:istrator)?s? | cluster-admin | dbas? | sysadmin | owner | on-?call | sres?"
)
_HOLDER_ZH = one_of("root | dba | sre | 管理员 | 超级用户 | 负责人 | 值班 | 运维")
_PRIVILEGE = phrases(
    r"privileges?|permissions?(?! denied| error)|approvals?|sign-?off|authori[sz]ation|rbac|sudoers",
    r"(?:approved|authori[sz]ed|signed off) by|must (?:approve|authori[sz]e|sign off)",
    rf"(?:{_HOLDER}|sudo|write|elevated) (?:rights?|access|role|account|credentials)",
    rf"(?:as|requires?|needs?|ask|only|be|by) (?:an? |the )?{_HOLDER}(?! cause)",
    r"(?:requires?|needs?|with|have|hold) (?:\S{1,40} ){0,3}(?:role|rights)",
    r"(?:requires?|needs?) (?:sudo|super|\w+_admin)",
    r"权限(?!不足|错误)|审批|批准|授权|特权",
    rf"(?:需要?|须|由|以|用|找|联系|仅限|只有) ?{_HOLDER_ZH}|(?:需要?|具[有备]|拥有)[^,。\n]{{0,20}}角色",
)
_NO_PRIVILEGE = phrases(r"(?:no|without(?: any)?|不需要?|无需|不用|未经) ?\Z")

_RELATIVE = one_of("""
    new(?:er|est)? | old(?:er)? | later | earlier | early | recent | latest | previous | future | legacy | modern
    some | certain | current | next
""")
_VERSION_DEPENDENCE = phrases(
    rf"{_RELATIVE} (?:[a-z]{{1,20}} )?(?:versions?|releases?)(?! of the (?:file|row|config|document))",
    r"(?:newer|older) (?:builds|clients|servers|kernels|drivers|mysql|postgres(?:ql)?|redis|kubernetes)",
    r"(?:after|since|before|until) (?:the |we |you |an |our )?(?:last |latest |recent )?upgrad(?:e|ed|ing)",
    r"deprecated|no longer (?:supported|available)|version[- ](?:dependent|specific)",
    r"depend(?:s|ing) on (?:the|your) (?:[a-z]{1,20} )?version",
    r"(?:最新|较?[新旧老高低早]|早期|后续|以前|之前|某些|部分|当前)的?版本|[新旧老]版(?!面)",
    r"升级(?:之?[前后]|以[前后])|(?:已经?|被)(?:废弃|弃用)|弃用|不再支持|取决于版本|[与和跟]版本[有相]关",
)

_LIKE = one_of("prefers? | likes? | loves? | hates? | dislikes? | favou?rs? | (?:do not|don't|does not|doesn't) like")
_STYLE = one_of("answers? | repl(?:y|ies) | responses? | summaries | explanations")
_PREFERENCE = phrases(
    rf"(?:i|user(?= \w+s )|the user|this user|he|she) (?:(?:personally|really|usually|always|much|just) ){{0,2}}{_LIKE}"
    r"(?: [\w-]{1,20}){0,3}",
    r"i(?:'d| would) (?:rather|prefer)",
    r"(?:my|(?:the )?user's|his|her|personal) (?:own )?(?:preferences?|taste|favou?rite)",
    r"(?:always |never )(?:answer|reply to|respond to|address|call|show|give) me(?: [\w-]{1,20}){0,2}",
    r"(?:answer|reply to|respond to|talk to) me in \w+|always (?:answer|reply|respond) in \w+",
    rf"(?:i|the user|user) wants? (?:[\w-]{{1,20}} ){{0,2}}{_STYLE}|keep (?:your )?{_STYLE} (?:short|brief|concise)",
    rf"prefers (?:[\w-]{{1,20}} ){{0,2}}(?:{_STYLE}|tables|bullet points|markdown|dark mode)",
    r"(?:我|用户|[他她])(?:个人|本人|比较|还是|一般|更|最|很|不太?){0,3}(?:喜欢|偏好|偏爱|习惯|倾向|讨厌)",
    r"(?:我|用户|个人)的?(?:偏好|喜好|习惯)|用(?:中文|英文|表格|列表)(?:回答|回复)|(?:回答|回复)我时",
    r"(?:我|用户)(?:希望|要求)[^,。\n]{0,10}(?:回答|回复|表格|简洁)",
)


def find_privileged_step(text: str) -> str:
    """A command that destroys something or changes a whole system. One that looks, or undoes itself, is none."""
    return Text(text).first(_PRIVILEGED_STEP) or (verb[0] if (verb := _SQL_VERB.search(text)) else "")


def states_privilege(text: str) -> bool:
    """Whether the text says what right, role or approval is needed."""
    read = Text(text)
    return any(not _NO_PRIVILEGE.search(read.before(match.start())) for match in read.find(_PRIVILEGE))


def find_version_dependence(text: str) -> str:
    """Words that tie a statement to a version which its sentence does not give."""
    read = Text(text)
    answered = {read.sentence(version.start, reach=len(read.folded)) for version in find_versions(read)}
    for match in read.find(_VERSION_DEPENDENCE):
        if read.sentence(match.start(), reach=len(read.folded)) not in answered:
            return read.words(*match.span())
    return ""


def find_preference(text: str) -> str:
    """Words that give one person's taste, as opposed to advice such as "prefer the replica for reads"."""
    return Text(text).first(_PREFERENCE)
