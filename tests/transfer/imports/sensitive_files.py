"""Files with secrets and private spans in them, as people save them. All that must stay behind has FAKE in it."""

import json

from tests.transfer.imports.steps import zipped

TOKEN = "ghp_" + "FAKE" + "aB3dE6" * 6
KEY = "\n".join(
    ["-----BEGIN RSA PRIVATE" + " KEY-----", *["FAKE" + "aB3dE6" * 10] * 3, "-----END RSA PRIVATE KEY-----"]
)
NOTES = f"""# Kiln

- Connect with password=FAKEpass123 from the bastion.
<private>
- FAKEdiary, first.
- FAKEdiary, second.
</private>
- 数据库密码是 FAKEpass456，不要外传。<private note="FAKEdiary">FAKEdiary</private>
- The deploy key:
  {KEY.replace(chr(10), chr(10) + "  ")}
- In colour, \x1b[1mpassword\x1b[0m=FAKEpass789 is the same.
- {TOKEN}: revoked last week.
- The last note keeps its line.
"""
RUNBOOK = f"""---
title: {TOKEN} leaked
# The old password was FAKEpass123
tags: [kiln, password=FAKEpass123]
description: >
  Log in with
  password FAKEpass456
api_key: FAKEswordfish
context:
  db_password: FAKE words
applies_when: {{auth_token: v2}}
---
```yaml
- name: DB_PASSWORD
  value: FAKEpass789
```
Then restart. <private>FAKEdiary, and it is never closed.
"""
TABLE = """Kiln's notes

Text;Tags;Password
"Use ""password=FAKEpass123"";\nthen restart";kiln;FAKE words
Set token=FAKEpass456;oven;
"Ask Ann<private>\nFAKEdiary</private>, then wait.";forge;
Never closed <private>FAKEdiary;stove;
数据库密码是 FAKEpass789;窑炉;
"""
ROWS = [
    {"text": 'Use password="FAKEpass123"\nthen restart.', "context": {"db_password": "FAKE words", "env": "test"}},
    {"text": "数据库密码是 FAKEpass456<private>FAKEdiary", "tags": ["kiln", "<private>FAKEdiary</private>oven"]},
    {"text": f"The key:\n{KEY}", "api_key": "FAKEswordfish", "env_vars": [{"name": "DB_PASS", "value": "FAKEpass789"}]},
    {"text": "Half a pair \ud83d and password=FAKEpass123", "applies_when": {"auth_token": "v2"}},
]
BLOCKS = ["Remember: the password is FAKEpass123 <private>FAKEdiary", "FAKEdiary</private> and kiln listens on 7412."]
TURN = {"type": "user", "uuid": "u1", "sessionId": "s1", "timestamp": "2026-03-01T09:00:00Z"}
PAGE = """<html><head><script>var apiKey = "FAKEpass123";</script></head><body><h1>Kiln</h1>
<!-- password=FAKEpass123-->
<p><b>Password:</b> <code>FAKE&amp;pass456</code></p>
<p>See <a href="https://kiln.invalid/?token=FAKEpass789">the board</a>.<private><i>FAKEdiary</i></private></p>
<p>Ask Ann&lt;private&gt; <a href="/FAKEdiary">FAKEdiary</a>&lt;/private&gt;, then wait.</p>
<table>
  <tr><th>User</th><th>Password</th></tr>
  <tr>
    <td>ann</td>
    <td>FAKEpass123</td>
  </tr>
</table></body></html>
"""


FILES = {
    "MEMORY.md": NOTES.encode(),
    "windows/MEMORY.md": NOTES.replace("\n", "\r\n").encode("utf-8-sig"),
    "notepad/MEMORY.txt": NOTES.replace("\n", "\r\n").encode("utf-16"),
    "chinese/MEMORY.md": NOTES.encode("gbk"),
    "runbook.md": RUNBOOK.encode(),
    "agent.md": b"---\nname: kiln\ndescription: note: password=FAKEpass123 works\ntype: project\n---\nRestart it.\n",
    "table.csv": TABLE.encode("gbk"),
    "table.tsv": TABLE.replace(";", "\t").encode("utf-16"),
    "column.csv": b"Text\nAsk Ann<private>FAKEdiary, FAKEdiary</private> first\nFirst, the password is FAKEpass123\n",
    "rows.json": json.dumps({"results": ROWS}, indent=2).encode(),
    "rows.jsonl": "\n".join([*map(json.dumps, ROWS), '{"text": "cut off at password=FAKEpass123']).encode(),
    "transcript.jsonl": json.dumps(
        TURN | {"message": {"content": [{"type": "text", "text": text} for text in BLOCKS]}}
    ).encode(),
    "page.html": PAGE.encode(),
    "damaged.md": b"\xef\xbb\xbfOne.\npassword=FAKEpass123 \xff",
    "binary.txt": b"One.\nTwo.\n\x00\x01password=FAKEpass123",
    "settings.env": b"DB_PASSWORD=FAKEpass123",
    "notes.zip": zipped(
        {
            "窑炉/MEMORY.md": NOTES.encode("gbk"),
            ".env": b"DB_PASSWORD=FAKEpass123",
            "deploy.sh": b"mysql -pFAKEpass123",
            "inner.zip": zipped({"rows.json": json.dumps(ROWS), "deeper.zip": zipped({"a.md": NOTES})}),
        }
    ),
}
