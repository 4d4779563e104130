"""What the network reads and writes, shared by training and by the running product."""

from collections.abc import Sequence
from itertools import accumulate, pairwise

import numpy as np

from jianbao.ml.arrays import Floats, Ints
from jianbao.ml.hashing import combine, keys_of
from jianbao.text.marks import Mark
from jianbao.text.tags import PKU_TAGS

ENCODER, TOKENS, ADAPTERS = "encoder.onnx", "tokens.npz", "large-adapters.npz"
# Each neural engine's files.
HEAD = {"neural": "head.onnx", "large": "large-head.onnx"}
HEADLINE_HEAD = {"neural": "headline.onnx", "large": "large-headline.onnx"}

LONGEST_WINDOW = 108
OPENING = 126  # the atoms of a story that the headline tagger reads
PAIR_BUCKETS = 1 << 18
SPECIAL_TOKENS = ("[CLS]", "[SEP]", "[UNK]", "%")

PLACES = ("begin", "middle", "end", "single")
BREAK_LEVELS = ("sentence", "paragraph", "story")
NAME_TYPES = ("PER", "ORG", "LOC")
NAME_LABELS = ("O", *(f"{kind}-{place}" for kind in NAME_TYPES for place in PLACES))
ENCLOSURES = ("title", "quote", "bracket")
# Print may have a colon or a semicolon for a comma, and a dot between the parts of a name.
FINE_SIGNS = ("", "：", "；", "·")
# Corpora disagree on what a name is, so each convention has a head. The product uses `names`.
HEADS = {
    "mark": len(Mark),
    "break": len(BREAK_LEVELS),
    "place": len(PLACES),
    "pos": len(PKU_TAGS),
    "names": len(NAME_LABELS),
    "pku_names": len(NAME_LABELS),
    "web_names": len(NAME_LABELS),
    **dict.fromkeys(ENCLOSURES, 1 + len(PLACES)),  # outside, or a place inside
    "sign": len(FINE_SIGNS),
}
# What a headline writes between two atoms that it keeps.
SEPARATORS = ("", "，", "：", "、")
HEADLINE_HEADS = {
    "in_title": 1, "kept": 1, "first": 1, "last": 1, "adjacent": 1,
    "separator": len(SEPARATORS), "query": 32, "key": 32,
}  # fmt: skip


def _columns(widths: dict[str, int]) -> dict[str, slice]:
    edges = pairwise(accumulate(widths.values(), initial=0))
    return {head: slice(*edge) for head, edge in zip(widths, edges, strict=True)}


OUTPUTS, HEADLINE_OUTPUTS = _columns(HEADS), _columns(HEADLINE_HEADS)
WIDTH = sum(HEADS.values())


def untaught_logits() -> Floats:
    """What a head says in the outputs that it was never taught: the first label, which is none."""
    logits = np.zeros(WIDTH, np.float32)
    logits[[columns.start for columns in OUTPUTS.values()]] = 6
    return logits


class Vocabulary:
    def __init__(self, tokens: Sequence[str]) -> None:
        self._ids = {token: number for number, token in enumerate(tokens)}

    def ids(self, keys: Sequence[str]) -> Ints:
        """One id for each atom, between the two ids that frame a window."""
        tokens = ("[CLS]", *(k if k in self._ids else _stand_in(k) for k in keys), "[SEP]")
        return np.array([self._ids[token] for token in tokens], dtype=np.int64)


def _stand_in(key: str) -> str:
    if key.endswith("%"):
        return "%"
    return "100" if key[0].isdigit() else "[UNK]"


def pair_buckets(keys: Sequence[str]) -> Ints:
    """For each atom, the buckets of the pair that it ends and of the pair that it begins."""
    hashed = keys_of(("", *keys, ""))
    buckets = (combine(hashed[:-1], hashed[1:]) >> np.uint64(32)).astype(np.int64) % PAIR_BUCKETS
    return np.stack([buckets[:-1], buckets[1:]], axis=1)
