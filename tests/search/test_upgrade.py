from importlib import import_module
from types import SimpleNamespace

import pytest
from django.db import connection

from language import terms

migration = import_module("search.migrations.0002_speakers_and_simplified_terms")


@pytest.mark.usefixtures("no_embedder")
def test_traditional_chinese_that_was_indexed_as_it_stood_is_indexed_again(cast, agent, monkeypatch):
    with monkeypatch.context() as released:
        released.setattr(terms, "simplified", str)
        both = {agent.remember(text)["id"] for text in ("數據庫備份", "数据库备份在凌晨")}
    assert len(agent.found("数据库备份")) == 1

    migration.simplify_terms(None, SimpleNamespace(connection=connection))
    connection.cursor().execute("select set_config('app.workspace', %s, true)", [str(cast.workspace.pk)])

    assert set(agent.found("数据库备份")) == set(agent.found("數據庫備份")) == both
