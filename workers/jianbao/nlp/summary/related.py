"""Earlier stories on the same event, among those that retrieval finds."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np

from jianbao.ml.events.report import Report
from jianbao.ml.events.scorer import SAME_EVENT, EventScorer
from jianbao.nlp.collection.block import Entry
from jianbao.nlp.collection.terms import Terms, pair_keys
from jianbao.nlp.summary.features import StoryFeatures

MOST_RELATED = 5
# Of each story's pairs of words. A recognizer hears two airings a little differently.
SAME_STORY = 0.6
_CANDIDATES = 8
_SET_PHRASE = 4  # pairs that short stories of one genre share anyway


@dataclass(frozen=True)
class RelatedStory:
    """An earlier story. `score` is the probability that it is about the same event."""

    entry: Entry
    score: float


def _is_same_story(ours: Terms, theirs: Terms) -> bool:
    pairs = [set(pair_keys(terms).tolist()) for terms in (ours, theirs)]
    return len(pairs[0] & pairs[1]) >= SAME_STORY * max(map(len, pairs)) + _SET_PHRASE


def _voted(features: StoryFeatures, own_id: str) -> Iterator[Entry]:
    """The documents that the sentences retrieved, less a replayed story's own earlier revision."""
    found = features.retrieved.documents
    votes = np.bincount(found.ravel(), np.tile(1 / (1 + np.arange(found.shape[1])), len(found)))
    voted = np.flatnonzero(votes)
    entries = (
        features.snapshot.entries[n] for n in voted[np.argsort(-votes[voted], kind="stable")]
    )
    return (entry for entry in entries if entry.id != own_id)


def most_retrieved(features: StoryFeatures, own_id: str) -> list[Entry]:
    return list(islice(_voted(features, own_id), _CANDIDATES))


def earlier_stories(features: StoryFeatures, own_id: str) -> list[Entry]:
    return list(islice((e for e in _voted(features, own_id) if e.kind == "story"), _CANDIDATES))


def is_repeat(features: StoryFeatures, channel: str, earlier: Sequence[Entry]) -> bool:
    """Whether this channel has aired the story. What another has aired is still news here."""
    aired = (entry.terms["words"] for entry in earlier if entry.channel == channel)
    return any(_is_same_story(np.concatenate(features.bag("words").sequences), w) for w in aired)


def related_stories(
    report: Report, earlier: Sequence[Entry], scorer: EventScorer
) -> list[RelatedStory]:
    """Those on the same event, the surest first."""
    scored = (RelatedStory(e, scorer.score(report, e.report, SAME_EVENT)) for e in earlier)
    related = (story for story in scored if story.score >= SAME_EVENT)
    return sorted(related, key=lambda story: -story.score)[:MOST_RELATED]
