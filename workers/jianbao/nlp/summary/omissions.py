"""The whole phrases that a clause can lose, and still be a clause that means the same."""

import re
from collections.abc import Iterator, Sequence
from itertools import takewhile
from typing import Literal, NamedTuple

from jianbao.nlp.summary import connectives as words
from jianbao.nlp.summary.clauses import NAMES, NOUNS, TIME_TAGS, Token
from jianbao.nlp.summary.opening import ASIDE

Kind = Literal[
    "aside", "gloss", "day", "period", "title", "name", "adjunct", "modifier", "particle"
]

_TITLE_TAGS = NOUNS | {"a", "b", "m", "l", "f", "h", "Ag", "Vg", ASIDE}
_VERBAL_TAGS = frozenset(("v", "d", "ad", "vd", "p", "t"))
_CLOCKS = frozenset(("当地", "北京", "美东", "时间", "本", "于", "在"))
# A time before or after one of these is a limit, and not when the thing happened.
_AFTER_A_LIMIT = frozenset(
    ("起", "以来", "至", "到", "的", "开始", "止", "为", "是", "和", "与", "连续")
)
_BEFORE_A_SPAN = frozenset(("过去", "未来", "今后", "最近", "此后"))
_PARTNERS = ("和", "与")
_SPANS = frozenset(("时节", "时分", "期间", "前夕", "假期", "两"))
PERIOD = re.compile("(?:年|月)(?!.*[日号])|季|期间|过去|未来")
_LATIN = re.compile("[A-Z][a-z][A-Za-z .]*")
_ADJUNCTS = frozenset(
    ("在", "于", "以", "通过", "就", "围绕", "根据", "按照", "用", "为", "因", "针对", "从")
)
_ADJUNCT_ENDS = frozenset(("时", "期间", "方式", "形式", "之际", "问题", "一事"))
_BEFORE_AN_OBJECT = frozenset(("了", "对", "向", "与", "同", "和"))
_MODALS = frozenset(("能", "能够", "会", "可", "可以", "要", "须", "开始", "继续"))
# A shorter noun, with no name in it, says too little without its description.
_SPECIFIC_CHARACTERS = 7
_PARTICLES = frozenset(("了", "一个", "一项", "一份", "一场", "一种", "一些"))
_COUNTED = ("月", "小时", "星期", "多", "半", "百分点", "世纪", "季度", "亿")


class Omission(NamedTuple):
    """A range of a clause's pieces."""

    start: int
    end: int
    kind: Kind


def governs(word: Token) -> bool:
    """Whether a word denies, doubts or only wishes what follows it."""
    return word.said in words.GOVERNORS and word.tag not in NOUNS


def _is_zone(clause: Sequence[Token], at: int) -> bool:
    """Whether a place names a clock, as in 日本时间."""
    return clause[at].tag in ("ns", "j") and clause[at + 1].said == "时间"


def _times(clause: Sequence[Token]) -> Iterator[Omission]:
    for at, word in enumerate(clause):
        if word.tag not in TIME_TAGS or word.said in words.BACKGROUND:
            continue
        start, end = at, at + 1 + any(w.said in ("许", "左右") for w in clause[at + 1 : at + 2])
        while start and (clause[start - 1].said in _CLOCKS or _is_zone(clause, start - 1)):
            start -= 1
        before, after = clause[max(start - 1, 0) : start], clause[end : end + 1]
        # 与 joins two times in 三日与四日, and brings in a partner in 三日与某人会谈.
        has_partner = any(w.said in _PARTNERS for w in after) and any(
            w.tag in NOUNS for w in clause[end + 1 : end + 2]
        )
        after = () if has_partner and before else after
        is_limit = any(w.said in _AFTER_A_LIMIT or w.tag in ("f", "u") for w in after) or any(
            w.said in _AFTER_A_LIMIT or (w.tag in ("p", "v") and w.said not in words.REPORTS)
            for w in before
        )
        # In 在昨天举行的比赛中, 在 is not the time's own.
        is_limit |= clause[start].said == "在" and any(
            w.said == "的" for w in clause[end : end + 2]
        )
        is_limit |= word.said in _BEFORE_A_SPAN and any(w.tag == "m" for w in after)
        # Before a noun, it describes that, as in 冬季风暴. A clause's subject may follow its date.
        opens = not before and clause[start] is word and not any(w.said in _SPANS for w in after)
        if (
            not is_limit
            and (opens or all(w.tag in _VERBAL_TAGS for w in after))
            and (after or has_partner)
        ):
            is_planned = any(map(governs, before))
            yield Omission(
                start, end, "period" if is_planned or PERIOD.search(word.said) else "day"
            )


def _opens_a_title(before: Sequence[Token], first: Token) -> bool:
    if not before:
        return True
    if before[-1].tag == "nr":
        return before[-1].end < first.start  # with no 、 between, two names would run together
    if before[-1].tag == "c":
        return any(word.tag == "nr" for word in before[-2:]) and before[-1].said != "及其"
    return before[-1].tag in ("v", "p", *TIME_TAGS) and before[-1].said not in words.POSTINGS


def _titles(clause: Sequence[Token]) -> Iterator[Omission]:
    """总理李强 may become either word, and 习近平总书记 the first."""
    for at, word in enumerate(clause):
        if word.tag != "nr":
            continue
        if at + 2 < len(clause) and clause[at + 1].said in words.TITLES:
            yield Omission(at + 1, at + 2, "title")
        start = at
        while start and clause[start - 1].tag in _TITLE_TAGS - {"nr"}:
            start -= 1
        if start == at or clause[at - 1].tag not in ("n", "j"):
            continue
        if _opens_a_title(clause[:start], clause[start]):
            yield Omission(start, at, "title")
        is_identified = any(w.tag in NAMES for w in clause[start:at])
        if is_identified and all(w.tag not in NOUNS | {"m", "c"} for w in clause[at + 1 : at + 2]):
            yield Omission(at, at + 1, "name")


def _glosses(clause: Sequence[Token]) -> Iterator[Omission]:
    """A Latin spelling or an age after a name, which has got no brackets."""
    for at, word in enumerate(clause[:-1], 1):
        if word.tag in NAMES and not word.text.isascii():
            if size := len([*takewhile(lambda w: _LATIN.fullmatch(w.text), clause[at:])]):
                yield Omission(at, at + size, "gloss")
            elif word.tag == "nr" and clause[at].tag == "m" and clause[at].said.endswith("岁"):
                yield Omission(at, at + 1, "gloss")


def _closes(word: Token) -> bool:
    return word.tag == "f" or word.said in _ADJUNCT_ENDS


def _adjuncts(clause: Sequence[Token]) -> Iterator[Omission]:
    """在…上 and the like, before the clause's verb."""
    verbs = [at for at, word in enumerate(clause) if word.tag == "v"]
    for start, word in enumerate(clause):
        if word.tag == "v" and not (word.said in words.REPORTS or governs(word)):
            return
        if word.tag != "p" or word.said not in _ADJUNCTS:
            continue
        for end in range(start + 2, verbs[-1] + 1 if verbs else 0):
            last, rest = clause[end - 1], [w.said for w in clause[end:]]
            verb = next(at for at in verbs if at >= end)
            is_closed = _closes(last)
            is_plain = last.tag in NOUNS and not any(start < at < end for at in verbs)
            is_plain &= word.said not in ("为", "针对", "从")
            is_plain &= not any(map(_closes, takewhile(lambda w: w.said != "在", clause[end:])))
            # In 在北京举行的会议上, 在北京 belongs to the modifier.
            is_own = "的" not in rest[: verb - end + 2] and not words.CHANGES.intersection(rest)
            is_own &= not any(word.tag == "f" for word in clause[end:verb])
            is_own &= rest[0] not in words.POSTINGS
            # 了 marks the clause's own verb, so the phrase has ended before it.
            is_own &= all(word.said != "了" for word in clause[start:end])
            if (is_closed or is_plain) and clause[end].tag in _VERBAL_TAGS and is_own:
                yield Omission(start, end, "adjunct")


def _modifiers(clause: Sequence[Token]) -> Iterator[Omission]:
    """A description that ends in 的, from its first word. An owner or an actor stays."""
    verbs = [at for at, w in enumerate(clause) if w.tag == "v" and w.said not in _MODALS]
    for last in (at for at, word in enumerate(clause) if word.said == "的"):
        head = [*takewhile(lambda word: word.tag in _TITLE_TAGS, clause[last + 1 :])]
        is_named = any(word.tag in NAMES for word in head)
        is_specific = is_named or sum(len(word.said) for word in head) >= _SPECIFIC_CHARACTERS
        for start in range(last if head else 0):
            inside = clause[start:last]
            if start:
                before = clause[start - 1]
                opens = start - 1 in verbs[:1] or before.said in _BEFORE_AN_OBJECT | _PARTICLES
                opens &= not governs(before) and any(not start <= at < last for at in verbs)
                # In 研发设计的飞机交付, the first verb is part of the description.
                opens = opens and (before.tag != "v" or inside[0].tag != "v" or verbs[-1] < last)
            else:
                opens = (
                    is_named
                    and last + len(head) + 1 < len(clause)
                    and any(at > last for at in verbs)
                )
            is_adjective = {word.tag for word in inside} <= {"a", "d", "z", "i"}
            is_clause = inside[0].tag in ("v", "d", "vd") or (
                inside[0].tag == "p" and inside[-1].tag == "v" and inside[0].said != "向"
            )
            is_clause &= all(word.said not in ("了", "的") for word in inside)
            if opens and (is_adjective or (is_clause and is_specific)):
                yield Omission(start, last + 1, "modifier")


def _is_idle(clause: Sequence[Token], at: int) -> bool:
    """Whether a particle follows a verb, and counts nothing, as 一个 does in 一个月."""
    follows_a_verb = clause[at - 1].tag == "v" or clause[at - 1].said == "了"
    return follows_a_verb and not clause[at + 1].said.startswith(_COUNTED)


def omissions_of(clause: Sequence[Token]) -> list[Omission]:
    found = [*_times(clause), *_titles(clause), *_adjuncts(clause), *_modifiers(clause)]
    found += _glosses(clause)
    for at, word in enumerate(clause):
        if word.tag == ASIDE:
            found.append(Omission(at, at + 1, "aside"))
        elif word.said in _PARTICLES and 0 < at < len(clause) - 1 and _is_idle(clause, at):
            found.append(Omission(at, at + 1, "particle"))
    return [each for each in found if not any(map(governs, clause[each.start : each.end]))]


def best_omissions(omissions: Sequence[Omission], gains: Sequence[float]) -> list[Omission]:
    """The omissions that do not overlap, and gain most together."""
    best: dict[int, tuple[float, list[Omission]]] = {0: (0, [])}
    for gain, omission in sorted(zip(gains, omissions, strict=True), key=lambda pair: pair[1].end):
        # A name goes only where its title stays.
        start = omission.start - (omission.kind == "name")
        total, chosen = max(found for end, found in best.items() if end <= start)
        if gain > 0 and total + gain > best.get(omission.end, best[0])[0]:
            best[omission.end] = total + gain, [*chosen, omission]
    return max(best.values())[1]
