"""Places where a secret stands, and texts that only look so, with values that are made up at run time."""

import base64
import random
import re
import string
import uuid
from pathlib import Path

WORDS = ["kettle", "plover", "quartz", "wicket", "fennel", "gannet", "tundra", "bobbin"]
# A place that takes one kind must take these too.
ALSO = {"w": "wpgrh", "p": "pg"}


def cases(name):
    lines = (Path(__file__).parent / f"{name}.txt").read_text("utf-8").splitlines()
    return [line.replace("⏎", "\n") for line in lines if line and not line.startswith("# ")]


def made_up(kind, seed):
    draw = random.Random(f"{kind}{seed}")
    letters = string.ascii_letters + string.digits
    return {
        "w": f"{draw.choice(WORDS)}{draw.randrange(10, 9999)}",
        "p": f"{draw.choice(WORDS).title()}{draw.choice(['!', '@', '#', '_', ''])}{draw.randrange(10, 9999)}",
        "m": f"{draw.choice(WORDS).title()}{draw.choice('!@#')}{draw.randrange(10, 9999)}",
        "g": "".join(draw.choices(letters, k=2) + draw.choices(letters + "%^*!@#", k=12) + draw.choices(letters, k=2)),
        "r": "".join(draw.choices(letters, k=draw.choice([32, 40]))),
        "h": draw.randbytes(16).hex(),
        "u": str(uuid.UUID(bytes=draw.randbytes(16))),
        "b": base64.b64encode(draw.randbytes(32)).decode(),
        "d": str(draw.randrange(100_000, 999_999)),
    }[kind]


def filled(case, seed):
    return re.sub(r"§(\w)", lambda sign: made_up(sign[1], seed), case)


def secrets_for(case, seed):
    kind = re.search(r"§(\w)", case)[1]
    return [made_up(each, seed) for each in ALSO.get(kind, kind)]


def holding(case, secret):
    return re.sub(r"§\w", lambda _sign: secret, case)
