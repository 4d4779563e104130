"""Learns story breaks from newscasts."""

import random
from collections.abc import Iterator, Sequence
from itertools import accumulate, islice

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import svds

from jianbao.hashing import character_pairs, pack_sorted, shorten
from jianbao.model_folder import Arrays
from jianbao.perceptron import Rows
from jianbao.stories.cohesion import UNSEEN_RARITY, Subjects
from jianbao.stories.seams import (
    BUCKETS,
    LEFT,
    RIGHT,
    Sides,
    plain,
    seam_row,
)
from jianbao.text.atoms import spoken
from jianbao.text.marks import Mark
from jianbao.text.scripts import fold
from jianbao.training.corpus import Record
from jianbao.training.marks import written_marks
from jianbao.training.perceptron import Lesson, train_perceptron

_PAIRS, _DIMENSIONS = 40_000, 48
_BATCH = 128
_FEWEST_STEPS = 1000  # a small corpus is read more often
# Live, some commas are taken for stops, and earlier breaks were missed or wrongly found.
_COMMA_SHARE, _MISSED_SHARE, _FALSE_SHARE = 0.05, 0.15, 0.02
# Those just before a break look most like one.
_LAST_COMMA_SHARE, _LAST_CHARACTERS = 0.5, 25
_CUT_SHORT_SHARE = 0.08


def train_subjects(stories: Sequence[Record]) -> Arrays:
    """Latent semantic analysis of which stories each pair of characters is in."""
    texts = [np.unique(shorten(character_pairs(plain(fold(spoken(s.text)))))) for s in stories]
    keys, columns, counts = np.unique(
        np.concatenate(texts), return_inverse=True, return_counts=True
    )
    rarity = np.minimum(np.log(len(texts) / counts), UNSEEN_RARITY).astype(np.float32)
    sizes = np.array([len(text) for text in texts])
    cells = rarity[columns] / np.repeat(np.sqrt(sizes), sizes).astype(np.float32)
    kept = np.sort(np.argsort(-counts, kind="stable")[:_PAIRS])
    matrix = sparse.csr_array((cells, columns, np.cumsum([0, *sizes])))[:, kept]
    _, values, axes = svds(matrix, min(_DIMENSIONS + 1, min(matrix.shape) - 1), random_state=0)
    vectors = axes[np.argsort(-values)[1:]].T  # the first axis is only how common a pair is
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True) + 1e-9
    return {
        "keys": pack_sorted(keys[kept]),
        "rarity": rarity[kept].astype(np.float16),
        "vectors": np.round(vectors * 40).astype(np.int8, order="C"),
    }


def seams_in(stories: Sequence[Record], rng: random.Random) -> Iterator[tuple[Sides, bool]]:
    """Each sentence end of a newscast, and whether a story ends there."""
    said, ends = "", []
    for story in stories:
        keys, marks = written_marks(story.text)
        places = list(accumulate((len(spoken(key)) for key in keys), initial=len(said)))[1:]
        for place, mark in zip(places, marks, strict=True):
            share = _LAST_COMMA_SHARE if places[-1] - place < _LAST_CHARACTERS else _COMMA_SHARE
            if mark >= Mark.STOP or (mark == Mark.COMMA and rng.random() < share):
                ends.append((place, place == places[-1]))
        said += spoken("".join(keys))
    began, last_story = 0, 0
    for place, is_break in ends[:-1]:
        reach = rng.randrange(10, RIGHT) if rng.random() < _CUT_SHORT_SHARE else RIGHT
        left, right = said[max(place - LEFT, 0) : place], said[place : place + reach]
        yield Sides(left, right, place - began, last_story), is_break
        if rng.random() < (1 - _MISSED_SHARE if is_break else _FALSE_SHARE):
            began, last_story = place, place - began


def seam_lessons(newscasts: Sequence[Record], subjects: Subjects) -> list[Lesson]:
    rng = random.Random(0)
    seams = (seam for newscast in newscasts for seam in seams_in(newscast.stories, rng))
    examples = [(seam_row(sides, subjects), is_break) for sides, is_break in seams]
    rng.shuffle(examples)
    remaining = iter(examples)
    return [
        Lesson(
            Rows(
                np.vstack([r.numbers for r, _ in batch]), np.vstack([r.features for r, _ in batch])
            ),
            np.array([[is_break] for _, is_break in batch], dtype=np.float32),
        )
        for batch in iter(lambda: list(islice(remaining, _BATCH)), [])
    ]


def train_seams(lessons: Sequence[Lesson]) -> Arrays:
    epochs = max(2, _FEWEST_STEPS // len(lessons))
    return train_perceptron(lessons, BUCKETS, epochs, embedding_rate=0.04, dropout=0.3)
