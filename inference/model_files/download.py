"""Fetch a model's published files from the Hugging Face hub, or from the mirror that HF_ENDPOINT names."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import huggingface_hub as hub
from huggingface_hub.errors import HfHubHTTPError
from huggingface_hub.utils.tqdm import disable_progress_bars

from inference.graphs.encoder import usable_files
from inference.model_files.catalogue import SOURCE_CONFIG, SOURCE_GRAPHS, TOKENIZER, Model, ModelUnavailable
from inference.model_files.recipe import DESCRIPTIONS, published_recipe, read_json

_OR_COPY = "or copy the models folder from a machine that has prepared it"


def download(model: Model, folder: Path, progress: Callable[[str], None]) -> None:
    """Fetch those of the files we can use that the hub has. The build says which are missing."""
    name = model.label
    if hub.is_offline_mode():
        raise ModelUnavailable(f"Cannot download {name} while HF_HUB_OFFLINE is set; unset it, {_OR_COPY}.")
    logging.getLogger(hub.__name__).setLevel(logging.ERROR)

    def size_of(file: str) -> int | None:
        try:
            return hub.get_hf_file_metadata(hub.hf_hub_url(name, file, revision=model.revision)).size or 0
        except HfHubHTTPError as error:
            if error.response.status_code == 404 and file != SOURCE_CONFIG:
                return None
            raise

    def fetch(*files: str) -> None:
        # A download retries for a long time before it gives up. Asking for the size does not.
        for file in files:
            if size_of(file) is not None:
                hub.hf_hub_download(name, file, revision=model.revision, local_dir=folder)

    with _explaining_failure(name), disable_progress_bars():
        fetch(SOURCE_CONFIG, *DESCRIPTIONS, TOKENIZER)
        published_recipe(model, folder)  # A model that will be refused is refused before the large download.
        for file in usable_files(model, read_json(folder / SOURCE_CONFIG)):
            if (folder / TOKENIZER).exists() and (size := size_of(file)) is not None:
                progress(f"Downloading {name} ({size / 1e6:.0f} MB, only this once)")
                fetch(file, *([f"{file}_data", f"{file}.data"] if file in SOURCE_GRAPHS else []))
                return


@contextmanager
def _explaining_failure(name: str) -> Iterator[None]:
    try:
        yield
    except ModelUnavailable:
        raise
    except Exception as error:  # The hub's client and its two transports share no narrower base.
        if isinstance(error, OSError) and error.errno:
            raise  # The disk's fault, which has another remedy.
        remedy = f"check the network, set HF_ENDPOINT to a mirror, {_OR_COPY}"
        if isinstance(error, HfHubHTTPError) and error.response.status_code in (401, 403, 404):
            remedy = "check its name, and set HF_TOKEN if it is private"
        raise ModelUnavailable(f"Cannot download {name} ({_cause(error)}); {remedy}.") from error


def _cause(error: Exception) -> str:
    if isinstance(error, HfHubHTTPError):
        return f"the hub answered {error.response.status_code}"
    return str(error).strip().partition("\n")[0] or type(error).__name__
