"""Writes a story's summary, headline and keywords with the summarizer that the options name."""

from collections.abc import Sequence
from dataclasses import dataclass

from jianbao.arrays import Floats
from jianbao.collection.retrieval import RETRIEVAL
from jianbao.collection.snapshot import Snapshot
from jianbao.collection.terms import UNITS, WordCutter
from jianbao.messages import Sentence
from jianbao.model_folder import ModelFolder
from jianbao.options import Options
from jianbao.summary.clauses import clauses_of
from jianbao.summary.extracts import extracts_of, forced_extract
from jianbao.summary.headlines import LONGEST, SHORTEST, headlines_of, phrase_headline
from jianbao.summary.keywords import keywords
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
    keywords: list[str]


class Editor:
    def __init__(self, options: Options) -> None:
        self._options = options
        self._cut = WordCutter()
        trained = ModelFolder(options.models).load(RETRIEVAL)
        self._weights: dict[str, Floats] = {
            unit: trained[f"{unit}.{options.retrieval_weights}"] for unit in UNITS
        }

    def read(self, sentences: Sequence[Sentence], snapshot: Snapshot) -> Reading:
        words = [self._cut(sentence.text) for sentence in sentences]
        return Reading(sentences, words, snapshot, self._options, self._weights)

    def digest(self, reading: Reading) -> Digest:
        sentences = reading.sentences
        clauses = [clauses_of(sentence) for sentence in sentences]
        options = [list(extracts_of(n, s, clauses[n])) for n, s in enumerate(sentences)]
        length = length_for(self._options, sum(len(extracts[0].said) for extracts in options))
        scores = SCORERS.get(self._options.summarizer, SCORERS["hmm-prior"])(reading)
        if length.everything:
            chosen = distinct([extracts[0] for extracts in options])
        else:
            chosen = by_score(options, scores, length)
        if not chosen:
            best = int(scores.argmax())
            chosen = [
                forced_extract(best, sentences[best], clauses[best], length.characters)
                if length.hard
                else min(options[best], key=lambda extract: len(extract.said))
            ]
        chosen.sort(key=lambda extract: extract.sentence)
        headlines = [h for n, s in enumerate(sentences[:6]) for h in headlines_of(n, s, clauses[n])]
        headlines.sort(key=lambda headline: (len(headline.text) < SHORTEST, headline.flaws))
        return Digest(
            headlines[0].text if headlines else phrase_headline(sentences[0], clauses[0]),
            "".join(extract.text for extract in chosen),
            [extract.sentence for extract in chosen],
            [round(score, 4) for score in scores.tolist()],
            keywords(reading),
        )


def plain_digest(sentences: Sequence[Sentence], options: Options) -> Digest:
    """The story's opening, for when a model has failed."""
    summary = sentences[0].text
    if options.max_chars and len(spoken(summary)) > options.max_chars:
        summary = spoken(summary)[: options.max_chars] + "…"
    return Digest(spoken(sentences[0].text)[:LONGEST], summary, [0], [0.0] * len(sentences), [])
