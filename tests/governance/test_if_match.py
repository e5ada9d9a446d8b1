"""`If-Match`, on every route that takes a PATCH."""

import pytest
from drf_spectacular.generators import SchemaGenerator

from governance.models import Role
from tests.cast import at_once, join
from tests.promises.classes import CALLS
from tests.promises.furnished import furnished_workspace, rolled_back

PATCHES = [call for call in CALLS if (call.door, call.method) == ("rest", "PATCH")]


def tag_of(caller, path, **headers):
    return caller.send("GET", path, headers=headers)["ETag"]


def patch_if(caller, path, tag, **body):
    return caller.send("PATCH", path, body, {"If-Match": tag})


@pytest.fixture(scope="class")
def furnished(django_db_setup, django_db_blocker):
    with django_db_blocker.unblock(), furnished_workspace() as furnished:
        yield furnished


class TestEveryRoute:
    @pytest.mark.parametrize("call", PATCHES, ids=lambda call: call.target)
    def test_a_change_is_made_against_the_tag_that_was_read_and_no_other(self, furnished, call, later):
        caller, ids = furnished.callers[call.rightful_caller], furnished.ids_for(call.rightful_caller)
        path, body = call.path(ids).removeprefix("/api/v1"), call.data(ids)
        with rolled_back():
            read = tag_of(caller, path)
            later(days=2)
            assert tag_of(caller, path, **{"Accept-Language": "zh-CN"}) == read

            refused = patch_if(caller, path, '"another"', **body)
            assert (refused.status_code, refused.json()["code"]) == (412, "precondition_failed")
            assert tag_of(caller, path) == read

            assert read != patch_if(caller, path, read, **body)["ETag"] == tag_of(caller, path)
            assert patch_if(caller, path, read, **body).status_code == 412


def test_the_schema_says_so_for_each(db):
    paths = SchemaGenerator().get_schema(public=True)["paths"]

    for methods in (each for each in paths.values() if "patch" in each):
        assert "If-Match" in [each["name"] for each in methods["patch"]["parameters"]]
        assert "412" in methods["patch"]["responses"]
        assert all("ETag" in methods[method]["responses"]["200"]["headers"] for method in ("get", "patch"))


@pytest.mark.parametrize(
    ("header", "status"),
    [("*", 200), ('"old", {tag}', 200), ('W/"old",{tag}', 200), ("W/{tag}", 412), ("", 412), ("unquoted", 412)],
)
def test_lists_stars_and_weak_tags(admin, header, status):
    header = header.format(tag=tag_of(admin, "/workspace"))

    assert patch_if(admin, "/workspace", header, name="Pottery").status_code == status
    assert (admin.get("/workspace")["name"] == "Pottery") == (status == 200)


def test_who_may_not_is_told_that_and_not_whether_it_has_changed(author, colleague):
    memory = author.remember("Glaze dries overnight.")

    assert patch_if(author, "/workspace", '"old"', name="Mine").status_code == 403
    assert patch_if(colleague, f"/memories/{memory['id']}", "*", kind="fact").status_code == 404


def test_being_recalled_is_no_edit_and_each_field_that_can_be_set_is(author, agent):
    path = f"/memories/{agent.remember('Glaze dries overnight.')['id']}"
    tags = [tag_of(author, path)]
    assert agent.found("glaze")
    assert tag_of(author, path) == tags[0]

    for change in [
        *({"text": "Glaze dries in a day."}, {"tags": ["kiln"]}, {"context": {"env": "test", "a": "b"}}),
        *({"expires_at": "2999-01-31"}, {"confidence": 1}, {"open": True}, {"pinned": True}, {"evidence": ["log"]}),
    ]:
        tags.append(patch_if(author, path, tags[-1], **change)["ETag"])
        assert tags[-1] == tag_of(author, path)
    assert len(set(tags)) == len(tags)


def test_a_sign_off_is_no_edit_and_a_stale_revision_is_still_409(author, reviewer, submitted):
    path = f"/promotions/{submitted['id']}"
    tag = tag_of(author, path)
    reviewer.do("sign-off", submitted)

    assert patch_if(author, path, tag, revision=1, title="Backups").status_code == 200
    assert author.patch(path, revision=1, title="Copies", expect=409)["code"] == "stale_revision"


def test_of_changes_that_arrive_together_with_one_tag_one_is_made(committed):
    admins = [join(committed.workspace, f"admin{number}", Role.ADMIN) for number in range(4)]
    tag = tag_of(committed.admin, "/workspace")

    answers = at_once(*(lambda each=each: patch_if(each, "/workspace", tag, name=each.id) for each in admins))

    assert sorted(each.status_code for each in answers) == [200, 412, 412, 412]
