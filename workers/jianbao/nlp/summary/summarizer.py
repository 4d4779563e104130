"""Writes a story's summary and headline with the summarizer that the options name."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import prod

from jianbao.base.messages import Sentence
from jianbao.base.options import Options
from jianbao.ml.arrays import Floats
from jianbao.ml.model_folder import ModelFolder
from jianbao.nlp.summary.composition import Essentials, compose
from jianbao.nlp.summary.denials import denial_after, has_denial, with_denial
from jianbao.nlp.summary.extracts import Extract, extracts_of, forced_extract
from jianbao.nlp.summary.features import StoryFeatures
from jianbao.nlp.summary.headlines import best_headline, shortened
from jianbao.nlp.summary.judge import HEADLINE_JUDGE, SUMMARY_JUDGE, Judge
from jianbao.nlp.summary.key_figure import is_toll, key_figure
from jianbao.nlp.summary.ranker import BigramScores, Ranker
from jianbao.nlp.summary.scorers import SCORERS
from jianbao.nlp.summary.selection import by_score, distinct, length_for
from jianbao.nlp.summary.summary_candidates import SummaryCandidates
from jianbao.text.atoms import spoken
from jianbao.text.marks import balanced

# What a summary's chance to be publishable is traded against: being thin, and the key figure.
_THIN_COST, _FIGURE_GAIN, _TOLL_GAIN = 0.55, 0.15, 0.5


@dataclass(frozen=True)
class Summary:
    """With the chances that an editor would run each untouched, and that the marks read well."""

    headline: str
    summary: str
    selected: list[int]
    scores: list[float]
    headline_chance: float = 0.0
    summary_chance: float = 0.0
    marks_chance: float = 1.0
    is_denied: bool = False


class Summarizer:
    def __init__(self, options: Options) -> None:
        models = ModelFolder(options.models)
        self._ranker = Ranker(models)
        self._headline_judge = Judge(models, HEADLINE_JUDGE)
        self._summary_judge = Judge(models, SUMMARY_JUDGE)

    def summarize(self, features: StoryFeatures, options: Options) -> Summary:
        """Writes a summary by the chosen method, and a headline, which does not depend on it."""
        bigrams = self._ranker.predict(features)
        scorer = SCORERS.get(options.summarizer)
        scores = scorer(features) if scorer else bigrams.of_sentences()
        headline = best_headline(features, bigrams, self._headline_judge)
        denial = denial_after(headline, features)
        choices, length = story_extracts(features), length_for(options, len(bigrams.pairs.said))
        candidates = SummaryCandidates(features, bigrams, choices, headline)
        found = candidates.all() if length.is_usual and not scorer else []
        if found and denial and denial.is_last_word:
            found = candidates.reaching(denial.sentences, found) or found
        elif has_denial(headline):
            found = [each for each in found if candidates.holds(each, headline.said)] or found
        if not found:
            filled = self._filled(features, bigrams, scores, options, choices, headline.said)
            found = [tuple(sorted(filled, key=lambda extract: extract.sentence))]
        verdicts = self._summary_judge([*map(candidates.evidence, found)])

        def worth(at: int) -> float:
            has_toll = any(is_toll(clause) for extract in found[at] for clause in extract.clauses)
            gain = _TOLL_GAIN if has_toll else _FIGURE_GAIN
            gain *= candidates.holds(found[at], candidates.figure)
            return verdicts[at].worth + gain - _THIN_COST * verdicts[at].thin

        best = max(range(len(found)), key=worth)
        return Summary(
            with_denial(headline.text, denial, features) if denial else headline.text,
            joined(found[best]),
            [extract.sentence for extract in found[best]],
            [round(score, 4) for score in scores.tolist()],
            headline.chance,
            verdicts[best].publishable,
            prod(map(candidates.reliability, found[best])),
            is_denied=bool(denial),
        )

    def _filled(
        self,
        features: StoryFeatures,
        bigrams: BigramScores,
        scores: Floats,
        options: Options,
        choices: Sequence[Sequence[Extract]],
        lead: range,
    ) -> Sequence[Extract]:
        """The extracts that fill a length which was asked for, or that another method chooses."""
        sentences, clauses = features.sentences, features.clauses
        length = length_for(options, len(bigrams.pairs.said))
        if length.everything:
            return distinct([whole for whole, *_ in choices])
        if options.summarizer in SCORERS:
            chosen, best = by_score(choices, scores, length), int(scores.argmax())
        else:
            chosen = compose(
                choices, bigrams, features.confidence, length, Essentials(lead, key_figure(clauses))
            )
            best = int(bigrams.pairs.sentence_starts.searchsorted(lead.start, side="right")) - 1
        if chosen:
            return chosen
        shortest = min(choices[best], key=lambda extract: (extract.starts_late, len(extract.said)))
        if length.sentences or len(choices[best][0].said) <= length.characters:
            return choices[best][:1]
        if length.hard and len(shortest.said) > length.characters:
            return [forced_extract(best, sentences[best], clauses[best], length.characters)]
        return [shortest]


def story_extracts(features: StoryFeatures) -> list[list[Extract]]:
    return [[*extracts_of(n, s, features.clauses[n])] for n, s in enumerate(features.sentences)]


def joined(extracts: Sequence[Extract]) -> str:
    """A quotation may run on into the next sentence, and is closed wherever text is left out."""
    runs: list[str] = []
    for last, extract in zip([None, *extracts], extracts, strict=False):
        follows = last and last.ends_sentence and last.sentence + 1 == extract.sentence
        runs.append((runs.pop() if follows and not extract.skipped else "") + extract.text)
    return "".join(map(balanced, runs))


def fallback_summary(sentences: Sequence[Sentence], options: Options) -> Summary:
    """The story's opening, for when a model has failed."""
    summary = sentences[0].text
    if options.max_chars and len(spoken(summary)) > options.max_chars:
        summary = spoken(summary)[: options.max_chars] + "…"
    return Summary(
        shortened(sentences[0].text.rstrip("。")), balanced(summary), [0], [0.0] * len(sentences)
    )
