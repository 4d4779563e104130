"""Utterances that are recognized at the same time."""

import threading
from functools import partial

from jianbao.sources.audio.cutting import FRAME, Utterance
from jianbao.sources.audio.parallel import transcribed
from jianbao.sources.audio.recognizer import Heard
from jianbao.sources.audio.transcriber import Transcriber

WORDS = ["青云大桥", "今天上午", "正式通车", "车程缩短"]


def utterance(number):
    places = [*range(100 * number, 100 * number + 30)]
    return Utterance(bytes(2 * FRAME * 30), places, [True] * 30, True)


class Paired:
    """Answers only when two ask, and the later one first."""

    def __init__(self):
        self.answered = [threading.Event() for _ in WORDS]

    def recognize(self, utterance):
        number = utterance.places[0] // 100
        assert number % 2 or self.answered[number + 1].wait(30)
        self.answered[number].set()
        return [Heard(WORDS[number], 0, utterance.seconds)]


def test_two_are_heard_at_once_and_come_out_in_order():
    new = partial(Transcriber, script="simplified", hints=tuple)
    heard = transcribed(map(utterance, range(4)), "radio", Paired(), new, 2)
    assert [segment.text for segments in heard for segment in segments] == WORDS
