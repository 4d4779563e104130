from jianbao.messages import Segment
from jianbao.stream.silence import Marks, Timers, Watched


def marked(times, end=lambda time: 0):
    marks = Marks()
    for time in times:
        marks.add(time, end(time))
    return marks


def test_a_busy_partition_is_watched_up_to_the_last_mark_reached():
    marks = marked(range(100), end=lambda time: 10 * time)
    assert marks.watched(position=975) == Watched(0, 97)


def test_a_worker_that_is_behind_judges_nothing():
    watched = marked(range(100), end=lambda time: 10 * time).watched(position=500)
    assert Timers(1, ["a"], now=0).silent(watched) == []


def test_an_outage_of_kafka_is_not_silence():
    timers = Timers(60, ["a"], now=0)
    assert timers.silent(marked([0, 1, *range(300, 360)]).watched(0)) == []
    assert timers.silent(marked([0, 1, *range(300, 361)]).watched(0)) == ["a"]


def test_a_partial_result_is_speech_and_a_blank_one_is_not():
    timers = Timers(60, ["partial", "blank", "closed"], now=0)
    timers.hear(Segment("partial", "今天", final=False), now=30)
    timers.hear(Segment("blank", " "), now=30)
    timers.forget(["closed"])
    assert timers.silent(Watched(0, 60)) == ["blank"]
    assert timers.silent(Watched(0, 90)) == ["blank", "partial"]
