"""The notes that an agent keeps in files of its own."""

from django.db import models

from governance.models import TenantModel
from memory.models.memories import Memory


class AgentNote(TenantModel):
    """A note that is in one of an agent's files now, and the memory that stands for it."""

    memory = models.ForeignKey(Memory, models.CASCADE, related_name="notes")
    key = models.CharField(max_length=64, help_text="A digest of the agent, the file, and the client's id for it.")
    file = models.TextField()
    text = models.TextField(help_text="As the file has it. The owner may have made the memory say something else.")
    project = models.TextField(help_text="Where the agent reads the file. Empty outside any project.")
    is_global = models.BooleanField(help_text="The agent reads the file in every project.")

    class Meta:
        indexes = [models.Index(name="notes_by_key", fields=["workspace", "key"])]
