"""Decides which stored stories the new ones replace, since they are the same airing given again.

A delivery is one input on one channel. Its stories never replace one another. With air times,
a story is judged alone. Without them, two days' bulletins may well share a story, so most of one
whole delivery must be in the other, and a story like a stored one waits until that is known.
"""

import logging
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from sqlalchemy import Connection, Row, func, select

from jianbao.base.database import chunks
from jianbao.base.digests import story_digest
from jianbao.base.escapes import one_line
from jianbao.base.messages import Story
from jianbao.sinks.archive.counters import count_of
from jianbao.sinks.archive.entries import unpacked
from jianbao.sinks.archive.overlaps import Overlap, connected, letters_after, overlaps
from jianbao.sinks.archive.schema import replaced, stories
from jianbao.sinks.archive.sketches import Resemblance, Sketches
from jianbao.text.airings import MOST, Airing, airing_of

_log = logging.getLogger(__name__)

# No story is longer than this.
_STORY_SECONDS = 2 * 3600
# Where there is no air time to go by, a story is compared with this many of its channel's newest.
COMPARED_STORIES = 50_000
_LIKELY_SHARE, _LIKELY_STORIES, _NEIGHBOURS = 0.15, 64, 6
# So many letters alike show a rerun of a long input. After so many more, doubt is not waited out.
_ENOUGH_LETTERS, _PATIENCE_LETTERS = 2_000, 5_000
_CUT_SHORT = ("end", "silence", "run")
_SKETCHED = stories.c["key", "delivery", "letters", "sketch"]
_FACTS = stories.c["key", "id", "digest", "sent_revision", "delivery"]


class Successor(NamedTuple):
    """A story to store. `shares` has the letters that it takes from each stored one that goes."""

    story: Story
    digest: str
    airing: Airing
    shares: dict[int, int]


@dataclass
class Delivery:
    """How far one input has come. That of a stream, which can hold nothing back, is its run."""

    name: str
    is_stream: bool = False
    # Its stories that wait, each with the count of letters before it.
    held: list[tuple[Story, int]] = field(default_factory=list)
    letters: int = 0
    last: Story | None = None
    has_ended: bool = False
    # For each earlier delivery, its letters in all and those that have been given again.
    sizes: dict[str, int] = field(default_factory=dict)
    matched: Counter[str] = field(default_factory=Counter)
    # Stories from `first_key` on are its own, and so are those that it has `taken`.
    first_key: int | None = None
    taken: frozenset[int] = frozenset()
    sketches: dict[bool, Sketches] = field(default_factory=dict)

    def copy(self) -> "Delivery":
        return replace(self, sizes=dict(self.sizes), matched=self.matched.copy())

    def repeats(self, earlier: str, more: int = 0) -> bool:
        """Whether most of an earlier delivery is in this one, or most of this one in that."""
        if self.is_stream or earlier not in self.sizes:
            return False
        matched = self.matched[earlier] + more
        is_most = 2 * matched > self.letters and (self.has_ended or matched >= _ENOUGH_LETTERS)
        return is_most or 2 * matched > self.sizes[earlier]


class Verdict(NamedTuple):
    """The stories to store, and those that are only the opening of stored ones."""

    successors: list[Successor]
    cut_short: list[Story]


def settle(
    connection: Connection, delivery: Delivery, given: Sequence[Story], has_ended: bool
) -> Verdict:
    """Judges a delivery's new and held stories, and leaves in it those that must wait."""
    if delivery.first_key is None:
        delivery.first_key = count_of(connection, "stories")
    delivery.has_ended, before = has_ended, [letters for _, letters in delivery.held]
    waiting = [*(story for story, _ in delivery.held), *given]
    new = [Successor(story, story_digest(story), airing_of(story), {}) for story in waiting]
    for each in new[len(before) :]:
        before.append(delivery.letters)
        delivery.letters, delivery.last = delivery.letters + len(each.airing.letters), each.story
    known = _known(connection, new)
    if delivery.is_stream:
        new = _take_named(connection, new, known)
    else:
        _take_twins(connection, delivery, new, known)
    named = {key for each in new for key in each.shares} if delivery.is_stream else set()
    rows, found = _overlaps(connection, delivery, new, known, named)
    old = {key: airing for key, (airing, _) in rows.items()}
    _note_sizes(connection, delivery, {rows[overlap.old][1] for overlap in found})
    alike: Counter[str] = Counter()
    for overlap in found:
        alike[rows[overlap.old][1]] += overlap.letters * overlap.is_alike

    def is_sure(overlap: Overlap) -> bool:
        earlier = rows[overlap.old][1]
        is_shown = overlap.old in named or (overlap.is_timed and overlap.is_alike)
        return is_shown or delivery.repeats(earlier, alike[earlier])

    held, cut, taken = set[int](), set[int](), list[Overlap]()
    for group in connected(found):
        sure, members = [*filter(is_sure, group)], {overlap.new for overlap in group}
        may_wait = not (has_ended or delivery.is_stream)
        is_in_doubt = len(sure) < len(group) and not any(
            delivery.letters - before[n] > _PATIENCE_LETTERS for n in members if may_wait
        )
        ends = [
            letters_after(overlap, new[overlap.new].airing, old[overlap.old])
            for overlap in sure
            if new[overlap.new].story is delivery.last and overlap.old not in named
        ]
        if may_wait and (is_in_doubt or any(ours < theirs for ours, theirs in ends)):
            held |= members
        elif _is_cut_short(delivery, sure, new, ends):
            # A stream may yet bring the rest, so its story stays beside the stored one.
            cut |= set() if delivery.is_stream else {overlap.new for overlap in sure}
        else:
            taken += _of_covered(sure, old, named, delivery.is_stream)
    for overlap in taken:
        new[overlap.new].shares[overlap.old] = overlap.letters
        delivery.matched[rows[overlap.old][1]] += overlap.letters * overlap.is_alike
    delivery.taken |= {overlap.old for overlap in taken}
    delivery.held = [(waiting[n], before[n]) for n in sorted(held)]
    if cut:
        _log.warning(
            "%s: the input ends inside a story that the archive has whole, so that one stays",
            new[0].story.channel,
        )
    kept = [each for n, each in enumerate(new) if n not in held and n not in cut]
    return Verdict(kept, [new[n].story for n in sorted(cut)])


def _is_cut_short(
    delivery: Delivery,
    sure: Sequence[Overlap],
    new: Sequence[Successor],
    ends: Sequence[tuple[int, int]],
) -> bool:
    """Whether the input stops inside a stored story, and has little of its own to put there."""
    if delivery.is_stream and delivery.last and delivery.last.closed_by not in _CUT_SHORT:
        return False
    given = sum(len(new[n].airing.letters) for n in {overlap.new for overlap in sure})
    is_known = sum(overlap.letters for overlap in sure) >= MOST * given
    return is_known and any(ours == 0 < theirs for ours, theirs in ends)


def _of_covered(
    found: Sequence[Overlap], old: Mapping[int, Airing], named: Collection[int], is_stream: bool
) -> list[Overlap]:
    """The overlaps with those stored stories whose text the new ones now hold."""
    covered: Counter[int] = Counter()
    for overlap in found:
        # A stream is not waited for: a story's opening stands for the rest, which is on its way.
        is_whole = overlap.is_edited or overlap.old in named
        is_whole |= is_stream and overlap.runs[0][:2] == (0, 0)
        covered[overlap.old] += len(old[overlap.old].letters) if is_whole else overlap.letters
    return [each for each in found if covered[each.old] >= MOST * len(old[each.old].letters)]


def _known(connection: Connection, new: Sequence[Successor]) -> list[Row[Any]]:
    """The stored stories that have the digest of a new one, or an id that it names."""
    ids = [one_line(id) for each in new for id in (each.story.id, *each.story.replaces)]
    asked = [stories.c.id.in_(some) for some in chunks(ids)]
    asked += [stories.c.digest.in_(some) for some in chunks([each.digest for each in new])]
    return [
        row for condition in asked for row in connection.execute(select(*_FACTS).where(condition))
    ]


def _take_named(
    connection: Connection, new: Sequence[Successor], known: Sequence[Row[Any]]
) -> list[Successor]:
    """Gives a stream's stories those that they revise or withdraw. Leaves out what is not news."""
    by_id = {row.id: row for row in known}
    had = {row.digest: row.sent_revision for row in known}
    withdrawn = select(*replaced.c["id", "sent_revision"])
    withdrawn = withdrawn.where(replaced.c.id.in_([one_line(each.story.id) for each in new]))
    latest = {row.id: row.sent_revision for row in connection.execute(withdrawn)}
    fresh = []
    for each in new:
        id, revision = one_line(each.story.id), sent_revision(each.story)
        own = by_id.get(id)
        is_stale = own is not None and revision < own.sent_revision
        if not is_stale and revision > max(had.get(each.digest, -1), latest.get(id, -1)):
            ids = [*map(one_line, each.story.replaces)]
            ids += [id] if own and revision > own.sent_revision else []
            each.shares.update({by_id[id].key: 0 for id in ids if id in by_id})
            fresh.append(each)
    return fresh


def sent_revision(story: Story) -> int:
    return min(max(story.revision, 0), 2**62)


def _take_twins(
    connection: Connection, delivery: Delivery, new: Sequence[Successor], known: Sequence[Row[Any]]
) -> None:
    """A story with a stored one's id, times and words is that story."""
    by_digest = {row.digest: row for row in known}
    twins = [(each, by_digest[each.digest]) for each in new if each.digest in by_digest]
    _note_sizes(connection, delivery, {row.delivery for _, row in twins})
    for each, row in twins:
        each.shares[row.key] = len(each.airing.letters)
        delivery.matched[row.delivery] += len(each.airing.letters)
    delivery.taken |= {row.key for _, row in twins}


def _note_sizes(connection: Connection, delivery: Delivery, names: set[str]) -> None:
    for name in () if delivery.is_stream else names - delivery.sizes.keys():
        some = select(stories.c.letters).filter_by(delivery=name).limit(_ENOUGH_LETTERS).subquery()
        delivery.sizes[name] = int(connection.scalar(select(func.sum(some.c.letters))) or 0)


def _overlaps(
    connection: Connection,
    delivery: Delivery,
    new: Sequence[Successor],
    known: Sequence[Row[Any]],
    named: set[int],
) -> tuple[dict[int, tuple[Airing, str]], list[Overlap]]:
    """The stored stories that were compared, each with its delivery, and the overlaps."""
    open_ = {n: each for n, each in enumerate(new) if delivery.is_stream or not each.shares}
    sketches = _sketches(connection, delivery, [*open_.values()], named)
    like = {
        n: [r for s in sketches for r in s.like(each.airing.letters) if r.key not in delivery.taken]
        for n, each in open_.items()
    }
    likely = {n: _likely(like[n], len(each.airing.letters)) for n, each in open_.items()}
    related = {*delivery.matched, *(r.delivery for some in likely.values() for r in some)}
    same_id = {row.id: row.key for row in known if _is_earlier(delivery, row.key, row.delivery)}
    pairs: dict[int, set[int]] = defaultdict(set)
    for n, each in open_.items():
        near = sorted((r for r in like[n] if r.delivery in related), key=lambda r: -r.letters)
        pairs[n] = {r.key for r in (*likely[n], *near[:_NEIGHBOURS])} | each.shares.keys()
        pairs[n] |= {same_id[id]} if (id := one_line(each.story.id)) in same_id else set()
    asked = select(*stories.c["key", "message", "delivery"])
    rows = {
        key: (airing_of(unpacked(message)), earlier)
        for some in chunks([*{key for keys in pairs.values() for key in keys}])
        for key, message, earlier in connection.execute(asked.where(stories.c.key.in_(some)))
    }
    # The last words of a stored story that was split may be too few to be in its sketch.
    compared = {(n, key) for n in open_ for key in pairs[n] | pairs[n - 1] if key in rows}
    old = {key: airing for key, (airing, _) in rows.items()}
    return rows, overlaps([each.airing for each in new], old, compared)


def _is_earlier(delivery: Delivery, key: int, name: str) -> bool:
    if delivery.is_stream:
        return name != delivery.name
    return key < (delivery.first_key or 0) and key not in delivery.taken


def _likely(found: Iterable[Resemblance], letters: int) -> list[Resemblance]:
    likely = [r for r in found if max(r.share, r.letters / max(letters, 1)) >= _LIKELY_SHARE]
    return sorted(likely, key=lambda r: (-r.letters, -r.key))[:_LIKELY_STORIES]


def _sketches(
    connection: Connection, delivery: Delivery, new: Sequence[Successor], named: set[int]
) -> list[Sketches]:
    """Those of the channel's stories that were on air then, or that may have been."""
    if not new:
        return []
    earlier = select(*_SKETCHED).filter_by(channel=one_line(new[0].story.channel), source=None)
    timed = [each.airing for each in new if each.airing.time is not None]
    rows: Sequence[Row[Any]] = []
    if timed:
        since = min(airing.time or 0 for airing in timed) - _STORY_SECONDS
        until = max((a.time or 0) + (a.seconds or len(a.letters)) for a in timed)
        then = earlier.where(stories.c.aired.between(since, until))
        if delivery.is_stream:
            then = then.where((stories.c.delivery != delivery.name) | stories.c.key.in_(named))
        else:
            then = then.where(stories.c.key < delivery.first_key)
        rows = connection.execute(then).all()
    if delivery.is_stream:
        return [Sketches(rows)]
    only_untimed = len(timed) == len(new)
    if only_untimed not in delivery.sketches:
        asked = earlier.where(stories.c.key < delivery.first_key)
        asked = asked.filter_by(is_timed=False) if only_untimed else asked
        asked = asked.order_by(stories.c.aired.desc()).limit(COMPARED_STORIES)
        delivery.sketches[only_untimed] = Sketches(connection.execute(asked).all())
    return [Sketches(rows), delivery.sketches[only_untimed]]
