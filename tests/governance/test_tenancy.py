"""A workspace is sealed, by the ORM alone and by Postgres alone."""

import pytest
from django.apps import apps
from django.db import DatabaseError, IntegrityError, connection, transaction
from django.db.models import QuerySet

from governance.models import Agent, Member, Team, TenantModel, Workspace, memberships_of
from governance.models.base import TenantManager
from governance.tenancy import ScopeError, person_scope, workspace_scope
from memory.models import Memory
from tests.cast import Caller, Cast, Role, SystemActor, add_member

OUR_APPS = {
    "governance",
    "search",
    "memory",
    "knowledge",
    "recall",
    "reviews",
    "imports",
    "gateways",
    "accounts",
    "assistant",
}
OUR_MODELS = [model for model in apps.get_models(include_auto_created=True) if model._meta.app_label in OUR_APPS]
TENANT_TABLES = {model._meta.db_table for model in OUR_MODELS if issubclass(model, TenantModel)}


def rows(sql, *values):
    with connection.cursor() as cursor:
        cursor.execute(sql, values)
        return cursor.fetchall()


def test_every_model_is_a_tenant_model_but_the_instances_own():
    others = {model.__name__ for model in OUR_MODELS if not issubclass(model, TenantModel)}

    assert others == {"Workspace", "User", "SignInLink", "LoginAnswer", "DatabaseCopy", "EmbeddingModel"}


def test_the_tests_run_under_a_role_that_row_level_security_binds(db):
    assert rows("select rolsuper, rolbypassrls from pg_roles where rolname = current_user") == [(False, False)]


def test_every_tenant_table_has_forced_row_level_security(db):
    sealed = rows("select relname from pg_class where relrowsecurity and relforcerowsecurity")

    assert {name for [name] in sealed} == TENANT_TABLES | {"governance_workspace"}


def test_every_key_between_tenant_tables_includes_the_workspace(db):
    keys = rows(
        """select conrelid::regclass::text, pg_get_constraintdef(oid) from pg_constraint
        where contype = 'f' and confrelid::regclass::text = any(%s)""",
        list(TENANT_TABLES),
    )

    assert len(keys) > 40
    assert [key for key in keys if not key[1].startswith("FOREIGN KEY (workspace_id, ")] == []


def test_every_unique_index_includes_the_workspace_or_is_on_a_generated_id(db):
    unique = rows(
        "select indexdef from pg_indexes where tablename = any(%s) and indexdef ~ 'UNIQUE'", list(TENANT_TABLES)
    )
    columns = {definition.split("USING btree (")[1].split(")")[0].split(",")[0] for [definition] in unique}

    assert columns == {"workspace_id", "id", "group_id"}


@pytest.mark.parametrize("model", [m for m in OUR_MODELS if issubclass(m, TenantModel)], ids=lambda m: m.__name__)
def test_a_query_with_no_workspace_raises(db, model):
    for manager in (model.objects, model._base_manager):
        with pytest.raises(ScopeError):
            manager.count()


@pytest.mark.guards("1.saving")
def test_a_row_cannot_be_saved_with_no_workspace_or_into_another(db):
    ours, theirs = Cast.assemble(), Cast.assemble()

    with pytest.raises(ScopeError), transaction.atomic():
        Agent(owner=ours.author.member, name="stray").save()
    with pytest.raises(ScopeError), workspace_scope(ours.workspace.pk):
        theirs.author.member.save()


@pytest.mark.guards("1.orm")
def test_the_orm_alone_seals_a_workspace(cast, strangers):
    strangers.agent.remember("theirs")
    cast.agent.remember("ours")
    connection.check_constraints()
    with connection.cursor() as cursor:
        cursor.execute("alter table memory_memory disable row level security")

    assert len(rows("select 1 from memory_memory")) >= 2
    assert [memory.text for memory in Memory.objects.all()] == ["ours"]


@pytest.mark.guards("1.row-security")
def test_postgres_alone_seals_a_workspace(cast, strangers, monkeypatch):
    strangers.publish("Their secret rota is on the wiki.")
    theirs = strangers.agent.remember("theirs")
    monkeypatch.setattr(TenantManager, "get_queryset", lambda self: self._queryset_class(self.model))

    for table in TENANT_TABLES:
        assert rows(f"select 1 from {table} where workspace_id <> %s", cast.workspace.pk) == []
    assert list(Workspace.objects.all()) == [cast.workspace]
    assert cast.admin.all("/knowledge") == []
    assert len(cast.admin.all("/members")) == 4
    assert Memory.objects.filter(pk=theirs["id"]).update(text="overwritten") == 0


def test_postgres_refuses_a_row_for_another_workspace(cast, strangers):
    with pytest.raises(DatabaseError, match="row-level security"), transaction.atomic():
        rows("update governance_agent set workspace_id = %s returning id", strangers.workspace.pk)


@pytest.mark.guards("1.foreign-keys")
def test_postgres_refuses_a_key_into_another_workspace(cast, strangers):
    with pytest.raises(IntegrityError), transaction.atomic():  # noqa: PT012
        Agent.objects.create(owner_id=strangers.author.member.pk, name="spy")
        connection.check_constraints()


@pytest.mark.guards("1.connection")
def test_a_connection_forgets_its_workspace_when_the_block_ends(committed):
    committed.agent.remember("ours")

    assert rows("select count(*) from memory_memory") == [(0,)]


def test_leaving_an_inner_workspace_returns_to_the_outer(cast, strangers):
    with workspace_scope(strangers.workspace.pk):
        pass
    with pytest.raises(ZeroDivisionError), workspace_scope(strangers.workspace.pk):
        raise ZeroDivisionError

    assert set(rows("select workspace_id from governance_member")) == {(cast.workspace.pk,)}


def test_a_person_lists_their_own_memberships_and_nothing_else(cast, strangers):
    user = cast.author.member.user
    add_member(actor=SystemActor.operator(strangers.workspace), email=user.email, role=Role.REVIEWER)

    assert [each.workspace for each in memberships_of(user)] == [cast.workspace, strangers.workspace]
    with person_scope(user.pk):
        assert QuerySet(Member).count() == 2
        assert QuerySet(Member).update(role=Role.ADMIN) == 0
        assert QuerySet(Agent).count() == QuerySet(Team).count() == 0


def test_one_person_in_two_workspaces_keeps_two_sets_of_memories(cast, strangers):
    operator = SystemActor.operator(strangers.workspace)
    there = Caller(add_member(actor=operator, email=cast.author.member.user.email, role=Role.ADMIN))
    memory = cast.author.remember("marker-plum-71")

    assert there.all("/memories") == there.found("marker-plum-71") == []
    assert there.browser().get(strangers.page(f"memories/{memory['id']}")).status_code == 404


def test_a_key_opens_only_the_workspace_that_it_was_made_in(cast, strangers):
    cast.admin.key = cast.admin.key.replace(cast.workspace.pk.hex, strangers.workspace.pk.hex)

    assert cast.admin.get("/me", expect=401)["code"] == "bad_key"


def test_the_console_hides_other_workspaces(cast, strangers):
    assert strangers.admin.browser().get(cast.page("knowledge")).status_code == 404
