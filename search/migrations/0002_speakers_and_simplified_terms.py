import json
from collections import Counter
from uuid import UUID

from django.apps.registry import Apps
from django.db import migrations, models
from django.db.backends.base.schema import BaseDatabaseSchemaEditor
from django.db.backends.utils import CursorWrapper

from language.folding import simplified

# Each Chinese character is a term of its own, so these show which passages have to change.
CHARACTERS = """
    select distinct term from search_passage, jsonb_object_keys(terms) term
    where workspace_id = %s and length(term) = 1 and octet_length(term) > 1
"""
PASSAGES = """
    select id, corpus_id, terms::text from search_passage
    where workspace_id = %s and id > %s and terms ?| %s order by id limit 1000
"""
REPOST = [
    "delete from search_posting where workspace_id = %(workspace)s and corpus_id = %(corpus)s",
    "delete from search_frequency where workspace_id = %(workspace)s and corpus_id = %(corpus)s",
    """
    insert into search_posting (workspace_id, corpus_id, term, passage_id, count, length)
    select workspace_id, corpus_id, t.key, id, t.value::int, length from search_passage, jsonb_each_text(terms) t
    where workspace_id = %(workspace)s and corpus_id = %(corpus)s and not is_retired
    """,
    """
    insert into search_frequency (workspace_id, corpus_id, term, passages)
    select workspace_id, corpus_id, term, count(*) from search_posting
    where workspace_id = %(workspace)s and corpus_id = %(corpus)s group by 1, 2, 3
    """,
]


def simplify_terms(_apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    """Row-level security shows one workspace at a time."""
    with schema_editor.connection.cursor() as cursor:
        cursor.execute("select id from governance_workspace")
        for (workspace,) in cursor.fetchall():
            cursor.execute("select set_config('app.workspace', %s, true)", [str(workspace)])
            for corpus in simplify_passages(cursor, workspace):
                for statement in REPOST:
                    cursor.execute(statement, {"workspace": workspace, "corpus": corpus})
            cursor.execute("set constraints all immediate")
        cursor.execute("select set_config('app.workspace', '', true)")


def simplify_passages(cursor: CursorWrapper, workspace: UUID) -> set[int]:
    """Returns the corpora in which any changed."""
    cursor.execute(CHARACTERS, [workspace])
    traditional = [term for (term,) in cursor.fetchall() if simplified(term) != term]
    corpora, last = set(), 0
    while traditional:
        cursor.execute(PASSAGES, [workspace, last, traditional])
        if not (rows := cursor.fetchall()):
            break
        for pk, corpus, terms in rows:
            counts = Counter()
            for term, count in json.loads(terms).items():
                counts[simplified(term)] += count
            cursor.execute("update search_passage set terms = %s where id = %s", [json.dumps(counts), pk])
            corpora.add(corpus)
        last = rows[-1][0]
    return corpora


class Migration(migrations.Migration):
    dependencies = [("search", "0001_initial")]

    operations = [
        migrations.AddIndex(
            model_name="passage",
            index=models.Index(
                condition=models.Q(("speaker", ""), _negated=True),
                fields=["workspace", "corpus", "speaker"],
                name="passages_by_speaker",
            ),
        ),
        migrations.RunPython(simplify_terms, migrations.RunPython.noop),
    ]
