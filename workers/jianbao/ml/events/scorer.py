"""The one test of "the same event", for `related`, the archive's events and notifications."""

from collections.abc import Iterable
from copy import copy
from functools import cache, lru_cache
from pathlib import Path
from typing import Self

from jianbao.ml.arrays import sigmoid
from jianbao.ml.events.evidence import Evidence, days_apart, evidence_of, likeness_of
from jianbao.ml.events.profile import Profile
from jianbao.ml.events.report import Report
from jianbao.ml.events.terms import TermTable
from jianbao.ml.model_folder import Arrays, ModelFolder

EVENTS = "events.npz"
# The least score of two stories about one event. docs/events.md says how it was chosen.
SAME_EVENT = 0.7
MOST_DAYS_APART = 3
PROFILES_KEPT = 512


class EventScorer:
    """A logistic regression on `Evidence`."""

    def __init__(self, arrays: Arrays, profiles: int = PROFILES_KEPT) -> None:
        self._weights, self._bias = arrays["weights"], arrays["bias"]
        self._table = TermTable(arrays)
        self._profile = lru_cache(profiles)(lambda report: Profile(report, self._table))

    def profile(self, report: Report) -> Profile:
        return self._profile(report)

    def keeping(self, profiles: int | None) -> Self:
        """The same scorer, which keeps more profiles for as long as it is itself kept."""
        scorer = copy(self)
        scorer._profile = lru_cache(profiles)(self._profile)
        return scorer

    def _judged(self, one: Report, other: Report, least: float) -> tuple[float, bool]:
        """The score, or 0 if that is surely under `least`, and whether one is a rerun."""
        ours, theirs = self.profile(one), self.profile(other)
        if days_apart(ours, theirs) > MOST_DAYS_APART:
            return 0, False
        # The rest of the evidence can only lower the chance.
        if self._chance(likeness := likeness_of(ours, theirs)) < least:
            return 0, False
        evidence = evidence_of(ours, theirs, likeness)
        return self._chance(evidence), evidence.rerun == 1

    def _chance(self, evidence: Evidence) -> float:
        return float(sigmoid(self._weights @ evidence + self._bias))

    def score(self, one: Report, other: Report, least: float = 0) -> float:
        """The probability that two stories are about one event. Under `least`, it may be 0."""
        return self._judged(one, other, least)[0]

    def score_with_all(self, report: Report, event: Iterable[Report]) -> float:
        """A story's lowest score with those of an event, so that no chain joins two events.

        A rerun belongs wherever its first airing does, and has its score with that one.
        Under SAME_EVENT, it may be 0.
        """
        scores = []
        for member in event:
            score, is_rerun = self._judged(report, member, SAME_EVENT)
            if is_rerun and score >= SAME_EVENT:
                return score
            scores.append(score)
        return min(scores, default=0)


def open_event_scorer(folder: Path | None = None, profiles: int = PROFILES_KEPT) -> EventScorer:
    """Loads a model folder's scorer, once for a process."""
    return _shared(folder, ModelFolder(folder).digest, profiles)


@cache
def _shared(folder: Path | None, _digest: str, profiles: int) -> EventScorer:
    return EventScorer(ModelFolder(folder).load(EVENTS), profiles)
