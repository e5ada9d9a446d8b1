from django.db import migrations, models

# Row-level security shows one workspace at a time.
KEEP_COMMENTS = """
do $$
declare workspace uuid;
begin
    for workspace in select id from governance_workspace loop
        perform set_config('app.workspace', workspace::text, true);
        insert into reviews_comment (id, workspace_id, promotion_id, member_id, kind, revision, text, quoted, created_at)
        select gen_random_uuid(), s.workspace_id, p.id, s.member_id, 'signed', r.number, s.comment, '', s.created_at
        from reviews_signoff s
        join reviews_revision r on r.id = s.revision_id
        join reviews_promotion p on p.id = r.promotion_id
        where s.workspace_id = workspace and s.comment <> '' and p.current_id <> r.id;
        set constraints all immediate;
    end loop;
    perform set_config('app.workspace', '', true);
end $$
"""


class Migration(migrations.Migration):
    dependencies = [
        ("reviews", "0003_check_open_promotions_again"),
    ]

    operations = [
        migrations.AlterField(
            model_name="comment",
            name="kind",
            field=models.CharField(
                choices=[
                    ("comment", "commented"),
                    ("submitted", "submitted it"),
                    ("signed", "signed it, and that sign-off no longer stands"),
                    ("struck", "struck a statement"),
                    ("changes_requested", "asked for changes"),
                    ("rejected", "rejected it"),
                    ("withdrawn", "withdrew it"),
                    ("superseded", "closed it, because a newer version was published"),
                    ("out_of_service", "closed it, because its entry was taken out of service"),
                    ("source_erased", "removed what came from an erased memory"),
                    ("restored", "opened it, because a restored snapshot had the entry like this"),
                    ("signed_elsewhere", "imported it. The file names these sign-offs, which count for nothing here"),
                ],
                max_length=32,
            ),
        ),
        migrations.RunSQL([KEEP_COMMENTS], migrations.RunSQL.noop),
    ]
