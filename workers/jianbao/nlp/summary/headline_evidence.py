"""What the judge reads of a candidate headline: its form, its cuts, and the models' scores."""

import re
from itertools import pairwise
from math import log
from typing import get_args

import numpy as np

from jianbao.ml.arrays import Floats, sigmoid
from jianbao.nlp.summary import connectives
from jianbao.nlp.summary.clauses import NAMES, NOUNS, is_pointing, is_tempered
from jianbao.nlp.summary.features import StoryFeatures
from jianbao.nlp.summary.headline_candidates import Candidate
from jianbao.nlp.summary.judge import Evidence
from jianbao.nlp.summary.omissions import Kind, governs
from jianbao.nlp.summary.ranker import BigramScores
from jianbao.text.atoms import HAN

_LEAST_LOG = -9.0
# Latin letters straight after a Chinese word may be a gloss that got no brackets.
_RUN_IN = re.compile(f"[{HAN}][A-Z][A-Za-z]")


def agreement(evidence: Evidence) -> float:
    """The F1 of a candidate's pieces against their chances to be kept."""
    return evidence.numbers[2]


class HeadlineEvidence:
    """`chances` has each piece's chance to be kept: by the tagger, or else by the ranker."""

    def __init__(self, features: StoryFeatures, bigrams: BigramScores) -> None:
        self._features, self._pieces = features, features.opening.pieces
        pieces = self._pieces
        self._sizes = [len(piece.atoms) for piece in pieces]
        sums = np.append([0], bigrams.in_title[bigrams.pairs.at].cumsum())
        starts, lengths = np.array([(p.place, max(len(p.word.said) - 1, 1)) for p in pieces]).T
        ranked = (sums[np.minimum(starts + lengths, len(sums) - 1)] - sums[starts]) / lengths
        self.chances: Floats = ranked / max(ranked.max(), 1e-6) * 0.8 + 1e-4
        self._steps: Floats | None = None
        if tagged := features.opening_scores:
            firsts, lasts = (np.array([piece.atoms[end] for piece in pieces]) for end in (0, -1))
            sums = np.append([0], sigmoid(tagged["kept"][:, 0]).cumsum())
            self.chances = (sums[lasts + 1] - sums[firsts]) / self._sizes + 1e-4
            steps = np.maximum(tagged.steps(), _LEAST_LOG)
            self._first = np.maximum(tagged.first(), _LEAST_LOG)[firsts]
            self._steps = steps[lasts][:, np.append(firsts, -1)]
        self._scores = [(own * self._sizes).tolist() for own in (self.chances, ranked)]
        self._by_piece = self.chances.tolist()

    def _fit(self, kept: tuple[int, ...]) -> list[float]:
        """How well the kept pieces agree with what each model would keep."""
        size, numbers = sum(self._sizes[at] for at in kept), []
        for scores in self._scores:
            shared, total = sum(scores[at] for at in kept), sum(scores) + 0.01
            numbers += [shared / size, shared / total, 2 * shared / (size + total)]
        chances = self._by_piece
        left = [chances[at] for at in range(len(chances)) if at not in kept]
        inside = [chances[at] for at in range(kept[0], kept[-1]) if at not in kept]
        around = [0.0, *chances, 0.0]
        return [
            *numbers,
            *(min(chances[at] for at in kept), max(left, default=0), max(inside, default=0)),
            *(around[kept[0]], chances[kept[0]], chances[kept[-1]], around[kept[-1] + 2]),
        ]

    def _path(self, kept: tuple[int, ...]) -> list[float]:
        """The tagger's log probabilities of the start, the end, the cuts and the other steps."""
        if self._steps is None:
            return [0.0] * 7
        *steps, last = self._steps[kept, (*kept[1:], -1)].tolist()
        cuts = [step for step, (a, b) in zip(steps, pairwise(kept), strict=True) if b > a + 1]
        return [
            *(1, float(self._first[kept[0]]), last),
            *(sum(cuts), min(cuts, default=0), sum(steps) - sum(cuts), min(steps, default=0)),
        ]

    def _marks(self, kept: tuple[int, ...]) -> list[float]:
        first, last = self._pieces[kept[0]], self._pieces[kept[-1]]
        start, end = first.place, last.place + len(last.word.said)
        confidence = self._features.confidence
        harms = [
            harm
            for piece in map(self._pieces.__getitem__, kept)
            for harm in confidence.harms[piece.place + 1 : piece.place + len(piece.word.said) + 1]
        ]
        return [
            *(sum(harms[:-1]), max(harms[:-1], default=0), confidence.harms[start], harms[-1]),
            *(log(confidence.stops[edge] + 0.005) for edge in (start, end)),
        ]

    def of(self, candidate: Candidate) -> Evidence:
        kept, pieces, opening = candidate.kept, self._pieces, self._features.opening
        words = [pieces[at].word for at in kept]
        tags = [word.tag for word in words]
        first, last = pieces[kept[0]], pieces[kept[-1]]
        (sentence, opens), (_, ends) = opening.clauses[first.clause], opening.clauses[last.clause]
        clauses = self._features.clauses[sentence]
        own = [clauses[opening.clauses[n][1]] for n in sorted({pieces[at].clause for at in kept})]
        before = pieces[kept[0] - 1].word if kept[0] else None
        after = pieces[kept[-1] + 1].word if kept[-1] + 1 < len(pieces) else None
        cuts = [(a, b) for a, b in pairwise(kept) if b > a + 1]
        size, said = len(candidate.text), "".join(word.said for word in words)
        is_plain = candidate.form == "plain"
        verb = tags.index("v") if "v" in tags else len(tags)
        numbers = [
            *self._fit(kept),
            *self._path(kept),
            *self._marks(kept),
            *(log(size), max(size - 28, 0), max(size - 34, 0), max(14 - size, 0)),
            *(len(cuts), len(own), candidate.form == "lent", candidate.form == "quoted"),
            *map(candidate.omitted.count, get_args(Kind)),
            *(min(sentence, 3), min(opens, 3), log(1 + first.place), ends + 1 == len(clauses)),
            *(candidate.is_main, any(c.stands for c in clauses[:opens]), verb == len(tags)),
            *(bool(own[0].subject), own[0].points_back, own[0].is_subordinate, own[-1].stands),
            *(own[0].has_verb, own[0].is_preamble, is_tempered(clauses, ends + 1)),
            *(any(c.reports for c in clauses[:opens]), any(c.reports for c in own)),
            *(any(t in NAMES for t in tags[:verb]), any(t in NOUNS for t in tags[:verb])),
            *(sum(map(is_pointing, words)), sum(map(governs, words)), said.count("的")),
            *(min(tags.count(tag), 4) for tag in ("t", "m", "v", "p", "nr", "nx", "c", "d")),
            *(len(said) - len({*pairwise(said)}), candidate.text.count("、")),
            sum(word.said in connectives.SAYINGS for word in words),
            sum(word.said in connectives.ADDING for word in words),
            *(len(_RUN_IN.findall(candidate.text)), "《" in candidate.text, said.count("了")),
            "m" in tags and "period" in candidate.omitted,
            any(c.phrases & connectives.REPORTS for c in clauses[:opens]) and is_plain,
            max(len(word.said) * (word.tag == "nr") * ("·" not in word.text) for word in words),
        ]
        cut = cuts[-1] if cuts else None
        return Evidence(
            numbers,
            [
                *(words[0].said, words[-1].said, words[-1].said[-1], "/".join(tags[:2])),
                *("/".join(tags[-2:]), words[min(verb, len(words) - 1)].said),
                *(f"{before and before.tag} {tags[0]}", f"{before and before.said}"),
                *(f"{tags[-1]}{last.gap}{after and after.tag}", f"{after and after.said}"),
                f"{cut and (pieces[cut[0]].word.tag, pieces[cut[1]].word.tag)}",
                f"{cut and pieces[cut[0] + 1].word.said}",
                own[-1].words[0].said,
            ],
        )
