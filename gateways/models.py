from django.db import models

from governance.models import TenantModel
from memory.models import Memory


class Labels(TenantModel):
    """What a mem0 program said about a memory. They sort its own memories, and give no right to any."""

    NAMES = ("user_id", "agent_id", "app_id", "run_id")

    memory = models.ForeignKey(Memory, models.CASCADE, related_name="+", db_index=False)
    user_id = models.TextField(default="")
    agent_id = models.TextField(default="")
    app_id = models.TextField(default="")
    run_id = models.TextField(default="")
    metadata = models.JSONField(default=dict)

    class Meta:
        verbose_name_plural = "labels"
        constraints = [models.UniqueConstraint(name="labels_once", fields=["workspace", "memory"])]
        indexes = [models.Index(name="labels_by_user", fields=["workspace", "user_id"])]
