"""A flood in one partition takes turns with the others."""

from jianbao.messages import Segment
from jianbao.stream import layout
from jianbao.stream.backlog import TURN_SECONDS, Backlog
from jianbao.stream.records import Record
from tests.stream.site import SPEECH, newscast, until


def test_turns_fit_the_cost_of_a_record_and_keep_the_order():
    backlog, turns = Backlog(), []
    for offset in range(3000):
        backlog.add(Record("t", 0, offset, 0, b"", b"x" * 100))
    assert backlog.is_full
    while backlog:
        turns.append(backlog.take_turn())
        cost = 0.001 if turns[-1][0].offset < 2000 else 0.01
        backlog.note_step(cost * len(turns[-1]))
    assert [record.offset for turn in turns for record in turn] == list(range(3000))
    assert abs(len(turns[7]) - TURN_SECONDS / 0.001) <= 1
    assert abs(len(turns[-2]) - TURN_SECONDS / 0.01) <= 1
    assert not backlog.is_full


def test_a_channel_is_heard_long_before_a_flood_beside_it_has_drained(site):
    flood = [Segment("flood", SPEECH[n % 6] * 4 + str(n)) for n in range(8000)]
    site.send(flood, partition=0)
    worker = site.worker("all", "--engine", "classic")
    until(lambda: site.records(layout.SENTENCES))
    site.send(calm := newscast("calm"), partition=1)
    until(lambda: any(record.partition == 1 for record in site.records(layout.STORIES)))
    # Kafka hands over about 4,000 of the flood at once, and the calm one did not wait for those.
    assert worker.metric("jianbao_messages_in_total", stage="punctuation") < 3000
    site.heard(calm)
