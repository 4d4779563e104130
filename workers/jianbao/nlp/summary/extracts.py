"""The pieces that a summary is made of: whole sentences, or whole clauses of one."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import accumulate, combinations, pairwise
from operator import ne

from msgspec import Struct

from jianbao.base.messages import Sentence
from jianbao.nlp.summary.clauses import (
    Clause,
    may_end_after,
    may_start_at,
    preamble_length,
)
from jianbao.text.atoms import atom_spans, spoken
from jianbao.text.marks import balanced, with_closing_stop
from jianbao.text.scripts import fold

_NOUNS = ("n", "nr", "ns", "nt", "nz", "j")
_REPEATED_PAIRS = 6


class Extract(Struct, frozen=True, dict=True):
    """A sentence or a run of its clauses. `skipped` counts the spoken characters before it.

    One that `points_back` needs the sentence before it. One that `starts_late` leaves out more
    than a date line or a lead-in.
    """

    sentence: int
    text: str
    said: str
    skipped: int = 0
    is_whole: bool = False
    starts_late: bool = False
    ends_sentence: bool = False
    ends_well: bool = True
    points_back: bool = False
    is_lead_in: bool = False
    clauses: tuple[Clause, ...] = ()

    @cached_property
    def pairs(self) -> set[tuple[str, str]]:
        return set(pairwise(self.said))

    @cached_property
    def is_repetitive(self) -> bool:
        """Whether it says one thing twice, as a call that is repeated does."""
        return len(self.pairs) < len(self.said) / 2 or has_twins(self.clauses)


def has_twins(clauses: Iterable[Clause]) -> bool:
    """Whether one clause, but for a character in eight, is another or the end of another."""
    long = [c.said[::-1] for c in clauses if len(c.said) > _REPEATED_PAIRS and not c.has_figure]
    return any(sum(map(ne, a, b)) <= min(len(a), len(b)) // 8 for a, b in combinations(long, 2))


def _points_back(clauses: Sequence[Clause]) -> bool:
    """Whether clauses need what came before: by a pronoun, a conjunction or a missing subject."""
    body = clauses[min(preamble_length(clauses), len(clauses) - 1) :]
    main = next((at for at, clause in enumerate(body) if clause.stands), len(body) - 1)
    if not any(clause.subject for clause in body[: main + 1]):
        return True
    return clauses[0].points_back or body[0].points_back


def _extract(number: int, sentence: Sentence, clauses: Sequence[Clause], span: range) -> Extract:
    kept = clauses[span.start : span.stop]
    text = with_closing_stop(sentence.text[kept[0].tokens[0].start : kept[-1].tokens[-1].end])
    return Extract(
        number,
        text,
        "".join(clause.said for clause in kept),
        sum(len(clause.said) for clause in clauses[: span.start]),
        is_whole=len(kept) == len(clauses),
        starts_late=span.start > preamble_length(clauses),
        ends_sentence=span.stop == len(clauses),
        ends_well=not kept[-1].breaks_off and any(clause.stands for clause in kept),
        # The end of a quotation needs the speaker, who was named where it began.
        points_back=number > 0 and (_points_back(kept) or not balanced(text).startswith(text)),
        is_lead_in=all(c.is_preamble for c in kept) or any(c.is_lead_in for c in kept),
        clauses=tuple(kept),
    )


def _starts_anew(clauses: Sequence[Clause], first: int) -> bool:
    """Whether a stop could have stood before this clause."""
    return (
        (clauses[first - 1].stands or clauses[first - 1].sets_scene)
        and bool(clauses[first].subject)
        and (clauses[first].words[0].tag in _NOUNS or clauses[first].said.startswith("我国"))
        and not clauses[first].points_back
        and may_start_at(clauses, first)
    )


def extracts_of(number: int, sentence: Sentence, clauses: Sequence[Clause]) -> Iterator[Extract]:
    """A sentence's extracts: the whole first, then what may be cut from it, longest first."""
    preamble = preamble_length(clauses)
    dated = next((at for at in range(preamble) if clauses[at].has_year), preamble)
    later = [first for first in range(preamble + 1, len(clauses)) if _starts_anew(clauses, first)]
    for end in range(len(clauses), 0, -1):
        if may_end_after(clauses, end):
            for start in [*range(dated + 1), *later] if preamble < end else [0]:
                if start < end:
                    yield _extract(number, sentence, clauses, range(start, end))


def forced_extract(
    number: int, sentence: Sentence, clauses: Sequence[Clause], size: int
) -> Extract:
    """An extract cut to a hard limit: to whole clauses if any fit, or else words, or atoms."""
    clauses = clauses[min(preamble_length(clauses), len(clauses) - 1) :]
    start = clauses[0].tokens[0].start
    text = sentence.text[start:]
    sizes = list(accumulate(map(str.isalnum, text), initial=0))
    for ends in (
        [clause.tokens[-1].end - 1 - start for clause in clauses],
        [token.end - start for clause in clauses for token in clause.words],
        [end for _, end in atom_spans(text)],
        range(len(text) + 1),
    ):
        if fitting := [end for end in ends if 0 < sizes[end] <= size]:
            break
    kept = text[: fitting[-1]]
    mark = "…" if spoken(text) != spoken(kept) else "。"
    return Extract(number, kept + mark, fold(spoken(kept)), clauses=tuple(clauses))
