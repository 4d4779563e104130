"""Puts 《》 around titles, “” around terms and （） around glosses, where the network is sure."""

import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from jianbao.ml.arrays import Bools, Floats, softmax
from jianbao.ml.neural.layout import ENCLOSURES, NAME_LABELS, OUTPUTS, PLACES
from jianbao.ml.neural.spans import cheapest_spans
from jianbao.text.atoms import atom_spans
from jianbao.text.marks import CLOSERS, MARK_OF_SIGN
from jianbao.text.scripts import fold

_OUTSIDE, _BEGIN, _MIDDLE, _END, _SINGLE = range(1 + len(PLACES))
_LEVELS = 255
_NOTHING = bytes([_LEVELS, 0, 0, 0, 0] * len(ENCLOSURES))
# The first and last atoms are each this likely. A wrong pair of marks is worse than none.
_SURE = {"title": 0.45, "quote": 0.45, "bracket": 0.5}
_GOES_ON = 0.8
_CONVERTED = "约合(?:人民币)?0[万亿]*[美欧日港]?元(?:人民币)?"
_GLOSS = re.compile(f"(?<=[^a0%])(?:(?P<sure>(?<=指数|总值)a|{_CONVERTED})|a+|0岁)")
# A short name that repeats the end of the long one: 条例以下简称条例.
_SHORT_NAME = re.compile(r"(?<=(..))(?:以下|下)简?称.{0,4}?\1")
_DATE_OF_WEEKDAY = re.compile(
    "(?:(?<=周[一二三四五六日])|(?<=星期[一二三四五六日天]))"
    "(?:0|十[一二]?|[一二三四五六七八九])月(?:0|[二三]?十?[一二三四五六七八九]?)(?<!月)[日号]"
    "(?![至到和及与0])"
)
# Letters after a well-known country name something of that country, as in 英国BBC.
_OF_A_COUNTRY = re.compile(
    "(?:[美英法德中韩泰]国|日本|(?<!今日)俄罗斯|印度|加拿大|澳大利亚|澳洲|意大利|西班牙|台湾|香港)(a+)"
)
_GLOSS_GAIN = 3.0  # log odds
_SIGNS = {"title": ("《", "》"), "quote": ("“", "”"), "bracket": ("（", "）")}
_CAME_IN = {"title": "[《》]", "quote": '[“”「」"]', "bracket": "[（）()]"}
_ANY_PAIR = re.compile(f'[{re.escape("".join([*CLOSERS, *CLOSERS.values()]))}"]')
# About a third of the characters of Traditional text differ from their Simplified forms.
_TRADITIONAL_SHARE = 0.1


class _Enclosure(NamedTuple):
    chance: float
    start: int
    end: int
    kind: str


def favour_glosses(logits: Floats, shaped: str) -> None:
    """Raises the odds of brackets around a converted sum, an acronym, a date or a short name."""
    own = logits[:, OUTPUTS["bracket"]]

    def favour(start: int, end: int, gain: float) -> None:
        places = [_BEGIN, *[_MIDDLE] * (end - start - 2), _END]
        own[range(start, end), places if end - start > 1 else _SINGLE] += gain

    for found in _GLOSS.finditer(shaped):
        before = NAME_LABELS[logits[found.start() - 1, OUTPUTS["names"]].argmax()]
        if found["sure"] or before.endswith(("end", "single")):
            favour(*found.span(), _GLOSS_GAIN)
    for found in (*_SHORT_NAME.finditer(shaped), *_DATE_OF_WEEKDAY.finditer(shaped)):
        favour(*found.span(), 3 * _GLOSS_GAIN)
    for found in _OF_A_COUNTRY.finditer(shaped):
        own[slice(*found.span(1)), _OUTSIDE] += 3 * _GLOSS_GAIN


def enclosure_scores(logits: Floats) -> NDArray[np.uint8]:
    """Probabilities as [atoms, kinds, labels], in bytes that wait with the open sentence."""
    own = logits[:, OUTPUTS[ENCLOSURES[0]].start : OUTPUTS[ENCLOSURES[-1]].stop]
    chances = softmax(own.reshape(len(own) * len(ENCLOSURES), -1))
    levels: NDArray[np.uint8] = np.rint(_LEVELS * chances).astype(np.uint8)
    return levels.reshape(len(own), len(ENCLOSURES), -1)


def going_on(scores: NDArray[np.uint8]) -> Bools:
    """The atoms after which an enclosure surely goes on."""
    chances = scores[..., [_BEGIN, _MIDDLE]].sum(axis=2).max(axis=1) / _LEVELS
    surely: Bools = chances >= _GOES_ON
    return surely


def enclosure_doubt(scores: NDArray[np.uint8]) -> Floats:
    """For each atom, the chance that an enclosure is wrongly closed there, or wrongly not."""
    ends = scores[..., [_END, _SINGLE]].sum(axis=2) / _LEVELS
    doubt: Floats = np.minimum(ends, 1 - ends).max(axis=1)
    return doubt


def _likely(scores: bytes, atoms: int) -> Iterator[_Enclosure]:
    """A sentence's enclosures, in atoms. Atoms that came with no scores are in none."""
    scores = _NOTHING * (atoms - len(scores) // len(_NOTHING)) + scores
    levels = np.frombuffer(scores, np.uint8).reshape(-1, len(ENCLOSURES), 1 + len(PLACES))
    for kind, own in zip(ENCLOSURES, levels[-atoms:].swapaxes(0, 1), strict=True):
        if own[:, _OUTSIDE].min() > _LEVELS * (1 - _SURE[kind]):
            continue
        chances = (own + 0.5) / _LEVELS
        costs = -np.log(chances)
        for a, b, _ in cheapest_spans(costs[:, None, 1:], costs[:, 0].tolist(), [False] * atoms):
            edges = min(chances[a, _BEGIN], chances[b - 1, _END])
            if (chance := edges if b - a > 1 else chances[a, _SINGLE]) >= _SURE[kind]:
                yield _Enclosure(chance, a, b, kind)


def _fits(text: str, new: _Enclosure, chosen: list[_Enclosure]) -> bool:
    """Whether it crosses no other pair, and parts no symbol from its word or figure."""
    beside = text[: new.start][-1:] + text[new.end :][:1]
    return not (
        re.search(_CAME_IN[new.kind], text)
        or _ANY_PAIR.search(text, new.start, new.end)
        or (new.kind == "bracket" and text[: new.start].endswith(("，", ",")))
        or not all(c.isalnum() or c.isspace() or c in MARK_OF_SIGN for c in beside)
        or any(
            (a.start, a.end) == (b.start, b.end) or a.start < b.start < a.end < b.end
            for other in chosen
            for a, b in ((new, other), (other, new))
        )
    )


def _is_traditional(text: str) -> bool:
    changed = sum(a != b and not b.isascii() for a, b in zip(text, fold(text), strict=True))
    return changed > _TRADITIONAL_SHARE * len(text)


def with_enclosures(
    text: str, inserted: list[tuple[int, str]], scores: bytes
) -> list[tuple[int, str]]:
    """The signs to put into a sentence, by place: its marks, and pairs that balance."""
    if not scores:
        return inserted
    spans, chosen = atom_spans(text), list[_Enclosure]()
    for found in sorted(_likely(scores, len(spans)), reverse=True):
        found = found._replace(start=spans[found.start][0], end=spans[found.end - 1][1])
        if _fits(text, found, chosen):
            chosen.append(found)
    # At one place, inner pairs close first, then comes the mark, and outer pairs open first.
    ordered = [(at, 0, sign) for at, sign in inserted]
    for _, start, end, kind in chosen:
        opener, closer = ("「", "」") if kind == "quote" and _is_traditional(text) else _SIGNS[kind]
        if kind == "bracket":
            ordered = [o for o in ordered if (o[0], o[2]) != (start, "，")]
        else:
            ordered = [o for o in ordered if not (start < o[0] < end and o[2] in "，；")]
        ordered += [(start, len(text) + 1 - end, opener), (end, -start - 1, closer)]
    return [(at, sign) for at, _, sign in sorted(ordered)]
