"""Trains both neural engines end to end, or fine-tunes the head of one."""

import shutil
import sys
from collections.abc import Mapping, Sequence
from dataclasses import replace
from hashlib import blake2b
from itertools import chain
from pathlib import Path

import msgspec
import torch
from safetensors.torch import load_file, save_file

from jianbao.ml.model_folder import ModelFolder
from jianbao.ml.neural.gazetteer import open_gazetteer
from jianbao.nlp.words.dictionary import open_segmenter
from jianbao.training.corpus import Record
from jianbao.training.neural.batches import ATOMS_PER_BATCH, Shards
from jianbao.training.neural.fitting import fit
from jianbao.training.neural.lessons import Lessons
from jianbao.training.neural.network import TrainedNetwork
from jianbao.training.neural.recipe import recipe_for, with_derived_corpora
from jianbao.training.neural.shards import noisy_openings, noisy_windows, write_shards
from jianbao.training.neural.slimming import slimmed
from jianbao.training.neural.storing import (
    load_network,
    pretrained_network,
    save_network,
    vocabulary_of,
)

Corpora = Mapping[str, Sequence[Record]]

# Each further layer costs a fifth more time, and two cores must keep up with 500 channels.
STUDENT_LAYERS = 4
# Adapters on the teacher's lower layers too would cost half as much time again to train.
FROZEN_LAYERS = 6
# The teacher learns faster and costs more, so it reads only the last of the student's batches.
TEACHER_SHARE = 0.3
_HEAD_EPOCHS, _EPOCHS_BEFORE_PRUNING = 3.0, 0.5
# The head's peak learning rate, and that of one which has learned nothing.
RATE, _FRESH_RATE = 3e-4, 6e-4


class NetworkTrainer:
    """Trains a folder's networks. Work in progress stays in it, so that a run can resume."""

    def __init__(
        self,
        corpora: Corpora,
        models: ModelFolder,
        pretrained: Path | None,
        epochs: float | None,
        seed: int,
    ) -> None:
        self._asked = msgspec.json.encode([corpora, epochs, seed])
        self._corpora, self._models = with_derived_corpora(corpora, seed), models
        self._pretrained, self._epochs, self._seed = pretrained, epochs, seed
        torch.manual_seed(seed)

    def fine_tune(self, engine: str) -> None:
        """Trains an engine's head further. Its encoder stays as it is."""
        work = self._work(engine)
        network = load_network(self._models, engine, self._pretrained)
        shards = self.shards(work, passes=1, has_openings=False)
        self._fit(network, shards, self._epochs or _HEAD_EPOCHS, work / engine)
        save_network(network, self._models, engine)
        shutil.rmtree(work)

    def train_whole(self, from_scratch: bool) -> None:
        """Trains the large engine, and then the default one, which also learns from its answers."""
        work = self._work(f"whole {from_scratch}")
        shards = self.shards(work, passes=self._epochs or 1, has_openings=True)
        teacher = self.teacher(from_scratch)
        student = self.student(shards, work) if from_scratch else self.student()
        skip = round((1 - TEACHER_SHARE) * shards.atoms / ATOMS_PER_BATCH)
        teacher.writes = student.reads = Lessons(work / "lessons", skip)
        rate = _FRESH_RATE if from_scratch else RATE
        self._fit(teacher, shards, 1, work / "large", rate, skip)
        self._fit(student, shards, 1, work / "neural", rate)
        save_network(teacher, self._models, "large")
        save_network(student, self._models, "neural")
        shutil.rmtree(work)

    def teacher(self, from_scratch: bool) -> TrainedNetwork:
        """The large network, with low-rank adapters to train."""
        models = self._models
        if from_scratch:
            network = pretrained_network(models, models.large_encoder, self._pretrained)
        else:
            network = load_network(models, "large", self._pretrained)
        network.add_adapters(FROZEN_LAYERS)
        return network

    def student(self, shards: Shards | None = None, work: Path | None = None) -> TrainedNetwork:
        """The default network, with adapters in all its layers. With `shards`, it is made anew."""
        if shards and work:
            short = msgspec.structs.replace(self._models.large_encoder, taps=((STUDENT_LAYERS,),))
            network = pretrained_network(self._models, short, self._pretrained)
            self._fit(network, shards, _EPOCHS_BEFORE_PRUNING, work / "first", _FRESH_RATE)
            if not (pruned := work / "pruned.safetensors").exists():
                _say("pruning the encoder")
                slim = slimmed(network, shards, self._seed)
                save_file({name: weight.contiguous() for name, weight in slim.items()}, pruned)
            network, first = pretrained_network(self._models, short, self._pretrained), network
            network.encoder, network.head = load_file(pruned), first.head
        else:
            network = load_network(self._models, "neural", None)
        network.add_adapters(0)
        return network

    def _work(self, job: str) -> Path:
        digest = blake2b(self._asked + job.encode(), digest_size=4).hexdigest()
        (work := self._models.folder / f"unfinished-{digest}").mkdir(exist_ok=True)
        return work

    def shards(self, work: Path, passes: float, has_openings: bool) -> Shards:
        """The corpora as windows. For more `passes`, more of a big corpus is drawn."""
        vocabulary, gazetteer = vocabulary_of(self._models), open_gazetteer(self._models)
        segmenter, partial = open_segmenter(ModelFolder()), work / "partial"
        if not (work / "shards").exists():
            for name, records in self._corpora.items():
                _say(f"reading {name}")
                recipe = recipe_for(name, records)
                atoms, openings = recipe.atoms, recipe.openings * has_openings
                recipe = replace(
                    recipe, atoms=atoms and round(atoms * passes), openings=round(openings * passes)
                )
                examples = chain(
                    noisy_windows(records, recipe, self._seed),
                    noisy_openings(records, recipe, segmenter, self._seed),
                )
                write_shards(examples, vocabulary, gazetteer, partial / name)
            partial.replace(work / "shards")
        return Shards(work / "shards")

    def _fit(
        self,
        network: TrainedNetwork,
        shards: Shards,
        epochs: float,
        checkpoint: Path,
        rate: float = RATE,
        skip: int = 0,
    ) -> None:
        _say(f"training {checkpoint.name}")
        fit(network, shards, epochs, rate, self._seed, checkpoint, skip)


def _say(step: str) -> None:
    print(step, file=sys.stderr, flush=True)
