from django.db import migrations

# Row-level security shows one workspace at a time.
CHECK_AGAIN = """
do $$
declare workspace uuid;
begin
    for workspace in select id from governance_workspace loop
        perform set_config('app.workspace', workspace::text, true);
        update reviews_promotion set model_check = 'pending' where decided_at is null;
        update reviews_doubt d set is_own_answer = true from reviews_promotion p
        where p.id = d.promotion_id and p.decided_at is null and p.re_review = '' and d.blocking and (
            d.resolved_by_id = p.proposer_id
            or d.resolved_by_id in (select author_id from reviews_revision where promotion_id = p.id)
        );
    end loop;
    perform set_config('app.workspace', '', true);
end $$
"""


class Migration(migrations.Migration):
    dependencies = [("reviews", "0002_words_answers_and_rivals")]

    operations = [migrations.RunSQL([CHECK_AGAIN], migrations.RunSQL.noop)]
