"""Every form of the rule in knowledge/models/rights.py, and all that asks it, against one plain statement of it."""

from itertools import product
from random import Random
from uuid import uuid4

import pytest
from guardian.shortcuts import assign_perm

from governance import grants
from governance.actions.members import create_team
from governance.actors import Actor
from governance.models import Member, Right, Role, User, Via
from governance.tenancy import workspace_scope
from knowledge import explain_access
from knowledge.actions.collections import grant
from knowledge.models import Collection, Entry
from recall.pack.scope import ScopeFilter, search_scope
from tests.knowledge.test_access import give

LADDER = [None, "view", "propose", "review", "manage"]
BY_ROLE = {"admin": "manage", "reviewer": "review", "member": "propose"}


def expected(member, is_restricted, granted):
    held = [None if is_restricted else BY_ROLE[member.role], *granted]
    return max(held, key=LADDER.index) if member.is_active else None


def strongest(rights):
    """It also requires that whoever holds a right holds those below it."""
    held = list(rights)
    assert held == LADDER[1 : len(held) + 1]
    return held[-1] if held else None


@pytest.fixture
def every_case(cast, admin):
    """A member for each role and pair of grants on a collection, and an entry for each pair of grants on an entry.

    A pair is the right that a member holds by their own grant, and the one by a team's. Either may be none.
    """
    model = Entry.objects.get(pk=cast.publish("Snapshot first."))
    collection, pairs = model.collection, list(product([None, *Right], repeat=2))
    members = {
        Member.objects.create(user=User.objects.create(email=f"{uuid4()}@example.com"), role=role): pair
        for role, pair in product(Role, pairs)
    }
    for right in Right:
        give(collection, [member for member, (own, _teams) in members.items() if own == right], right)
        in_team = [member for member, (_own, teams) in members.items() if teams == right]
        team = create_team(actor=admin.actor, name=right, members=in_team)
        grant(actor=admin.actor, target=collection, grantee=team, right=right)
    everyone, entries = create_team(actor=admin.actor, name="everyone", members=members), {}
    for own, teams in pairs:
        entry = Entry.objects.create(collection=collection, owner=model.owner, current=model.current)
        entries[entry] = own, teams
        if own:
            give(entry, members, own)
        grant(actor=admin.actor, target=entry, grantee=everyone, right=teams)
    return collection, members, entries


@pytest.mark.parametrize(("is_restricted", "is_active"), [(True, True), (False, True), (False, False)])
def test_every_form_of_the_rule_gives_the_same_answer(admin, every_case, is_restricted, is_active):
    collection, members, entries = every_case
    targets = {collection: ()} | entries
    assert len(members) * len(entries) == 3 * 5**4
    collection.is_restricted = is_restricted
    collection.save()
    Member.objects.filter(pk__in=[each.pk for each in members]).update(is_active=is_active)
    holders = {
        (target, right): set(Member.objects.filter(target.holders_of(right)).values_list("pk", flat=True))
        for target, right in product(targets, Right)
    }

    for member, on_collection in members.items():
        member.is_active = is_active
        listed = {
            right: {
                pk
                for model in (Collection, Entry)
                for pk in model.objects.where(member, right).values_list("pk", flat=True)
            }
            for right in Right
        }
        searchable = search_scope(Actor.of(member, via=Via.CONSOLE), ScopeFilter()).searchable
        readable = []
        for explained in explain_access.explain([member], list(targets)):
            target = explained.target
            answers = {
                explained.right,
                strongest(right for right in Right if target.allows(member, right)),
                strongest(right for right in Right if target.pk in listed[right]),
                strongest(right for right in Right if member.pk in holders[target, right]),
            }
            assert answers == {expected(member, is_restricted, on_collection + targets[target])}
            readable += [target] if explained.right else []
            ways = zip(
                product(["collection", "entry"], ["grant", "team"]), on_collection + targets[target], strict=False
            )
            assert {(each.on, each.through, each.right) for each in explained.granted} == {
                (*way, right) for way, right in ways if right
            }
        assert (collection.pk in searchable.corpora) == (collection in readable)
        assert len(searchable.documents) == (0 if collection in readable else len(readable))
        for target in [collection, *Random(member.role + str(on_collection)).sample(list(entries), 1)]:
            by_django = strongest(
                right for right in Right if member.user.has_perm(grants.codename(right, target), target)
            )
            assert by_django == expected(member, is_restricted, on_collection + targets[target])


def test_the_preview_of_restricting_a_collection_names_all_whose_right_it_changes(admin, every_case):
    collection, members, _entries = every_case
    changes = {
        (each, expected(each, False, granted), expected(each, True, granted)) for each, granted in members.items()
    }

    affected = set(explain_access.relying_on_role(admin.actor, collection)) & set(members)

    assert set(explain_access.changes_if_toggled(affected, collection)) == {
        each for each in changes if each[1] != each[2]
    }


def test_has_perm_goes_by_the_workspace_of_the_object(cast, strangers, admin):
    user, ours = admin.member.user, Collection.objects.get()
    with workspace_scope(strangers.workspace.pk):
        theirs = Collection.objects.get()

    assert user.has_perms(["manage_collection", "knowledge.view_collection"], ours)
    assert not user.has_perm("knowledge.view_collection", theirs)
    assert not user.has_perm("knowledge.view_collection")
    assert not user.has_perm("knowledge.view_entry", ours)
    assert not user.has_perm("governance.view_member", admin.member)


def test_a_grant_made_by_guardians_own_shortcut_counts_until_its_holder_is_suspended(cast, vault, admin, colleague):
    user, entry = colleague.member.user, Entry.objects.get(pk=vault)
    assert not user.has_perm("view_entry", entry)

    assign_perm("knowledge.view_entry", user, entry)

    assert user.has_perm("view_entry", entry)
    colleague.get(f"/knowledge/{vault}")
    admin.patch(f"/members/{colleague.id}", is_active=False)
    assert not user.has_perm("view_entry", entry)
