"""The neural engine's names. As in the MSRA corpus, abbreviations such as 中 and 欧盟 count."""

from jianbao.base.messages import Sentence
from jianbao.base.options import Options
from jianbao.ml.neural.layout import NAME_TYPES, PLACES
from jianbao.ml.neural.network import head_costs
from jianbao.ml.neural.spans import cheapest_spans
from jianbao.nlp.names import NameSpan
from jianbao.text.atoms import atom_keys, atom_spans, gaps_after
from jianbao.text.marks import balanced, mark_in

_BRACKETS = frozenset("（）()《》")


def _with_quotes(text: str, start: int, end: int) -> tuple[int, int]:
    """A name that begins or ends with a quoted term takes in both its quotes."""
    name = text[start:end]
    if (whole := balanced(name)) == name:
        return start, end
    first = start - whole.index(name)
    return (first, first + len(whole)) if text.startswith(whole, max(first, 0)) else (start, end)


class NeuralNameFinder:
    def __init__(self, options: Options) -> None:
        self._options = options

    def names(self, sentence: Sentence, scores: bytes | None) -> list[NameSpan]:
        text = sentence.text
        spans = atom_spans(text)
        costs = head_costs("names", atom_keys(text, spans), scores, self._options)
        places = costs[:, 1:].reshape(len(spans), len(NAME_TYPES), len(PLACES))
        gaps = gaps_after(text, spans)
        parted = [bool(gap and (mark_in(gap) or _BRACKETS.intersection(gap))) for gap in gaps]
        return [
            (*_with_quotes(text, spans[start][0], spans[end - 1][1]), NAME_TYPES[kind])
            for start, end, kind in cheapest_spans(places, costs[:, 0].tolist(), parted)
        ]
