"""The archive's rows: a year of stories on 100 channels, stored and then searched."""

import random
import statistics
import time
from collections import Counter
from collections.abc import Iterator
from datetime import UTC, datetime
from itertools import islice

from msgspec.structs import replace

from devtools import services
from devtools.bench.figures import Bench, Figure
from devtools.speech import Writer
from jianbao import Mention, Name, Pipeline, Segment, Sentence, Story
from jianbao.config.topics import Topic
from jianbao.ml.events.scorer import open_event_scorer
from jianbao.sinks.archive.archive import Archive
from jianbao.sinks.archive.digest import Plan
from jianbao.sinks.archive.digest_formats import as_word
from jianbao.sinks.archive.search import Filter
from jianbao.text.excerpts import best_sentence
from jianbao.text.search import searchable

_START, _YEAR, _DAY = 1_767_225_600, 365 * 86_400, 86_400
_WRITTEN, _TIMED, _BATCH, _CHANNELS = 1_500, 10_000, 500, 100
_SEARCHES, _PAGE = 40, 50
_WEEK, _A_DAY, _BRIEF_WRITTEN = 7 * _DAY, 30, 300


def _stories(count: int, seconds: int = _YEAR, written: int = _WRITTEN) -> Iterator[Story]:
    """Each joins the halves of two tagged stories, and has a person's name of its own."""
    writer, chance, pipeline = Writer("archive"), random.Random(1), Pipeline(engine="classic")
    texts = ("".join(writer.story(chance.randint(150, 650))) for _ in range(min(count, written)))
    tagged = [s for text in texts for s in pipeline.feed(Segment("a", text, boundary="story"))]
    for number in range(count):
        first, second = chance.choices(tagged, k=2)
        name = "".join(chr(chance.randrange(0x4E00, 0x6000)) for _ in range(3))
        mention = Mention(name, "PER", (0, 3), name)
        byline = Sentence(
            f"{name}报道。", None, None, None, 0, [name, "报道", "。"], ["nr", "v", "w"]
        )
        half, other = (story.sentences for story in (first, second))
        sentences = [*half[: len(half) // 2 + 1], *other[len(other) // 2 :]]
        yield replace(
            first,
            id=f"{number:024x}",
            channel=f"channel-{chance.randrange(_CHANNELS)}",
            time=datetime.fromtimestamp(_START + seconds * number / count, UTC).isoformat(),
            names=[*first.names, Name(name, "PER", 1, name)],
            sentences=[*sentences, replace(byline, mentions=[mention])],
        )


def _searches(sample: list[Story]) -> Iterator[tuple[str, Filter]]:
    chance = random.Random(2)
    for story in chance.choices(sample, k=_SEARCHES):
        words = [t for s in story.sentences for t in s.tokens if len(t) > 1]
        one, two = chance.choices(words, k=2)
        said, rare = searchable("".join(s.text for s in story.sentences)), story.names[-1].text
        at, day = chance.randrange(len(said) - 8), _START + chance.randrange(_YEAR - 7 * _DAY)
        yield "one character", Filter(chance.choice([said[at], rare[0]]))
        yield "a word", Filter(one)
        yield "a phrase", Filter(f'"{said[at : at + 8]}"')
        yield "a rare name", Filter(rare)
        yield "nothing found", Filter(f"{one[::-1]}{rare[::-1]}")
        yield "two words", Filter(f"{one} {two}")
        yield "OR and minus", Filter(f"{one} OR {rare} -{two}")
        yield "a figure", Filter(f"{chance.randint(22, 99)}万元")
        yield "a word on a channel", Filter(one, [story.channel])
        yield (
            "a name in a week",
            Filter(names=[story.names[0].text], since=day, until=day + 7 * _DAY),
        )


def _row(bench: Bench, what: str, place: str, count: int) -> Iterator[Figure]:
    """All but the last stories go in without events, which only look two days back."""
    stories, timed = _stories(count), min(_TIMED, count // 2)
    bulk, sample, seconds = Archive(place), [], 0.0
    for left in range(count - timed, 0, -_BATCH):
        bulk.store(batch := list(islice(stories, min(left, _BATCH))))
        sample.append(batch[0])
    archive = Archive(place, scorer=open_event_scorer())
    while batch := list(islice(stories, _BATCH)):
        started = time.perf_counter()
        archive.store(batch)
        seconds += time.perf_counter() - started
    rate = timed / seconds
    yield Figure(f"{what}: stories stored", f"{rate:,.0f} a second", "300", rate >= 300)

    times: dict[str, list[float]] = {}
    for kind, wanted in _searches(sample):
        started = time.perf_counter()
        for entry, search in archive.search(wanted, _PAGE):
            best_sentence(entry.shown(), search)
        times.setdefault(kind, []).append(1000 * (time.perf_counter() - started))
    p95 = {kind: statistics.quantiles(each, n=20)[-1] for kind, each in times.items()}
    overall = statistics.quantiles([t for each in times.values() for t in each], n=20)[-1]
    bench.notes.append(f"{what}, p95 in ms: " + ", ".join(f"{k} {t:.0f}" for k, t in p95.items()))
    yield Figure(f"{what}: search of {count:,}, p95", f"{overall:.0f} ms", "200 ms", overall < 200)


def sqlite(bench: Bench) -> Iterator[Figure]:
    path, count = bench.folder / "archive.db", bench.scaled(100_000)
    yield from _row(bench, "SQLite", str(path), count)
    bench.notes.append(f"SQLite takes {path.stat().st_size / count / 1000:.1f} kB a story.")


def _topics(sample: list[Story]) -> list[Topic]:
    """Ten searches of four words each, from among the commonest words to rare ones."""
    said = ({t for s in story.sentences for t in s.tokens if len(t) > 1} for story in sample)
    counts = Counter(word for words in said for word in sorted(words) if word.isalpha())
    words = [word for word, _ in counts.most_common()]
    places = [int(20 * 1.5**n) % (len(words) - 4) for n in range(10)]
    return [Topic(str(at), "({} OR {} OR {}) -{}".format(*words[at : at + 4])) for at in places]


def timed_brief(archive: Archive) -> tuple[float, float, list[int]]:
    """The second week's brief in Word: its seconds, those of CPU, and each topic's stories."""
    week = Filter(since=_START + _WEEK, until=_START + 2 * _WEEK)
    sample = [entry.story for entry, _ in archive.search(week, _BATCH)]
    plan = Plan(topics=_topics(sample), page="http://127.0.0.1:8642/")
    started, used = time.perf_counter(), time.process_time()
    as_word(digest := archive.digest(week, UTC, plan=plan))
    stories = [section.stories for section in digest.topics]
    return time.perf_counter() - started, time.process_time() - used, stories


def two_weeks(place: str, count: int) -> Archive:
    """A week, and the one before it, which a brief counts too."""
    archive = Archive(place, scorer=open_event_scorer().keeping(count // 3))  # fills it sooner
    stories = _stories(count, 2 * _WEEK, _BRIEF_WRITTEN)
    while batch := list(islice(stories, _BATCH)):
        archive.store(batch)
    return archive


def brief(bench: Bench) -> Iterator[Figure]:
    count = bench.scaled(14 * _CHANNELS * _A_DAY)
    seconds, cpu, stories = timed_brief(two_weeks(str(bench.folder / "weeks.db"), count))
    bench.notes.append(f"The brief took {cpu:.1f} s of CPU. Its topics' stories: {stories}")
    what = f"A brief of ten topics, from {count // 2:,} stories"
    yield Figure(what, f"{seconds:.1f} s", "5 s", seconds < 5)


def postgres(bench: Bench) -> Iterator[Figure]:
    with services.Postgres(bench.folder, services.free_port()) as server:
        yield from _row(bench, "PostgreSQL", server.url(), bench.scaled(1_000_000))
