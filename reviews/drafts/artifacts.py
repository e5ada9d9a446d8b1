"""What each stage of a promotion stores. A stage with no artifact has not finished, and is where work resumes."""

import time
from dataclasses import asdict, dataclass, field
from typing import ClassVar

from reviews.models import Artifact, Promotion, Stage


@dataclass(frozen=True)
class Gathered:
    stage: ClassVar = Stage.GATHER
    schema_version: ClassVar = 1

    sources: list[str]


@dataclass(frozen=True)
class DraftedStatement:
    text: str
    sources: list[str]
    section: str = ""


@dataclass(frozen=True)
class Drafted:
    stage: ClassVar = Stage.DRAFT
    schema_version: ClassVar = 1

    title: str
    statements: list[DraftedStatement]
    model: str = ""  # The language model that wrote it, if one did.
    model_failure: str = ""  # Why the one that the operator set did not.


@dataclass(frozen=True)
class Checked:
    stage: ClassVar = Stage.CHECK
    schema_version: ClassVar = 1

    doubts: list[str]
    model_failure: str = ""  # Why the critic did not run.


@dataclass(frozen=True)
class Published:
    stage: ClassVar = Stage.PUBLISH
    schema_version: ClassVar = 1

    entry: str
    version: int


@dataclass(frozen=True)
class Stopwatch:
    started: float = field(default_factory=time.monotonic)


def store(promotion: Promotion, made: Gathered | Drafted | Checked | Published, stopwatch: Stopwatch) -> None:
    artifact = Artifact(
        promotion=promotion,
        revision=promotion.current.number,
        stage=made.stage,
        schema_version=made.schema_version,
        data=asdict(made),
        milliseconds=round((time.monotonic() - stopwatch.started) * 1000),
    )
    Artifact.objects.bulk_create(
        [artifact],
        update_conflicts=True,
        unique_fields=["workspace", "promotion", "revision", "stage"],
        update_fields=["schema_version", "data", "milliseconds"],
    )
