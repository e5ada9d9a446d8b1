"""The index. All of it is derived from memories and versions, and none of its ids is ever shown to a user."""

from django.db import models
from pgvector.django import HalfVectorField

from governance.models import TenantModel

# A passage of this kind gets no vector.
KEYWORDS_ONLY = "keywords"


class Corpus(TenantModel):
    """Documents that are read together: one audience's memories, or one collection's knowledge.

    Statistics are kept for each corpus, because workspace-wide ones would reveal colleagues' private terms.
    """

    key = models.UUIDField()
    passages = models.IntegerField(default=0)
    length = models.BigIntegerField(default=0, help_text="Terms in all its passages.")

    class Meta:
        constraints = [models.UniqueConstraint(name="one_corpus_per_key", fields=["workspace", "key"])]


class Passage(TenantModel):
    corpus = models.ForeignKey(Corpus, models.PROTECT, related_name="+", db_index=False)
    document = models.UUIDField()
    position = models.IntegerField()
    title = models.TextField()
    heading = models.TextField()
    text = models.TextField()
    terms = models.JSONField(help_text="Each term's count, which is also the list of its postings.")
    length = models.IntegerField(help_text="Terms in its text, so that a title or a tag never counts against it.")
    digest = models.UUIDField(help_text="Of the embedded text. Passages of one corpus that share it share a vector.")
    kind = models.TextField(default="", help_text="What sort of document it is from. A pack wants some of each.")
    speaker = models.TextField(default="")
    dated = models.DateField(null=True)
    thread = models.UUIDField(null=True, help_text="The conversation that it was part of.")
    turn = models.IntegerField(null=True, help_text="Its document's place in the thread.")
    is_retired = models.BooleanField(default=False, help_text="Out of searches, but still there to be compared with.")

    class Meta:
        constraints = [
            models.UniqueConstraint(name="one_passage_per_place", fields=["workspace", "document", "position"]),
        ]
        indexes = [
            models.Index(name="passages_by_digest", fields=["workspace", "corpus", "digest"]),
            models.Index(name="passages_by_date", fields=["workspace", "corpus", "dated"]),
            models.Index(
                name="passages_by_speaker", fields=["workspace", "corpus", "speaker"], condition=~models.Q(speaker="")
            ),
            models.Index(
                name="passages_by_turn", fields=["workspace", "thread", "turn"], condition=~models.Q(thread=None)
            ),
        ]

    @property
    def embedded_text(self) -> str:
        return "\n".join(filter(None, [self.speaker, self.title, self.heading, self.text]))


class Posting(TenantModel):
    """B-tree rows, because Postgres will not use a GIN index under row-level security."""

    pk = models.CompositePrimaryKey("workspace", "corpus_id", "term", "passage_id")
    corpus_id = models.BigIntegerField()
    term = models.TextField(db_collation="C")
    # Plain columns: checking two foreign keys for each posting would cost more than writing it.
    passage_id = models.BigIntegerField()
    count = models.IntegerField()
    length = models.IntegerField(help_text="The passage's, so that scoring needs no join.")


class Frequency(TenantModel):
    pk = models.CompositePrimaryKey("workspace", "corpus_id", "term")
    corpus_id = models.BigIntegerField()
    term = models.TextField(db_collation="C")
    passages = models.IntegerField()


class Bits(models.Field[str | None, str | None]):
    def db_type(self, connection: object) -> str:
        return "varbit"


class Vector(TenantModel):
    """Always scanned. An approximate index shared by workspaces can return nothing at all to a small one."""

    passage = models.ForeignKey(Passage, models.CASCADE, related_name="vectors", db_index=False)
    corpus_id = models.BigIntegerField(null=True, help_text="Null once the passage is retired.")
    model = models.CharField(max_length=200, help_text="Vectors of different models are never compared.")
    embedding = HalfVectorField()
    signs = Bits(null=True, help_text="One bit for each dimension: a large corpus is scanned by these first.")

    class Meta:
        constraints = [models.UniqueConstraint(name="one_vector_per_model", fields=["workspace", "passage", "model"])]
        indexes = [
            models.Index(
                name="vectors_by_corpus", fields=["workspace", "corpus_id", "model"], include=["passage", "signs"]
            )
        ]


class EmbeddingModel(models.Model):
    """A model whose vectors may be stored. It is the site's, and holds nothing of any workspace."""

    name = models.CharField(max_length=200, unique=True)
    chosen_at = models.DateTimeField(help_text="When the newest process that uses it started.")
    used_at = models.DateTimeField()
    source = models.CharField(max_length=32, blank=True, help_text="For an endpoint, a digest of its settings.")
    signature = models.JSONField(default=list, help_text="For an endpoint, the vector that tells its model apart.")
    scales = models.JSONField(default=list, help_text="For an endpoint, each scale's slope and intercept.")
