"""Makes the two lists of names: the gazetteer, and the names that the news has had."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence

from jianbao.ml.model_folder import Arrays, pack_words, unpack_words
from jianbao.ml.neural.layout import NAME_TYPES
from jianbao.text.atoms import HAN, atom_keys, atom_spans, is_all_han, spoken
from jianbao.text.name_keys import name_key
from jianbao.training.corpus import Record

_LENGTHS = range(2, 17)
_DOTTED = re.compile(f"(?<=([{HAN}]{{2}}))·(?=([{HAN}]{{2}}))")
_PLACE_ENDINGS = "省市县区"
_FEWEST, _FIRM = 2, 4  # documents with a name; mentions of a short one as an organization


def train_gazetteer(entries: Iterable[Record]) -> Arrays:
    names: dict[str, set[str]] = {kind: set() for kind in NAME_TYPES}
    for entry in entries:
        key = "".join(atom_keys(entry.text, atom_spans(entry.text)))
        if entry.type and len(key) in _LENGTHS:
            names[entry.type].add(key)
            if entry.type == "LOC" and key[-1] in _PLACE_ENDINGS and len(key[:-1]) in _LENGTHS:
                names[entry.type].add(key[:-1])
    return {kind: pack_words(sorted(own)) for kind, own in names.items()}


def _documents_with(names: Iterable[str], texts: Iterable[str]) -> Counter[str]:
    lengths: dict[str, set[int]] = {}
    for name in (wanted := set(names)):
        lengths.setdefault(name[:2], set()).add(len(name))
    counts: Counter[str] = Counter()
    for text in texts:
        pairs = map(lengths.get, map(str.__add__, text, text[1:]))
        found = {text[at : at + n] for at, sizes in enumerate(pairs) if sizes for n in sizes}
        counts.update(found & wanted)
    return counts


def train_known_names(
    mentions: Iterable[tuple[str, str]], texts: Sequence[str], earlier: Arrays
) -> Arrays:
    """The tagged names, given as text and type, that several documents have.

    The names of an `earlier` list stay known.
    """
    typed = Counter((spoken(name_key(text)), kind) for text, kind in mentions)
    names = (name for name, _ in typed if len(name) in _LENGTHS and is_all_han(name))
    found = _documents_with(names, (name_key(text).replace("·", "") for text in texts))
    lists = {
        "dotted": {a + b for text in texts for a, b in _DOTTED.findall(name_key(text))},
        "firms": {
            name
            for (name, kind), count in typed.items()
            if (kind, len(name)) == ("ORG", 2) and count >= _FIRM
        },
        "names": {name for name, count in found.items() if count >= _FEWEST},
    }
    return {
        part: pack_words(sorted(own.union(unpack_words(earlier[part]))))
        for part, own in lists.items()
    }
