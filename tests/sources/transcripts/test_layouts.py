"""Every layout gives its speech, at the right times."""

import json
from typing import get_args

import pytest

from jianbao import InputError, read_transcript
from jianbao.cli.reading import Format
from jianbao.sources.transcripts.layouts import READERS
from jianbao.sources.transcripts.services import SERVICES
from jianbao.text.atoms import spoken
from tests.sources.transcripts import samples
from tests.sources.transcripts.samples import ALL, SPEECH, TIMED, dumps


def said(segments):
    return spoken("".join(segment.text for segment in segments if segment.final))


def test_the_flag_offers_each_reader():
    assert set(get_args(Format)) == {"auto", "audio", *READERS}


@pytest.mark.parametrize("name", ALL)
def test_a_layout_is_known_by_its_content(read, name):
    layout, content = ALL[name]
    segments = read(content)
    assert said(segments) == SPEECH and {segment.channel for segment in segments} == {"talk"}
    assert read(content, format=layout) == segments
    if name in TIMED:
        assert [s.start for s in segments if s.final] == [0.07, 2.5] and segments[-1].end == 3.7


@pytest.mark.parametrize(
    "name",
    [
        "whisper words",
        "openai",
        "whisperx",
        "funasr",
        "funasr server",
        "ctm",
        "Vosk",
        "Aliyun DashScope",
        "Tencent",
        "AWS Transcribe",
        "Google",
    ],
)
def test_words_keep_their_times(read, name):
    found = [(w.text, w.start, w.end) for segment in read(ALL[name][1]) for w in segment.words]
    assert found == [tuple(word.values()) for word in samples.WORDS]


@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.encode("utf-8-sig"),
        lambda text: text.encode("utf-16"),
        lambda text: b"\xfe\xff" + text.encode("utf-16-be"),
        lambda text: text.replace("\n", "\r\n").encode("gbk"),
        lambda text: text.replace("\n", "\r").encode(),
        lambda text: ("\n \n" + text + "\n\n\n").encode(),
        lambda text: text.replace("\n", " \t\n").encode(),
        lambda text: text.rstrip().encode(),
    ],
    ids=["bom", "utf-16", "utf-16-be", "gbk-crlf", "cr", "margins", "trailing", "no-last-newline"],
)
def test_a_file_as_people_save_it_reads_the_same(read, save):
    for _, content in ALL.values():
        assert read(save(content)) == read(content)


@pytest.mark.parametrize("name", sorted(ALL.keys() - {"vtt"}))
def test_doubled_line_ends_read_the_same(read, name):
    assert read(ALL[name][1].replace("\n", "\r\r\n")) == read(ALL[name][1])


@pytest.mark.parametrize(
    ("text", "encoding"),
    [("周明远", "gbk"), ("圖書館明天閉館，後天開放。", "big5"), ("𠮷田😀", "gb18030")],
)
def test_short_texts_in_other_encodings(read, text, encoding):
    assert read(text.encode(encoding))[0].text.strip() == text


@pytest.mark.parametrize(
    "text",
    [
        "G20 峰会今天开幕",
        "OK 我们开始吧\nAI 是今天的话题",
        "2024 年开工\n2025 年封顶\n2026 年交付",
        "12\n是今天的号码",
        "[音乐]\n大家好",
        "{笑}大家好",
        "文件名叫news_2025请大家查收",
        "第一步 --> 第二步",
        "12:30 开饭\n13:00 出发",
    ],
)
def test_plain_text_that_resembles_a_layout_loses_nothing(read, text):
    assert "".join(segment.text for segment in read(text)).strip() == text


def test_format_overrides_the_guess(read):
    assert said(read("OK 我 们 开 始", format="text")) == "OK我们开始"
    assert said(read("lesson 我们开始", format="kaldi")) == "我们开始"
    with pytest.raises(InputError, match="format 'doc' is unknown"):
        read("", format="doc")


def test_a_bare_list_in_milliseconds_is_not_taken_for_seconds(read):
    content = dumps([{"text": text, "start": a, "end": b} for text, a, b in samples.PHRASES])
    with pytest.raises(InputError, match="use --format funasr if they are milliseconds"):
        read(content)
    assert read(content, format="funasr")[-1].end == 3.7


def test_every_service_has_a_sample():
    assert {service.name for service in SERVICES} == samples.REPLIES.keys()


@pytest.mark.parametrize("reply", [{"utterances": []}, {"text": "", "chunks": []}, {"partial": ""}])
def test_a_silent_recording_is_no_error(read, reply):
    assert said(read(dumps(reply))) == ""


@pytest.mark.parametrize("place", ["inlineResult.transcript", "transcript"])
def test_googles_inline_batch_gives_each_file_in_turn(read, place):
    (result,) = samples.REPLIES["Google"]
    for step in reversed(place.split(".")):
        result = {step: result}
    files = {"gs://desk/a.wav": result, "gs://desk/b.wav": result}
    segments = read(dumps({"name": "operations/1", "done": True, "response": {"results": files}}))
    assert said(segments) == SPEECH * 2 and segments[len(segments) // 2 - 1].boundary == "story"
    files["gs://desk/c.wav"] = {"error": {"code": 5, "message": "No such object"}}
    with pytest.raises(InputError, match="No such object"):
        read(dumps({"response": {"results": files}}))


def test_googles_last_result_gives_speakers_and_no_speech(read):
    (reply,) = samples.REPLIES["Google"]
    words = [
        {**word, "speakerTag": tag}
        for tag, result in enumerate(reply["results"], 1)
        for word in result["alternatives"][0]["words"]
    ]
    segments = read(dumps({"results": [*reply["results"], {"alternatives": [{"words": words}]}]}))
    assert said(segments) == SPEECH and [s.speaker for s in segments if s.words] == [1, 2]


@pytest.mark.parametrize(("text", "end"), [("图书馆", 1400), ("图书馆明天闭馆", 300)])
def test_words_that_fall_short_of_their_phrase_do_not_time_it(read, text, end):
    words = [{"text": text, "begin_time": 0, "end_time": end}]
    phrase = {"text": "图书馆明天闭馆", "begin_time": 0, "end_time": 1400, "words": words}
    assert [(s.end, s.words) for s in read(dumps(phrase))] == [(1.4, None)]


def test_a_last_chunk_may_have_no_end(read):
    (segment,) = read(dumps([{"timestamp": [2.5, None], "text": "后天开放"}]))
    assert (segment.text, segment.start, segment.end) == ("后天开放", 2.5, None)


def test_lrc_with_an_offset_word_stamps_and_a_line_that_is_said_again(read):
    segments = read("[offset:500]\n[00:01.50][00:05.5]请<00:02.00>注意\n[00:03.500]今天闭馆\n")
    assert [(s.text, s.start, s.end) for s in segments] == [
        ("请注意", 1, 3), ("今天闭馆", 3, 5), ("请注意", 5, None),
    ]  # fmt: skip


def test_whisperx_words_may_lack_times(read):
    words = [{"word": "共", "start": 1, "end": 1.2, "score": 0.5}, {"word": "3"}, {"word": "人"}]
    given = {"start": 1, "end": 2, "text": "共3人", "words": words, "speaker": "SPEAKER_01"}
    (segment,) = read(dumps({"segments": [given]}))
    assert (segment.text, segment.end, segment.speaker) == ("共3人\n", 2, "SPEAKER_01")


def test_a_word_of_no_length_on_an_edge_goes_to_its_own_segment(read):
    segments = [{"start": 0, "end": 1, "text": "你好"}, {"start": 1, "end": 2, "text": "再见"}]
    times = [("你", 0, 1), ("好", 1, 1), ("再", 1, 1), ("见", 1, 2)]
    words = [{"word": word, "start": start, "end": end} for word, start, end in times]
    found = read(dumps({"segments": segments, "words": words}))
    assert [[word.text for word in segment.words] for segment in found] == [[*"你好"], [*"再见"]]


def test_funasr_stamps_a_latin_word_once_and_a_mark_never(read):
    stamps = [[0, 100], [100, 400], [400, 700], [700, 800]]
    (segment,) = read(dumps([{"text": "说，let's go吧。", "timestamp": stamps}]))
    assert [(word.text, word.end) for word in segment.words] == [
        ("说", 0.1), ("let's", 0.4), ("go", 0.7), ("吧", 0.8),
    ]  # fmt: skip


def test_funasr_text_in_digits_keeps_its_span(read):
    (segment,) = read(dumps([{"text": "共25人", "timestamp": samples.stamps("共二十五人", 1000)}]))
    assert (segment.text, segment.start, segment.end) == ("共25人", 1, 2)


@pytest.mark.parametrize(
    ("name", "speakers"), [("funasr sentences", [0, 1]), ("vtt", [None, "甲"]), ("ctm", ["A", "A"])]
)
def test_speakers(read, name, speakers):
    assert [segment.speaker for segment in read(ALL[name][1])] == speakers


def test_each_recording_of_a_list_is_a_run(read):
    results = [{"key": key, "text": "你好", "timestamp": [[0, 400], [400, 900]]} for key in "ab"]
    assert [segment.run for segment in read(dumps(results))] == [None, 2]


def test_funasr_first_pass_is_partial_until_nothing_can_revise_it(read):
    passes = [("online", "明添"), ("online", "闭管"), ("offline", "明天闭馆"), ("online", "谢谢")]
    replies = [{"mode": f"2pass-{mode}", "text": text, "is_final": False} for mode, text in passes]
    segments = read("".join(map(dumps, replies)))
    assert said(segments) == "明天闭馆谢谢" and sum(not s.final for s in segments) == 3


def test_sherpa_streaming_results_replace_each_other(read):
    def result(text, start, is_final):
        fields = {"tokens": [*text], "timestamps": [0.2 * n for n in range(len(text))]}
        return dumps({"text": text, **fields, "start_time": start, "is_final": is_final})

    heard = [("明", 0, False), ("明天", 0, True), ("闭", 5, False), ("闭馆", 5, False)]
    finals = [s for s in read("".join(result(*fields) for fields in heard)) if s.final]
    assert [(s.text, s.start, s.end) for s in finals] == [("明天", 0, 0.2), ("闭馆", 5, 5.2)]


def test_sherpa_tokens_need_not_spell_the_text(read):
    tokens = ["▁GOOD", "mor@@", "ning", "<0xE5>", "<0xA5>", "<0xBD>", "ƍĩ"]
    result = {"text": "GOOD morning好啊", "tokens": tokens, "timestamps": [1, 2, 2.1, 3, 3, 3, 3.2]}
    segments = read(dumps(result))
    assert "".join(segment.text for segment in segments) == result["text"]
    assert (segments[0].start, segments[-1].end) == (1, 3.2)
    assert ("好", 3) in [(word.text, word.start) for s in segments for word in s.words]


def test_ctm_channels_listed_in_turn_are_runs_and_those_in_time_order_are_speakers(read):
    lines = ["r 1 0.5 0.3 喂\n", "r 1 9.0 0.3 再见\n", "r 2 1.0 0.3 你好\n"]
    assert [(s.speaker, s.run) for s in read("".join(lines))] == [
        ("1", None),
        ("1", None),
        ("2", 2),
    ]
    assert {s.run for s in read(";; sorted\n" + lines[0] + lines[2] + lines[1])} == {None}


def srt(*texts):
    stamps = "00:00:{:02},000 --> 00:00:{:02},000"
    return "\n".join(f"{n + 1}\n{stamps.format(n, n + 1)}\n{t}\n" for n, t in enumerate(texts))


@pytest.mark.parametrize(
    "texts",
    [
        ["好的", "好的", "好的"],
        ["号码是", "110", "请记住"],
        ["年份\n2025", "好\n走"],
        ["a<b 且 c>d", "{甲}"],
    ],
)
def test_cues_that_repeat_or_resemble_markup_are_speech(read, texts):
    assert [segment.text for segment in read(srt(*texts))] == [t.replace("\n", " ") for t in texts]


def test_whisper_highlighting_gives_its_line_once(read):
    segments = read(srt("<u>明天</u>闭馆", "明天闭馆", "明天<u>闭馆</u>", "<u>谢谢</u>"))
    assert [(s.text, s.start, s.end) for s in segments] == [("明天闭馆", 0, 3), ("谢谢", 3, 4)]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (srt("甲", "错", "乙").replace("02,000\n错", "0x\n错"), "talk:6: .* is no pair of stamps"),
        (srt("甲", "错", "乙").replace("02,000\n错", "00,500\n错"), "talk:6: end 0.5 is before"),
        ("start\tend\ttext\n0\t1\t甲\n1\t后来\t错\n2\t3\t乙", "talk:3: '后来' is no time"),
        ("r 1 0.0 0.1 甲\nr 1 0.1\nr 1 0.2 0.1 乙", "talk:2: a field is missing"),
        ('{"text": "甲"}\n{"text": "错\n{"text": "乙"}', "talk:2: bad JSON"),
        ('{"channel": "a",\n{"channel": "a", "text": "甲乙"}', "talk:1: .*truncated"),
        (dumps([{"text": "甲"}, 7, {"text": "乙"}]), "talk:1: item 2: this is no JSON object"),
        (
            dumps({"segments": [{"text": "甲乙"}, {"text": "错", "start": "later"}]}),
            "talk:1: segment 2: .*start",
        ),
        ("甲\n".encode() + b"\xff\xff\n" + "乙".encode(), "talk:2: this is not text"),
    ],
)
def test_a_bad_part_is_named_and_the_rest_is_read(read, content, cause):
    errors = []
    assert said(read(content, on_error=errors.append)) == "甲乙" and len(errors) == 1
    with pytest.raises(InputError, match=cause) as raised:
        read(content)
    assert str(raised.value) == str(errors[0])


@pytest.mark.parametrize(
    ("content", "name", "cause"),
    [
        ('{\n"text": "甲",\n"segments": [', "talk", "talk:3: bad JSON at column 14"),
        ('{"result": "甲"}', "talk", "has no `text`"),
        ('{"job": 7, "parts": [{"said": "甲"}]}', "talk", "its keys: job, parts, parts.said"),
        ('{"text": "", "parts": [{"said": "甲"}]}', "talk", "its keys: text, parts"),
        ('{"segments": [{"said": "甲"}]}', "talk", "its keys: said"),
        ('{"Response": {"Data": {"ErrorMsg": "no audio"}}}', "talk", "Tencent reports 'no audio'"),
        ("从,到,话\n甲,0,2,乙", "talk.csv", "no row has the headings"),
        ("not JSON", "talk.json", "bad JSON"),
        ('{"text": "甲"}', "talk.jsonl", "missing required field `channel`"),
        (b"RIFF\0\0\0WAVE" + bytes(range(256)) * 50, "talk.wav", "is not text"),
    ],
)
def test_a_file_of_no_known_layout_is_refused(read, content, name, cause):
    with pytest.raises(InputError, match=cause):
        read(content, name)


# By file: the first start and the last end.
REAL = {
    "ctm_two_channels_gbk.ctm": (119.99, 129.49),
    "funasr_sentence_info.json": (0.05, 33.565),
    "funasr_sentences_python_repr_gbk.txt": (0.07, 31.315),
    "funasr_server_stamp_sents.json": (0.05, 34.995),
    "kaldi_text_many_empty.txt": (None, None),
    "kaldi_text_one_story.txt": (None, None),
    "openai_verbose_patchy_punctuation.json": (0, 42),
    "openai_verbose_words_traditional.json": (0, 44.42),
    "segments_array_invented_credit.json": (0, 481.319),
    "segments_array_sound_emoji.json": (0, 123.17),
    "segments_array_whisper.json": (0, 61.92),
    "sherpa_onnx_mixed_english.json": (0.36, 7.26),
    "srt_one_digit_hours.srt": (28.934, 271.398),
    "srt_traditional.srt": (0, 44.419),
    "srt_unpadded_millis_gbk.srt": (0.07, 31.315),
    "whisper_news.json": (0.62, 11.46),
    "whisper_news.txt": (None, None),
    "services/aliyun_filetrans.json": (0.16, 6.08),
    "services/aws_transcribe.json": (0.44, 154.75),
    "services/bcut_utterances.json": (0, 202.87),
    "services/bilibili_ai_subtitle.json": (0.666, 272.399),
    "services/iflytek_lfasr.json": (0, 38.86),
    "services/jianying_utterances.json": (0.08, 203),
    "services/tencent_task_status.json": (0.14, 2.27),
}


def test_real_files_run_with_no_flags_and_keep_their_speech_and_times(jianbao, shared):
    paths = [shared / "transcripts" / name for name in REAL]
    result = jianbao("run", *paths, "--json")
    assert result.returncode == 0, result.stderr
    stories = [json.loads(line) for line in result.stdout.splitlines()]
    for stem in {path.stem for path in paths}:
        own = [story for story in stories if story["channel"] == stem]
        parts = [part["text"] for s in own for part in s["sentences"] + s["removed"]]
        heard = "".join(said(read_transcript(path)) for path in paths if path.stem == stem)
        assert sorted(spoken("".join(parts))) == sorted(heard) and "randkey" not in heard
        times = REAL[
            next(name for name, path in zip(REAL, paths, strict=True) if path.stem == stem)
        ]
        timed = [story for story in own if story["start"] is not None] or own
        assert (timed[0]["start"], timed[-1]["end"]) == pytest.approx(times, abs=0.001), stem


@pytest.mark.parametrize(
    "names",
    [
        [f"whisper_news.{suffix}" for suffix in ("json", "srt", "vtt", "tsv")],
        ["funasr_sentences_python_repr_gbk.txt", "srt_unpadded_millis_gbk.srt"],
    ],
)
def test_real_files_of_one_recording_agree(shared, names):
    files = [read_transcript(shared / "transcripts" / name) for name in names]
    first, *others = ([(s.text, s.start, s.end) for s in segments] for segments in files)
    assert all(other == first for other in others)
