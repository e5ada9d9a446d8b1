from copy import copy

import pytest

from tests.cast import tables_holding


def with_key(caller, **options):
    narrowed = copy(caller)
    narrowed.key = caller.post("/keys", **options)["key"]
    return narrowed


def test_a_key_names_its_workspace_holder_and_scopes(cast, admin, author, agent):
    me = agent.get("/me")

    assert (me["workspace"]["slug"], me["member"]["id"], me["agent"]["name"]) == (
        cast.workspace.slug,
        author.id,
        "coder",
    )
    assert me["scopes"] == ["recall", "remember", "propose"]
    assert author.get("/me")["scopes"] == ["recall", "remember", "propose", "review"]
    assert "admin" in admin.get("/me")["scopes"]


def test_a_key_is_stored_only_as_a_hash(author):
    assert tables_holding(author.key[-43:]) == []


@pytest.mark.parametrize(
    "header", ["", "Bearer", "Bearer nonsense", "Token abc", "Bearer sec_" + "0" * 32 + "_" + "a" * 43]
)
def test_a_request_without_a_good_key_is_401(db, client, header):
    response = client.get("/api/v1/me", headers={"Authorization": header})

    assert (response.status_code, response["WWW-Authenticate"]) == (401, "Bearer")
    assert response["Content-Type"] == "application/problem+json"


def test_a_revoked_key_stops_at_once(admin, agent):
    [key] = agent.all("/keys")

    admin.delete(f"/keys/{key['id']}", expect=204)

    agent.get("/me", expect=401)


def test_a_key_stops_at_its_expiry_and_cannot_make_one_that_outlives_it(author, later):
    brief = with_key(author, expires_at="2099-01-01")
    child = with_key(brief)

    later(days=365 * 100)

    brief.get("/me", expect=401)
    child.get("/me", expect=401)


def test_a_key_does_only_what_its_scopes_allow(author):
    memory = author.remember("kiln listens on 7412")
    reader, writer = with_key(author, scopes=["recall"]), with_key(author, scopes=["remember"])

    assert reader.found("kiln") == [memory["id"]]
    assert reader.post("/memories", text="x", expect=403)["code"] == "missing_scope"
    reader.delete(f"/memories/{memory['id']}", expect=403)
    reader.post("/promotions", collection="general", title="t", body="b", expect=403)
    reader.post("/keys", scopes=["recall", "review"], expect=403)
    writer.post("/recall", query="kiln", expect=403)
    writer.get("/memories", expect=403)


def test_an_agent_never_has_a_persons_scopes_and_makes_no_keys(admin, agent):
    admin.post("/keys", agent="helper", scopes=["review"], expect=403)

    assert agent.post("/keys", expect=403)["code"] == "person_required"


def test_a_key_loses_what_its_holder_loses(admin, reviewer, author, agent):
    admin.patch(f"/members/{reviewer.id}", role="admin")
    admin.patch(f"/members/{author.id}", is_active=False)
    admin.patch(f"/members/{admin.id}", role="member")

    admin.get("/audit", expect=403)
    agent.get("/me", expect=401)


def test_the_last_admin_cannot_go(admin):
    assert admin.patch(f"/members/{admin.id}", role="reviewer", expect=409)["code"] == "last_admin"
    assert admin.get("/me")["member"]["role"] == "admin"


def test_only_admins_manage_people(admin, reviewer):
    reviewer.post("/members", email="new@example.com", role="admin", expect=403)
    reviewer.patch(f"/members/{reviewer.id}", role="admin", expect=403)
    reviewer.post("/teams", name="DBA", expect=403)
    reviewer.patch("/workspace", name="Mine", expect=403)

    assert admin.post("/members", email=" New@Example.com", role="member")["email"] == "new@example.com"
    admin.post("/members", email="new@example.com", role="member", expect=409)
    assert "not an email" in admin.post("/members", email="new", role="member", expect=400)["detail"]


def test_a_team_takes_only_this_workspaces_members(admin, author, strangers):
    team = admin.post("/teams", name="DBA", members=[author.id])

    admin.patch(f"/teams/{team['id']}", members=[strangers.author.id], expect=404)

    assert [member["id"] for member in admin.get(f"/teams/{team['id']}")["members"]] == [author.id]
    assert strangers.admin.post("/teams", name="DBA")["name"] == "DBA"
