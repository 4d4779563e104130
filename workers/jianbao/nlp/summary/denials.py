"""Finds where a story calls something false, so that a rumour is not printed as news."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from jianbao.nlp.summary.clauses import Clause
from jianbao.nlp.summary.features import StoryFeatures
from jianbao.nlp.summary.headline_candidates import LONGEST
from jianbao.nlp.summary.headlines import Headline
from jianbao.text.marks import balanced
from jianbao.text.scripts import fold

_FALSE = "谣言|谣传|造谣|假消息|假新闻|(?:不实|虚假)(?:信息|消息|传言|报道)|捏造|虚构|误传|误读"
# A verdict ends its clause. 打击谣言 and 散布虚假信息 judge nothing that was said.
_VERDICT = (
    f"(?:(?:[是系为属]|纯属)(?:一[个则条])?(?:网络)?(?:{_FALSE})"
    "|(?<!华而)不实|并?不属实|并非事实|不是事实|与事实不符|子虚乌有|(?:^|(?<!不)是)假的|辟谣)$"
)
_DENIAL = re.compile(_VERDICT)
# One that names nothing of its own is about what was said last.
_OF_THE_LAST = re.compile(
    "(?:但是?|经核[查实]|经查)?(?:(?:[这此该]|上述|以上|相关|网传)?一?[则条个]?(?:消息|信息|传[言闻]|说法|内容|事)?)"
    f"[均都]?{_VERDICT}"
)
_HAS_DENIAL = re.compile(f"{_FALSE}|不实|不属实|事实|子虚乌有|假的|辟谣|否认|驳斥")
_SENTENCES_AFTER = 2


class Denial(NamedTuple):
    """The `clauses` after a headline, up to the one that denies, and the `sentences` of all."""

    sentences: range
    clauses: Sequence[tuple[int, Clause]]


def _clauses_from(features: StoryFeatures, place: int) -> Iterator[tuple[int, Clause]]:
    """The clause that has a spoken character, and all that follow, each with its sentence."""
    end = 0
    for number, clauses in enumerate(features.clauses):
        for clause in clauses:
            if (end := end + len(clause.said)) > place:
                yield number, clause


def has_denial(headline: Headline) -> bool:
    return bool(_HAS_DENIAL.search(fold(headline.text)))


def denial_after(headline: Headline, features: StoryFeatures) -> Denial | None:
    """A denial that soon follows a headline which has none of its own."""
    if has_denial(headline):
        return None
    (first, _), *later = _clauses_from(features, headline.said[-1])
    for count, (number, clause) in enumerate(later, 1):
        if number > first + _SENTENCES_AFTER:
            break
        if _DENIAL.search(clause.said):
            return Denial(range(first, number + 1), later[:count])
    return None


def with_denial(headline: str, denial: Denial, features: StoryFeatures) -> str:
    """The headline and the denial, if that is surely of the headline. Else the headline alone."""
    *between, (number, last) = denial.clauses
    is_next = all(
        each == number and (clause.reports or clause.tokens[-1].text == "：")
        for each, clause in between
    )
    if is_next and _OF_THE_LAST.fullmatch(last.said) and not headline.endswith("…"):
        lead = headline if headline.endswith("？") else f"{headline}，"
        for _, clause in denial.clauses:
            ending = features.sentences[number].text[clause.tokens[0].start : last.words[-1].end]
            if len(joined := lead + balanced(ending)) <= LONGEST:
                return joined
    return headline
