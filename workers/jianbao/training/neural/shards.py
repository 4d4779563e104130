"""Makes a corpus into noisy windows, and keeps them on disk in shards."""

import random
import re
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path

import numpy as np
from msgspec.structs import replace

from jianbao.ml.neural.gazetteer import Gazetteer
from jianbao.ml.neural.layout import Vocabulary, pair_buckets
from jianbao.nlp.words.segmenter import Segmenter
from jianbao.text.numbers import NUMERALS
from jianbao.training.bulletins import bulletins
from jianbao.training.corpus import Record, documents
from jianbao.training.neural.examples import CorpusRecipe, Example, openings, windows
from jianbao.training.noise import CharacterNoise, with_numbers_spelled

WINDOWS_PER_SHARD = 2000
SPELLED_SHARE = 0.35
MISHEARD_SHARE = 0.2
MISHEARD_RATE = 0.03
LINES_PER_RUN = 20
_DAY = re.compile(f"(?<=[{NUMERALS}])日")


def _runs(
    records: Sequence[Record], recipe: CorpusRecipe, rng: random.Random
) -> list[list[Record]]:
    """Lines to read as one stretch. A corpus of single tagged sentences is read in its order."""
    if recipe.learn_breaks:
        return list(bulletins(records, rng))
    runs = list(documents(records))
    if len(runs) == len(records) and records[0].names is not None and recipe.short_share < 1:
        runs = [list(records[at : at + LINES_PER_RUN]) for at in range(0, len(runs), LINES_PER_RUN)]
    rng.shuffle(runs)
    return runs


def _spelled(line: Record, day: str) -> Record:
    """Speech often has 八号 for 8日."""
    line = with_numbers_spelled(line)
    if line.words is not None:
        return line
    title = line.title and _DAY.sub(day, with_numbers_spelled(Record(line.title)).text)
    return replace(line, text=_DAY.sub(day, line.text), title=title)


def _misheard(line: Record, mishear: CharacterNoise, rng: random.Random) -> Record:
    if line.words is None:
        return replace(line, text=mishear(line.text, MISHEARD_RATE, rng))
    words = [mishear(word, MISHEARD_RATE, rng) for word in line.words]
    return replace(line, text="".join(words), words=words)


def _noisy_runs(
    records: Sequence[Record], recipe: CorpusRecipe, rng: random.Random
) -> Iterator[list[Record]]:
    runs = _runs(records, recipe, rng)
    mishear = CharacterNoise(line.text for line in islice((x for run in runs for x in run), 3000))
    for lines in runs:
        if rng.random() < SPELLED_SHARE:
            day = rng.choice("日号")
            lines = [_spelled(line, day) for line in lines]
        if rng.random() < MISHEARD_SHARE:
            lines = [_misheard(line, mishear, rng) for line in lines]
        yield lines


def noisy_windows(records: Sequence[Record], recipe: CorpusRecipe, seed: int) -> Iterator[Example]:
    rng, atoms = random.Random(seed), 0
    for lines in _noisy_runs(records, recipe, rng):
        for keys, labels in windows(lines, recipe, rng):
            if recipe.atoms is not None and atoms >= recipe.atoms:
                return
            atoms += len(keys)
            yield keys, labels


def noisy_openings(
    records: Sequence[Record], recipe: CorpusRecipe, segmenter: Segmenter, seed: int
) -> Iterator[Example]:
    rng = random.Random(f"openings {seed}")
    runs = _noisy_runs(records, recipe, rng)
    found = (example for run in runs for example in openings(run, recipe, segmenter, rng))
    return islice(found, recipe.openings)


def write_shards(
    examples: Iterator[Example], vocabulary: Vocabulary, gazetteer: Gazetteer, folder: Path
) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for number, shard in enumerate(iter(lambda: list(islice(examples, WINDOWS_PER_SHARD)), [])):
        np.savez(
            folder / f"{number:04}.npz",
            lengths=[len(keys) for keys, _ in shard],
            ids=np.concatenate([vocabulary.ids(keys)[1:-1] for keys, _ in shard], dtype=np.int32),
            pairs=np.concatenate([pair_buckets(keys) for keys, _ in shard], dtype=np.int32),
            listed=np.concatenate([gazetteer.flags(keys) for keys, _ in shard]),
            labels=np.concatenate([labels for _, labels in shard]),
        )
