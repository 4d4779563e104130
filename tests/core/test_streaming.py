"""What holds however the speech is cut, batched, stored or mangled."""

import json
import re
from functools import cache
from itertools import pairwise
from pathlib import Path

import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from jianbao import InputError, Pipeline, Segment, Word
from jianbao.base import limits
from jianbao.base.messages import Passage
from jianbao.base.options import Options
from jianbao.core.events import Arrival, Close, Notice
from jianbao.core.punctuation import PunctuationStage
from jianbao.core.stage import Context
from jianbao.nlp.summary.headlines import LONGEST
from jianbao.text.atoms import spoken

EXAMPLE = Path(__file__).parents[2] / "examples/newscast.jsonl"
SEGMENTS = [json.loads(line) for line in EXAMPLE.read_text("utf-8").splitlines()]
NEWS = "".join(segment["text"] for segment in SEGMENTS)
MIXED = (
    NEWS[:150]
    + "增长12.5%达到3,200万元[音乐]他说see you next week然后，陳麗華“走了”。"
    + NEWS[150:330]
)


def said(stories):
    return [[(s.text, s.tokens, s.pos, s.mentions) for s in story.sentences] for story in stories]


def everything(stories):
    return [part.text for story in stories for part in (*story.sentences, *story.removed)]


@cache
def stage(engine):
    return PunctuationStage(Options(engine=engine))


@settings(max_examples=12)
@given(cuts=st.sets(st.integers(1, len(MIXED) - 1), min_size=5, max_size=150))
def test_cuts_do_not_change_the_result(stories, engine, cuts):
    pieces = [MIXED[a:b] for a, b in pairwise([0, *sorted(cuts), len(MIXED)])]
    assert said(stories(*pieces, engine=engine)) == said(stories(MIXED, engine=engine))


def test_one_character_at_a_time(stories, engine):
    assert said(stories(*MIXED, engine=engine)) == said(stories(MIXED, engine=engine))


@pytest.mark.parametrize("size", [1, 7, 60])
def test_cuts_do_not_matter_with_word_times(stories, engine, size):
    words, time = [], 0.0
    for at, character in enumerate(NEWS[:260]):
        time += 2.0 if at == 16 else 0.4 if at % 23 == 0 else 0
        words.append(Word(character, round(time, 2), round(time + 0.2, 2)))
        time += 0.2

    def timed(size):
        runs = [words[at : at + size] for at in range(0, len(words), size)]
        segments = [
            {"text": "".join(w.text for w in r), "words": r, "start": r[0].start, "end": r[-1].end}
            for r in runs
        ]
        found = stories(*segments, engine=engine)
        return [[(s.text, s.start, s.end) for s in story.sentences] for story in found]

    assert timed(size) == timed(len(words))


@pytest.mark.parametrize("size", [1, 2, 3, 5, 7])
def test_timed_cuts_part_no_latin_word(stories, size):
    text = "今年进口LNG的数量增加，OpenAI发布了Apple Watch应用。"
    segments = [
        {"text": text[at : at + size], "start": at / 5, "end": (at + size) / 5 - 0.04}
        for at in range(0, len(text), size)
    ]
    heard = "".join(everything(stories(*segments, engine="classic")))
    assert re.findall("[A-Za-z ]+", heard) == ["LNG", "OpenAI", "Apple Watch"]


@pytest.mark.parametrize(
    ("left", "right", "pause", "has_words", "expected"),
    [
        ("L", "NG", 0, False, "LNG"),
        ("L", "NG", 0, True, "LNG"),
        ("L", " NG", 0, False, "L NG"),
        ("Apple", "Watch", 0.3, False, "Apple Watch"),
        ("Apple", "Watch", 0, True, "Apple Watch"),
        ("Model", "Y", 0.3, True, "Model Y"),
    ],
)
def test_letters_at_an_edge_are_two_words_only_where_something_says_so(
    stories, left, right, pause, has_words, expected
):
    first = {"text": f"今年进口{left}", "start": 0, "end": 2}
    second = {"text": f"{right}的数量增加。", "start": 2 + pause, "end": 4}
    if has_words:
        first["words"] = [Word("今年进口", 0, 1.6), Word(left, 1.6, 2)]
        second["words"] = [Word(right, 2 + pause, 3), Word("的数量增加", 3, 4)]
    assert expected in "".join(everything(stories(first, second, engine="classic")))


def test_a_state_that_is_stored_after_every_segment_gives_the_same_passages(engine):
    events = [Arrival(Segment(**fields), str(n)) for n, fields in enumerate(SEGMENTS)]
    events.append(Close("qingchuan-1", "end"))
    stored, outputs = {}, []
    for event in events:
        state = stage(engine).new_state(stored)
        outputs += stage(engine).step(state, [event], Context())
        stored = {k: v for k, v in (stored | state.take_changes()).items() if v is not None}
    assert outputs == stage(engine).step(stage(engine).new_state(), events, Context())
    assert not any(field.startswith("channel:") for field in stored)


def test_a_state_that_is_kept_after_each_checkpoint_gives_the_same_passages(engine):
    events = [Arrival(Segment(**fields), str(n)) for n, fields in enumerate(SEGMENTS)]
    state, outputs = stage(engine).new_state(), []
    for event in events:
        outputs += stage(engine).step(state, [event], Context())
        state.take_changes()
    assert outputs == stage(engine).step(stage(engine).new_state(), events, Context())


def test_the_held_tail_is_bounded(engine):
    state, sizes = stage(engine).new_state(), []
    for at in range(0, 6 * len(NEWS), 20):
        stage(engine).step(
            state, [Arrival(Segment("c", (NEWS * 6)[at : at + 20]), str(at))], Context()
        )
        sizes.append(len(state.channels["c"].buffer.text))
    assert max(sizes) < limits.SENTENCE_ATOMS + 200


PIECES = st.sampled_from(
    [
        *"的是在国中说了一二〇，。？、“”《》（）[]!,. \n\t%·…0aZ",
        "音乐",
        "[笑声]",
        "2.5",
        "𠮷",
        "😀",
        "é",
        "ß",
        "İ",
        "²",
    ]
)
TIMES = st.none() | st.floats(0, 100)


@settings(max_examples=60)
@given(
    texts=st.lists(st.lists(PIECES, max_size=40).map("".join) | st.text(max_size=20), max_size=6),
    start=TIMES,
    step=st.sampled_from([0, 1, 5, 40]),
    limit=st.integers(1, 30),
)
def test_any_text_comes_out_whole_and_well_formed(stories, engine, texts, start, step, limit):
    times = [None if start is None else start + step * n for n in range(len(texts))]
    segments = [{"text": text, "start": t, "end": t} for text, t in zip(texts, times, strict=True)]
    limit = 3 if limit < 15 else 25
    found = stories(*segments, engine=engine, max_chars=limit)
    assert sorted(spoken("".join(everything(found)))) == sorted(spoken("".join(texts)))
    heard = iter(spoken("".join(texts)))
    for story in found:
        assert not story.degraded
        assert bool(story.summary) == bool(story.headline) == bool(story.sentences)
        assert len(spoken(story.summary)) <= limit and len(story.headline) <= LONGEST
        for sentence in story.sentences:
            assert all(character in heard for character in spoken(sentence.text))
            assert "".join(sentence.tokens) == sentence.text.replace(" ", "")
            assert len(sentence.pos) == len(sentence.tokens)
            assert all(sentence.text[slice(*m.span)] == m.text for m in sentence.mentions)


def test_a_segment_sent_twice_is_dropped_and_a_step_back_is_only_counted():
    segments = [(1, "今天停水"), (1, "今天停水"), (5, "明天恢复"), (1, "请大家注意")]
    events = [Arrival(Segment("c", text, seq), "0") for seq, text in segments]
    events.insert(1, Arrival(Segment("c", "明天恢", final=False), "0"))
    outputs = stage("classic").step(
        stage("classic").new_state(), [*events, Close("c", "end")], Context()
    )
    assert [o.kind for o in outputs if isinstance(o, Notice)] == [
        *("partial", "repeat", "seq_gap", "seq_back")
    ]
    texts = [o.sentence.text for o in outputs if isinstance(o, Passage) and o.sentence]
    assert spoken("".join(texts)) == "今天停水明天恢复请大家注意"


def test_what_ends_a_story(stories):
    found = stories(
        {"text": "图书馆今天开放", "start": 0, "end": 2, "boundary": "story", "meta": {"tape": 1}},
        {"text": "体育馆明天关闭", "start": 2, "end": 4, "time": "2026-01-31T19:00:02+08:00"},
        {"text": "游泳池下周维修，", "start": 6, "end": 8},
        {"text": "公园照常开门", "run": "second"},
        stories="pauses",
    )
    assert [story.closed_by for story in found] == ["boundary", "pause", "run", "end"]
    assert (found[0].meta, found[1].time) == ({"tape": 1}, "2026-01-31T19:00:02+08:00")
    assert found[2].sentences[-1].text.endswith("维修。")
    assert found[2].sentences[-1].tokens[-1] == "。"
    assert len({story.id for story in found}) == 4


def test_given_stories_ignore_pauses(stories):
    timed = [
        {"text": "今天停水", "start": 0, "end": 1},
        {"text": "明天恢复", "start": 90, "end": 91},
    ]
    assert len(stories(*timed, stories="given")) == 1


def test_a_story_past_the_limit_continues_in_the_next(stories):
    text = "".join(f"第{n}号仓库今天收到了一批新鲜的蔬菜和水果。" for n in range(700))
    first, second = stories(text, engine="classic", stories="given")
    assert (first.closed_by, second.continues) == ("limit", first.id)
    assert "".join(everything([first, second])) == text


@pytest.mark.parametrize(
    "text", ["a" * 30_000, "！" * 9000 + "好" + " " * 9000 + "了", "1 " * 2000]
)
def test_floods_are_split_with_nothing_lost(stories, text):
    found = stories(text, engine="classic")
    assert spoken("".join(everything(found))) == spoken(text)
    assert max(map(len, everything(found))) <= limits.HELD_CHARACTERS + 100


def test_channels_past_the_limit_are_refused_until_one_ends(monkeypatch):
    monkeypatch.setattr(limits, "OPEN_CHANNELS", 1)
    pipeline = Pipeline(engine="classic")
    pipeline.feed(Segment("a", "你好"))
    with pytest.raises(InputError, match="channels are open"):
        pipeline.feed(Segment("b", "你好"))
    pipeline.feed(Segment("a", "", boundary="story"))
    pipeline.feed(Segment("b", "你好"))
    assert [story.channel for story in pipeline.flush()] == ["b"]


@pytest.mark.parametrize(
    ("stage_name", "method"),
    [
        ("punctuation", "jianbao.nlp.punctuation.classic.ClassicPunctuator.predict"),
        ("pos", "jianbao.nlp.pos.classic.ClassicTagger.words"),
        ("names", "jianbao.nlp.names.classic.ClassicNameFinder.names"),
        ("summary", "jianbao.nlp.summary.summarizer.Summarizer.summarize"),
    ],
)
def test_speech_outlives_a_failing_model(stories, monkeypatch, stage_name, method):
    monkeypatch.setattr(method, lambda *_: 1 / 0)
    (story,) = stories(NEWS[:200], engine="classic", stories="given")
    assert story.degraded == [stage_name]
    assert spoken("".join(everything([story]))) == NEWS[:200]
    assert story.summary and msgspec.json.encode(story)
