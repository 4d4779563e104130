"""Scores the event scorer on the labelled groups in data/: `make events`.

docs/events.md has the method. The arguments are the folder of corpora, and optionally an engine.
"""

import random
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import cast

import numpy as np

from jianbao.base.options import Engine, Options
from jianbao.ml.events.scorer import SAME_EVENT, open_event_scorer
from jianbao.training import events
from jianbao.training.corpus import read_corpus
from jianbao.training.noise import CharacterNoise

_DATA = Path(__file__).parent.parent / "data"
_CORPORA = ("head-qq", "head-world", "sum-rfi", "sum-bbc", "text-cna", "xwlb")
_RESAMPLES = 1000

# For each pair of a group: whether it was joined, and whether it is about one event.
Verdicts = Sequence[tuple[bool, bool]]


def figures(groups: Sequence[Verdicts]) -> str:
    """Precision and recall, with 95% intervals from resampling the groups."""
    counts = np.array(
        [(sum(map(all, g)), sum(j for j, _ in g), sum(s for _, s in g)) for g in groups]
    )
    drawn = np.random.default_rng(0).integers(len(counts), size=(_RESAMPLES, len(counts)))
    total, samples = counts.sum(axis=0), counts[drawn].sum(axis=1)
    parts = [f"{sum(map(len, groups))} pairs, {total[2]} of one event"]
    for name, column in (("precision", 1), ("recall", 2)):
        low, high = np.percentile(100 * samples[:, 0] / samples[:, column], [2.5, 97.5])
        parts.append(f"{name} {100 * total[0] / total[column]:.1f} ({low:.0f} to {high:.0f})")
    return ", ".join(parts)


def judged(groups: Sequence[events.Group], noise: CharacterNoise | None = None) -> list[Verdicts]:
    """With `noise`, the second story of each pair is misheard."""
    scorer, rng = open_event_scorer(), random.Random(0)

    def is_joined(pair: events.Pair) -> bool:
        other = events.misheard(pair.other, noise, rng) if noise else pair.other
        return scorer.score(pair.one, other) >= SAME_EVENT

    return [[(is_joined(p), p.is_same) for p in events.labelled_pairs(g)] for g in groups]


def main(folder: str, engine: str = "neural") -> None:
    paths = (path for name in _CORPORA for path in Path(folder).glob(f"{name}.*.jsonl.xz"))
    corpora = [record for path in paths for record in read_corpus(path)]
    find_names = events.name_finder(Options(engine=cast(Engine, engine)))
    for name in ("test", "first-test"):
        labels = read_corpus(_DATA / f"events.{name}.jsonl")
        groups = events.read_groups(corpora + labels, find_names)
        noise = CharacterNoise(group[0][0].text for group in groups)
        print(f"{name}: {figures(judged(groups))}")
        print(f"{name}, misheard: {figures(judged(groups, noise))}")


if __name__ == "__main__":
    main(*sys.argv[1:])
