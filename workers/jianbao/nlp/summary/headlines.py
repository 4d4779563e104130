"""Chooses a headline: the candidate that the judge thinks an editor likeliest to run."""

from dataclasses import dataclass

from jianbao.nlp.summary.features import StoryFeatures
from jianbao.nlp.summary.headline_candidates import LONGEST, Candidate, headline_candidates
from jianbao.nlp.summary.headline_evidence import HeadlineEvidence, agreement
from jianbao.nlp.summary.judge import Evidence, Judge
from jianbao.nlp.summary.ranker import BigramScores
from jianbao.text.literals import inner_offsets
from jianbao.text.marks import balanced

# A candidate from after the lead must be this much better, since a detail often reads well.
_LATER_COST = 0.25
# With no tagger the judge cannot tell, so the ranker must favour it this many times over.
_LATER_AGREEMENT = 2.0
# A lead that is too long breaks off with an ellipsis. That is better than a wrong or stray line.
_UNFINISHED_WORTH = -0.6


@dataclass(frozen=True)
class Headline:
    """`said` spans the story's spoken characters that it came from. `chance` is that it can run."""

    text: str
    said: range
    chance: float


def shortened(text: str) -> str:
    """A text within a headline's limit. If that cuts it, it says so, and parts no figure."""
    if len(text) <= LONGEST:
        return text
    inner = inner_offsets(text)
    ends = [end for end in range(LONGEST - 1, 0, -1) if end not in inner] or [LONGEST - 1]
    cut = (balanced(text[:end].rstrip("，、：；“「《（ ") + "…") for end in ends)
    return next((each for each in cut if len(each) <= LONGEST), "…")


def candidate_headlines(
    features: StoryFeatures, bigrams: BigramScores
) -> list[tuple[Candidate, Evidence]]:
    evidence = HeadlineEvidence(features, bigrams)
    return [(each, evidence.of(each)) for each in headline_candidates(features, evidence.chances)]


def best_headline(features: StoryFeatures, bigrams: BigramScores, judge: Judge) -> Headline:
    pieces = features.opening.pieces
    if not (pieces and (found := candidate_headlines(features, bigrams))):
        return Headline(shortened(features.sentences[0].text), range(1), 0)
    candidates, evidence = zip(*found, strict=True)
    sentences = [features.opening.clauses[pieces[c.kept[0]].clause][0] for c in candidates]
    verdicts = judge(evidence)
    is_later = [sentence > sentences[0] for sentence in sentences]
    fits = [*map(agreement, evidence)]
    bar = _LATER_AGREEMENT * max(fit for at, fit in enumerate(fits) if not is_later[at])

    def rank(at: int) -> tuple[int, float]:
        by_ranker = is_later[at] * (1 if fits[at] > bar else -1) * (not features.opening_scores)
        worth = verdicts[at].worth if len(candidates[at].text) <= LONGEST else _UNFINISHED_WORTH
        return by_ranker, worth - _LATER_COST * is_later[at]

    chosen = max(range(len(candidates)), key=rank)
    best, verdict = candidates[chosen], verdicts[chosen]
    first, last = pieces[best.kept[0]], pieces[best.kept[-1]]
    whole = best.text + "？" * (last.gap.strip() in ("？", "?"))
    text, said = shortened(whole), range(first.place, last.place + len(last.word.said))
    return Headline(text, said, verdict.publishable * (text == whole))
