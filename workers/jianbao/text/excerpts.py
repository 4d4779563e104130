"""The sentence of a story that shows why a search found it."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from jianbao.base.messages import Sentence, Story
from jianbao.text.atoms import Span
from jianbao.text.display import shown
from jianbao.text.edits import Edited
from jianbao.text.query import Query
from jianbao.text.search import Compared

_MOST_JOINED = 4


class Excerpt(NamedTuple):
    """The text that a search found, as a reader should see it, from sentence `number` on."""

    number: int
    text: str
    spans: list[Span]


def best_sentence(story: Story, query: Query, digits: bool = True) -> Excerpt | None:
    """The sentence with most terms, as it was heard or as it is shown, or else a few in a row."""
    openings = {spelling.run[0] for term in query.lit for spelling in term.spellings}
    for width, texts in _versions(story.sentences) if query.lit else ():
        most, best = 0, None
        for number, text in enumerate(texts):
            if not (compared := Compared(text)).has_any(openings):
                continue
            if (hits := sum(term.is_in(compared.said) for term in query.lit)) > most:
                most, best = hits, (number, text, compared)
            if most == len(query.lit):
                break
        if best:
            number, text, compared = best
            sentences = story.sentences[number : number + width]
            seen = _shown(sentences, digits)
            if text == seen.text:
                return Excerpt(number, text, query.spans(compared))
            return Excerpt(number, seen.text, _spans(sentences, seen, query))
    return None


def around(excerpt: Excerpt, most: int) -> str:
    """The clause with the first term, and those beside it that fit in `most` characters."""
    text, (first, after) = excerpt.text, (excerpt.spans or [(0, 0)])[0]
    edges = [0, *(mark.end() for mark in re.finditer("[，；：]", text)), len(text)]
    start, end = max(at for at in edges if at <= first), min(at for at in edges if at >= after)
    start = min([start, *(at for at in edges if end - at <= most)])
    end = max([end, *(at for at in edges if at - start <= most)])
    return "……" * (start > 0) + text[start:end].rstrip("，；：") + "……" * (end < len(text))


def _versions(sentences: Sequence[Sentence]) -> Iterator[tuple[int, Iterable[str]]]:
    """The texts to try, each with the count of sentences in one of them."""
    heard = [sentence.text for sentence in sentences]
    yield 1, heard
    yield 1, (shown(sentence).text for sentence in sentences)
    yield 1, (shown(sentence, digits=False).text for sentence in sentences)
    for width in range(2, min(len(heard), _MOST_JOINED) + 1):
        yield width, ["".join(heard[n : n + width]) for n in range(len(heard) - width + 1)]


def _shown(sentences: Sequence[Sentence], digits: bool) -> Edited:
    if len(sentences) == 1:
        return shown(sentences[0], digits)
    text, edits = "", []
    for sentence in sentences:
        edits += [
            (a + len(text), b + len(text), new) for a, b, new in shown(sentence, digits).edits
        ]
        text += sentence.text
    return Edited(text, edits)


def _spans(sentences: Sequence[Sentence], seen: Edited, query: Query) -> list[Span]:
    """Where the terms are in the shown text, though they were found only in another version."""
    spans = query.spans(seen.text)
    is_all = len(query.lit) == 1 and spans
    heard = query.spans(seen.original) if seen.edits and not is_all else []
    if not spans and not heard:
        figured = _shown(sentences, digits=True)
        heard = [figured.original_span(*span) for span in query.spans(figured.text)]
    for start, end in (seen.span(*span) for span in heard):
        if all(end <= first or after <= start for first, after in spans):
            spans.append((start, end))
    return sorted(spans)
