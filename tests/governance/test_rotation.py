from datetime import datetime, timedelta

from tests.governance.test_members import with_key


def only_key(caller):
    [key] = [key for key in caller.all("/keys") if caller.key.endswith(key["hint"])]
    return key


def test_a_rotated_key_has_the_same_holder_scopes_and_length_of_life(author, later):
    old = author.post("/keys", agent="reader", scopes=["recall"], expires_at="2099-01-01")
    later(days=10)

    new = author.post(f"/keys/{old['id']}/rotate", expect=201)

    longer = datetime.fromisoformat(new["expires_at"]) - datetime.fromisoformat(old["expires_at"])
    assert (new["agent"], new["scopes"], round(longer / timedelta(days=1))) == (old["agent"], ["recall"], 10)
    assert author.get(f"/keys/{old['id']}")["revoked_at"]
    assert author.post(f"/keys/{old['id']}/rotate", expect=409)["code"] == "revoked"


def test_the_old_key_lasts_through_the_overlap(author, agent, later):
    path = f"/keys/{only_key(agent)['id']}/rotate"
    author.post(path, overlap_hours=2)

    assert author.post(path, overlap_hours=2, expect=409)["code"] == "rotated"
    later(hours=1)
    agent.get("/me")
    later(hours=1)
    agent.get("/me", expect=401)


def test_rotating_gives_nobody_a_key_that_they_could_not_have_made(admin, author, agent):
    path = f"/keys/{only_key(author)['id']}/rotate"

    admin.post(path, expect=403)
    agent.post(f"/keys/{only_key(agent)['id']}/rotate", expect=403)
    with_key(author, scopes=["recall"]).post(path, expect=403)

    author.get("/me")


def test_a_stopped_agent_has_no_key_and_gets_its_memories_back_with_a_new_one(author, agent, colleague):
    memory, second = agent.remember("kiln listens on 7412"), with_key(author, agent="coder")
    path = f"/agents/{agent.get('/me')['agent']['id']}/stop"
    colleague.post(path, expect=404)

    author.post(path)

    agent.get("/me", expect=401)
    second.get("/me", expect=401)
    assert with_key(author, agent="coder").found("kiln") == [memory["id"]]


def test_a_keys_last_use_is_noted_every_few_minutes(committed, later):
    def last_use():
        return next(key["last_used_at"] for key in committed.author.all("/keys") if key["agent"])

    assert last_use() is None
    committed.agent.get("/me")
    first = last_use()
    committed.agent.get("/me")
    assert last_use() == first

    later(minutes=6)
    committed.agent.get("/me")
    assert last_use() > first
