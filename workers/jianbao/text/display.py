"""Text as a reader should see it: figures in digits, names mended, and the word list applied.

Each change belongs to a span of a sentence, so the same characters elsewhere stay as they are.
"""

import re
from collections.abc import Iterable, Sequence
from functools import cache

from msgspec.structs import replace

from jianbao.base.messages import Alert, Display, Draft, Mention, Name, Replacement, Sentence, Story
from jianbao.text.atoms import token_spans
from jianbao.text.digits import in_digits, rewrites
from jianbao.text.edits import Edited, apart
from jianbao.text.name_keys import name_key
from jianbao.text.pieces import Piece, pieces_of

_RUN_TOGETHER = re.compile("[A-Za-z0-9]{2}")


def shown(sentence: Sentence, digits: bool = True) -> Edited:
    """A sentence as a reader should see it. A name's `canonical` outranks a replacement."""
    edits = [(*name.span, name.canonical) for name in sentence.mentions if name.canonical]
    edits = apart(edits + [(*each.span, each.text) for each in sentence.replacements])
    mended = Edited(sentence.text, edits)
    if not digits:
        return mended
    kept = [(*mended.span(start, end), "") for start, end, _ in edits]
    kept += [(*mended.span(*name.span), name.type) for name in sentence.mentions]
    figures = [(*mended.original_span(a, b), new) for a, b, new in rewrites(mended.text, kept)]
    return Edited(sentence.text, apart(edits + figures) if edits else figures)


def other_versions(sentence: Sentence) -> list[str]:
    """A sentence as it is shown, with its figures as said and in digits, where that differs."""
    is_mended = sentence.replacements or any(name.canonical for name in sentence.mentions)
    mended = [shown(sentence, digits=False).text] if is_mended else []
    return [text for text in (*mended, shown(sentence).text) if text != sentence.text]


def as_mended(sentence: Sentence) -> tuple[Sentence, Edited]:
    """The sentence as if it had been heard right, and the way between its offsets and the old."""
    text = shown(sentence, digits=False)
    if not text.edits:
        return sentence, text
    tokens, tags, at = [], [], 0
    for span, tag in zip(token_spans(sentence.text, sentence.tokens), sentence.pos, strict=False):
        start, end = text.span(*span)
        if token := text.text[max(start, at) : end]:
            tokens.append(token)
            tags.append(tag)
            at = end
    names = [Mention(text.part(*m.span), m.type, text.span(*m.span)) for m in sentence.mentions]
    return Sentence(text.text, tokens=tokens, pos=tags, mentions=names), text


def mended_words(words: Iterable[str], sentences: Sequence[Sentence]) -> list[str]:
    """Words of the sentences, such as keywords, each once and as it was mended."""
    spellings = {
        text.original[start:end]: new
        for text in (shown(sentence, digits=False) for sentence in sentences)
        for start, end, new in text.edits
    }
    return list(dict.fromkeys(spellings.get(word, word) for word in words))


def shown_alert(alert: Alert, digits: bool = True) -> Edited:
    """An alert's sentence as a reader should see it. The name is at `.span(*alert.span)`."""
    names = [*alert.mentions, Mention(alert.heard, "", alert.span)]
    return shown(Sentence(alert.sentence, mentions=names, replacements=alert.replacements), digits)


def joined(parts: Iterable[Piece | str], sentences: Sequence[Sentence], digits: bool = True) -> str:
    """Pieces of sentences, and the marks between them, as a reader should see them."""
    sentence = cache(lambda number: shown(sentences[number], digits))
    text, last, reached = "", None, 0
    for part in parts:
        if isinstance(part, str):
            text += part
            continue
        start, end = sentence(part.sentence).span(part.start, part.end)
        is_next = False
        if last and last.sentence == part.sentence and last.end <= part.start:
            # Two pieces may each have grown to hold the same figure or name.
            is_next, start = start <= reached, max(start, reached)
        new = sentence(part.sentence).text[start:end]
        text += " " * bool(not is_next and _RUN_TOGETHER.match(text[-1:] + new[:1])) + new
        last, reached = part, end
    return text


def build_display(story: Story, digits: bool = True) -> Display:
    """Makes `display` anew from the story's sentences, as after an editor has corrected a name."""
    sentences = [_with_dots(sentence, story.display) for sentence in story.sentences]
    every = range(len(sentences))
    selected = [number for number in story.selected if number in every] or every
    return Display(
        joined(pieces_of(story.headline, sentences, every), sentences, digits),
        joined(pieces_of(story.summary, sentences, selected), sentences, digits),
    )


def _with_dots(sentence: Sentence, display: Display | None) -> Sentence:
    """Restores the dots of foreign names, which some stored stories have only in `display`."""
    if not display or "·" not in (text := f"{display.headline}\n{display.summary}"):
        return sentence
    dotted = [
        Replacement(name.span, max(forms, key=len))
        for name in sentence.mentions
        if name.type == "PER" and (forms := re.findall("·?".join(map(re.escape, name.text)), text))
    ]
    return replace(sentence, replacements=[*sentence.replacements, *dotted])


def as_displayed(message: Story | Draft, digits: bool = True) -> Display:
    """A message's `display`. It is made here where there is none, or figures are wanted as said."""
    if digits and message.display:
        return message.display
    if isinstance(message, Story):
        return build_display(message, digits)
    if not digits:
        return message.display_spoken or Display(message.headline, message.summary)
    names = [name.text for name in message.names]
    return Display(in_digits(message.headline, names), in_digits(message.summary, names))


def renamed(text: str, before: Sequence[Sentence], after: Sequence[Sentence]) -> str:
    """A model's own wording, with each name that was corrected between `before` and `after`.

    It has no spans, so a name stays inside a longer word or name of the story, and one of a single
    character is changed only beside a character that it was said beside.
    """
    words: dict[str, str] = {}
    neighbours = set()
    for old, new in zip(before, after, strict=True):
        was, now = shown(old, digits=False), shown(new, digits=False)
        words = {token: token for token in old.tokens} | words
        for name in old.mentions:
            start, end = was.span(*name.span)
            spelling, right = was.text[start:end], now.part(*name.span)
            if right != spelling:
                words |= dict.fromkeys((name.text, spelling, right), right)
                neighbours |= {was.text[max(start - 1, 0) : end], was.text[start : end + 1]}
            words.setdefault(spelling, spelling)
    edits = []
    for word in sorted(words, key=lambda word: (-len(word), words[word] == word)):
        for found in re.finditer("·?".join(map(re.escape, word)), text):
            start, end = found.span()
            pairs = {text[max(start - 1, 0) : end], text[start : end + 1]} - {word}
            is_sure = words[word] != word and (len(word) > 1 or pairs & neighbours)
            edits.append((start, end, words[word] if is_sure else found[0]))
    return Edited(text, apart(edits)).text


def merged_names(names: Sequence[Name]) -> list[Name]:
    """Each name once, as mended."""
    merged: dict[str, Name] = {}
    for name in names:
        key = name_key(text := name.canonical or name.text)
        merged.setdefault(key, Name(text, name.type, 0, key)).count += name.count
    return list(merged.values())
