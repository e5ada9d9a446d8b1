import django.db.models.deletion
from django.db import migrations, models

import governance.constraints
import governance.models.base


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("governance", "0001_initial"),
        ("memory", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="Labels",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "workspace",
                    governance.models.base.WorkspaceKey(
                        db_constraint=False,
                        db_index=False,
                        editable=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="governance.workspace",
                    ),
                ),
                (
                    "memory",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="memory.memory",
                    ),
                ),
                ("user_id", models.TextField(default="")),
                ("agent_id", models.TextField(default="")),
                ("app_id", models.TextField(default="")),
                ("run_id", models.TextField(default="")),
                ("metadata", models.JSONField(default=dict)),
            ],
            options={
                "verbose_name_plural": "labels",
                "indexes": [models.Index(fields=["workspace", "user_id"], name="labels_by_user")],
                "constraints": [
                    models.UniqueConstraint(fields=("workspace", "memory"), name="labels_once"),
                    governance.constraints.RowPolicy(
                        command="all",
                        name="gateways_labels_sealed",
                        using="workspace_id = nullif(current_setting('app.workspace', true), '')::uuid",
                    ),
                    models.UniqueConstraint(fields=("workspace", "id"), name="gateways_labels_identity"),
                    governance.constraints.SameWorkspace(
                        column="memory_id", name="gateways_labels_memory_key", target="memory_memory"
                    ),
                ],
            },
        ),
    ]
