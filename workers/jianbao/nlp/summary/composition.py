"""Fills a length that was asked for with the extracts that are worth most together."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from jianbao.ml.arrays import Bools, Floats, occurrences
from jianbao.nlp.punctuation.confidence import MarkConfidence
from jianbao.nlp.summary.extracts import Extract
from jianbao.nlp.summary.ranker import BigramScores
from jianbao.nlp.summary.selection import SummaryLength, repeats

OPENINGS_TRIED = 4
# An extract pays for this many more characters than it has, which keeps scraps out.
_CHARACTERS_FOR_A_CUT = 20
_SHORTEST_SENTENCE, _SHORTEST_PART = 8, 12
# The opening sets the scene for the rest, which pairs of characters do not show.
_OPENING, _OPENING_BONUS = 110, 0.08
_BROKEN_OFF = 0.25
# For each pair of the clause with the key figure.
_FIGURE_BONUS = 0.3
# How much doubtful marks count against an extract, and the least that a later one may have.
_CAUTION, _LEAST_RELIABILITY = 0.15, 0.25
# An extract that says this much less for its length than the summary so far is only padding.
_PADDING = 0.02
# Weights for an extract that ends early, and for one that starts late.
_CUT, _SECOND_HALF = 0.97, 0.85


@dataclass(frozen=True)
class Essentials:
    """What a summary must have, in spoken characters of the story.

    It opens with the `lead`, from which the headline was drawn.
    """

    lead: range
    figure: range


def _form_weight(extract: Extract) -> float:
    if len(extract.said) < _SHORTEST_SENTENCE:
        return _BROKEN_OFF * extract.is_whole
    if extract.ends_sentence and not extract.starts_late:
        return 1 if extract.ends_well else _BROKEN_OFF
    if len(extract.said) < _SHORTEST_PART:
        return 0
    weight = _SECOND_HALF if extract.starts_late else _CUT
    return weight if extract.ends_well else weight * _BROKEN_OFF


def _reliability(extract: Extract, start: int, confidence: MarkConfidence) -> float:
    end = start + len(extract.said)
    cuts = [start] * extract.starts_late + [end] * (not extract.ends_sentence)
    return confidence.reliability(start, end, cuts)


class ExtractSelector:
    def __init__(
        self,
        extracts: Sequence[Extract],
        bigrams: BigramScores,
        confidence: MarkConfidence,
        length: SummaryLength,
        essentials: Essentials,
    ) -> None:
        self._extracts, self._bigrams, self._length = extracts, bigrams, length
        pairs = bigrams.pairs
        self._values = bigrams.in_summary + _OPENING_BONUS * (pairs.first < _OPENING)
        self._sentences = np.array([extract.sentence for extract in extracts])
        self._sizes = np.array([len(extract.said) for extract in extracts])
        self._starts = pairs.sentence_starts[self._sentences] + [e.skipped for e in extracts]
        self._lasts = self._starts + self._sizes - 1
        placed = zip(extracts, self._starts.tolist(), strict=True)
        reliability = np.array([_reliability(e, start, confidence) for e, start in placed])
        forms = np.array([_form_weight(extract) for extract in extracts])
        self._form_weight = forms * reliability**_CAUTION
        self._is_safe = (forms > _BROKEN_OFF) & (reliability >= _LEAST_RELIABILITY)
        self._leans = np.array([extract.points_back for extract in extracts])
        lead, figure = essentials.lead, essentials.figure
        self._values[pairs.at[figure.start : figure.stop - 1]] += _FIGURE_BONUS * bool(figure)
        self._has_figure = self._hold(figure) & bool(figure)
        sentence_end = pairs.sentence_starts[
            pairs.sentence_starts.searchsorted(lead.start, "right")
        ]
        self._has_lead = self._hold(range(lead.start, min(lead.stop, sentence_end)))
        self._lead, self._opens_lead = lead, self._hold(lead[:1])
        owners = pairs.sentence_starts.searchsorted(np.arange(len(pairs.at)), side="right")
        # A pair that a sentence has several times shares its score among them.
        self._shares = 1 / occurrences(owners * len(pairs.keys) + pairs.at)

    def _hold(self, said: range) -> Bools:
        """Which extracts have all of these characters."""
        holds: Bools = (self._starts <= said.start) & (self._lasts >= said.stop - 1)
        return holds

    def _gains(self, remaining: Floats) -> Floats:
        before = np.zeros(len(self._shares) + 1)
        np.add.accumulate(remaining.take(self._bigrams.pairs.at) * self._shares, out=before[1:])
        value = before.take(self._lasts) - before.take(self._starts)
        gains: Floats = (value + 1e-6) * self._form_weight
        return gains

    def _completed(self, first: int, gains: Floats) -> tuple[float, list[Extract]]:
        """Adds the extract that says most for its length, while there is room."""
        remaining, room = self._values.copy(), self._length.characters
        chosen: list[Extract] = []
        free, supported = self._form_weight > 0, ~self._leans
        if not self._length.sentences:
            free &= self._sentences >= self._sentences[first]
        total, best = 0.0, first
        while True:
            extract, start = self._extracts[best], self._starts[best]
            free[best] = False
            if not repeats(extract, chosen):
                chosen.append(extract)
                total, room = total + gains[best], room - len(extract.said)
                remaining[self._bigrams.pairs.at[start : start + len(extract.said) - 1]] = 0
                free &= self._sentences != extract.sentence
                supported |= (self._sentences == extract.sentence + 1) & extract.ends_sentence
                gains = self._gains(remaining)
            fits = free & (self._sizes <= room)
            if self._length.sentences:
                scores = (gains + 1000 * supported) * fits * (len(chosen) < self._length.sentences)
            else:
                least = _PADDING * total / (self._length.characters - room)
                scores = gains / (self._sizes + _CHARACTERS_FOR_A_CUT)
                is_wanted = supported & self._is_safe & (gains >= least * self._sizes)
                scores *= (is_wanted | self._has_figure) & fits
            if scores[best := int(scores.argmax())] <= 0:
                return total, chosen

    def best(self) -> list[Extract]:
        alone = self._gains(self._values)
        fitting = alone * (self._sizes <= self._length.characters)
        self._has_lead |= self._sentences == self._sentences[0]
        choices = [self._has_lead, self._opens_lead]
        if self._length.hard or self._leans[self._opens_lead].all():
            # The lead does not fit, or needs what came before it.
            choices += [self._starts <= self._lead.start, self._sizes > 0]
        gains = next((g for c in choices if (g := fitting * (c & ~self._leans)).any()), None)
        if gains is None:
            return []  # the length gives way to the lead
        tried = {
            first: None
            for scores in (gains, gains / (self._sizes + _CHARACTERS_FOR_A_CUT))
            for first in np.argsort(-scores, kind="stable")[:OPENINGS_TRIED].tolist()
            if scores[first] > 0
        }
        summaries = (self._completed(first, alone) for first in tried)
        return max(summaries, key=lambda found: found[0], default=(0, []))[1]


def compose(
    options: Sequence[Sequence[Extract]],
    bigrams: BigramScores,
    confidence: MarkConfidence,
    length: SummaryLength,
    essentials: Essentials,
) -> list[Extract]:
    """Chooses a summary's extracts. `options` has each sentence's, the whole one first."""
    if length.sentences:
        extracts = [whole for whole, *_ in options]
        news = [extract for extract in extracts if not extract.is_lead_in]
        extracts = news if len(news) >= length.sentences else extracts
    else:
        extracts = [
            e for extracts in options for e in extracts if not (e.is_lead_in or e.is_repetitive)
        ]
    if not extracts:
        return []
    return ExtractSelector(extracts, bigrams, confidence, length, essentials).best()
