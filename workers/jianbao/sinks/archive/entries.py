"""A story as the archive holds it, with what editors and a language model have added."""

import re
import zlib
from collections.abc import Iterable, Mapping, Sequence
from typing import Literal, TypeVar

from msgspec import Struct, json
from msgspec.structs import replace
from sqlalchemy import Connection, Executable, bindparam, func, select

from jianbao.base.database import chunks
from jianbao.base.digests import digest_of
from jianbao.base.messages import (
    Display,
    Mention,
    Name,
    Replacement,
    Sentence,
    Story,
    Translation,
    Written,
)
from jianbao.sinks.archive.schema import (
    alerts,
    corrections,
    replaced,
    stories,
    translations,
    written,
)
from jianbao.text.display import as_displayed, build_display, renamed, shown
from jianbao.text.name_keys import name_key
from jianbao.text.retyping import retyped_story, sentence_keys

Named = TypeVar("Named", Name, Mention)
Author = Literal["editor", "model", "extract"]

# The corrections that are of a whole story. EXTENT has its runs of sentences, as 12:0-5 13:0-7.
EVENT, EXTENT, REMOVED = ("event", ""), ("extent", ""), ("removed", "")
IS_SHOWN = stories.c.host.is_(None) & ~stories.c.is_removed

_STORY, _WRITTEN = json.Decoder(Story), json.Decoder(Written)
# Every search runs these, and to build one takes longer than to run it.
_KEYS = bindparam("keys", expanding=True, type_=stories.c.key.type)
_STORIES: Executable = (
    select(*stories.c["key", "aired", "event", "message", "recut"], IS_SHOWN, written.c.message)
    .outerjoin_from(stories, written, written.c.source == stories.c.digest)
    .where(stories.c.key.in_(_KEYS))
)
_CORRECTIONS = (
    select(*corrections.c["story", "field", "name", "text", "made"])
    .where(corrections.c.story.in_(_KEYS))
    .order_by(corrections.c.key)
)
_ENGLISH = select(translations).where(translations.c.story.in_(_KEYS))
_WATCHED = (
    select(*alerts.c["story", "name", "is_topic"])
    .where(alerts.c.story.in_(_KEYS))
    .order_by(*alerts.c["aired", "sentence"])
)


class Correction(Struct, frozen=True):
    """An editor's text for a headline, a summary, a name or a sentence. An empty one undoes it.

    `name` is the key of a name or a sentence, and `was` its text as it came. The other fields are
    `event`, `removed`, and `extent` for a join or a split. Those of one save share a `version`.
    """

    field: str
    name: str
    text: str
    made: float
    version: int = 0
    was: str = ""


def standing(history: Iterable[Correction]) -> dict[tuple[str, str], str]:
    """The texts that count, by field and name."""
    latest = {(each.field, each.name): each.text for each in history}
    return {place: text for place, text in latest.items() if text}


def key_of_name(name: Name | Mention) -> str:
    return name_key(name.canonical or name.text)


class Entry(Struct):
    """`story` is as it came, or as an editor cut it. `watched` are the watch list's names in it.

    `topics` are those that it raised alerts of. It `is_hidden` once it has been removed or joined.
    `english` has a machine's text and its model, by the digest of the Chinese.
    """

    key: int
    aired: float
    event: int | None
    story: Story
    written: Written | None = None
    corrections: list[Correction] = []
    watched: list[str] = []
    topics: list[str] = []
    is_hidden: bool = False
    english: dict[str, tuple[str, str]] = {}

    @property
    def version(self) -> int:
        """How many times corrections have been saved."""
        return self.corrections[-1].version if self.corrections else 0

    @property
    def spellings(self) -> dict[str, str]:
        """The corrected names, by the keys of the names as they came."""
        return self._texts("name")

    @property
    def typed(self) -> dict[int, str]:
        """The corrected sentences, by their indices."""
        texts = self._texts("sentence")
        keys = sentence_keys(self.story.sentences) if texts else ()
        return {number: texts[key] for number, key in enumerate(keys) if key in texts}

    def _texts(self, field: str) -> dict[str, str]:
        return {name: text for (f, name), text in standing(self.corrections).items() if f == field}

    def retyped(self) -> Story:
        """The story with its sentences' corrections alone."""
        return retyped_story(self.story, typed) if (typed := self.typed) else self.story

    def respelled(self) -> Story:
        """The story with its names' corrections alone."""
        return _respelled(self.story, self.spellings)

    def is_edited(self, field: str) -> bool:
        """Whether an editor has written the headline or the summary, or accepted a draft's."""
        return (field, "") in standing(self.corrections)

    def author_of(self, field: str) -> Author:
        """A model is the author only of a draft that an editor accepted as it stood."""
        if not (text := standing(self.corrections).get((field, ""))):
            return "extract"
        drafts = filter(None, (self.written, self.draft()))
        return "model" if text in (getattr(each, field) for each in drafts) else "editor"

    @property
    def is_corrected(self) -> bool:
        return bool(standing(self.corrections))

    @property
    def is_by_model(self) -> bool:
        return "model" in map(self.author_of, ("headline", "summary"))

    def corrected(self, digits: bool = True) -> Story:
        """The story with the editors' corrections in `display`, `canonical` and `replacements`."""
        story, spellings = self.retyped(), self.spellings
        if story is self.story and not spellings:
            return self._edited(self.story, as_displayed(self.story, digits))
        story = _respelled(story, spellings)
        return self._edited(story, build_display(story, digits))

    def shown(self, digits: bool = True) -> Story:
        """The story as a reader sees it. A model's draft is no part of that."""
        return self.corrected(digits)

    def draft(self) -> Display | None:
        """What a model wrote, with the corrected names, for an editor to accept."""
        if not self.written:
            return None
        texts = [self.written.headline, self.written.summary]
        if spellings := self.spellings:
            after = _respelled(self.story, spellings).sentences
            texts = [renamed(text, self.story.sentences, after) for text in texts]
        return Display(*texts)

    def in_english(self, chinese: str) -> str | None:
        """The translation of one of its texts, if that was made and passed the checks."""
        found = self.english.get(digest_of(chinese)) if self.english else None
        return (found and found[0]) or None

    def translation(self) -> Translation | None:
        """Its English, unless the headline or the summary has been corrected since."""
        if not self.english:
            return None
        story = self.corrected()
        source = as_displayed(story)
        headline, summary = self.in_english(source.headline), self.in_english(source.summary)
        if not (headline and summary):
            return None
        return Translation(
            id=story.id,
            revision=story.revision,
            channel=story.channel,
            model=self.english[digest_of(source.headline)][1],
            source=source,
            headline=headline,
            summary=summary,
            sentences=[self.in_english(shown(each).text) for each in story.sentences],
        )

    def english_texts(self, digits: bool = True) -> dict[str, str]:
        """Its headline, summary and sentences as they are shown, each with its English, if any."""
        if not (english := self.translation()):
            return {}
        story = self.corrected(digits)
        display, lines = as_displayed(story), zip(story.sentences, english.sentences, strict=True)
        found = {shown(sentence, digits).text: text for sentence, text in lines if text}
        return found | {display.headline: english.headline, display.summary: english.summary}

    def _edited(self, story: Story, display: Display) -> Story:
        typed = standing(self.corrections)
        headline, summary = typed.get(("headline", "")), typed.get(("summary", ""))
        # Doubtful `marks` are those of the summary.
        answers = {"headline": headline, "summary": summary, "marks": summary}
        review = [reason for reason in story.review if not answers.get(reason)]
        display = Display(headline or display.headline, summary or display.summary)
        return replace(story, display=display, review=review)


def _respelled(story: Story, spellings: Mapping[str, str]) -> Story:
    """The story with each corrected name changed where it is mentioned, and nowhere else."""

    def named(names: Sequence[Named]) -> list[Named]:
        return [replace(n, canonical=spellings.get(key_of_name(n), n.canonical)) for n in names]

    # A name that was corrected in an earlier revision may not have been found in this one.
    found = {key_of_name(name) for name in story.names}
    missed = {key: text for key, text in spellings.items() if key not in found and len(key) > 1}
    sentences = [
        replace(s, mentions=named(s.mentions), replacements=[*_said(s, missed), *s.replacements])
        for s in story.sentences
    ]
    return replace(story, names=named(story.names), sentences=sentences)


def _said(sentence: Sentence, spellings: Mapping[str, str]) -> list[Replacement]:
    """Where these names are said, unless as a part of a longer name."""
    longer = [name.span for name in sentence.mentions]
    return [
        Replacement(found.span(), text)
        for key, text in spellings.items()
        for found in re.finditer(re.escape(key), name_key(sentence.text))
        if not any(a <= found.start() and found.end() <= b and b - a > len(key) for a, b in longer)
    ]


def packed(story: Story) -> bytes:
    return zlib.compress(json.encode(story), 1)


def unpacked(message: bytes) -> Story:
    return _STORY.decode(zlib.decompress(message))


def load_entries(connection: Connection, keys: Sequence[int]) -> list[Entry]:
    """The entries in this order, less any that has been dropped."""
    found: dict[int, Entry] = {}
    for some in ({"keys": some} for some in chunks(keys)):
        for key, aired, event, message, recut, is_shown, by_model in connection.execute(
            _STORIES, some
        ):
            # A model's draft is of the sentences that came.
            draft = _WRITTEN.decode(by_model) if by_model and not recut else None
            story = unpacked(recut or message)
            found[key] = Entry(key, aired, event, story, draft, is_hidden=not is_shown)
        for key, *fields in connection.execute(_CORRECTIONS, some):
            if key in found:
                _add_correction(found[key], Correction(*fields))
        for key, source, text, model in connection.execute(_ENGLISH, some):
            if key in found:
                found[key].english[source] = text, model
        for key, name, is_topic in connection.execute(_WATCHED, some):
            if key in found:
                names = found[key].topics if is_topic else found[key].watched
                names += [name] * (name not in names)
    return [found[key] for key in keys if key in found]


def _add_correction(entry: Entry, added: Correction) -> None:
    is_same_save = bool(entry.corrections) and entry.corrections[-1].made == added.made
    version = entry.version + (not is_same_save)
    entry.corrections.append(replace(added, version=version, was=_as_it_came(entry.story, added)))


def _as_it_came(story: Story, correction: Correction) -> str:
    if correction.field == "sentence":
        keyed = zip(sentence_keys(story.sentences), story.sentences, strict=True)
        return next((sentence.text for key, sentence in keyed if key == correction.name), "")
    names = (n.canonical or n.text for n in story.names if key_of_name(n) == correction.name)
    return next(names, correction.name)


def key_of(connection: Connection, id: str) -> int | None:
    """The key of the story with an id, or of the one that replaced it or was joined to it."""
    if not id.isprintable():
        return None
    asked = select(func.coalesce(stories.c.host, stories.c.key))
    key: int | None = connection.scalar(asked.where(stories.c.id == id))
    heir = select(replaced.c.story).filter_by(id=id, name="").scalar_subquery()
    return connection.scalar(asked.where(stories.c.key == heir)) if key is None else key
