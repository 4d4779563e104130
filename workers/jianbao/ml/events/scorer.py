"""The one test of "the same event", for `related`, the archive's events and notifications."""

from collections.abc import Iterable
from functools import cache, lru_cache
from pathlib import Path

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
_PROFILES_KEPT = 512


class EventScorer:
    """A logistic regression on `Evidence`."""

    def __init__(self, arrays: Arrays) -> None:
        self._weights, self._bias = arrays["weights"], arrays["bias"]
        self._table = TermTable(arrays)
        self._profile = lru_cache(_PROFILES_KEPT)(lambda report: Profile(report, self._table))

    def profile(self, report: Report) -> Profile:
        return self._profile(report)

    def _judged(self, one: Report, other: Report) -> tuple[float, Evidence]:
        ours, theirs = self.profile(one), self.profile(other)
        evidence = evidence_of(ours, theirs)
        if days_apart(ours, theirs) > MOST_DAYS_APART:
            return 0, evidence
        return self._chance(evidence), evidence

    def _chance(self, evidence: Evidence) -> float:
        return float(sigmoid(self._weights @ evidence + self._bias))

    def may_join(self, one: Report, other: Report) -> bool:
        """A quick test that every pair passes whose `score` reaches SAME_EVENT."""
        return self._chance(likeness_of(self.profile(one), self.profile(other))) >= SAME_EVENT

    def score(self, one: Report, other: Report) -> float:
        """The probability that two stories are about one event."""
        return self._judged(one, other)[0]

    def score_with_all(self, report: Report, event: Iterable[Report]) -> float:
        """A story's lowest score with those of an event, so that no chain joins two events.

        A rerun belongs wherever its first airing does, and has its score with that one.
        """
        scores = []
        for member in event:
            score, evidence = self._judged(report, member)
            if evidence.rerun == 1 and score >= SAME_EVENT:
                return score
            scores.append(score)
        return min(scores, default=0)


def open_event_scorer(folder: Path | None = None) -> EventScorer:
    """Loads a model folder's scorer, once for a process."""
    return _shared(folder, ModelFolder(folder).digest)


@cache
def _shared(folder: Path | None, _digest: str) -> EventScorer:
    return EventScorer(ModelFolder(folder).load(EVENTS))
