"""Preparing and checking the models. A start prepares in a process of its own, so that the memory is given back."""

import click

from inference.embedders import remote
from inference.embedders.endpoint import Endpoint
from inference.model_files.catalogue import Model, ModelUnavailable, is_prepared
from inference.model_files.chosen import chosen_embedder, chosen_entailment_model, chosen_reranker
from inference.model_files.prepare import prepare as prepare_model
from seconded.commands import setup_django
from seconded.embedded.part import Part, python_module
from seconded.embedded.progress import say
from seconded.embedded.supervisor import PartFailed, Supervisor
from seconded.instance import Instance, StartupError

FALLBACK = "Starting with keyword search only."


def prepare(instance: Instance, supervisor: Supervisor) -> None:
    try:
        chosen = chosen_embedder()
        if isinstance(chosen, Endpoint):
            remote.probe(chosen)
        elif chosen and not is_prepared(instance.models, chosen):
            supervisor.run(Part(name="the model", command=python_module(__name__)))
    except ModelUnavailable as error:
        say(f"{FALLBACK} {error}")
    except PartFailed as error:
        say(f"{FALLBACK} Building the model failed ({error.reason}); free some memory and start again.")


def check_embedder(instance: Instance) -> str:
    try:
        chosen = chosen_embedder()
        if isinstance(chosen, Endpoint):
            return f"{chosen.model} answers, with {remote.probe(chosen).size} dimensions"
    except ModelUnavailable as error:
        raise StartupError(f"Search is by keyword only. {error}") from None
    if chosen and not is_prepared(instance.models, chosen):
        raise StartupError(
            f"The model is missing or has changed ({chosen.label}), so search is by keyword only: "
            "run `seconded admin model prepare`, which fetches it or says why it cannot, or set SECONDED_EMBEDDER=off."
        )
    return chosen.label if chosen else "turned off, so search is by keyword only"


def check_reranker(instance: Instance) -> str:
    try:
        chosen = chosen_reranker()
    except ModelUnavailable as error:
        raise StartupError(str(error)) from None
    if chosen and not is_prepared(instance.models, chosen):
        return f"{chosen.label} is fetched at the first deep recall, or now by `seconded admin model prepare`"
    return chosen.label if chosen else "turned off"


def check_entailment(instance: Instance) -> str:
    chosen = chosen_entailment_model()
    if chosen and not is_prepared(instance.models, chosen):
        return f"{chosen.label} is fetched by a worker, or now by `seconded admin model prepare`, which says why if not"
    return chosen.label if chosen else "turned off, so drafts are checked by word lists only"


@click.group()
def model() -> None:
    """The embedder, the reranker and the entailment model."""


@model.command("prepare")
def prepare_now() -> None:
    """Fetch and build the chosen models now. The server need not be up."""
    setup_django(require_database=False)
    instance = Instance.from_environment()
    try:
        for chosen in (chosen_embedder(), chosen_reranker(), chosen_entailment_model()):
            if isinstance(chosen, Model):
                prepare_model(instance.models, say, chosen)
    except ModelUnavailable as error:
        raise click.ClickException(str(error)) from None
    click.echo(f"embedder: {check_embedder(instance)}\nreranker: {check_reranker(instance)}")
    click.echo(f"entailment: {check_entailment(instance)}")


if __name__ == "__main__":
    try:
        if isinstance(wanted := chosen_embedder(), Model):
            prepare_model(Instance.from_environment().models, say, wanted)
    except ModelUnavailable as error:
        say(f"{FALLBACK} {error}")
