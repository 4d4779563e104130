"""Writes a story's summary and headline with the summarizer that the options name."""

from collections.abc import Sequence
from dataclasses import dataclass

from jianbao.arrays import Floats
from jianbao.messages import Sentence
from jianbao.model_folder import ModelFolder
from jianbao.options import Options
from jianbao.summary.composition import compose
from jianbao.summary.extracts import Extract, extracts_of, forced_extract
from jianbao.summary.headline_choice import best_headline
from jianbao.summary.headlines import LONGEST
from jianbao.summary.ranker import Ranker, Worth
from jianbao.summary.reading import Reading
from jianbao.summary.selection import by_score, distinct, length_for
from jianbao.summary.summarizers import SCORERS
from jianbao.text.atoms import spoken


@dataclass(frozen=True)
class Digest:
    headline: str
    summary: str
    selected: list[int]
    scores: list[float]


class Editor:
    def __init__(self, options: Options) -> None:
        self._ranker = Ranker(ModelFolder(options.models))

    def digest(self, reading: Reading, options: Options) -> Digest:
        """Whichever summarizer chooses the sentences, the ranker chooses the headline."""
        worth = self._ranker.worth(reading)
        scorer = SCORERS.get(options.summarizer)
        scores = scorer(reading) if scorer else worth.of_sentences()
        chosen = sorted(self._extracts(reading, worth, scores, options), key=lambda e: e.sentence)
        return Digest(
            best_headline(reading, worth),
            "".join(extract.text for extract in chosen),
            [extract.sentence for extract in chosen],
            [round(score, 4) for score in scores.tolist()],
        )

    def _extracts(
        self, reading: Reading, worth: Worth, scores: Floats, options: Options
    ) -> list[Extract]:
        sentences, clauses = reading.sentences, reading.clauses
        choices = [list(extracts_of(n, s, clauses[n])) for n, s in enumerate(sentences)]
        length = length_for(options, len(worth.pairs.said))
        if length.everything:
            return distinct([whole for whole, *_ in choices])
        if options.summarizer in SCORERS:
            chosen, best = by_score(choices, scores, length), int(scores.argmax())
        else:
            chosen = compose(choices, worth, reading.doubts, length)
            best = next((n for n, found in enumerate(choices) if not found[-1].is_lead_in), 0)
        if chosen:
            return chosen
        shortest = min(choices[best], key=lambda extract: (extract.starts_late, len(extract.said)))
        if length.sentences or len(choices[best][0].said) <= length.characters:
            return choices[best][:1]
        if length.hard and len(shortest.said) > length.characters:
            return [forced_extract(best, sentences[best], clauses[best], length.characters)]
        return [shortest]


def plain_digest(sentences: Sequence[Sentence], options: Options) -> Digest:
    """The story's opening, for when a model has failed."""
    summary = sentences[0].text
    if options.max_chars and len(spoken(summary)) > options.max_chars:
        summary = spoken(summary)[: options.max_chars] + "…"
    return Digest(spoken(sentences[0].text)[:LONGEST], summary, [0], [0.0] * len(sentences))
