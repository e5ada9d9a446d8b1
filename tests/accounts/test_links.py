from django.test import Client

from governance.models import User, Workspace
from seconded.commands.admin_actions import one_time_link
from seconded.commands.welcome import welcome
from tests.accounts.steps import NEW_PASSWORD, is_in, signed_in

SET_UP = {
    "name": "Database team",
    "slug": "db-team",
    "time_zone": "Asia/Shanghai",
    "language": "en",
    "email": "First@Example.com",
    "password": "a long enough phrase",
}


def test_a_link_signs_in_once_and_a_preview_does_not_spend_it(cast, author, client):
    link = one_time_link(author.member.user)

    assert Client().get(link).status_code == 200
    assert client.post(link, follow=True).redirect_chain[-1][0].startswith(cast.page(""))
    assert Client().post(link).status_code == 404


def test_a_link_expires(author, client, later):
    link = one_time_link(author.member.user)
    later(hours=25)

    assert "expired" in client.post(link).content.decode()


def test_nobody_has_a_password_until_they_set_one(cast, author, client):
    user = author.member.user
    assert not user.has_usable_password()
    client.post(one_time_link(user))

    client.post("/password", NEW_PASSWORD)

    assert is_in(signed_in(f" {user.email.upper()} ", NEW_PASSWORD["password1"]), cast)
    assert not is_in(signed_in(user.email, "wrong"), cast)


def test_a_link_spares_the_old_password_only_for_a_while(user, client, later):
    client.post(one_time_link(user))
    assert "oldpassword" not in client.get("/password").context["form"].fields

    later(minutes=31)

    assert "oldpassword" in client.post("/password", NEW_PASSWORD).context["form"].errors


def test_the_set_up_link_makes_the_first_admin_once(db, client):
    link, spare = one_time_link(None), one_time_link(None)

    refused = client.post(link, SET_UP | {"slug": "Not A Slug"})
    landed = client.post(link, SET_UP, follow=True)

    assert "Database team" in refused.content.decode()
    assert landed.redirect_chain[-1][0].startswith("/w/db-team/")
    assert User.objects.get(email="first@example.com").check_password(SET_UP["password"])
    assert Client().post(spare, SET_UP | {"slug": "second"}).status_code == 404
    assert not Workspace.objects.filter(slug="second").exists()
    assert "set-up" not in " ".join(welcome(demo=False))


def test_a_sign_in_link_cannot_set_up_nor_the_other_way_round(author, client):
    assert client.post(one_time_link(author.member.user).replace("sign-in", "set-up"), SET_UP).status_code == 404
    assert client.post(one_time_link(None).replace("set-up", "sign-in")).status_code == 404


def test_a_suspended_member_is_out_of_the_console(cast, admin, author):
    browser = author.browser()

    admin.patch(f"/members/{author.id}", is_active=False)

    assert browser.get(cast.page("memories")).status_code == 404
