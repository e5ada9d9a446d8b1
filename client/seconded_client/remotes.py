"""A project's name from its git remote: `acme/api`, which all its clones share, and no other `api` has."""

import re
from collections.abc import Sequence

# A hook has no time to start git, and configparser refuses much that git writes.
_REMOTE = r'(?mi)^[ \t]*\[remote "(.+)"\][^[]*?^[ \t]*url[ \t]*=[ \t]*"?([^"#;\r\n]+)'
_ADDRESS = r"(?:[\w+]+://(?:[^/]*@)?([^/:]+)[^/]*|(?:[^/]*@)?([^/:\\]{2,}):(?!//))([^?]*)"
# Some hosts put these in one kind of address and not in the other.
_ROUTING = {"", "_git", "v3", "scm"}


def chief_url(git_config: str) -> str:
    """A fork goes by the repository that it was forked from."""
    urls = dict(re.findall(_REMOTE, git_config))
    return str(urls.get("upstream") or urls.get("origin") or next(iter(urls.values()), "")).strip()


def name_on_host(url: str) -> str:
    """Empty for a local path. The host counts only where there is no owner, since SSH aliases give it many names."""
    if not (address := re.match(_ADDRESS, url)):
        return ""
    parts = [part for part in address[3].split("/") if part not in _ROUTING]
    return as_a_name([address[1] or address[2], *parts] if len(parts) < 2 else parts)


def as_a_name(parts: Sequence[str]) -> str:
    """One word, so that `project=NAME` is a condition."""
    words = (re.sub(r"[^\w.-]+", "-", part.removesuffix(".git")).strip(".-") for part in parts)
    return "/".join(filter(None, words)).lower()
