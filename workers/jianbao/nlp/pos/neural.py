"""The neural engine's words and tags."""

import re
from collections.abc import Iterator

import numpy as np

from jianbao.base.options import Options
from jianbao.ml.model_folder import ModelFolder
from jianbao.ml.neural.network import head_costs
from jianbao.ml.neural.spans import cheapest_spans
from jianbao.nlp.pos import TaggedWord
from jianbao.nlp.pos.classic import open_tagger
from jianbao.nlp.words.segmenter import observation
from jianbao.text.atoms import NAME_DOTS, atom_keys, atom_spans, gaps_after
from jianbao.text.numbers import NUMERALS
from jianbao.text.tags import PKU_TAGS

# The trigram tagger knows which tags each word has had. Its choice gains these log odds.
_CLASSIC_VOTE = 1.6
_COLUMNS = {tag: column for column, tag in enumerate(PKU_TAGS)}
_NAME_AND_DAY = re.compile(rf"(..+?)[\d{NUMERALS}]+[号日]")
# 八号称 is a day and a verb, though 号称 is a word.
_DAY_OF_A_CLAIM = re.compile(
    r"(?:(?<![唯之统])[一二三四五六七八九十]+|(?<![!-~])[0-9]+)号(?=称|表示|宣布|指出)"
)
_BEGIN, _MIDDLE, _END, _CERTAIN = 0, 1, 2, -100.0


def _without_day(text: str, start: int, end: int, tag: str) -> Iterator[TaggedWord]:
    """Parts a person from the day that a newsreader says right after the name."""
    if tag == "nr" and (both := _NAME_AND_DAY.fullmatch(text, start, end)):
        yield start, both.end(1), tag
        start, tag = both.end(1), "t"
    yield start, end, tag


class NeuralTagger:
    def __init__(self, options: Options) -> None:
        self._options = options
        self._classic = open_tagger(ModelFolder(options.models), "enriched")

    def words(self, text: str, scores: bytes | None) -> list[TaggedWord]:
        spans = atom_spans(text)
        keys, gaps = atom_keys(text, spans), gaps_after(text, spans)
        places = head_costs("place", keys, scores, self._options)
        tags = head_costs("pos", keys, scores, self._options)
        parted = [bool(gap) and gap not in NAME_DOTS for gap in gaps]
        for day in _DAY_OF_A_CLAIM.finditer(text):
            atoms = [at for at, (start, _) in enumerate(spans) if day.start() <= start < day.end()]
            inner = [_BEGIN, *[_MIDDLE] * (len(atoms) - 2), _END]
            places[atoms, inner] = tags[atoms, _COLUMNS["t"]] = _CERTAIN
        words = cheapest_spans(places[:, None], None, parted)
        starts, ends, _ = np.array(words).T
        costs = np.add.reduceat(tags, starts) / (ends - starts)[:, None]
        found = [(spans[start][0], spans[end - 1][1], gaps[end - 1]) for start, end, _ in words]
        for row, tag in zip(costs, self._votes(text, found), strict=True):
            if tag in _COLUMNS:
                row[_COLUMNS[tag]] -= _CLASSIC_VOTE
        best = costs.argmin(axis=1).tolist()
        tagged = ((a, b, PKU_TAGS[tag]) for (a, b, _), tag in zip(found, best, strict=True))
        return [word for whole in tagged for word in _without_day(text, *whole)]

    def _votes(self, text: str, words: list[tuple[int, int, str]]) -> list[str]:
        """The trigram tagger's tag for each word, given as its start, end and following gap."""
        seen: list[str] = []
        places = []
        for start, end, gap in words:
            places.append(len(seen))
            seen += map(observation, [text[start:end], *"".join(gap.split())])
        tags = self._classic(seen)
        return [tags[at] for at in places]
