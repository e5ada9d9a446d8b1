import json

from seconded_client import Client
from seconded_client.cli.commands import audit
from tests.seconded.running import free_port


def test_a_redirect_is_not_followed(caller, canned):
    canned.answer("/me", "", 307, Location=f"{canned.url}/elsewhere")

    assert "redirects to" in caller.error("whoami", exits=4)
    assert len(canned.requests) == 1


def test_a_server_that_is_down_or_is_not_seconded_gets_one_line(caller, canned):
    canned.answer("/me", "<h1>Bad gateway</h1>", 502)
    nowhere = caller.given(SECONDED_URL=f"http://127.0.0.1:{free_port()}")

    assert "502" in caller.error("whoami", exits=4)
    assert "cannot be reached" in nowhere.error("whoami", exits=4)


def test_a_problem_is_one_harmless_line_and_leaves_the_json_output_empty(caller, canned):
    canned.answer("/me", {"code": "forbidden", "detail": "No.\nReally\x1b[2J"}, 403)

    result = caller("whoami", "--json", exits=1)

    assert (result.stdout, result.stderr) == ("", "Error: No. Really\\u001b[2J\n")


def test_control_characters_are_spelled_out_and_json_keeps_its_meaning(caller, canned):
    pack = {"text": "a\x1b]0;title\x07\rb\x9b\u202e\U000e0041\n锁", "corrections": [], "notices": ["Keywords only."]}
    canned.answer("/recall", pack)

    plain, as_json = caller("recall", "locks"), caller("recall", "locks", "--json")

    assert plain.stdout == "a\\u001b]0;title\\u0007\\rb\\u009b\\u202e\\udb40\\udc41\n锁\n"
    assert plain.stderr == "Keywords only.\n"
    assert as_json.stdout.strip().isprintable()
    assert json.loads(as_json.stdout) == pack


def test_a_list_follows_next_on_its_own_server(caller, canned):
    canned.answer("/agents", {"results": [{"id": "a"}], "next": "http://127.0.0.1:1/api/v1/agents?cursor=two"})
    canned.answer("/agents?cursor=two", {"results": [{"id": "b"}], "next": None})

    assert caller.json("agent", "list") == {"results": [{"id": "a"}, {"id": "b"}], "next": None}


def test_a_whole_url_cannot_take_the_key_elsewhere(caller, canned):
    canned.answer("/http://127.0.0.1:1/me", {"stayed": True})

    with Client(caller.url, caller.key) as client:
        assert client.get("http://127.0.0.1:1/me") == {"stayed": True}


def test_secrets_are_masked_before_they_leave(caller, canned):
    canned.answer("/memories", {})
    canned.answer("/recall", {"corrections": [], "notices": []})
    leak = "mysql -uroot -pHunter2x9"

    caller("remember", leak, "--quote", leak, "--evidence", leak, "--context", "password=Hunter2x9", "--json")
    caller("recall", leak, "--json")

    assert [request.body.count("[secret]") for request in canned.requests] == [4, 1]
    assert "Hunter2x9" not in str(canned.requests)


def test_an_ambiguous_prefix_changes_nothing(caller, canned):
    canned.answer("/memories?limit=500&text=false", {"results": [{"id": "ab1"}, {"id": "ab2"}], "next": None})

    assert "More than one memory" in caller.error("memory", "keep", "ab")
    assert "No memory" in caller.error("memory", "keep", "")
    assert {request.method for request in canned.requests} == {"GET"}


def test_a_broken_audit_chain_fails(caller, canned):
    canned.answer("/status", {"revisions": {"overall": 9}})
    canned.answer("/audit/verify", {"intact": False, "records": 9, "head": "", "broken_at": 4})

    assert "broken at record 4" in caller.error("audit", "verify")
    assert caller.json("audit", "verify", exits=1)["intact"] is False


def test_a_long_audit_log_is_verified_by_a_job_or_else_without_one(admin, monkeypatch):
    monkeypatch.setattr(audit, "LONG_LOG", 0)
    assert admin.json("audit", "verify")["intact"] is True
    assert [job["status"] for job in admin.rows("job", "list", "--kind", "verify_audit")] == ["done"]

    monkeypatch.setattr(audit, "PATIENCE", 0)
    assert admin.json("audit", "verify")["intact"] is True


def test_a_job_that_fails_or_that_no_worker_takes_is_a_failure(caller, canned):
    job = {"id": "1", "status": "queued", "result": None}
    canned.answer("/sweeps", job, 202)
    canned.answer("/jobs/1", job)
    assert "seconded job show 1" in caller.error("sweep", "run", "--wait", 1, exits=5)

    canned.answer("/jobs/1", job | {"status": "failed", "error": "Out of space."})
    assert "Out of space." in caller.error("sweep", "run")


def test_failed_drafting_says_how_to_resume(caller, canned):
    canned.answer("/promotions", {"id": "1", "status": "failed", "revision": 1, "body": ""}, 201)

    assert "seconded promotion retry 1" in caller.error("promotion", "create", "--body", "Text.")
