"""Hearing again, the prompt, and scripts, with recognizers whose faults are known."""

from math import inf

import pytest

from jianbao.sources.audio.cutting import FRAME, FRAME_SECONDS, Utterance
from jianbao.sources.audio.prompting import Prompter
from jianbao.sources.audio.recognizer import Heard, text_of
from jianbao.sources.audio.transcriber import Transcriber
from jianbao.sources.audio.whisper_times import repaired
from jianbao.sources.audio.writing import in_script

# Who says what, and when. The last two have no pause between them.
SCRIPT = [("青云大桥今天通车", 1, 3), ("两条公交线路改道", 4, 6), ("明天将有小到中雪", 6, 8)]
WORDS = [
    Heard(character, start + at / 4, start + (at + 1) / 4)
    for text, start, _ in SCRIPT
    for at, character in enumerate(text)
]
NAMES = ["周明远", "林晓梅", "青川大学"]


def utterance(spans=((1, 3), (4, 8))):
    frames = range(round(9 / FRAME_SECONDS))
    voiced = [any(a <= frame * FRAME_SECONDS < b for a, b in spans) for frame in frames]
    return Utterance(bytes(2 * FRAME * len(frames)), list(frames), voiced, True)


class Recognizer:
    """It skips a span while it has more to listen to, and never hears one that it `is_deaf` to."""

    def __init__(self, start, end, is_deaf=False, instead="", spill=0):
        self.span, self.is_deaf, self.instead, self.spill = (start, end), is_deaf, instead, spill
        self.calls = 0

    def recognize(self, given):
        self.calls += 1
        zero, (start, end) = given.time_in_run(0), self.span
        inside = [
            w for w in WORDS if -self.spill < w.start + 0.1 - zero < given.seconds + self.spill
        ]
        if self.is_deaf or self.calls == 1:
            inside = [w for w in inside if not start <= w.start < end]
            inside += [Heard(self.instead, start, end)] if self.instead else []
        words = sorted(inside, key=lambda word: word.start)
        return [Heard(w.text, max(w.start - zero, 0), max(w.end - zero, 0)) for w in words]


def heard_by(recognizer):
    segments = Transcriber(recognizer, "simplified", tuple).segments(utterance(), "radio")
    return [(round(s.start), round(s.end)) if s.unheard else s.text for s in segments]


def test_what_was_all_heard_is_heard_once():
    assert heard_by(recognizer := Recognizer(0, 0)) == [text_of(WORDS)] and recognizer.calls == 1


@pytest.mark.parametrize("span", [(1, 3), (4, 6), (6, 8), (5, 7), (0, inf)])
@pytest.mark.parametrize("spill", [0, 0.5])
def test_skipped_speech_is_heard_again_in_its_place_and_none_twice(span, spill):
    assert heard_by(Recognizer(*span, spill=spill)) == [text_of(WORDS)]


def test_a_word_that_is_timed_inside_skipped_speech_comes_once():
    class Straying(Recognizer):
        def recognize(self, given):
            heard = super().recognize(given)
            return [*heard, Heard("明天", 5, 5.5)] if self.calls == 1 else heard

    assert heard_by(Straying(4, 8)) == [text_of(WORDS)]


def test_what_gets_no_words_again_is_unheard():
    assert heard_by(Recognizer(4, 6, is_deaf=True)) == [SCRIPT[0][0], (4, 6), SCRIPT[2][0]]
    assert heard_by(Recognizer(0, inf, is_deaf=True)) == [(1, 8)]


@pytest.mark.parametrize("instead", ["。字幕由Amara.org社区提供。", "[音乐]"])
def test_a_credit_or_a_sound_note_does_not_account_for_a_voice(instead):
    assert heard_by(Recognizer(4, 8, instead=instead)) == [text_of(WORDS)]
    assert heard_by(Recognizer(4, 8, True, instead)) == [SCRIPT[0][0] + instead, (4, 8)]


def test_a_word_that_whisper_stretched_over_a_speaker_does_not_hide_them():
    words = [*WORDS[:7], WORDS[7]._replace(text="车。", end=6), *WORDS[16:]]
    assert repaired(utterance(), words)[7].end < 3.1


def prompted(answer, sends_hints=True):
    """What is left of `answer(prompt)`, and the prompts that were sent."""
    prompts = []

    def ask(_, prompt):
        prompts.append(prompt)
        return [Heard(character, 0, 1) for character in answer(prompt)]

    prompter = Prompter("simplified", lambda: NAMES, sends_hints, has_opening=True)
    return text_of(prompter.heard(utterance(), ask)), prompts


@pytest.mark.parametrize("speech", ["", "青云大桥今天通车。"])
@pytest.mark.parametrize(
    "echo", [slice(None), slice(3), slice(7), slice(4, 13), slice(13, None), slice(16, None)]
)
def test_no_part_of_the_prompt_is_speech(echo, speech):
    def answer(prompt):
        return speech + "周明远、林晓梅、青川大学。以下是普通话的新闻。"[echo] * bool(prompt)

    def honest(prompt):
        made_up = answer(prompt)[len(speech) :]
        return (made_up if made_up in prompt else "") + speech

    assert prompted(honest)[0] == speech


@pytest.mark.parametrize("sends_hints", [True, False])
@pytest.mark.parametrize("echo", ["周明远、林小梅、青川大学。", "以下是普通話的新聞。"])
def test_nor_is_it_where_a_server_adds_its_own(echo, sends_hints):
    assert prompted(lambda _: echo + "大桥通车。", sends_hints)[0] == "大桥通车。"


def test_a_name_that_was_said_keeps_the_spelling_of_its_hint():
    def answer(prompt):
        return "周明远、林晓梅出席。" if "周明远" in prompt else "邹明元、林小妹出席。"

    assert prompted(answer)[0] == "周明远、林晓梅出席。"
    assert prompted(answer, sends_hints=False) == ("邹明元、林小妹出席。", ["以下是普通话的新闻。"])
    assert len(prompted(lambda _: "今天的新闻播送完了。")[1]) == 1


@pytest.mark.parametrize(
    ("heard", "written"),
    [
        ("乾丰镇的陈乾明", "乾丰镇的陈乾明"),
        ("乾豐鎮的陳乾明說，衣服很乾淨", "乾丰镇的陈乾明说，衣服很干净"),
        ("他們接著說，效果顯著", "他们接着说，效果显著"),
        ("著名作家在这里，然後他們走了", "著名作家在这里，然后他们走了"),
        ("什么是宫商角徵羽，這個問題", "什么是宫商角徵羽，这个问题"),
    ],
)
def test_simplified(heard, written):
    assert in_script(heard, "simplified") == written


@pytest.mark.parametrize(
    ("heard", "written"),
    [
        ("范明和于師傅說，后里區的台階", "范明和于師傅說，后里區的台階"),
        ("范明和于师傅说", "范明和于師傅說"),
        ("由于范围很大，于是会议于周一举行", "由於範圍很大，於是會議於週一舉行"),
        ("记者于洋报道，余先生还有百余个", "記者于洋報道，余先生還有百餘個"),
        ("我们见到了于海和谷里村的人", "我們見到了于海和谷里村的人"),
    ],
)
def test_traditional(heard, written):
    assert in_script(heard, "traditional", ["于海", "谷里村"]) == written
