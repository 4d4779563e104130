"""A story's candidate summaries: its lead, alone or with one more fact."""

from collections.abc import Iterator, Sequence
from itertools import islice, pairwise
from math import log, pow

import numpy as np

from jianbao.nlp.summary.clauses import TIME_TAGS
from jianbao.nlp.summary.extracts import Extract, has_twins
from jianbao.nlp.summary.features import StoryFeatures
from jianbao.nlp.summary.headlines import Headline
from jianbao.nlp.summary.judge import Evidence
from jianbao.nlp.summary.key_figure import key_figure
from jianbao.nlp.summary.ranker import BigramScores
from jianbao.nlp.summary.selection import repeats
from jianbao.text.atoms import spoken
from jianbao.text.scripts import fold

Candidate = tuple[Extract, ...]

# In spoken characters. Only a lead that cannot be cut is longer.
LONGEST = 190
_LEADS, _ADDITIONS = 4, 4
_SHORTEST_ADDITION, _CHARACTERS_FOR_A_CUT = 8, 30
# Further on than this many characters, only the key figure is added.
_WITHIN = 420


class SummaryCandidates:
    """`extracts` has those of each sentence."""

    def __init__(
        self,
        features: StoryFeatures,
        bigrams: BigramScores,
        extracts: Sequence[Sequence[Extract]],
        headline: Headline,
    ) -> None:
        self._features, self._headline = features, headline
        self._extracts = [e for own in extracts for e in own if not e.is_lead_in]
        self._starts: list[int] = bigrams.pairs.sentence_starts.tolist()
        self._in_headline = set(pairwise(fold(spoken(headline.text))))
        self.figure = key_figure(features.clauses)
        pairs = bigrams.pairs
        is_new = pairs.first[pairs.at] == np.arange(len(pairs.at))
        self._worth: list[float] = [0, *(bigrams.in_summary[pairs.at] * is_new).cumsum().tolist()]

    def span(self, extract: Extract) -> range:
        start = self._starts[extract.sentence] + extract.skipped
        return range(start, start + len(extract.said))

    def holds(self, extracts: Candidate, said: range) -> bool:
        spans = [*map(self.span, extracts)]
        return bool(said) and all(any(end in span for span in spans) for end in (said[0], said[-1]))

    def reliability(self, extract: Extract) -> float:
        span = self.span(extract)
        cuts = [span.start] * extract.starts_late + [span.stop] * (not extract.ends_sentence)
        return self._features.confidence.reliability(span.start, span.stop, cuts)

    def _value(self, extract: Extract) -> float:
        span = self.span(extract)
        return self._worth[span.stop] - self._worth[span.start]

    def _leads(self) -> Iterator[Candidate]:
        """What the headline was drawn from, with the sentence before if it needs that."""
        said = self._headline.said
        own = [e for e in self._extracts if said[0] in (span := self.span(e)) and said[-1] in span]
        own = [e for e in own if not e.is_repetitive]
        own.sort(key=lambda e: (len(e.said) > LONGEST, e.starts_late, not e.ends_sentence))
        surest = sorted(own, key=lambda e: -self.reliability(e) * len(e.said) ** 0.5)
        for lead in [*dict.fromkeys([*own[:1], *surest])][:_LEADS]:
            if not lead.points_back or lead.is_whole:
                yield (lead,)
        number = own[0].sentence if own else len(self._starts)
        earlier = [e for e in self._extracts if e.sentence < number and e.is_whole]
        earlier = [e for e in earlier if not e.is_repetitive]
        for before in dict.fromkeys(earlier[:1] + earlier[-1:]):
            if own and not repeats(own[0], [before]):
                yield before, own[0]
        if not own:
            yield from islice(((e,) for e in self._extracts if not e.is_repetitive), 1)
        elif earlier:
            yield (earlier[0],)

    def _loses_date(self, extract: Extract) -> bool:
        """Whether it leaves out its sentence's date, and so would seem to have the lead's."""
        clauses = self._features.clauses[extract.sentence]
        skipped = clauses[: clauses.index(extract.clauses[0])]
        return any(word.tag in TIME_TAGS for clause in skipped for word in clause.words)

    def _additions(self, lead: Candidate) -> list[Extract]:
        room, last = LONGEST - sum(len(e.said) for e in lead), lead[-1]

        def follows(extract: Extract) -> bool:
            return extract.sentence == last.sentence + 1 and last.ends_sentence

        def promise(extract: Extract) -> float:
            worth = self._value(extract) / (len(extract.said) + _CHARACTERS_FOR_A_CUT)
            form = (0.7 + 0.3 * extract.ends_sentence) * (1 + 0.5 * follows(extract))
            return worth * form * pow(self.reliability(extract), 0.7)

        possible = [
            extract
            for extract in self._extracts
            if extract.sentence > last.sentence
            and _SHORTEST_ADDITION <= len(extract.said) <= room
            and extract.ends_well
            and (self.span(extract).start < _WITHIN or self.holds((extract,), self.figure))
            and (not extract.points_back or (follows(extract) and not extract.starts_late))
            and not self._loses_date(extract)
            and not (extract.is_repetitive or repeats(extract, lead))
        ]
        possible.sort(key=promise, reverse=True)
        wanted = [e for e in possible if self.holds((e,), self.figure)][:1]
        wanted += [e for e in possible if follows(e) and not e.starts_late][:2]
        wanted += {e.sentence: e for e in possible[:8][::-1] if not e.starts_late}.values()
        chosen = sorted(set(wanted[3:]), key=possible.index)
        return [*dict.fromkeys(wanted[:3] + chosen)][:_ADDITIONS]

    def all(self) -> list[Candidate]:
        found = dict.fromkeys(self._leads())
        for lead in [lead for lead in found if len(lead) == 1]:
            found |= dict.fromkeys((*lead, e) for e in self._additions(lead))
        return [each for each in found if not has_twins(c for e in each for c in e.clauses)]

    def reaching(self, sentences: range, found: Sequence[Candidate]) -> list[Candidate]:
        """Those that fit once they have these sentences whole, and leave none out before them."""
        whole = {e.sentence: e for e in self._extracts if e.is_whole}
        grown = []
        for extracts in found:
            run = range(min(extracts[0].sentence, sentences.start), sentences.stop)
            later = (extract for extract in extracts if extract.sentence >= run.stop)
            grown.append((*(whole[number] for number in run if number in whole), *later))
        return [e for e in dict.fromkeys(grown) if 0 < sum(len(x.said) for x in e) <= LONGEST]

    def _of_extract(self, extract: Extract) -> list[float]:
        span, confidence = self.span(extract), self._features.confidence
        harms = confidence.harms[span.start + 1 : span.stop]
        return [
            *(log(len(span)), log(self.reliability(extract) + 0.01), max(harms, default=0)),
            *(confidence.harms[edge] for edge in (span.start, span.stop)),
            *(log(confidence.stops[edge] + 0.005) for edge in (span.start, span.stop)),
            *(extract.starts_late, extract.ends_sentence, extract.ends_well, extract.points_back),
            *(log(1 + span.start), self._value(extract) / len(span), extract.text.count("，")),
        ]

    def evidence(self, extracts: Candidate) -> Evidence:
        first, last, confidence = extracts[0], extracts[-1], self._features.confidence
        text, said = "".join(e.text for e in extracts), "".join(e.said for e in extracts)
        spans, pairs = [*map(self.span, extracts)], set(pairwise(said))
        harms = sorted(
            [0.0] * 3 + [h for s in spans for h in confidence.harms[s[0] + 1 : s[-1] + 1]]
        )
        clauses = [clause for e in extracts for clause in e.clauses]
        new = [
            c for c in clauses if len({*pairwise(c.said)} - self._in_headline) > 0.7 * len(c.said)
        ]
        new = [clause for clause in new if not (clause.is_preamble or clause.is_source_note)]
        new_tags = [word.tag for clause in new for word in clause.words]
        tags = [word.tag for clause in clauses for word in clause.words]
        opening = self._of_extract(first)
        numbers = [
            *opening,
            *(self._of_extract(last) if len(extracts) > 1 else [0.0] * len(opening)),
            *(len(extracts) > 1, log(len(said)), max(len(said) - 110, 0) / 20, sum(harms)),
            *(
                *harms[-3:],
                last.sentence - first.sentence > 1,
                log(self._starts[-1] - len(said) + 1),
            ),
            *(log(1 + len(pairs - self._in_headline)), log(1 + sum(len(c.said) for c in new))),
            *(sum(clause.stands for clause in new), min(new_tags.count("m"), 3), bool(new)),
            *(len(said) - len(pairs), sum(map(self._value, extracts)) / (self._worth[-1] + 0.1)),
            *(self.holds(extracts, self._headline.said), self._headline.chance),
            *(bool(self.figure), self.holds(extracts, self.figure)),
            *(max(len(clause.said) for clause in clauses) / 10, sum(c.reports for c in clauses)),
            *(min(tags.count(tag), 4) for tag in ("nr", "nx", "r", "nz", "Ng")),
            *(
                min(sum(map(text.count, signs)), 4)
                for signs in ("“「", "《", "（", "、", "：；", "·")
            ),
            sum(len(word.said) == 1 for clause in clauses for word in clause.words) / len(said),
        ]
        starts, ends = ([e.clauses[at].words[at] for e in (first, last)] for at in (0, -1))
        after = self._features.clauses[last.sentence]
        after = after[after.index(last.clauses[-1]) + 1 :]
        words = [part for word in starts + ends for part in (word.said, word.tag)]
        return Evidence(numbers, [*words, after[0].words[0].said if after else ""])
