"""`jianbao train`: makes a model folder from corpora."""

import sys
from enum import StrEnum
from pathlib import Path
from time import monotonic
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from jianbao.base.errors import InputError

if TYPE_CHECKING:
    from jianbao.training.classic import Trainer


class Part(StrEnum):
    """The parts of a model folder, in the order of training: later ones use earlier ones."""

    WORDS = "words"
    MARKS = "marks"
    PROSODY = "prosody"
    POS = "pos"
    NAMES = "names"
    BACKGROUND = "background"
    RETRIEVAL = "retrieval"
    BREAKS = "breaks"
    GAZETTEER = "gazetteer"
    TERMS = "terms"
    RANKER = "ranker"
    SPELLINGS = "spellings"
    EVENTS = "events"
    JUDGES = "judges"


_AFTER_AN_ENGINE = {Part.RANKER, Part.SPELLINGS, Part.EVENTS, Part.JUDGES}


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
    engine: Annotated[
        Literal["classic", "neural", "large"],
        typer.Option(
            help="neural and large fine-tune that engine's network, and need the `train` extra. "
            "With --only ranker, spellings, events or judges, the engine that those learn from."
        ),
    ] = "classic",
    encoder: Annotated[
        Path | None, typer.Option(help="A folder with bert-base-chinese, instead of the hub.")
    ] = None,
    whole: Annotated[
        bool,
        typer.Option("--whole", help="Neural: train both engines end to end, and then the judges."),
    ] = False,
    from_scratch: Annotated[
        bool,
        typer.Option("--from-scratch", help="Neural: --whole, from the pretrained encoder alone."),
    ] = False,
    epochs: Annotated[
        float | None, typer.Option(min=0.001, help="Neural: passes over the data.")
    ] = None,
    seed: Annotated[int, typer.Option(min=0, help="Neural: the seed.")] = 0,
) -> None:
    """Train models on your own corpora. What they cannot teach stays as shipped."""
    from jianbao.ml.model_folder import ModelFolder
    from jianbao.training.classic import Trainer
    from jianbao.training.corpus import read_corpora

    if engine == "classic" or (only and _AFTER_AN_ENGINE.issuperset(only)):
        trainer = Trainer(read_corpora(corpora), ModelFolder.create(models), tagger_marks, engine)
        _train_parts(trainer, only)
        return
    try:
        from jianbao.training.neural.trainer import NetworkTrainer
    except ModuleNotFoundError as error:
        raise InputError(f"{error}; install the `train` extra: pip install '.[train]'") from None
    read, folder = read_corpora(corpora), ModelFolder.create(models)
    network = NetworkTrainer(read, folder, encoder, epochs, seed)
    if whole or from_scratch:
        network.train_whole(from_scratch)
        Trainer(read, folder, engine="neural").judges()
    else:
        network.fine_tune(engine)


def _train_parts(trainer: "Trainer", only: list[Part] | None) -> None:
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
