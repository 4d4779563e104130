"""Turns corpus lines into windows of bare atoms, with a label for each head."""

import random
import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise

import numpy as np

from jianbao.ml.arrays import Ints
from jianbao.ml.neural.layout import ENCLOSURES, HEADS, LONGEST_WINDOW, NAME_LABELS, OPENING
from jianbao.nlp.words.segmenter import Segmenter
from jianbao.text.atoms import atom_keys, atom_spans, gaps_after
from jianbao.text.marks import Mark, mark_in
from jianbao.text.tags import PKU_TAGS
from jianbao.training.corpus import Record
from jianbao.training.titles import align, without_rubric

UNKNOWN = -1
COLUMN = {head: n for n, head in enumerate((*HEADS, "in_title", "kept", "separator"))}
_ENCLOSING = [COLUMN[kind] for kind in ENCLOSURES]

Example = tuple[list[str], Ints]

# Quotes are learned around terms. Nothing in bare speech shows that it is word for word.
_ENCLOSED = {
    "title": re.compile("《[^《》\n]+》"),
    "quote": re.compile('[“「][^“「”」\n]+[”」]|"[^"\n]+"'),
    "bracket": re.compile("[（(][^（()）\n]{1,60}[）)]"),
}
_TERM = re.compile("[^，。！？,]{1,22}")
_FINE_SIGN = re.compile("([：:])|([；;])|^([·•・･‧])$")
# Corpora of loose names disagree with msra on these abbreviations, and on chains of places.
_COUNTRIES = re.compile("[中美俄日英法德欧韩印台港澳京沪华]")
_LONGEST_LOOSE_PLACE = 4
# An opening that follows another story teaches the break between them too.
_ALONE_SHARE, _ATOMS_BEFORE = 0.4, (10, 60)
# A title that is mostly the story's own words makes an extract that reads well.
_LEAST_COVERAGE, _KEPT_ATOMS = 0.45, range(6, 41)


@dataclass(frozen=True)
class CorpusRecipe:
    """What one corpus teaches, and how much of it to use. `openings` teach headlines."""

    atoms: int | None = None
    openings: int = 0
    names_head: str = "names"
    has_loose_names: bool = False
    learn_marks: bool = True
    learn_breaks: bool = False
    enclosures: tuple[str, ...] = ENCLOSURES
    # Of the windows with nothing enclosed, which are most, this share is used.
    plain_share: float = 1.0
    short_share: float = 0.15


def _places(size: int) -> list[int]:
    return [3] if size == 1 else [0, *[1] * (size - 2), 2]


def label_line(line: Record, recipe: CorpusRecipe) -> Example:
    spans = atom_spans(line.text)
    starts = [start for start, _ in spans]
    labels = np.full((len(spans), len(COLUMN)), UNKNOWN, dtype=np.int8)

    def fill(head: str, start: int, end: int, label: int, by_place: bool = False) -> None:
        first, last = bisect_left(starts, start), bisect_left(starts, end)
        if first < last:
            labels[first:last, COLUMN[head]] = np.add(
                label, _places(last - first) if by_place else 0
            )

    labels[:, COLUMN["mark"]] = Mark.NONE
    labels[:, COLUMN["sign"]] = 0 if recipe.learn_marks else UNKNOWN
    for at, gap in enumerate(gaps_after(line.text, spans)):
        if level := 2 if at == len(spans) - 1 else int("\n" in gap):
            labels[at, COLUMN["mark"]] = max(mark_in(gap), Mark.STOP)
        elif gap:
            labels[at, COLUMN["mark"]] = mark_in(gap)
        if recipe.learn_breaks and (level or gap) and labels[at, COLUMN["mark"]] >= Mark.STOP:
            labels[at, COLUMN["break"]] = level
        if recipe.learn_marks and (sign := _FINE_SIGN.search(gap)):
            labels[at, COLUMN["sign"]] = sign.lastindex or 0
    for kind in recipe.enclosures if recipe.learn_marks else ():
        labels[:, COLUMN[kind]] = 0
        for found in _ENCLOSED[kind].finditer(line.text):
            if kind != "quote" or _TERM.fullmatch(found[0]):
                fill(kind, *found.span(), 1, by_place=True)
    edges = accumulate(map(len, line.words or ()), initial=0)
    for (start, end), tag in zip(pairwise(edges), line.pos or (), strict=False):
        fill("place", start, end, 0, by_place=True)
        if tag in PKU_TAGS:
            fill("pos", start, end, PKU_TAGS.index(tag))
    if line.names is not None:
        head = recipe.names_head
        labels[:, COLUMN[head]] = 0
        for country in _COUNTRIES.finditer(line.text) if recipe.has_loose_names else ():
            fill(head, *country.span(), UNKNOWN)
        for start, end, kind in line.names:
            if recipe.has_loose_names and kind == "LOC" and end - start > _LONGEST_LOOSE_PLACE:
                fill(head, start, end, UNKNOWN)
            else:
                fill(head, start, end, NAME_LABELS.index(f"{kind}-begin"), by_place=True)
    return atom_keys(line.text, spans), labels


def _joined(examples: Sequence[Example]) -> Example:
    keys = [key for own, _ in examples for key in own]
    return keys, np.concatenate([labels for _, labels in examples])


def windows(lines: Sequence[Record], recipe: CorpusRecipe, rng: random.Random) -> Iterator[Example]:
    """Full windows that start anywhere, and short ones that end with a sentence, as live."""
    keys, labels = _joined([label_line(line, recipe) for line in lines])
    ends = np.flatnonzero(labels[:, COLUMN["mark"]] >= Mark.STOP) + 1
    if not recipe.learn_marks:
        labels[:, COLUMN["mark"]] = UNKNOWN
    start = 0
    while start < len(keys):
        end = min(start + LONGEST_WINDOW, len(keys))
        sentence_end = ends[min(int(ends.searchsorted(start + 8)), len(ends) - 1)]
        if rng.random() < recipe.short_share:
            end = min(end, int(sentence_end))
        if (labels[start:end, _ENCLOSING] > 0).any() or rng.random() < recipe.plain_share:
            yield keys[start:end], labels[start:end]
        start = end


def openings(
    stories: Sequence[Record], recipe: CorpusRecipe, segmenter: Segmenter, rng: random.Random
) -> Iterator[Example]:
    """A window at the start of each story of a bulletin whose title can be extracted from it."""
    labelled = [label_line(story, recipe) for story in stories]
    keys, labels = _joined(labelled)
    edges = pairwise(accumulate((len(own) for own, _ in labelled), initial=0))
    for story, (first, after) in zip(stories, edges, strict=True):
        if not story.title or first == after:
            continue
        is_alone = rng.random() < _ALONE_SHARE
        start = first if is_alone else max(first - rng.randint(*_ATOMS_BEFORE), 0)
        end = min(start + OPENING, after if is_alone else len(keys))
        found = align(without_rubric(story.title), keys[first : min(after, end)], segmenter)
        if found.coverage >= _LEAST_COVERAGE and int(found.kept.sum()) in _KEPT_ATOMS:
            window = labels[start:end].copy()
            own = window[first - start : after - start]
            own[:, COLUMN["in_title"]], own[:, COLUMN["kept"]] = found.in_title, found.kept
            own[:, COLUMN["separator"]] = np.where(found.kept, found.separators, UNKNOWN)
            yield keys[start:end], window
