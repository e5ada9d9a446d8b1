"""The table of routes, and what each class of route promises to each kind of caller."""

import json
from dataclasses import dataclass
from pathlib import Path
from string import Template

import yaml

from tests.promises.furnished import PERSONAL, PRIVATE, RESTRICTED, SECRET, SHARED

OK = "a success"
ANY = "an answer"  # Whatever the page makes of the request, short of a 500 or of asking who is there.
IDLE = "a success that does nothing"

# The stranger is another workspace's admin, who works there and names our ids. The owner is a plain member who manages
# the restricted collection, and the agent is theirs. The member and the admin hold no grant.
CALLERS = ("anonymous", "revoked", "stranger", "member", "admin", "agent", "owner")
# fmt: off
CLASSES = {
    #                                       anon  revoked stranger member admin agent owner
    "anyone":                              (ANY,  ANY,    ANY,     ANY,   ANY,  ANY,  ANY),
    "signed in":                           (401,  ANY,    ANY,     ANY,   ANY,  401,  ANY),
    "members":                             (401,  401,    OK,      OK,    OK,   OK,   OK),
    "people":                              (401,  401,    OK,      OK,    OK,   403,  OK),
    "agents":                              (401,  401,    403,     403,   403,  OK,   403),
    "people, skipping what is not theirs": (401,  401,    IDLE,    IDLE,  IDLE, 403,  OK),
    "admins":                              (401,  401,    OK,      403,   OK,   403,  403),
    "the workspace":                       (401,  401,    404,     OK,    OK,   OK,   OK),
    "its people":                          (401,  401,    404,     OK,    OK,   404,  OK),
    "its admins":                          (401,  401,    404,     403,   OK,   403,  403),
    "its admins, unseen by agents":        (401,  401,    404,     403,   OK,   404,  403),
    "its admins, unseen by others":        (401,  401,    404,     404,   OK,   404,  404),
    "its admins, seen by the owner":       (401,  401,    404,     404,   OK,   404,  403),
    "owner and admins":                    (401,  401,    404,     404,   OK,   OK,   OK),
    "owner and admins, in person":         (401,  401,    404,     404,   OK,   403,  OK),
    "owner and admins, unseen by agents":  (401,  401,    404,     404,   OK,   404,  OK),
    "owner, in person, seen by admins":    (401,  401,    404,     404,   403,  403,  OK),
    "owner":                               (401,  401,    404,     404,   404,  OK,   OK),
    "owner, in person":                    (401,  401,    404,     404,   404,  403,  OK),
    "owner, unseen by agents":             (401,  401,    404,     404,   404,  404,  OK),
    "the agent":                           (401,  401,    404,     404,   404,  OK,   403),
    "nobody":                              (401,  401,    404,     404,   404,  404,  404),
}
# fmt: on
READERS = {
    SECRET: set(),
    PERSONAL: {"owner"},
    PRIVATE: {"owner", "agent"},
    RESTRICTED: {"owner", "agent"},
    SHARED: {"owner", "agent", "member", "admin"},
}
PREFIXES = {
    "rest": "/api/v1",
    "console": "/w/$own_workspace",
    "entrance": "",
    "mem0": "/compat/mem0",
    "dify": "/compat/dify",
    "mcp": "",
}
IN_A_BROWSER = ("console", "entrance")


@dataclass(frozen=True)
class Call:
    door: str
    kind: str
    method: str
    target: str  # An address, or the name of a tool.
    body: dict

    def __str__(self):
        return f"{self.method} {PREFIXES[self.door]}{self.target}"

    def path(self, ids):
        return "/mcp" if self.door == "mcp" else Template(PREFIXES[self.door] + self.target).substitute(ids)

    def data(self, ids):
        return json.loads(Template(json.dumps(self.body)).substitute(ids))

    @property
    def rightful_caller(self):
        return next((each for each in ("owner", "admin", "agent") if self.promise_to(each) in (OK, ANY)), "owner")

    def promise_to(self, caller):
        promised = CLASSES[self.kind][CALLERS.index(caller)]
        if self.door == "console":
            # A key opens no page. What stands for a revoked one there is the session of a suspended admin.
            return {"agent": 401, "revoked": 404}.get(caller, promised)
        return 403 if (self.door, promised) == ("dify", 401) else promised  # As Dify's protocol has it.


CALLS = [
    Call(door, kind, method, line.split()[-1], body or {})
    for door, kinds in yaml.safe_load(Path(__file__).with_name("routes.yaml").read_text()).items()
    for kind, lines in kinds.items()
    for line, body in lines.items()
    for method in line.split()[:-1]
]
