"""What lets an erasure find copies without reading all that their owner has."""

import hashlib
from uuid import UUID

from django.db import models

from governance.models import Agent, Member, Record, TenantModel
from memory.remarks import RemarkSources


class Erasure(Record):
    """Erased memories whose words a job is still looking for. It is deleted as that ends, within moments."""

    owner = models.ForeignKey(Member, models.CASCADE, related_name="+", db_index=False)
    agent = models.ForeignKey(Agent, models.CASCADE, null=True, related_name="+", db_index=False)
    partition = models.TextField()
    words = models.TextField(help_text="Encrypted JSON: a list of `Erased`.")


class RemarkLink(TenantModel):
    """A memory's `said` has a remark from this session, event or memory. A trigger on memories keeps these."""

    pk = models.CompositePrimaryKey("workspace", "whence", "memory_id")
    whence = models.UUIDField(help_text="The MD5 of “event:ID” and the like, only so that all have one length.")
    memory_id = models.UUIDField()

    @classmethod
    def memories_with(cls, whence: RemarkSources) -> set[UUID]:
        names = (f"{whence.key}:{value}".encode() for value in whence.values)
        digests = [UUID(hashlib.md5(name, usedforsecurity=False).hexdigest()) for name in names]
        return set(cls.objects.filter(whence__in=digests).values_list("memory_id", flat=True))
