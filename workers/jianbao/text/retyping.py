"""A sentence that an editor has typed anew, as replacements in what was heard.

The recognizer's `text` stays, and all that shows a sentence or a piece of one shows the correction.
"""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from difflib import SequenceMatcher
from itertools import pairwise

from msgspec.structs import replace

from jianbao.base.digests import digest_of
from jianbao.base.messages import Mention, Name, Replacement, Sentence, Story
from jianbao.text.atoms import Span, spoken, token_spans
from jianbao.text.display import shown
from jianbao.text.edits import Edit, Edited, apart

_CONTEXT, _LONGEST_MISSPELLING = 3, 12
_WHOLE = re.compile(r"[A-Za-z0-9]+(?:[.][0-9]+)?")
_LISTABLE = re.compile(r"[^\W_]+(?:[ ·][^\W_]+)*")


def sentence_keys(sentences: Sequence[Sentence]) -> list[str]:
    """A name for each sentence, which it keeps wherever its story begins, and under other marks."""
    counts, keys = Counter[str](), []
    for sentence in sentences:
        digest = digest_of(spoken(sentence.text))[:12]
        keys.append(f"{digest}-{counts[digest]}")
        counts[digest] += 1
    return keys


def _overlap(span: Sequence[int | str], other: Span) -> bool:
    return int(span[0]) < other[1] and other[0] < int(span[1])


def _grown(spans: Sequence[Span], wholes: Sequence[Span]) -> list[Span]:
    """The spans, each with all of any whole that it cuts. Those that then overlap are one."""
    grown: list[Span] = []
    for start, end in sorted(spans):
        while cut := [w for w in wholes if w[0] < start < w[1] or w[0] < end < w[1]]:
            start, end = min(start, *(w[0] for w in cut)), max(end, *(w[1] for w in cut))
        while grown and start < grown[-1][1]:
            start, end = min(start, grown[-1][0]), max(end, grown.pop()[1])
        grown.append((start, end))
    return grown


def _carrier(text: str, at: int, names: Sequence[Span]) -> Span:
    """The character that takes what is put in at a place: a spoken one, outside any name."""
    beside = [n for n in (at - 1, at) if 0 <= n < len(text)]
    best = min(beside, key=lambda n: (any(a <= n < b for a, b in names), not text[n].isalnum()))
    return best, best + 1


def changes(sentence: Sentence, typed: str) -> list[Edit]:
    """The spans of the heard text where `typed` is not what was shown, each with its new text."""
    seen = shown(sentence)
    names = [seen.span(*name.span) for name in sentence.mentions]
    differences = [
        (start, end, typed[first:after])
        for kind, start, end, first, after in SequenceMatcher(
            None, seen.text, typed, autojunk=False
        ).get_opcodes()
        if kind != "equal"
    ]
    spans = [(a, b) if a < b else _carrier(seen.text, a, names) for a, b, _ in differences]
    wholes = [seen.span(start, end) for start, end, _ in seen.edits]
    wholes += [found.span() for found in _WHOLE.finditer(seen.text)]
    edits = []
    for start, end in _grown(spans, wholes):
        own = (
            each for each, at in zip(differences, spans, strict=True) if _overlap(at, (start, end))
        )
        text = Edited(seen.text[start:end], [(a - start, b - start, new) for a, b, new in own]).text
        edits.append((*seen.original_span(start, end), text))
    return edits


def _mentions(sentence: Sentence, edits: Sequence[Edit]) -> Iterator[Mention]:
    """A name that was retyped is spelled anew. One that an edit runs out of is no name now."""
    text = Edited(sentence.text, apart([*edits, *shown(sentence, digits=False).edits]))
    for name in sentence.mentions:
        start, end = name.span
        own = [edit for edit in edits if _overlap(edit, name.span)]
        if not own:
            yield name
        elif all(start <= a and b <= end for a, b, _ in own) and spoken(
            now := text.part(start, end)
        ):
            yield replace(name, canonical=None if now == name.text else now)


def retyped(sentence: Sentence, typed: str) -> Sentence:
    """The sentence, such that it is shown as `typed`."""
    edits = changes(sentence, typed)

    def with_edits(more: Sequence[Edit]) -> Sentence:
        kept = sorted(apart([*edits, *more]))
        return replace(
            sentence,
            mentions=[*_mentions(sentence, edits)],
            replacements=[Replacement((start, end), new) for start, end, new in kept],
        )

    result = with_edits(shown(sentence, digits=False).edits)
    if shown(result).text == typed:
        return result
    # The new words have changed how a figure near them is read, so all the rest is held as it was.
    held = apart([*edits, *shown(sentence).edits])
    spans = [*(edit[:2] for edit in held), *(name.span for name in sentence.mentions)]
    edges = sorted({0, len(sentence.text), *(edge for span in spans for edge in span)})
    return with_edits([*held, *((a, b, sentence.text[a:b]) for a, b in pairwise(edges))])


def names_of(sentences: Sequence[Sentence]) -> list[Name]:
    """In order of first mention. A name that was respelled in one place only is two."""
    names: dict[tuple[str, str, str | None], Name] = {}
    for each in (name for sentence in sentences for name in sentence.mentions):
        first = Name(each.text, each.type, 0, each.key, each.canonical)
        names.setdefault((each.key or each.text, each.type, each.canonical), first).count += 1
    return [*names.values()]


def retyped_story(story: Story, typed: Mapping[int, str]) -> Story:
    """The story with these sentences retyped. Its `display` is still to be made."""
    sentences = [retyped(s, typed[n]) if n in typed else s for n, s in enumerate(story.sentences)]
    before, after = (
        "".join(shown(each, digits=False).text for each in version)
        for version in (story.sentences, sentences)
    )
    keywords = [word for word in story.keywords if word in after or word not in before]
    return replace(story, sentences=sentences, names=names_of(sentences), keywords=keywords)


def is_listable(wrong: str, right: str) -> bool:
    """Whether a `wrong -> right` line can say this. A longer change is no misspelling."""
    return wrong != right and all(
        _LISTABLE.fullmatch(text) and len(text) <= _LONGEST_MISSPELLING for text in (wrong, right)
    )


def misspellings(sentence: Sentence, typed: str) -> list[tuple[str, str]]:
    """The words that were retyped, as heard and as they are now. Each has two letters or more."""
    edits, words = changes(sentence, typed), token_spans(sentence.text, sentence.tokens)
    wholes = [*words, *(name.span for name in sentence.mentions), *(edit[:2] for edit in edits)]
    spans = []
    for start, end in _grown([edit[:2] for edit in edits], wholes):
        if end - start == 1 and sentence.text[start].isalnum():
            # One character is right in too many other places.
            has_next = sentence.text[end : end + 1].isalnum()
            start, end = (start, end + 1) if has_next else (max(start - 1, 0), end)
        spans.append((start, end))
    now = Edited(sentence.text, edits)
    pairs = ((sentence.text[a:b], now.part(a, b)) for a, b in _grown(spans, wholes))
    return [
        (wrong, right) for wrong, right in pairs if len(wrong) > 1 and is_listable(wrong, right)
    ]


def carried(
    corrected: Sequence[tuple[Sentence, str]], sentences: Sequence[Sentence]
) -> dict[int, str]:
    """What to type for these sentences, which are the `corrected` ones' speech under other stops.

    A change is made where its letters, with a few on each side, are found just once.
    """
    places = [
        (number, at)
        for number, sentence in enumerate(sentences)
        for at, character in enumerate(sentence.text)
        if character.isalnum()
    ]
    letters = "".join(sentences[number].text[at] for number, at in places)
    edits: dict[int, list[Edit]] = {}
    for old, typed in corrected:
        for start, end, new in changes(old, typed):
            before, wrong = spoken(old.text[:start])[-_CONTEXT:], spoken(old.text[start:end])
            sought = before + wrong + spoken(old.text[end:])[:_CONTEXT]
            if wrong and letters.count(sought) == 1:
                first = letters.index(sought) + len(before)
                (number, start), (last, end) = places[first], places[first + len(wrong) - 1]
                if number == last:
                    edits.setdefault(number, []).append((start, end + 1, new))
    return {
        number: Edited(sentences[number].text, apart([*own, *shown(sentences[number]).edits])).text
        for number, own in edits.items()
    }
