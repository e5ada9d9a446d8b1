import django.contrib.postgres.fields
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("reviews", "0004_signers_comments"),
    ]

    operations = [
        migrations.AddField(
            model_name="revision",
            name="ask_first",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="revision",
            name="triggers",
            field=django.contrib.postgres.fields.ArrayField(base_field=models.TextField(), default=list, size=None),
        ),
    ]
