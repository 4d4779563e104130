"""The English forms that the word list and the watch list give to names."""

import re
from functools import lru_cache

from jianbao.config import UserConfig
from jianbao.config.phrase_matcher import atoms_of
from jianbao.config.watch_list import WatchList
from jianbao.text.atoms import HAN
from jianbao.text.name_keys import name_key

_HAN = re.compile(f"[{HAN}]")


@lru_cache(1)
def _watched_forms(watch: WatchList) -> dict[str, str]:
    """A line's first Chinese spelling and its first Latin one. The others may be other things."""
    forms = {}
    for spellings in watch.spellings.values():
        chinese = [each for each in spellings if _HAN.search(each)]
        latin = [each for each in spellings if each not in chinese and re.search("[A-Za-z]", each)]
        if chinese and latin and chinese[0][1:]:
            forms[name_key(chinese[0])] = latin[0]
    return forms


def english_names(text: str, lists: UserConfig) -> dict[str, str]:
    """The listed names of a text, each with its English form. The word list's outranks."""
    keyed, watched = name_key(text), _watched_forms(lists.watch)
    found = [
        (*match.span(), form)
        for key, form in watched.items()
        if key in keyed
        for match in re.finditer(re.escape(key), keyed)
    ]
    listed = [
        (start, end, lists.words.english.get("".join(atoms_of(text[start:end])), ""))
        for start, end, _ in lists.words.find(text)
    ]
    forms = {(start, end): form for start, end, form in (*listed, *found, *listed) if form}
    spans = [*forms, *(entry[:2] for entry in listed)]
    # 青川 is not named by 青川大学.
    return {
        text[start:end]: form
        for (start, end), form in sorted(forms.items())
        if not any(a <= start and end <= b and b - a > end - start for a, b in spans)
    }
