"""Holds each written clause to one place in a transcript: right words, in the right relation."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from jianbao.sinks.writer.alignment import ALIKE, SAME, Aligner, Match
from jianbao.sinks.writer.clauses import Passage, Time, Word
from jianbao.sinks.writer.figures import Figure, supports
from jianbao.sinks.writer.lexicon import (
    CLAIM,
    CONDITION,
    DEMAND,
    EXPECTED,
    HEDGE,
    LIGHT,
    PLAN,
    REPORTS,
    VAGUE,
)
from jianbao.sinks.writer.polarity import is_denied

# A reason, and the written words that it is about.
Finding = tuple[str, str]

# What was said with the first needs one of the others in the text.
_MOODS = [
    (HEDGE, (HEDGE, EXPECTED, re.compile("讨论|考虑|研究"))),
    (EXPECTED, (HEDGE, EXPECTED, PLAN)),
    (PLAN, (HEDGE, EXPECTED, PLAN, DEMAND, CONDITION)),
    (DEMAND, (DEMAND, re.compile("要|需|讨论"))),
    (CONDITION, (CONDITION, HEDGE, EXPECTED)),
    (CLAIM, (CLAIM, REPORTS, HEDGE)),
]
_MARKS = re.compile("|".join(mood.pattern for mood, _ in _MOODS))
_SPEAKING = re.compile(f"{REPORTS.pattern}|{CLAIM.pattern}|奉劝|呼吁|警告|赞赏")
_COUNTS = ("", "people", "things")
# Another figure must fit a clause this much better than the written one, to be the right one.
_FIGURE_MARGIN = 1.15


class Relations:
    """The faults of one `written` text."""

    def __init__(self, written: Passage, aligner: Aligner) -> None:
        self._written, self._aligner, self._said = written, aligner, aligner.said

    def findings(self) -> Iterator[Finding]:
        for number, clause in enumerate(self._written.clauses):
            for word in self._acts(number):
                yield from self._act(word)
            yield from self._speaker(number)
            for time in self._written.times:
                if clause.start <= time.start < clause.end and not self._is_then(time, number):
                    yield "time", self._quoted(number)
        for figure in self._written.amounts:
            if self._is_moved(figure):
                yield "figure", self._quoted(self._written.clause_at(figure.span[0]))

    def _quoted(self, clause: int) -> str:
        start, end, _, _ = self._written.clauses[clause]
        return self._written.text[start:end].rstrip("，。；：,;: ")

    def _content(self, clause: int) -> list[Word]:
        return [word for word in self._written.clauses[clause].words if word.is_content]

    def _acts(self, clause: int) -> list[Word]:
        """A clause's verbs, and its last word, which the tagger may have taken for a noun."""
        words = self._content(clause)
        acts = [w for w in words if w.is_verb or (w is words[-1] and not w.is_agent)]
        others = (REPORTS, HEDGE, EXPECTED, PLAN, CONDITION)
        return [word for word in acts if not any(kind.fullmatch(word.text) for kind in others)]

    def _act(self, act: Word) -> Iterator[Finding]:
        """One of the places where an act was said must agree with all that is written of it."""
        aligner, words = self._aligner, self._content(act.clause)
        is_light = bool(LIGHT.fullmatch(act.text) or VAGUE.fullmatch(act.text))
        found = aligner.matches(act, ALIKE)
        if is_light:  # one that was said elsewhere is no source
            found = [match for match in found if self._is_near(match, words, 0)]
        elif not found:
            near = [match for match in aligner.matches(act) if self._is_near(match, words)]
            if not near and act.text[1:] and (act.is_verb or not aligner.matches(act)):
                yield "act", act.text
            elif near and not any(self._is_as_sure(act, match) for match in near):
                yield "certainty", self._quoted(act.clause)
        places = aligner.places(words, {match.clause for match in found})
        reasons = [self._differences(act, match) for match in found if match.clause in places]
        for reason in min(reasons, key=len, default=[]):
            yield reason, self._quoted(act.clause)

    def _is_near(self, match: Match, words: Sequence[Word], reach: int = 2) -> bool:
        return any(abs(match.clause - place) <= reach for place in self._aligner.places(words))

    def _differences(self, act: Word, match: Match) -> list[str]:
        written, said = self._written, self._said
        is_denied_here = any(is_denied(written.text, w.start, 8) for w in self._content(act.clause))
        agreed = {
            "actor": not act.is_verb or self._has_actor(act, match),
            "object": not act.is_verb
            or (self._has_object(act, match) and self._has_setting(act, match)),
            "certainty": self._is_as_sure(act, match),
            "negation": is_denied_here or not is_denied(said.text, match.start, 2),
        }
        return [reason for reason, agrees in agreed.items() if not agrees]

    def _doers(self, act: Word) -> list[Word]:
        """The written words for who does an act, as far as they were said. A name outranks."""
        verbs = [w for w in self._content(act.clause) if w.is_verb and w.start < act.start]
        known = [
            word
            for word in self._written.nouns_before(act.start)
            if word.is_noun and (word.name or word.text[1:]) and self._aligner.matches(word, ALIKE)
        ]
        since = max(
            (verb.end for verb in verbs if known and verb.end <= known[-1].start), default=0
        )
        agents = [word for word in known if word.is_agent and word.start >= since]
        if known and any(REPORTS.fullmatch(v.text) for v in verbs if v.start >= known[-1].end):
            return []  # they say it, and need not do it
        if agents and known[-1].is_agent:
            return [word for word in agents if word.name == "PER"][-1:] or agents
        # In 某人发文感谢, the first verb's subject is the second's too.
        is_serial = verbs and not agents and not REPORTS.fullmatch(verbs[0].text)
        return self._doers(verbs[0]) if is_serial else []

    def _has_actor(self, act: Word, match: Match) -> bool:
        aligner, said, doers = self._aligner, self._said, self._doers(act)
        words, actors = said.clauses[match.clause].words, said.actors(match.start)
        objects = [word for word in self._content(act.clause) if word.start > act.start]

        def are_among(some: Sequence[Word], others: Sequence[Word]) -> bool:
            return any(aligner.is_among(word, others) for word in some)

        if not doers:
            return self._has_subject(act, match)
        if are_among(doers, said.nouns_before(match.start)):
            return True
        if are_among(doers, [word for word in words if word.start > match.start]):
            # An object may come first, as in 选举举行, but it may not change places with the actor.
            return not are_among([word for word in objects if word.is_agent], actors)
        if any(word.is_agent for word in actors):
            return are_among(doers, actors)
        # What a thing does may be told of its owner or its place, if that was said before.
        return any(m.clause <= match.clause for w in doers for m in aligner.matches(w, ALIKE))

    def _has_subject(self, act: Word, match: Match) -> bool:
        """A thing that is written to do something may not be another's, said further on."""
        aligner, written = self._aligner, self._written.nouns_before(act.start)
        ours = [w for w in written if w.is_noun and w.text[1:] and aligner.matches(w, SAME)]
        theirs = [word for word in self._said.nouns_before(match.start) if word.is_noun]
        if not ours or not theirs or match.strength < SAME:
            return True
        return any(found.clause <= match.clause for found in aligner.matches(ours[-1], ALIKE))

    def _has_setting(self, act: Word, match: Match) -> bool:
        """A name after 在, 向 or the like may not be another than was said there."""
        aligner, heard = self._aligner, self._said.clauses[match.clause].words
        said = {
            a.text for a, b in pairwise(heard) if a.tag == "p" and b.name and a.end <= match.end
        }
        return all(
            aligner.is_among(name, heard)
            for word, name in pairwise(self._written.clauses[act.clause].words)
            if word.text in said and name.name and name.end <= act.start
        )

    def _has_object(self, act: Word, match: Match) -> bool:
        """What an act is done to must be said with it, unless nothing else is."""
        aligner, said = self._aligner, self._said
        written = self._content(act.clause)
        after = [word for word in written if word.start >= act.end]
        end = next(
            (word.start for word in after if word.is_verb), self._written.clauses[act.clause].end
        )
        objects = [w for w in after if w.start < end and w.is_noun and aligner.matches(w, ALIKE)]
        theirs = [w for w in said.clauses[match.clause].words if w.start >= match.end and w.is_noun]
        if not objects or not theirs or act.text in ("有", "没有", "无", "是"):
            return True
        around = [*said.clauses[match.clause].words]
        if match.clause + 1 in said.sentence_of(match.clause):
            around += said.clauses[match.clause + 1].words
        is_shared = any(aligner.is_among(word, theirs) for word in written)
        return is_shared or aligner.is_among(objects[-1], around)

    def _is_as_sure(self, act: Word, match: Match) -> bool:
        """A hedge, a plan, a demand, a condition or a claim stays one, and a deed is no plan."""
        said, written = self._said, self._written
        ours = _marked(
            written, written.sentence_of(act.clause)[0], act.clause, written.clauses[act.clause].end
        )
        is_done = "已" in written.text[written.clauses[act.clause].start : act.start]
        scope = _governing(said, match, is_done)
        if any(m.search(scope) and not any(k.search(ours) for k in kept) for m, kept in _MOODS):
            return False
        before = _marked(written, act.clause, act.clause, act.start).rpartition("的")[2]
        whole = said.sentence_of(match.clause)
        heard = _marked(said, whole[0], match.clause, said.clauses[match.clause].end)
        return not re.search("将|拟|计划", before) or bool(_MARKS.search(heard) or "会" in heard)

    def _speaker(self, clause: int) -> Iterator[Finding]:
        """What is put in somebody's mouth must have come out of it."""
        written, (_, end, _, words) = self._written, self._written.clauses[clause]
        verbs = [word for word in words if word.is_verb and REPORTS.fullmatch(word.text)]
        is_labelled = written.text[end - 1] in "：:" and not any(word.is_verb for word in words)
        if not verbs and not (is_labelled and words):
            return
        verb = verbs[0] if verbs else words[-1]
        quotes = [[word for word in self._content(clause) if word.start >= verb.end]]
        for later in range(clause + 1, written.sentence_of(clause).stop):
            if any(REPORTS.fullmatch(word.text) for word in written.clauses[later].words):
                break
            quotes.append(self._content(later))
        # Only the first clause is surely a part of what they said.
        quote = next((words for words in quotes if len(words) > 1), [])
        aligner, doers = self._aligner, self._doers(verb)
        places = aligner.places(quote)
        speakers = [word for place in places for word in self._speakers(place)]
        if doers and places and not any(aligner.is_among(word, speakers) for word in doers):
            yield "actor", self._quoted(clause)
        elif verb.text == "证实" and not re.search("证实|确认", self._said.text):
            yield "certainty", self._quoted(clause)

    def _speakers(self, place: int) -> list[Word]:
        """Who speaks in a clause's sentence. Failing that, who last spoke, and who acts in it."""
        said, sentence = self._said, self._said.sentence_of(place)
        verbs = [w for w in said.words if w.is_verb and _SPEAKING.fullmatch(w.text)]
        before = [verb for verb in verbs if verb.clause <= place]
        own = [verb for verb in before if verb.clause in sentence]
        own = own or [verb for verb in verbs if verb.clause == place + 1 and place + 1 in sentence]
        found = [] if own else said.actors(said.clauses[place].end - 1)
        for verb in own or before[-1:]:
            # 从某处获悉 and 据某报报道 name their source after a preposition.
            named = [word for word in said.clauses[verb.clause].words if word.end <= verb.start]
            found += said.actors(verb.start) + named * (verb.text in ("获悉", "显示", "报道"))
        return found

    def _is_then(self, time: Time, clause: int) -> bool:
        """Whether a time is the one that governs the place of its clause."""
        written, said = self._written, self._said
        same = [each for each in said.times if each[:2] == time[:2]]
        words = self._content(clause)
        if len(words) < 2 and clause + 1 in written.sentence_of(clause):
            words += self._content(clause + 1)

        def governs(place: int) -> bool:
            sentence = said.sentence_of(place)
            for earlier in range(place, sentence.start - 1, -1):
                there = [each for each in said.times if said.clause_at(each.start) == earlier]
                if any(each in same for each in there):
                    return True
                if any(each.kind == time.kind for each in there):
                    return False
            is_timed = any(said.clause_at(each.start) == place for each in said.times)
            last = place if is_timed else sentence[-1]
            return any(each.start < said.clauses[last].end for each in same)

        places = self._aligner.places(words)
        # A headline's topic may come from the lead, and its act or its figure from further on.
        verbs = [
            w for w in words if w.is_verb and w.start > time.start and not LIGHT.fullmatch(w.text)
        ]
        found = self._aligner.matches(verbs[0], SAME) if verbs else []
        places += [found[0].clause] if len(found) == 1 else []
        places += [
            said.clause_at(heard.span[0])
            for figure in written.amounts
            for heard in said.amounts
            if written.clause_at(figure.span[0]) == clause and supports(heard, figure, written.text)
        ]
        return not same or not places or any(map(governs, places))

    def _is_moved(self, figure: Figure) -> bool:
        """Whether another figure of its kind was said of what this one is written of."""
        written, said = self._written, self._said
        kinds = _COUNTS if figure.kind in _COUNTS else (figure.kind,)
        right = [each for each in said.amounts if supports(each, figure, written.text)]
        spans = {each.span for each in right}
        rivals = [each for each in said.amounts if each.kind in kinds and each.span not in spans]
        if not right or not rivals:
            return False
        return all(
            any(self._outranks(rival, each, figure, rivals) for rival in rivals) for each in right
        )

    def _outranks(
        self, rival: Figure, right: Figure, figure: Figure, others: Sequence[Figure]
    ) -> bool:
        """Whether the words of a written figure belong to a `rival`, and not to the `right` one."""
        written, aligner, every = self._written, self._aligner, [right, *others]
        words = self._content(written.clause_at(figure.span[0]))
        peers = [each for each in written.amounts if each.span != figure.span]
        words = [word for word in words if _nearness(word.start, figure, peers, 0) == 1]
        ours, theirs = (
            {word for word in words if aligner.is_among(word, _words_of(self._said, each, every))}
            for each in (right, rival)
        )
        unit = written.text[figure.span[1] :][:1]
        is_unit = [self._said.text.startswith(unit, each.span[1]) for each in (right, rival)]
        if unit.isalpha() and figure.kind == "" and is_unit == [True, False]:
            return False
        # 其中女生20人: a word that narrows a later figure is not true of the whole.
        end = self._said.clauses[self._said.clause_at(right.span[0])].end
        late = (w for w in theirs - ours if w.start < figure.span[0] and not w.is_verb)
        if any(min(m.start for m in aligner.matches(word, ALIKE)) >= end for word in late):
            return True
        if any(not word.is_verb for word in ours - theirs):
            return False
        fits = [self._figure_fit(figure, each, every) for each in (right, rival)]
        return fits[1] > fits[0] * (_FIGURE_MARGIN if theirs - ours else _FIGURE_MARGIN**3)

    def _figure_fit(self, figure: Figure, heard: Figure, others: Sequence[Figure]) -> float:
        """How well the words around a written figure fit those around a spoken one."""
        written, said, aligner = self._written, self._said, self._aligner
        clause, place = written.clause_at(figure.span[0]), said.clause_at(heard.span[0])
        peers = [each for each in written.amounts if each.span != figure.span]
        unit, total = written.text[figure.span[1] :][:1], 0.0
        for word in self._content(clause):
            nearness = [
                match.strength
                * _nearness(match.start, heard, others, place - match.clause)
                * (1 if (match.start < heard.span[0]) == (word.start < figure.span[0]) else 0.8)
                for match in aligner.matches(word)
            ]
            own = _nearness(word.start, figure, peers, 0)
            total += aligner.weight(word) * own * max(nearness, default=0)
        return total + 0.5 * (unit.isalpha() and said.text[heard.span[1] :].startswith(unit))


def _words_of(said: Passage, figure: Figure, others: Sequence[Figure]) -> list[Word]:
    """What is said of a figure: from the clause of the one before it, to the end of its own."""
    clause, at = said.clause_at(figure.span[0]), figure.span[0]
    start, end = said.clauses[said.sentence_of(clause).start].start, said.clauses[clause].end
    for other in others:
        its = said.clause_at(other.span[0])
        if other.span[0] < at:
            start = max(start, other.span[1] if its == clause else said.clauses[its].end)
        elif other.span[0] > at:
            end = min(end, other.span[0])
    return [word for word in said.words if start <= word.start < end]


def _nearness(offset: int, figure: Figure, others: Sequence[Figure], clauses_back: int) -> float:
    """How much a word says of a figure: less from another clause, or past another figure."""
    low, high = sorted((offset, figure.span[0]))
    between = len({each.span for each in others if low < each.span[0] < high})
    return (0.7**clauses_back if clauses_back >= 0 else 0.2**-clauses_back) * 0.5**between


def _marked(passage: Passage, first: int, last: int, end: int) -> str:
    """The text of some clauses up to an offset, less each 将 that only brings an object forward."""
    words = (word for clause in passage.clauses[first : last + 1] for word in clause.words)
    return "".join(
        word.text[: end - word.start]
        for word in words
        if word.start < end and not (word.name or ("将" in word.text and word.tag[0] in "pn"))
    )


def _governing(said: Passage, match: Match, is_wide: bool) -> str:
    """The words that may say how sure an act is: in its clause, or closing the one before."""
    scope = _marked(said, match.clause, match.clause, match.start)
    scope = scope if is_wide else scope.rpartition("的")[2]
    if match.clause - 1 in said.sentence_of(match.clause):
        before = _marked(said, match.clause - 1, match.clause - 1, match.start)
        mark = CONDITION.search(before) or re.search(f"(?:{_MARKS.pattern})称?\\W$", before)
        scope = (mark[0] if mark else "") + scope
    return scope
