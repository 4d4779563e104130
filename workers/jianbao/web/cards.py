"""Stories, alerts and words on air as the page shows them: names mended, and figures in digits."""

import re
from collections.abc import Iterable

from msgspec import Struct

from jianbao.base.messages import Display, Name, Sentence, Speaker, Unheard
from jianbao.config.word_list import WordList
from jianbao.sinks.archive.alert_search import KeptAlert
from jianbao.sinks.archive.entries import Entry, key_of_name
from jianbao.sinks.archive.translations import lines_tried
from jianbao.sinks.on_air import Speech
from jianbao.text.atoms import Span
from jianbao.text.display import as_displayed, merged_names, shown, shown_alert
from jianbao.text.edits import Edited
from jianbao.text.excerpts import best_sentence
from jianbao.text.query import Query
from jianbao.text.retyping import is_listable, misspellings, sentence_keys
from jianbao.text.search import searchable

# A channel's card has room for about this many of its latest characters.
_WORDS_SHOWN = 240
_BESIDE_CHINESE = re.compile(r"(?<=[^\x00-\x7f]) +(?=[^\x00-\x7f])")


class CardExcerpt(Struct):
    """The text that a search or a name found, from this `line` on."""

    text: str
    spans: list[Span]
    line: int
    start: float | None


class CardDraft(Struct):
    """A model's draft. It `is_open` until an editor has chosen a headline or a summary."""

    display: Display
    model: str
    is_open: bool


class CardEnglish(Struct):
    display: Display
    model: str


class Card(Struct):
    """A story in a list. If an editor changed `display`, `original` is the extract.

    `lines_tried` says how far its transcript's translation is, if a reader has asked for that.
    """

    id: str
    revision: int
    version: int
    channel: str
    run: str | int | None
    start: float | None
    end: float | None
    time: str | None
    aired: float
    kind: str
    display: Display
    original: Display | None
    is_corrected: bool
    model: str | None
    draft: CardDraft | None
    english: CardEnglish | None
    lines_tried: int | None
    review: list[str]
    unheard: list[Unheard]
    names: list[Name]
    watched: list[str]
    excerpt: CardExcerpt | None
    event: int | None
    airings: int


class MarkedName(Struct):
    """A name in a line. One that was mended or corrected says what it `was`."""

    span: Span
    type: str
    was: str | None


class Fix(Struct):
    """A correction that could be a line of the word list."""

    wrong: str
    right: str
    is_listed: bool


class Line(Struct):
    """A sentence. One that was corrected has what was `heard`, and its `fixes`."""

    key: str
    text: str
    start: float | None
    end: float | None
    speaker: Speaker
    is_selected: bool
    names: list[MarkedName]
    heard: str | None = None
    fixes: list[Fix] = []
    translation: str | None = None


class AlertCard(Struct):
    """`id` is the alert's digest. `story` and `line` are known once its story has ended."""

    id: str
    name: str
    heard: str
    match: str
    text: str
    span: Span
    channel: str
    run: str | int | None
    start: float | None
    end: float | None
    time: str | None
    story: str | None
    line: int | None
    translation: str | None


class DraftCard(Struct):
    display: Display
    start: float | None
    time: str | None


class ChannelOnAir(Struct):
    """A channel's latest `words` as they were heard, and a `partial` result that may yet change."""

    channel: str
    words: str
    spans: list[Span]
    partial: str
    draft: DraftCard | None


def _draft(entry: Entry) -> CardDraft | None:
    if not (entry.written and (draft := entry.draft())):
        return None
    is_open = not (entry.is_edited("headline") or entry.is_edited("summary"))
    return CardDraft(draft, entry.written.model, is_open)


def card_of(entry: Entry, query: Query, airings: int, digits: bool) -> Card:
    story = entry.shown(digits)
    display, original = as_displayed(story), as_displayed(entry.story, digits)
    found, unsaid = best_sentence(story, query, digits), (each.text for each in story.removed)
    english = entry.translation()
    return Card(
        id=story.id,
        revision=story.revision,
        version=entry.version,
        channel=story.channel,
        run=story.run,
        start=story.start,
        end=story.end,
        time=story.time,
        aired=entry.aired,
        kind=story.kind,
        display=Display(display.headline, display.summary or " ".join(unsaid)),
        original=None if original == display else original,
        is_corrected=entry.is_corrected,
        model=entry.written.model if entry.written and entry.is_by_model else None,
        draft=_draft(entry),
        english=CardEnglish(Display(english.headline, english.summary), english.model)
        if english
        else None,
        lines_tried=lines_tried(entry),
        review=story.review,
        unheard=story.unheard,
        names=merged_names(story.names),
        watched=entry.watched,
        excerpt=found
        and CardExcerpt(found.text, found.spans, found.number, story.sentences[found.number].start),
        event=entry.event,
        airings=airings,
    )


def _line(key: str, sentence: Sentence, is_selected: bool, is_retyped: bool, digits: bool) -> Line:
    seen = shown(sentence, digits)
    names = {
        each.span: MarkedName(seen.span(*each.span), "", sentence.text[slice(*each.span)])
        for each in sentence.replacements
        if not is_retyped and searchable(each.text) != searchable(sentence.text[slice(*each.span)])
    }
    for name in sentence.mentions:
        was = None if searchable(seen.part(*name.span)) == searchable(name.text) else name.text
        is_respelled = not is_retyped and (name.canonical or name.span in names)
        names[name.span] = MarkedName(
            seen.span(*name.span), name.type, was if is_respelled else None
        )
    marked = sorted(names.values(), key=lambda name: name.span)
    return Line(key, seen.text, sentence.start, sentence.end, sentence.speaker, is_selected, marked)


def _fixes(pairs: Iterable[tuple[str, str]], words: WordList) -> list[Fix]:
    return [
        Fix(wrong, right, Edited(wrong, words.replacements(wrong)).text == right)
        for wrong, right in dict.fromkeys(pairs)
    ]


def name_fixes(entry: Entry, words: WordList) -> list[Fix]:
    spelled = ((name.text, entry.spellings.get(key_of_name(name))) for name in entry.story.names)
    pairs = ((wrong, right) for wrong, right in spelled if right and is_listable(wrong, right))
    return _fixes((pair for pair in pairs if len(pair[0]) > 1), words)


def lines_of(entry: Entry, digits: bool, words: WordList) -> list[Line]:
    story, typed = entry.corrected(digits), entry.typed
    lines = [
        _line(key, story.sentences[n], n in story.selected, n in typed, digits)
        for n, key in enumerate(sentence_keys(story.sentences))
    ]
    for number, text in typed.items():
        heard = entry.story.sentences[number]
        lines[number].heard, lines[number].fixes = (
            heard.text,
            _fixes(misspellings(heard, text), words),
        )
    for line, sentence in zip(lines, story.sentences, strict=True):
        line.translation = entry.in_english(shown(sentence).text)
    return lines


def alert_card(kept: KeptAlert, entry: Entry | None, digits: bool) -> AlertCard:
    """Once its story has ended, an alert shows that story's sentence, with any corrections."""
    alert = kept.alert
    seen, span, english = shown_alert(alert, digits), alert.span, None
    if entry and kept.sentence is not None:
        sentence = entry.corrected(digits).sentences[kept.sentence]
        if sentence.text[slice(*span)] == alert.sentence[slice(*span)]:
            seen, english = shown(sentence, digits), entry.in_english(shown(sentence).text)
    return AlertCard(
        id=kept.digest,
        name=alert.name,
        heard=alert.heard,
        match=alert.match,
        text=seen.text,
        span=seen.span(*span),
        channel=alert.channel,
        run=alert.run,
        start=alert.start,
        end=alert.end,
        time=alert.time,
        story=kept.story,
        line=kept.sentence,
        translation=english,
    )


def channel_on_air(speech: Speech, query: Query, digits: bool) -> ChannelOnAir:
    # A segment may end inside a figure, and so may this cut.
    heard = _BESIDE_CHINESE.sub("", speech.text[-4 * _WORDS_SHOWN :])
    seen, draft = shown(Sentence(heard), digits), speech.draft
    words = seen.part(max(len(heard) - _WORDS_SHOWN, 0), len(heard))
    return ChannelOnAir(
        channel=speech.channel,
        words=words,
        spans=query.spans(words),
        partial=speech.partial[-_WORDS_SHOWN:],
        draft=DraftCard(as_displayed(draft, digits), draft.start, draft.time) if draft else None,
    )
