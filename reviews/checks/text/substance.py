"""Finds what in a text a colleague could use."""

from language.chatter import is_chatter
from language.phrases import Text, one_of, phrases
from language.quantities import find_quantities
from language.versions import find_versions

_TOOL = one_of("""
    kubectl | systemctl | journalctl | etcdctl | redis-cli | psql | mysqldump | pg_dump | tiup | helm | terraform
    docker | git | npm | pip | curl | ssh | sudo | rsync | grep
""")
_SPECIFIC = phrases(
    r"`[^`\n]{2,80}`",
    r"(?:ports?|listen(?:s|ing)? on|端口号?|监听)(?: is| ?[是为在:=])? ?:?\d{2,5}|\d{2,5} ?端口",
    r"https?://[!-~]{3,80}|\d{1,3}(?:\.\d{1,3}){3}(?::\d{2,5})?|[a-z][a-z0-9.-]{1,60}:\d{4,5}",
    r"(?<![\w/])(?:~|\.{1,2})?/[a-z_.][\w.-]{0,60}(?:/[\w.-]{1,60}){0,8}",
    r"[\w-]{1,60}\.(?:ya?ml|toml|json|conf|cnf|ini|env|sh|py|sql|log)",
    r"(?:ora|err|cve|tns)-\d{3,6}|(?:error|errno|sqlstate|http|exit code|status|错误码?|报错|状态码) ?:? ?\d{2,6}",
    r"[a-z][\w.-]{1,60}=[\w./:-]{1,40}|[a-z][a-z0-9]{0,30}(?:_[a-z0-9]{1,30}){1,8}|(?<![\w-])--[a-z][a-z-]{1,40}",
    rf"{_TOOL} (?!(?:is|was|and|or|to|for|has|can)\b)-{{0,2}}[a-z][\w-]{{0,30}}",
    r"(?:show|explain) (?:full |engine |global )?(?:processlist|innodb|status|variables|analyze)",
    r"(?:analyze|alter) table",
    r"crashloopbackoff|oomkilled|imagepullbackoff|econn[a-z]{4,8}|enospc|sig(?:term|kill|segv|hup)",
    r"(?:size|limit|timeout|threshold|retries|大小|上限|阈值)(?: is| of| to| ?[是为=:]| ?设[为成])? ?\d+",
)


def find_specific(text: str) -> str:
    """Something concrete: a port, setting, command, path, error code, version or threshold."""
    if is_chatter(text):
        return ""
    read = Text(text)
    if words := read.first(_SPECIFIC):
        return words
    spans = [(version.start, version.end) for version in find_versions(read)]
    spans += [(quantity.start, quantity.end) for quantity in find_quantities(read) if quantity.is_measure]
    return read.words(*min(spans)) if spans else ""
