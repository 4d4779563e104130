"""Turns a reader's filters into SQL, and finds the stories that pass, newest first."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from math import inf
from typing import Any, NamedTuple

from msgspec import Struct
from sqlalchemy import (
    ColumnElement,
    Connection,
    and_,
    bindparam,
    case,
    false,
    func,
    literal_column,
    or_,
    select,
    true,
    tuple_,
)

from jianbao.base.errors import InputError
from jianbao.config.topics import Topic
from jianbao.sinks.archive import index
from jianbao.sinks.archive.counters import count_of
from jianbao.sinks.archive.entries import key_of
from jianbao.sinks.archive.index import BLOCK, Block, label, name_label
from jianbao.sinks.archive.schema import aliases, texts
from jianbao.text.query import All, Node, Not, Query, parse_query
from jianbao.text.review import REASONS
from jianbao.text.search import searchable
from jianbao.text.terms import Aliases, Spelling, Term, term_of

Condition = ColumnElement[bool]

# Blocks are looked up in growing batches, since the first few often hold enough.
_FIRST_BATCH, _GROWTH = 2, 2
# The newest slots are checked first: this many for each hit that is wanted.
_CHECKED_FIRST = 6
_RUN = bindparam("run", type_=aliases.c.name.type)
_ALIASES = select(aliases).where(
    aliases.c.name.in_(
        select(aliases.c.name).where(or_(aliases.c.heard == _RUN, aliases.c.name == _RUN))
    )
)


class Hit(NamedTuple):
    """A story's place in the order of results."""

    aired: float
    key: int


class Filters(Struct, omit_defaults=True):
    """The filters that were set, other than the span of time, as a digest names them."""

    search: str = ""
    channels: list[str] = []
    names: list[str] = []
    speaker: str = ""
    event: int | None = None
    story: str = ""
    review: str = ""
    topic: str = ""


@dataclass(frozen=True)
class Filter:
    """What a reader asks for. A story needs one of the `channels`, and all of the `names`.

    `story` is an id. `review` is `any`, `none`, or one of the reasons for a review.
    """

    search: str = ""
    channels: Sequence[str] = ()
    names: Sequence[str] = ()
    speaker: str = ""
    event: int | None = None
    since: float | None = None
    until: float | None = None
    story: str = ""
    review: str = ""
    topic: Topic | None = None

    @property
    def is_of_content(self) -> bool:
        """Whether it asks for more than a channel and a span of time."""
        return self.named() != Filters(channels=[*self.channels])

    def named(self) -> Filters:
        return Filters(
            search=self.search.strip(),
            channels=[*self.channels],
            names=[*self.names],
            speaker=self.speaker,
            event=self.event,
            story=self.story,
            review=self.review,
            topic=self.topic.name if self.topic else "",
        )


class Selection(NamedTuple):
    """A filter, checked and parsed. A story needs one label of each group in `labels`.

    `names` are the filter's as terms, and `key` is that of its story.
    """

    wanted: Filter
    query: Query
    names: list[Term]
    labels: list[list[str]]
    key: int | None

    @property
    def lighting(self) -> Query:
        """The query, with the names lit too."""
        return Query(self.query.root, (*self.query.lit, *self.names))


def known_aliases(connection: Connection, listed: Aliases) -> Aliases:
    """A watch list's aliases, and those under which alerts have known the same watched name."""

    def spellings(run: str) -> set[str]:
        rows = connection.execute(_ALIASES, {"run": run})
        return {*listed(run), *(spelling for row in rows for spelling in row)}

    return spellings


def name_labels(name: str, spellings: Aliases) -> list[str]:
    return sorted(map(name_label, {name, *spellings(searchable(name))}))


def review_label(review: str) -> str:
    if review not in (choices := ("any", "none", *REASONS)):
        raise InputError(
            f"review {review[:40]!r} is unknown; give one of {', '.join(choices)}", "review"
        )
    return label("review", review)


def selection_of(connection: Connection, wanted: Filter, spellings: Aliases) -> Selection:
    """Raises an InputError for whatever cannot be applied."""
    query, key = parse_query(wanted.search, spellings), None
    if wanted.topic:
        own = parse_query(wanted.topic.search, spellings)
        query = Query(All((query.root, own.root)), (*own.lit, *query.lit))
    names = [term_of(name, spellings) for name in wanted.names]
    for name in names:
        if not name.spellings:
            raise InputError(
                f"the name {name.text[:40]!r} has no letter or digit; type a name", "query_empty"
            )
    if wanted.story and (key := key_of(connection, wanted.story)) is None:
        raise InputError(f"the archive has no story {wanted.story[:80]!r}; check the id", "absent")
    labels = [
        [label("channel", channel) for channel in wanted.channels],
        [label("channel", channel) for channel in (wanted.topic.channels if wanted.topic else ())],
        [label("speaker", wanted.speaker)] if wanted.speaker else [],
        [] if wanted.event is None else [label("event", wanted.event)],
        [review_label(wanted.review)] if wanted.review else [],
        *(name_labels(name, spellings) for name in wanted.names),
    ]
    return Selection(wanted, query, names, [*filter(None, labels)], key)


def holds(connection: Connection, column: Any, run: str) -> Condition:
    """Whether a column has a run of characters. Unlike LIKE, this gives no sign a meaning."""
    position = func.instr if connection.dialect.name == "sqlite" else func.strpos
    found: Condition = position(column, run) > 0
    return found


def has_label(connection: Connection, group: Iterable[str]) -> Condition:
    return or_(*(holds(connection, texts.c.labels, f"\n{each}\n") for each in group))


def among(column: Any, numbers: Iterable[int]) -> Condition:
    """IN, for whole numbers of our own, of which thousands would be slow as parameters."""
    listed = ",".join(map(str, numbers))
    found: Condition = column.bool_op("IN")(literal_column(f"({listed})")) if listed else false()
    return found


def matching(connection: Connection, column: Any, node: Node) -> Condition:
    """`node.is_in(column)`, in SQL."""
    if isinstance(node, Term):
        return or_(*(_spelled(connection, column, each) for each in node.spellings))
    if isinstance(node, Not):
        return ~matching(connection, column, node.part)
    parts = [matching(connection, column, part) for part in node.parts]
    return and_(true(), *parts) if isinstance(node, All) else or_(*parts)


def _spelled(connection: Connection, column: Any, spelling: Spelling) -> Condition:
    run = spelling.run
    closed = func.replace(column, " ", "") if spelling.may_have_spaces else column
    has_run = holds(connection, closed, run)
    if connection.dialect.name == "sqlite" and run[0].isascii():
        # Its LIKE skips to an ASCII character many times faster than instr does.
        opening = run[0] if spelling.may_have_spaces else run[:2]
        has_run = column.contains(opening, autoescape=True) & has_run
    if not spelling.pattern:
        return has_run
    # Only CASE makes sure that the slow test comes second.
    return case((has_run, column.regexp_match(spelling.pattern)), else_=false())


def _needed(node: Node) -> list[list[list[int]]]:
    """Groups for the index. A text that matches has, of each, all the terms of one member."""
    if isinstance(node, Term):
        return [[index.run_terms(run) for run in {spelling.run for spelling in node.spellings}]]
    if isinstance(node, Not):
        return []
    parts = [_needed(part) for part in node.parts]
    if isinstance(node, All):
        return [group for groups in parts for group in groups]
    count = max(map(len, parts)) if all(parts) else 0
    return [[terms for groups in parts for terms in groups[n % len(groups)]] for n in range(count)]


def time_conditions(column: Any, since: float | None, until: float | None) -> list[Condition]:
    return ([] if since is None else [column >= since]) + (
        [] if until is None else [column < until]
    )


def find(
    connection: Connection, selection: Selection, limit: int, after: Hit | None = None
) -> list[Hit]:
    """The first `limit` hits that come `after` another."""
    if not limit:
        return []
    wanted, root = selection.wanted, selection.query.root
    conditions = [has_label(connection, group) for group in selection.labels]
    conditions.append(matching(connection, texts.c.said, root))
    groups = _needed(root) + [[*map(index.label_terms, group)] for group in selection.labels]
    if selection.key is not None:
        conditions, groups = [texts.c.story == selection.key, *conditions], []
    # The sum keeps a planner from walking the index of times, where the slots are far fewer.
    aired = texts.c.aired + 0 if groups else texts.c.aired
    conditions[:0] = time_conditions(aired, wanted.since, wanted.until)
    conditions += [tuple_(aired, texts.c.story) < tuple(after)] if after else []
    asked = select(*texts.c["aired", "story"])
    asked = asked.order_by(aired.desc(), texts.c.story.desc()).limit(limit)
    if not groups:
        return [Hit(*row) for row in connection.execute(asked.where(*conditions))]

    hits: list[Hit] = []

    def check(slots: Condition) -> None:
        """Once there are enough hits, the text of a story older than them all is not read."""
        floor = [aired >= hits[-1].aired] if len(hits) == limit else []
        rows = connection.execute(asked.where(slots, *floor, *conditions))
        hits[:] = sorted({*hits, *(Hit(*row) for row in rows)}, reverse=True)[:limit]

    blocks, first = index.indexed_blocks(connection), _CHECKED_FIRST * min(limit, BLOCK)
    unindexed = max((block.number + 1 for block in blocks), default=0) * BLOCK
    newest = max(count_of(connection, "slots") - first, unindexed)
    check(texts.c.slot >= newest)
    if newest > unindexed:
        check(texts.c.slot.between(unindexed, newest - 1))
    since = -inf if wanted.since is None else wanted.since
    until = min(inf if wanted.until is None else wanted.until, after.aired if after else inf)
    blocks = [block for block in blocks if block.latest >= since and block.earliest <= until]
    for latest, slots in _candidates(connection, blocks, groups, limit):
        if len(hits) == limit and latest < hits[-1].aired:
            break
        slots.sort(reverse=True)
        for some in filter(None, (slots[:first], slots[first:])):
            check(among(texts.c.slot, some))
    return hits


def _candidates(
    connection: Connection, blocks: Sequence[Block], groups: list[list[list[int]]], enough: int
) -> Iterator[tuple[float, list[int]]]:
    """Batches of slots to check, each with a time that no story in it or after it is past.

    A batch ends with the block that gives it `enough`.
    """
    size, lookup = _FIRST_BATCH, index.Lookup(connection, groups)
    while blocks:
        batch, blocks, size = blocks[:size], blocks[size:], size * _GROWTH
        yield batch[0].latest, []  # a chance to stop before these blocks are read
        found = lookup.candidates([block.number for block in batch])
        latest, waiting = inf, list[int]()
        for block, slots in zip(batch, found, strict=True):
            latest, waiting = latest if waiting else block.latest, waiting + slots
            if waiting and (len(waiting) >= enough or block is batch[-1]):
                yield latest, waiting
                waiting = []
