"""`--output` and `--numbers`, and the cutting of cues."""

import json
from itertools import pairwise

import pysubs2
import pytest
from hypothesis import given
from hypothesis import strategies as st

from jianbao import Mention, Segment, Sentence, Story, Word, read_transcript
from jianbao.sinks.formats import open_output
from jianbao.sinks.formats.cues import LONGEST_SECONDS, cues_of
from jianbao.text.atoms import spoken
from tests.conftest import ROOT
from tests.sinks import news

WHISPER = ROOT / "examples/whisper.json"


@pytest.fixture
def printed(stories, capfd):
    def run(form, segments, numbers="spoken"):
        out = open_output(form, False, numbers, True, Story)
        for segment in segments:
            out.write_segment(segment)
        fields = ({name: getattr(s, name) for name in s.__struct_fields__} for s in segments)
        for story in stories(*fields, engine="classic"):
            out.write(story)
        out.flush()
        return capfd.readouterr().out

    return run


@pytest.mark.parametrize("form", ["srt", "vtt"])
def test_subtitles_are_whole_readable_and_on_time(printed, form):
    segments = list(read_transcript(WHISPER))
    cues = pysubs2.SSAFile.from_string(printed(form, segments))
    assert cues.format == form and not any(cue.text[-1] in "，。、？" for cue in cues)
    assert all(len(cue.text) <= 16 and cue.duration <= 1000 * LONGEST_SECONDS for cue in cues)
    assert all(a.start < a.end <= b.start for a, b in pairwise(cues))
    shown = [(character, cue) for cue in cues for character in spoken(cue.text)]
    heard = [(character, segment) for segment in segments for character in segment.text]
    for (character, cue), (said, segment) in zip(shown, heard, strict=True):
        assert (
            character == said and cue.start < 1000 * segment.end and cue.end > 1000 * segment.start
        )


def test_a_cue_takes_its_words_times_and_does_not_span_a_silence(printed):
    text = "市政府今天宣布新的体育中心已经建成，下个月就要向全体市民免费开放。"
    starts = [0.1 * n if n < 17 else 0.3 * n - 2.3 for n in range(len(spoken(text)))]
    words = [Word(c, at, at + 0.1) for c, at in zip(spoken(text), starts, strict=True)]
    cues = pysubs2.SSAFile.from_string(printed("srt", [Segment("a", text, words=words)]))
    assert [(cue.start, cue.end) for cue in cues] == [(0, 700), (700, 1700), (2800, 6800)]


def test_a_number_in_digits_is_not_cut_between_cues(printed):
    text = "这座城市去年一共接待了来自世界各地的一千二百三十四万五千六百七十八名游客。"
    assert "12345678" in printed("srt", [Segment("a", text, start=0, end=8)], "digits")


def test_markup_in_speech_stays_text(printed):
    segments = [Segment("*a*", "他写下<b>和[链接](x)还有-->以及R&D{\\an8}。", start=0, end=4)]
    assert all(shown in printed("srt", segments) for shown in ("＜b＞", "--＞", "｛＼an8｝"))
    assert "&lt;b&gt;" in printed("vtt", segments) and "R&amp;D" in printed("vtt", segments)
    markdown = printed("markdown", segments)
    assert r"\<b\>" in markdown and r"\[链接\]" in markdown and r"\*a\*" in markdown


@given(
    texts=st.lists(st.text("天气很好一二十点，。“ a1²[]音乐", max_size=40), max_size=4),
    length=st.sampled_from([0, 0.5, 30]),
    step=st.sampled_from([-3, 0, 1, 40]),
)
def test_any_speech_makes_valid_subtitles(printed, stories, texts, length, step):
    starts = [10 + step * n for n in range(len(texts))]
    fields = [
        {"text": t, "start": s, "end": s + length} for t, s in zip(texts, starts, strict=True)
    ]
    segments = [Segment("a", **given) for given in fields]
    printed("vtt", segments, "digits")
    blocks = [block.split("\n") for block in printed("srt", segments).split("\n\n")[:-1]]
    said = "".join(s.text for story in stories(*fields, engine="classic") for s in story.sentences)
    assert sorted(spoken("".join(text for _, _, text in blocks))) == sorted(spoken(said))
    assert all(stamps[:12] < stamps[-12:] for _, stamps, _ in blocks)


def test_a_whisper_file_becomes_a_digest(jianbao):
    result = jianbao("run", WHISPER, "--output", "markdown", "--numbers", "digits", "--full")
    assert result.returncode == 0, result.stderr
    assert result.stdout.count("\n## ") >= 3 and "*00:00:07–00:00:36 · whisper*" in result.stdout
    assert all(shown in result.stdout for shown in ("2028年", "15%", "第一条", "每周五"))


@pytest.mark.parametrize(
    ("numbers", "day"), [("auto", "8日"), ("digits", "8日"), ("spoken", "八号")]
)
def test_a_digest_and_its_transcript_are_shown_alike(jianbao, tmp_path, numbers, day):
    said = "哈萨克思坦总统八号表示，中美关系很重要，中国和美国应当合作。"
    (tmp_path / "words.txt").write_text("哈萨克斯坦 LOC", "utf-8")
    flags = ["--full", "--numbers", numbers, "--word-list", tmp_path / "words.txt"]
    lines = jianbao("run", "-", *flags, stdin=said).stdout.splitlines()
    assert f"哈萨克斯坦总统{day}表示" in lines[2]
    assert f"  哈萨克斯坦总统{day}表示" in lines[4]
    assert sorted(lines[3].removeprefix("地点：").split("、")) == ["中国", "哈萨克斯坦", "美国"]


def test_json_keeps_numbers_as_they_were_said(jianbao):
    arguments = ["run", "-", "--json", "--numbers", "digits", "--engine", "classic"]
    assert json.loads(jianbao(*arguments, stdin="二零二五年").stdout)["summary"] == "二零二五年。"


@pytest.mark.parametrize(
    ("flags", "stdin", "cause"),
    [
        ([], "没有时间", "has no start or end"),
        (["--json"], "", "give only one"),
        (
            [],
            "\n".join(json.dumps({"channel": c, "text": "好", "start": 0, "end": 1}) for c in "ab"),
            "subtitles are for one channel",
        ),
    ],
)
def test_subtitles_that_cannot_be_made_are_refused(jianbao, flags, stdin, cause):
    result = jianbao("run", "-", "--output", "srt", "--engine", "classic", *flags, stdin=stdin)
    assert (result.returncode, result.stdout) == (2, "") and cause in result.stderr


@pytest.mark.parametrize("lead", range(8))
def test_a_cue_strands_no_opening_or_closing_mark(lead):
    text = "这" * lead + (
        "位导演说：“新片《长河》（Long River）下月上映；「青川」的观众——都在等……”"
        '他还提到"云岭计划"和【海港】（《青川日报》）。'
    )
    times = [(0.3 * n, 0.3 * n + 0.3) for n in range(len(spoken(text)))]
    cues = [cue.text for cue in cues_of(Sentence(text, tokens=[*text.replace(" ", "")]), times)]
    kept = str.maketrans("", "", " ：；—…。")
    assert "".join(cues).translate(kept) == text.translate(kept) and len(cues) > 3
    assert not any(cue[0] in "”》）」】：；…—。" or cue[-1] in "“《（「【" for cue in cues)
    assert any("《长河》" in cue for cue in cues)
    assert not any(cue.endswith('到"') or cue.startswith('"和') for cue in cues)


def lines(text, most=16, names=(), edits=()):
    """With each character a word, so that only the rules keep anything whole."""
    spans = [(text.index(name), text.index(name) + len(name)) for name in names]
    mentions = [Mention(text[a:b], "ORG", (a, b)) for a, b in spans]
    sentence = Sentence(text, tokens=[*text], pos=["a"] * len(text), mentions=mentions)
    # A long pause after each character invites a cut anywhere.
    times = [(2.0 * n, 2.0 * n + 0.2) for n in range(len(spoken(text)))]
    return [cue.text for cue in cues_of(sentence, times, edits, most)]


@pytest.mark.parametrize(
    "whole",
    [
        "青川市交通运输局",
        "二零二五年十月一日",
        "2025年10月1日",
        "二零二五年十月一號",
        "下午三点十分",
        "百分之十二点五",
        "一千二百三十四万美元",
        "300多万人次",
        "3.2平方公里",
        "3%-5%",
        "《长河，我的家》",
    ],
)
def test_no_name_figure_or_date_is_cut(whole):
    cut = lines(f"他们说的是{whole}的事情。", names=[whole] * whole.endswith("局"))
    assert any(whole in line for line in cut), cut


def test_a_name_that_no_line_can_hold_is_cut_but_not_in_its_figure():
    name = "青川市第一百二十八届全国青年羽毛球锦标赛组织委员会"
    cut = lines(f"{name}成立。", names=[name])
    assert max(map(len, cut)) <= 16 and any("第一百二十八届" in line for line in cut)
    assert any(name in line for line in lines(f"{name}成立。", 30, [name]))


def test_a_long_edit_is_cut_and_shares_the_time_of_what_it_replaces():
    sentence, new = Sentence("甲乙丙丁。"), "青云大桥今天上午正式通车，两地车程将缩短一半"
    cues = cues_of(sentence, [(n, n + 1) for n in range(4)], [(0, 4, new)])
    assert [cue.text for cue in cues] == new.split("，")
    assert (cues[0].start, cues[1].end) == (0, 4) and 2 < cues[0].end <= cues[1].start < 2.5


def test_a_line_ends_in_no_mark_but_keeps_its_sign_and_its_quote():
    assert lines("12%！")[-1] == "12%" and lines("“好吗？”")[-1][-2:] == "吗”"


def test_the_length_of_a_line_can_be_set(jianbao):
    flags = ["--output", "srt", "--engine", "classic", "--line-length", "10"]
    cues = pysubs2.SSAFile.from_string(jianbao("run", WHISPER, *flags).stdout)
    assert max(len(cue.text) for cue in cues) == 10


@pytest.mark.parametrize("form", ["text", "markdown"])
def test_a_story_that_needs_a_look_says_so(form, capfd):
    for review in (["headline", "later"], []):
        open_output(form, False, "auto", False, Story).write(
            news.story("a", news.BRIDGE, review=review)
        )
        assert ("需复核：标题、later" in capfd.readouterr().out) == bool(review)
