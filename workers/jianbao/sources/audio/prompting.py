"""Gives a recognizer a prompt, and keeps what it makes up from that prompt out of the speech."""

import re
from collections.abc import Callable, Iterator, Sequence
from difflib import SequenceMatcher

from jianbao.sources.audio.cutting import Utterance
from jianbao.sources.audio.recognizer import Heard, Hints, text_of, without
from jianbao.sources.audio.writing import in_script
from jianbao.text.atoms import spoken
from jianbao.text.scripts import fold
from jianbao.text.sounds import near_key

# Whisper goes on in the script and with the marks of its prompt.
_OPENINGS = {"simplified": "以下是普通话的新闻。", "traditional": "以下是普通話的新聞。"}
_OPENING = re.compile(r"以下是\W?普通话的新闻\W*")
_HINT_CHARACTERS = 80
# So long a run of the prompt, anywhere in an answer, may be an echo.
_ECHO = 4


def _key(text: str) -> str:
    return near_key(spoken(text))


class Prompter:
    """Any of the prompt that comes back must also be heard without it.

    Only Whisper `has_opening`. With no `sends_hints`, the names are known but not sent.
    """

    def __init__(self, script: str, hints: Hints, sends_hints: bool, has_opening: bool) -> None:
        self._script, self._hints, self._sends_hints = script, hints, sends_hints
        self._opening = _OPENINGS[script] if has_opening else ""

    def heard(
        self, utterance: Utterance, ask: Callable[[Utterance, str], list[Heard]]
    ) -> list[Heard]:
        def unhinted() -> list[Heard]:
            heard = ask(utterance, self._opening)
            return ask(utterance, "") if self._has_opening(text_of(heard)) else heard

        names = list(self._names())
        if not (names and self._sends_hints):
            return _without_prompt(unhinted(), names)
        listed = "、".join(in_script(name, self._script, [name]) for name in names)
        heard = ask(utterance, f"{listed}。{self._opening}")
        said = _key(text := text_of(heard))
        if self._has_opening(text) or (said and said in _key(listed)):
            heard = unhinted()
        elif spans := [f.span() for n in names for f in re.finditer(re.escape(_key(n)), said)]:
            plain = unhinted()
            heard = heard if _bears_out(_key(text_of(plain)), said, spans) else plain
        return _without_prompt(heard, names)

    def _names(self) -> Iterator[str]:
        room = _HINT_CHARACTERS
        for name in self._hints():
            if (room := room - len(name) - 1) < 0:
                break
            yield name

    def _has_opening(self, text: str) -> bool:
        """Whether a clause is a piece of the opening, or has a long run of it."""
        opening = spoken(fold(self._opening))
        runs = [opening[at : at + _ECHO] for at in range(len(opening) - _ECHO + 1)]
        clauses = re.findall(r"\w{2,}", fold(text))
        return any(each in opening or any(run in each for run in runs) for each in clauses)


def _bears_out(plain: str, hinted: str, names: Sequence[tuple[int, int]]) -> bool:
    """Whether at least half of each name's syllables were heard at its place with no hint."""
    runs = SequenceMatcher(None, hinted, plain, autojunk=False).get_matching_blocks()
    shared = {at for run in runs for at in range(run.a, run.a + run.size)}
    return all(2 * len(shared.intersection(range(*span))) >= span[1] - span[0] for span in names)


def _without_prompt(heard: list[Heard], names: Sequence[str]) -> list[Heard]:
    """Cuts the opening, and a first sentence that only lists names. A server may add its own."""
    for found in reversed([*_OPENING.finditer(fold(text_of(heard)))]):
        heard = without(heard, *found.span())
    first = re.match(r"[^。.]*[。.]?", text_of(heard))
    listed, keys = re.findall(r"[^、，,。.\s]+", first[0] if first else ""), set(map(_key, names))
    if first and len(listed) > 1 and keys.issuperset(map(_key, listed)):
        return without(heard, 0, first.end())
    return heard
