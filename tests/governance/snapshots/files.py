import json
from zipfile import ZipFile


def archives(store):
    return sorted(store.glob("*/*.zip"))


def contents(path):
    with ZipFile(path) as zipped:
        return {name: zipped.read(name) for name in zipped.namelist()}


def rows(path, table):
    return [json.loads(line) for line in contents(path)[f"{table}.jsonl"].splitlines()]


def rewritten(path, to, **members):
    with ZipFile(to, "w") as zipped:
        for name, data in (contents(path) | members).items():
            zipped.writestr(name, data)
    return to


def flipped(data, at):
    return data[:at] + bytes([data[at] ^ 1]) + data[at + 1 :]
