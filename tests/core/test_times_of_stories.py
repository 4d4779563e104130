"""A story's air time."""

from jianbao import Pipeline, Segment


def test_stories_keep_their_order_though_segments_were_stamped_as_they_were_sent():
    pipeline, said = Pipeline(engine="classic", stories="pauses"), "青云大桥今天上午正式通车"
    words = [{"text": said, "start": at, "end": at + 3} for at in (0, 20)]
    segments = [
        Segment("a", said * 2, start=0, end=23, words=words, time="2026-03-02T19:00:00.000Z"),
        Segment("a", said, start=40, end=43, time="2026-03-02T19:00:00.010Z"),
    ]
    told = [story for each in segments for story in pipeline.feed(each)] + pipeline.flush()
    assert [story.time[17:23] for story in told] == ["00.000", "00.010", "00.010"]
