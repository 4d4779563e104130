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
_CLAIM = "消息|信息|传[言闻]|说法|内容|报道|举报|指控|情况|网传"
# 打击谣言, 作风不实 and 这不是谣言 call nothing false.
_VERDICT = (
    f"(?:^|(?<![不否])[是系为属]|纯属)(?:一[个则条])?(?:网络)?(?:{_FALSE})"
    "|并?不属实|并非事实|不是事实|与事实不符|子虚乌有|(?:^|(?<![不否])是)假的|辟谣"
)
_DENIAL = re.compile(f"(?:{_VERDICT}|(?:^|{_CLAIM}|均)不实)(?:$|请|希望)")
# One that names nothing of its own is about what was said last.
_OF_THE_LAST = re.compile(
    f"(?:但是?|经核[查实]|经查)?(?:[这此该]|上述|以上|相关)?一?[则条个]?(?:{_CLAIM}|事)?"
    f"[均都]?(?:{_VERDICT}|不实)"
)
_HAS_DENIAL = re.compile(f"{_VERDICT}|{_FALSE}|不实|否认|驳斥")
# The story may go on to overrule the denial, or may have it from nobody in particular.
_OVERRULING = re.compile("^(?:但|不过|然而)|证实|(?<!不)属实|是真的")
_HEARSAY = re.compile("网[友民]|有人")
_NEGATED = re.compile("不会|不是|并[不未没无非]|没有|[从尚]未|不存在")
_SENTENCES_AFTER = 2


class Denial(NamedTuple):
    """The `clauses` after a headline, up to the one that denies, and the `sentences` of all."""

    sentences: range
    clauses: Sequence[tuple[int, Clause]]
    is_last_word: bool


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
        if _DENIAL.search(clause.said) and not {"？", "?"} & {t.text for t in clause.tokens}:
            rest = (each.said for at, each in later[count:] if at <= number + 1)
            is_last_word = not any(map(_OVERRULING.search, rest))
            return Denial(range(first, number + 1), later[:count], is_last_word)
    return None


def with_denial(headline: str, denial: Denial, features: StoryFeatures) -> str:
    """The headline and the denial, if that is surely of the headline. Else the headline alone."""
    *between, (number, last) = denial.clauses
    is_next = all(
        each == number and (clause.reports or clause.tokens[-1].text == "：")
        for each, clause in between
    )
    is_firm = denial.is_last_word and not any(_HEARSAY.search(c.said) for _, c in between)
    # After 不会取消, a verdict is on the rumour that this answers.
    is_plain = not (headline.endswith("…") or _NEGATED.search(fold(headline)))
    if is_next and is_firm and is_plain and _OF_THE_LAST.fullmatch(last.said):
        lead = headline if headline.endswith("？") else f"{headline}，"
        for _, clause in denial.clauses:
            ending = features.sentences[number].text[clause.tokens[0].start : last.words[-1].end]
            if len(joined := lead + balanced(ending)) <= LONGEST:
                return joined
    return headline
