"""Which embedder this site uses now, and which it has used before."""

import logging
import time
from dataclasses import astuple
from datetime import timedelta

import numpy as np
from django.conf import settings
from django.db import connection, transaction
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from inference.embedders import remote
from inference.embedders.endpoint import Endpoint
from inference.embedders.local import Embedder, load, warn_once
from inference.embedders.remote import RemoteEmbedder
from inference.embedders.scale import Scale, Scales
from inference.model_files.catalogue import Model, ModelUnavailable, short_digest
from inference.model_files.chosen import chosen_embedder, chosen_prefixes
from search import questions
from search.models import EmbeddingModel

logger = logging.getLogger(__name__)

STARTED_AT = timezone.now()
# Long enough for the old processes of a rolling restart to show that they are still there.
GRACE = timedelta(minutes=10)
REREAD_SECONDS = 5

_remotes: dict[Endpoint, tuple[RemoteEmbedder, float]] = {}
_failures: dict[str, str] = {}


def current_embedder() -> Embedder | None:
    """None when it is off, missing or damaged, or is an endpoint that no worker has reached. Never calls one."""
    try:
        return _current(chosen_embedder())
    except ModelUnavailable as error:
        warn_once(str(error))
        return None


def local_embedder() -> Embedder | None:
    """For writes, which must not wait on an endpoint or fail by one."""
    embedder = current_embedder()
    return None if embedder is None or embedder.is_remote else embedder


def preload() -> None:
    """Load a local model ahead of its first use. An endpoint has nothing to load."""
    if embedder := None if awaits_endpoint() else current_embedder():
        embedder.signs(embedder.embed(["ready"])[0])
    questions.preload(embedder)


def embedder_problem() -> str | None:
    """Why search is by keyword only, unless the operator wants it so. Members see this, so it names no path."""
    if embedder := current_embedder():
        return embedder.problem
    if settings.SECONDED_EMBEDDER == "off":
        return None
    return _("The embedder is not ready. On the server, `seconded doctor` says why.")


def awaits_endpoint() -> bool:
    try:
        return isinstance(chosen_embedder(), Endpoint)
    except ModelUnavailable:
        return False


def embedder_for_worker(*, verify: bool = False) -> Embedder | None:
    """For workers: the embedder, put on record as in use. This may call an endpoint, and raise ModelUnavailable."""
    if settings.SECONDED_EMBEDDER in _failures and not verify:
        return None
    chosen = chosen_embedder()
    embedder = _current(chosen)
    if isinstance(chosen, Endpoint) and (verify or embedder is None):
        embedder = _recognise(chosen)
    if embedder:
        _note_use(embedder.name)
    _failures.pop(settings.SECONDED_EMBEDDER, None)
    return embedder


def note_failure(error: ModelUnavailable) -> None:
    """Leave it alone until the scheduler has it verified, or each write would tie up a worker's thread."""
    if _failures.get(settings.SECONDED_EMBEDDER) != str(error):
        logger.warning("Embedding is paused. %s", error)
    _failures[settings.SECONDED_EMBEDDER] = str(error)


def unused_models() -> QuerySet[EmbeddingModel]:
    """Models that nobody uses any more. A stale process must not count one that was chosen after its own."""
    return EmbeddingModel.objects.filter(chosen_at__lte=STARTED_AT, used_at__lt=timezone.now() - GRACE)


def _current(chosen: Model | Endpoint | None) -> Embedder | None:
    if not isinstance(chosen, Endpoint):
        return load(settings.SECONDED_MODELS, chosen, chosen_prefixes()) if chosen else None
    known, read_at = _remotes.get(chosen, (None, 0))
    if known and not (known.problem and time.monotonic() > read_at + REREAD_SECONDS):
        return known
    # A worker may have found another model there since.
    latest = EmbeddingModel.objects.filter(source=chosen.source).order_by("used_at").last()
    return _adopt(chosen, latest) if latest else known


def _adopt(endpoint: Endpoint, row: EmbeddingModel) -> RemoteEmbedder:
    embedder = _remotes[endpoint][0] if endpoint in _remotes else None
    if embedder is None or embedder.name != row.name:
        scales = Scales(*(Scale(*line) for line in row.scales))
        embedder = RemoteEmbedder(endpoint, row.name, np.array(row.signature, np.float32), scales)
    _remotes[endpoint] = embedder, time.monotonic()
    return embedder


def _recognise(endpoint: Endpoint) -> RemoteEmbedder:
    signature = remote.probe(endpoint)

    def on_record() -> EmbeddingModel | None:
        rows = EmbeddingModel.objects.filter(source=endpoint.source).order_by("pk")
        return next((row for row in rows if remote.is_same_model(np.array(row.signature, np.float32), signature)), None)

    if row := on_record():
        return _adopt(endpoint, row)
    name = f"{endpoint.model[:150]}@{short_digest(endpoint.source, signature.tobytes())}"
    scales = RemoteEmbedder(endpoint, name, signature, Scales()).calibrated()
    with transaction.atomic(), connection.cursor() as cursor:
        # Two workers can get slightly different signatures from one model, and must not give it two names.
        cursor.execute("lock table search_embeddingmodel in share row exclusive mode")
        row = on_record() or EmbeddingModel.objects.create(
            name=name,
            chosen_at=STARTED_AT,
            used_at=timezone.now(),
            source=endpoint.source,
            signature=signature.tolist(),
            scales=astuple(scales),
        )
    return _adopt(endpoint, row)


def _note_use(name: str) -> None:
    with connection.cursor() as cursor:
        cursor.execute(
            """
            insert into search_embeddingmodel as m (name, chosen_at, used_at, source, signature, scales)
            values (%s, %s, %s, '', '[]', '[]')
            on conflict (name) do update
            set chosen_at = greatest(m.chosen_at, excluded.chosen_at), used_at = excluded.used_at
            """,
            [name, STARTED_AT, timezone.now()],
        )
