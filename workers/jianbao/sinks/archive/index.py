"""The index of every character, pair of characters and label. It is the same on both databases.

Neither database's own index finds one or two Chinese characters, newest first, among a million
stories. Here each block of 4,096 slots is indexed once it is full, and the last block is scanned.
The index only names candidates: their text is always checked.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import reduce
from itertools import islice
from typing import NamedTuple
from zlib import crc32

import numpy as np
from msgspec import msgpack
from msgspec.structs import replace
from numpy.typing import NDArray
from sqlalchemy import Connection, bindparam, delete, exists, select

from jianbao.base.database import chunks
from jianbao.base.escapes import one_line
from jianbao.base.messages import Alert, Story
from jianbao.sinks.archive.changes import note_changes
from jianbao.sinks.archive.counters import take_numbers
from jianbao.sinks.archive.entries import Entry
from jianbao.sinks.archive.schema import blocks, postings, texts, translations
from jianbao.text.display import as_mended, merged_names, other_versions, shown, shown_alert
from jianbao.text.retyping import names_of
from jianbao.text.search import comparable, searchable

Hashes = NDArray[np.uint64]
Places = NDArray[np.uint32]

# An entry is 32 bits: the low bits of a term's hash, and a slot's place in its block.
_PLACE_BITS, _TERM_BITS, _BUCKET_BITS = 12, 20, 12
BLOCK = 1 << _PLACE_BITS
_MOST_PAIRS = 4
_LONGEST_NAME, _MOST_TYPED_RUNS = 16, 5_000
_NOWHERE: Places = np.zeros(0, np.uint32)
_EVERYWHERE: Places = np.arange(BLOCK, dtype=np.uint32)
_BLOCKS = select(blocks).order_by(blocks.c.latest.desc(), blocks.c.block.desc())
_POSTINGS = select(*postings.c["block", "entries"]).where(
    postings.c.block.in_(bindparam("blocks", expanding=True)),
    postings.c.bucket == bindparam("bucket"),
)


class Block(NamedTuple):
    number: int
    earliest: float
    latest: float


def label(kind: str, value: object) -> str:
    """A channel, name, speaker, event or review as a line of `labels`."""
    return f"{kind}:{one_line(str(value))}"


def name_label(name: str) -> str:
    return label("name", searchable(name))


def _said(heard: str, more: Iterable[str]) -> str:
    """What a search reads: what was heard, and a line for each other text that it lacks."""
    lines = (text.replace("\n", " ") for text in (heard, *dict.fromkeys(more)))
    said, *others = comparable("\n".join(lines)).split("\n")
    for line in others:
        said += "" if line in said else "\n" + line
    return said


def alert_text(alert: Alert) -> str:
    """What a search reads of an alert."""
    return _said(alert.sentence, [alert.name, *(shown_alert(alert, d).text for d in (False, True))])


def _as_if_heard(entry: Entry) -> Story:
    """A story without the words that an editor has taken out of its sentences."""
    if not (typed := entry.typed):
        return entry.story
    sentences = [
        as_mended(sentence)[0] if number in typed else sentence
        for number, sentence in enumerate(entry.retyped().sentences)
    ]
    return replace(entry.story, sentences=sentences, names=names_of(sentences), display=None)


def _typed_runs(entry: Entry) -> Iterator[str]:
    """The runs of letters that corrections made. No tagger has read them, so any may be a name."""
    for number, text in entry.typed.items():
        heard, typed = searchable(shown(entry.story.sentences[number]).text), searchable(text)
        for size in range(2, _LONGEST_NAME + 1):
            runs = (typed[at : at + size] for at in range(len(typed) - size + 1))
            yield from (run for run in runs if run not in heard)


def _row(entry: Entry) -> dict[str, object]:
    story, seen = _as_if_heard(entry), entry.shown()
    names = merged_names(seen.names)
    spellings = [name.text for name in (*story.names, *merged_names(story.names), *names)]
    spellings = [*dict.fromkeys([*spellings, *entry.watched])]
    versions = (story, seen) if entry.corrections else (story,)
    more = [
        text
        for each in versions
        for sentence in each.sentences
        for text in other_versions(sentence)
    ]
    more += [*spellings, *(removed.text for removed in story.removed)]
    for display in filter(None, (story.display, seen.display)):
        more += [display.headline, display.summary]
    if english := entry.translation():
        more += [english.headline, english.summary, *filter(None, english.sentences)]
    said = _said(" ".join(sentence.text for sentence in story.sentences), more)
    labels = {
        label("channel", story.channel),
        *([] if entry.event is None else [label("event", entry.event)]),
        *map(name_label, spellings),
        *(label("name", run) for run in islice(_typed_runs(entry), _MOST_TYPED_RUNS)),
        *(label("speaker", s.speaker) for s in story.sentences if s.speaker is not None),
        *(label("review", reason) for reason in (*seen.review, "any" if seen.review else "none")),
    }
    return {
        "story": entry.key,
        "aired": entry.aired,
        "labels": "\n".join(["", *sorted(labels), ""]),
        "said": said,
        "names": msgpack.encode([story.channel, [(name.text, name.type) for name in names]]),
    }


def unindex(connection: Connection, keys: Sequence[int]) -> None:
    """Takes stories out of every search, and tells the feed. Each removal must come this way."""
    for some in chunks(keys):
        connection.execute(delete(texts).where(texts.c.story.in_(some)))
        connection.execute(delete(translations).where(translations.c.story.in_(some)))
    note_changes(connection, keys, [])


def index_entries(connection: Connection, entries: Sequence[Entry], are_new: bool = False) -> None:
    """Makes stories searchable as they now are, and tells the feed. Each change ends with this."""
    if hidden := [entry.key for entry in entries if entry.is_hidden]:
        unindex(connection, hidden)
        entries = [entry for entry in entries if not entry.is_hidden]
    if not entries:
        return
    for keys in () if are_new else chunks([entry.key for entry in entries]):
        connection.execute(delete(texts).where(texts.c.story.in_(keys)))
    slots = take_numbers(connection, "slots", len(entries))
    rows = [_row(entry) | {"slot": slot} for entry, slot in zip(entries, slots, strict=True)]
    connection.execute(texts.insert(), rows)
    note_changes(connection, [] if are_new else [entry.key for entry in entries], entries)
    for number in range(slots.start // BLOCK, slots.stop // BLOCK):
        _index_block(connection, number)


def _mixed(values: Hashes) -> Hashes:
    spread = values * np.uint64(0x9E3779B97F4A7C15)
    return spread >> np.uint64(64 - _TERM_BITS - _BUCKET_BITS)


def _codes(text: str) -> Hashes:
    return np.frombuffer(text.encode("utf-32-le"), "<u4").astype(np.uint64)


def _pairs(codes: Hashes) -> Hashes:
    return codes[:-1] << np.uint64(21) | codes[1:]


def _label_codes(labels: Iterable[str]) -> Hashes:
    return np.array([crc32(each.encode()) | 1 << 42 for each in labels], np.uint64)


def run_terms(run: str) -> list[int]:
    """The terms that a text must have, to hold this run. A few are enough to narrow it down."""
    codes = _codes(run)
    terms = _mixed(codes if len(codes) == 1 else _pairs(codes))
    spread = np.linspace(0, len(terms) - 1, min(len(terms), _MOST_PAIRS)).astype(int)
    return [int(term) for term in terms[spread]]


def label_terms(text: str) -> list[int]:
    return [int(_mixed(_label_codes([text]))[0])]


def _index_block(connection: Connection, number: int) -> None:
    first, found, times = number * BLOCK, [], []
    within = texts.c.slot.between(first, first + BLOCK - 1)
    for slot, aired, labels, said in connection.execute(
        select(*texts.c["slot", "aired", "labels", "said"]).where(within)
    ):
        codes = _codes(said.replace(" ", ""))
        terms = np.concatenate([codes, _pairs(codes), _label_codes(labels[1:-1].split("\n"))])
        found.append(_mixed(terms) << np.uint64(_PLACE_BITS) | np.uint64(slot - first))
        times.append(aired)
    if not found:
        return
    entries = np.sort(np.concatenate(found))
    entries = entries[np.append(True, entries[1:] != entries[:-1])]
    buckets = entries >> np.uint64(32)
    starts = np.flatnonzero(np.append(True, buckets[1:] != buckets[:-1]))
    rows = [
        {"block": number, "bucket": int(buckets[start]), "entries": part.tobytes()}
        for start, part in zip(starts, np.split(entries.astype("<u4"), starts[1:]), strict=True)
    ]
    connection.execute(postings.insert(), rows)
    connection.execute(blocks.insert().values(block=number, earliest=min(times), latest=max(times)))


def drop_empty_blocks(connection: Connection) -> None:
    used = texts.c.slot.between(blocks.c.block * BLOCK, blocks.c.block * BLOCK + BLOCK - 1)
    for number in connection.scalars(select(blocks.c.block).where(~exists().where(used))).all():
        connection.execute(delete(postings).where(postings.c.block == number))
        connection.execute(delete(blocks).where(blocks.c.block == number))


def indexed_blocks(connection: Connection) -> list[Block]:
    """The one with the latest story comes first."""
    return [Block(*row) for row in connection.execute(_BLOCKS)]


class Lookup:
    """Finds the slots that have, of each group, all the terms of one member.

    A term is read only for the blocks that the others have left, the rarest so far first: in a
    large archive, each row read is a read from disk.
    """

    def __init__(self, connection: Connection, groups: Sequence[Sequence[Sequence[int]]]) -> None:
        self._connection, self._groups = connection, groups
        self._per_block: defaultdict[int, float] = defaultdict(float)

    def candidates(self, numbers: Sequence[int]) -> list[list[int]]:
        """The slots of each of these blocks."""
        found = dict.fromkeys(numbers, _EVERYWHERE)
        for group in sorted(self._groups, key=self._expected):
            with_any: dict[int, Places] = {}
            for terms in group:
                with_all = reduce(self._with, sorted(terms, key=self._per_block.__getitem__), found)
                for number, places in with_all.items():
                    with_any[number] = np.union1d(with_any.get(number, _NOWHERE), places)
            found = with_any
        return [[n * BLOCK + place for place in found.get(n, _NOWHERE).tolist()] for n in numbers]

    def _expected(self, group: Sequence[Sequence[int]]) -> float:
        return sum(min(self._per_block[term] for term in terms) for terms in group)

    def _with(self, found: dict[int, Places], term: int) -> dict[int, Places]:
        """Those of each block's places that have the term. A block with none is left out."""
        if not found:
            return found
        bucket, rest = divmod(term, 1 << _TERM_BITS)
        left, count = {}, 0
        for number, stored in self._connection.execute(
            _POSTINGS, {"blocks": [*found], "bucket": bucket}
        ):
            entries = np.frombuffer(stored, "<u4")
            places = entries[entries >> _PLACE_BITS == rest] % np.uint32(BLOCK)
            count += len(places)
            if found[number] is not _EVERYWHERE:
                places = np.intersect1d(found[number], places, assume_unique=True)
            if len(places):
                left[number] = places
        self._per_block[term] = count / len(found)
        return left
