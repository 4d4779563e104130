"""`jianbao train`: makes a model folder from corpora."""

import sys
from enum import StrEnum
from pathlib import Path
from time import monotonic
from typing import Annotated, Literal

import typer

from jianbao.errors import InputError


class Part(StrEnum):
    """In the order that they are trained, since later ones use earlier ones."""

    WORDS = "words"
    MARKS = "marks"
    PROSODY = "prosody"
    POS = "pos"
    NAMES = "names"
    BACKGROUND = "background"
    RETRIEVAL = "retrieval"


def train(
    corpora: Annotated[list[Path], typer.Argument(help="Corpora in JSON Lines, plain or xz.")],
    models: Annotated[Path, typer.Option("--models", "--out", help="The folder to write.")],
    only: Annotated[
        list[Part] | None, typer.Option(help="Train only this part. May be repeated.")
    ] = None,
    tagger_marks: Annotated[
        Literal["true", "predicted", "none", "union"],
        typer.Option(help="The commas in the text that both taggers learn from."),
    ] = "true",
) -> None:
    """Train models on your own corpora. What they cannot teach stays as shipped."""
    from jianbao.model_folder import ModelFolder
    from jianbao.training.classic import Trainer
    from jianbao.training.corpus import read_corpora

    trainer = Trainer(read_corpora(corpora), ModelFolder.create(models), tagger_marks)
    trained = []
    for part in Part:
        if not only or part in only:
            print(f"{part}: ", end="", file=sys.stderr, flush=True)
            began = monotonic()
            trained.append(getattr(trainer, part.value)())
            outcome = f"trained in {monotonic() - began:.0f} s"
            print(outcome if trained[-1] else "nothing to learn from", file=sys.stderr)
    if not any(trained):
        raise InputError("the corpora teach none of these parts; see docs/training.md")
