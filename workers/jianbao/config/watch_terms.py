"""Where a watch list meets search: entries are found as terms are, and a search is no entry."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Generic, TypeVar

from jianbao.base.errors import InputError
from jianbao.config.phrase_matcher import PhraseMatcher
from jianbao.text.atoms import Span
from jianbao.text.query_tokens import tokens_of
from jianbao.text.search import Compared
from jianbao.text.terms import Term

T = TypeVar("T")

_MAY_BE_A_SEARCH = re.compile(r"(?i)and|or|not|[ＡＯＮａｏｎ]|\t[-－!！&＆+＋和与與且并並或不]")


class TermMatcher(Generic[T]):
    """Finds many terms at once. Only those whose characters are in a text are tested."""

    def __init__(self, terms: Iterable[tuple[Term, T]]) -> None:
        by_run: dict[str, list[tuple[Term, T]]] = {}
        for term, value in terms:
            for run in {spelling.run for spelling in term.spellings}:
                by_run.setdefault(run, []).append((term, value))
        self._runs = PhraseMatcher(by_run)

    def find(self, text: str) -> Iterator[tuple[Span, T]]:
        if not self._runs:
            return
        said = (compared := Compared(text)).said
        candidates = (
            each for *_, found in self._runs.find(said.replace(" ", "")) for each in found
        )
        for term, value in dict.fromkeys(candidates):
            yield from ((span, value) for span in compared.placed(term.spans_in(said)))


def refuse_search(fields: Sequence[str], place: str) -> None:
    """Raises an InputError for a line such as 日本 AND 加息, of which each word would alert."""
    if _MAY_BE_A_SEARCH.search("\t".join(fields)) and (operator := _operator(fields)):
        raise InputError(
            f"{place}: {operator} belongs in a search. A watch line is one name and its aliases, "
            "and each of them raises an alert alone. To follow a topic, put its search in "
            "the file of --topics, or try it with jianbao digest --search '日本 AND 加息'. "
            "Inside a Latin name, write the word in lower case",
            "watch_query",
        )


def _operator(fields: Sequence[str]) -> str | None:
    """The first operator that is no part of a name, as those of Marks and Spencer and H&M are."""
    try:
        tokens = tokens_of(" ".join(fields))
    except InputError:
        return fields[1] if "-" in fields[1:2] else None
    for before, (kind, text), after in zip(tokens, tokens[1:], tokens[2:], strict=False):
        if kind not in ("and", "or", "not") or text == "非":  # short for Africa
            continue
        touches_chinese = not (before.text + after.text).isascii() and any(
            before.text + text + after.text in field for field in fields
        )
        excludes = not text.isalpha() and kind == "not" and not after.text[0].isdigit()
        if text in fields or text.isupper() or (text.isalpha() and touches_chinese) or excludes:
            return text
    return None
