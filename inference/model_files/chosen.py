"""What the settings ask for. Each raises ModelUnavailable if they make no sense."""

from django.conf import settings

from inference.embedders.endpoint import Endpoint
from inference.embedders.local import Prefixes
from inference.model_files.catalogue import ENTAILMENT_MODEL, Model, Role


def chosen_embedder() -> Model | Endpoint | None:
    setting = settings.SECONDED_EMBEDDER
    if setting.lower().startswith(("http://", "https://")):
        return Endpoint.from_settings(setting, settings.SECONDED_EMBEDDER_OPTIONS, chosen_prefixes())
    return None if setting == "off" else Model.named(setting)


def chosen_prefixes() -> Prefixes:
    options = settings.SECONDED_EMBEDDER_OPTIONS
    return Prefixes(options.get("SECONDED_EMBEDDER_QUERY_PREFIX"), options.get("SECONDED_EMBEDDER_PASSAGE_PREFIX"))


def chosen_reranker() -> Model | None:
    setting = settings.SECONDED_RERANKER
    return None if setting == "off" else Model.named(setting, Role.RERANKER)


def chosen_entailment_model() -> Model | None:
    return ENTAILMENT_MODEL if settings.SECONDED_ENTAILMENT else None
