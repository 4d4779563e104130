"""Near sounds: the syllables that recognizers, and many speakers, do not tell apart."""

import re
from functools import cache
from importlib.util import find_spec
from itertools import count
from pathlib import Path

import msgspec

from jianbao.text.scripts import fold

TONELESS = str.maketrans("āáǎàēéěèīíǐìōóǒòūúǔùǖǘǚǜ", "aaaaeeeeiiiioooouuuuüüüü")
_SYLLABLE = re.compile("([zcs]h|[^aeiouü]?)(.*)")
_SAME_INITIAL = {"zh": "z", "ch": "c", "sh": "s", "n": "l", "r": "l", "t": "d", "p": "b", "k": "g"}
_FIRST_CODE = 0xF0000  # private use


def pypinyin_table(name: str) -> bytes:
    """The JSON of one of pypinyin's tables. An import would load both, at a cost of 60 MB."""
    package = find_spec("pypinyin")
    assert package and package.origin
    return Path(package.origin).with_name(f"{name}.json").read_bytes()


@cache
def _readings() -> dict[int, str]:
    return msgspec.json.decode(pypinyin_table("pinyin_dict"), type=dict[int, str])


def usual_reading(atom: str) -> str:
    """A character's commonest syllable, with its tone. Anything else stands for itself."""
    readings = _readings().get(ord(atom)) if len(atom) == 1 else None
    return readings.partition(",")[0] if readings else fold(atom)


def _parts(reading: str) -> tuple[str, str]:
    found = _SYLLABLE.match(reading.translate(TONELESS))
    return (found[1], found[2]) if found else ("", reading)


def near_syllable(reading: str) -> str:
    """One spelling for n and l, z and zh, d and t, in and ing, and their like, with no tone."""
    initial, final = _parts(reading)
    final = final if final.endswith("ong") else final.removesuffix("g")
    return _SAME_INITIAL.get(initial, initial) + final


def loosely_alike(ours: str, theirs: str) -> bool:
    """Whether two characters begin with the same consonant and vowel, as nèi and néng do."""
    (initial, final), (other, theirs) = _parts(usual_reading(ours)), _parts(usual_reading(theirs))
    return (initial, final[:1]) == (other, theirs[:1])


_CODE_OF_SYLLABLE: dict[str, str] = {}
_UNUSED_CODES = count(_FIRST_CODE)


def _code(syllable: str) -> str:
    """Threads may ask at the same time."""
    known = _CODE_OF_SYLLABLE.get(syllable)
    return known or _CODE_OF_SYLLABLE.setdefault(syllable, chr(next(_UNUSED_CODES)))


class _Codes(dict[int, str]):
    def __missing__(self, point: int) -> str:
        reading = usual_reading(character := chr(point))
        self[point] = code = (
            reading if reading == fold(character) else _code(near_syllable(reading))
        )
        return code


_CODES = _Codes()


def near_key(text: str) -> str:
    """A text of the same length that is the same for all that sounds near it, in this process."""
    return text.translate(_CODES)
