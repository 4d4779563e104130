"""Earlier stories on the same event, among those that retrieval finds."""

from dataclasses import dataclass

import numpy as np

from jianbao.collection.block import Entry
from jianbao.collection.terms import Terms, pair_keys
from jianbao.summary.reading import Bag, Reading

MOST_RELATED = 5
SAME_EVENT = 0.36
# Of each story's pairs of words. A recognizer hears two airings a little differently.
SAME_STORY = 0.6
_CANDIDATES = 8
_SET_PHRASE = 4  # pairs that short stories of one genre share anyway


@dataclass(frozen=True)
class Earlier:
    """`likeness` is the cosine of the two stories' weighted words."""

    entry: Entry
    likeness: float
    is_same_story: bool


def _is_same_story(ours: Terms, theirs: Terms) -> bool:
    pairs = [set(pair_keys(terms).tolist()) for terms in (ours, theirs)]
    return len(pairs[0] & pairs[1]) >= SAME_STORY * max(map(len, pairs)) + _SET_PHRASE


def earlier_stories(reading: Reading, own_id: str) -> list[Earlier]:
    """The most alike first. A replayed story is not related to its own earlier revision."""
    snapshot, found = reading.snapshot, reading.retrieved.documents
    votes = np.bincount(found.ravel(), np.tile(1 / (1 + np.arange(found.shape[1])), len(found)))
    voted = np.flatnonzero(votes)
    entries = (
        snapshot.entries[number] for number in voted[np.argsort(-votes[voted], kind="stable")]
    )
    stories = [entry for entry in entries if entry.kind == "story" and entry.id != own_id][
        :_CANDIDATES
    ]
    if not stories:
        return []
    texts = [np.concatenate(reading.bag("words").sequences), *(e.terms["words"] for e in stories)]
    bag = Bag.of(texts)
    vectors = np.log1p(bag.counts, dtype=float) * snapshot.idf("words", bag.vocabulary)
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True) + 1e-12
    earlier = [
        Earlier(entry, round(cosine, 3), _is_same_story(texts[0], entry.terms["words"]))
        for entry, cosine in zip(stories, (vectors[1:] @ vectors[0]).tolist(), strict=True)
        if cosine >= SAME_EVENT
    ]
    return sorted(earlier, key=lambda story: -story.likeness)
