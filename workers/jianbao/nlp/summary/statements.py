"""The runs of a sentence's clauses that state something by themselves, as the sentence does."""

import re
from collections.abc import Iterator, Sequence
from itertools import takewhile
from typing import Literal, NamedTuple

from jianbao.nlp.summary import connectives as words
from jianbao.nlp.summary.clauses import NAMES, NOUNS, Clause, Token, is_pointing, is_taken_back
from jianbao.nlp.summary.omissions import PERIOD, governs
from jianbao.nlp.summary.opening import ASIDE

# `lent` takes its subject from an earlier clause, and `quoted` its speaker.
Form = Literal["plain", "lent", "quoted"]

_MOST_CLAUSES = 3
_BRINGING_IN = ("指出", "强调", "表示", "称", "说")
# The last character of a body that can act: 商务部, 白宫, 我国.
_BODIES = tuple("部委局院会府社行司团队军厅省市区县国方宫校织盟")
_CITING = ("援引", "引述")
_SPAN_ENDING = re.compile("(?:[年以]来|首日|第.{1,2}[日天])$")
_EXPLAINING = ("原因", "目的", "理由")
_LINKS = frozenset(
    ("而", "但", "但是", "不过", "然而", "同时", "此外", "另外", "其中", "并", "并且")
)


class Part(NamedTuple):
    """A range of the pieces of one clause."""

    clause: int
    start: int
    end: int


class Statement(NamedTuple):
    form: Form
    parts: tuple[Part, ...]


class SentenceStatements:
    """`pieces` has those of each of the sentence's `clauses` that lies in the opening."""

    def __init__(self, clauses: Sequence[Clause], pieces: Sequence[Sequence[Token]]) -> None:
        self._clauses, self._pieces = clauses, pieces

    def __iter__(self) -> Iterator[Statement]:
        for first in range(len(self._pieces)):
            for start in self._starts(first):
                runs = list(self._runs(first, start))
                for form, before in self._needs(first, start) if runs else ():
                    yield from (Statement(form, (*before, *run)) for run in runs)

    def main(self) -> Statement:
        """The sentence as far as it must go to state something, less a date or a source."""
        count = len(self._pieces)
        news = (n for n, c in enumerate(self._clauses[:count]) if not _is_frame(c) or c.has_year)
        first = next(news, 0)
        ends = (n for n in range(first, count) if len(self._pieces[n]) in self._ends(n))
        last = next(ends, count - 1)
        return Statement("plain", tuple(map(self._whole, range(first, last + 1))))

    def _whole(self, clause: int) -> Part:
        return Part(clause, 0, len(self._pieces[clause]))

    def _starts(self, clause: int) -> Iterator[int]:
        """A clause is entered at its start, or past a link, its speaker's pronoun or a source."""
        own = self._pieces[clause]
        if self._opens_on_speaker(clause):
            yield 1
        if not (self._clauses[clause].is_lead_in or self._clauses[clause].is_source_note):
            yield int(own[0].said in _LINKS and len(own) > 2)
        for at, word in enumerate(own[:-3]):
            is_source = word.said in ("获悉", "显示") and not any(map(governs, own[:at]))
            if is_source and own[at + 1].tag in NOUNS | {"t"}:
                yield at + 1

    def _opens_on_speaker(self, clause: int) -> bool:
        """Whether its first word is 他 or 她, straight after the one person who speaks."""
        own, before = self._pieces[clause], self._clauses[clause - 1]
        if not (clause and len(own) > 2 and own[0].said in ("他", "她") and before.reports):
            return False
        people = [at for at, word in enumerate(before.words) if _is_person(word)]
        return own[1].tag in ("v", "d") and len(people) == 1 and people[0] in before.subject

    def _ends(self, clause: int) -> Iterator[int]:
        """A clause is left at its end, before 并 or 此前, or before a verb of saying."""
        own, whole = self._pieces[clause], self._clauses[clause]
        if is_taken_back(self._clauses, clause + 1):
            return
        verbs = [at for at, word in enumerate(own) if word.tag == "v"]
        if whole.stands or clause + 1 == len(self._clauses):
            yield len(own)
        for at, word in enumerate(own if verbs and not whole.is_subordinate else ()):
            brings_in = at + 1 == len(own) and word.said in _BRINGING_IN
            looks_back = word.said == "此前" and own[at - 1].tag in NOUNS and verbs[-1] > at + 1
            if looks_back and verbs[0] < at and own[at + 1].tag in NOUNS:
                yield at
            if verbs[0] < at and (
                word.said == "并" or (brings_in and own[at - 1].tag in ("n", "vn"))
            ):
                yield at

    def _runs(self, first: int, start: int) -> Iterator[tuple[Part, ...]]:
        run: list[Part] = []
        for clause in range(first, len(self._pieces)):
            if self._clauses[clause].openings & words.BACKGROUND:
                return
            part = self._whole(clause)._replace(start=0 if run else start)
            yield from ((*run, part._replace(end=e)) for e in self._ends(clause) if e > part.start)
            run.append(part)
            if sum(not self._clauses[each.clause].is_preamble for each in run) == _MOST_CLAUSES:
                return

    def _subject(self, clause: int) -> Part | None:
        own = self._clauses[clause]
        if not own.subject or is_pointing(own.words[own.subject.start]):
            return None
        end = own.words[own.subject[-1]].end
        if any(word.said in ("等", "的") for word in own.words[own.subject.stop :][:3]):
            return None  # it is only the subject of a description
        if any(map(_is_person, takewhile(lambda w: w.tag != "v", own.words[own.subject.stop :]))):
            return None  # it is only the start of that person's title
        named = [word for word in self._pieces[clause] if word.start < end]
        return (
            None if named and named[-1].said.endswith(("日", "号")) else Part(clause, 0, len(named))
        )

    def _lender(self, clause: int) -> Part | None:
        """The subject of the nearest clause up to this one that has one, if nothing governs."""
        for at in range(clause, -1, -1):
            own, pieces = self._clauses[at], self._pieces[at]
            # In 某报援引不愿具名的官员称, 不 governs only the official.
            uncited = takewhile(lambda word: word.said not in _CITING, pieces)
            if any(map(governs, uncited)) or own.phrases & words.CONTRASTS:
                return None
            if at < clause and own.phrases & words.REPORTS:
                return None
            if own.subject and not own.is_preamble:
                return self._subject(at)
        return None

    def _needs(self, first: int, start: int) -> Iterator[tuple[Form, tuple[Part, ...]]]:
        """What must stand before a run that begins here. It may be nothing, or be impossible."""
        earlier = [(at, c) for at, c in enumerate(self._clauses[:first]) if not c.is_source_note]
        concedes = self._pieces[first][0].said in words.CONTRASTS
        halves = words.CONDITIONS if concedes else words.FIRST_HALVES
        binding = words.BACKGROUND | words.AIMS | halves
        if any(clause.phrases & binding for _, clause in earlier):
            return
        if self._clauses[first].has_figure and any(_is_period(c) for _, c in earlier[-1:]):
            return  # a figure keeps its period
        earlier = [(at, clause) for at, clause in earlier if not clause.is_preamble]
        body = next((c for c in self._clauses[first:] if c.has_verb), self._clauses[first])
        said = [at for at, c in earlier if c.reports or c.phrases & words.CLAIMS]
        has_subject = bool(body.subject or start > 1 or body.is_subordinate)
        opening = next(w for w in (*self._pieces[first][start:], *body.words) if w.tag != ASIDE)
        if opening.said in _EXPLAINING or (is_pointing(opening) and opening.said != "我国"):
            return
        last = earlier[-1] if earlier else None
        if last and not has_subject and last[0] not in said:
            # Whatever the comma says, this goes on from the clause before.
            goes_on = not (said or body.points_back or body.openings & words.RESULTS)
            if goes_on and (lender := self._lender(last[0])):
                head = self._pieces[lender.clause][lender.end - 1]
                if head.tag in NAMES or head.said in words.TITLES or head.said.endswith(_BODIES):
                    yield "lent", (lender,)
            return
        is_speaker = self._opens_on_speaker(first)
        if not said:
            # 可能 or 否认 reaches across a comma that should not be there.
            if not (last and last[1].endings & (words.GOVERNORS | words.OPEN_ENDINGS - {"时"})):
                yield "plain", ()
            return
        verbs = [self._clauses[at].words[-1].said for at in said]
        if has_subject and words.ANNOUNCEMENTS.issuperset(verbs) and not is_speaker:
            yield "plain", ()
        saying = self._clauses[said[-1]]
        # In 还有居民坦言, the speaker is not the subject of the clause before.
        is_clear = saying.subject or all(word.tag not in NOUNS for word in saying.words)
        speaker = is_clear and words.SAYINGS.issuperset(verbs) and self._lender(said[-1])
        # 三十家 is only the count of whoever spoke.
        if speaker and self._pieces[speaker.clause][speaker.end - 1].tag != "m":
            yield "quoted", (speaker,)


def _is_person(word: Token) -> bool:
    """A Latin spelling only glosses the name before it."""
    return word.tag == "nr" and not word.said.isascii()


def _is_period(clause: Clause) -> bool:
    is_named = not clause.has_verb and PERIOD.search(clause.said)
    return bool(is_named or _SPAN_ENDING.search(clause.said))


def _is_frame(clause: Clause) -> bool:
    return clause.is_preamble or clause.is_source_note
