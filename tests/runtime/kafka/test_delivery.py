"""The delivery contract, with real workers, a real broker and a real Redis."""

import signal

import msgspec
from redis import Redis

from devtools import services
from jianbao.base.messages import Segment
from jianbao.runtime.kafka import layout
from jianbao.runtime.kafka.checkpoints import checkpoint_key
from jianbao.runtime.kafka.records import OutputRecord
from jianbao.runtime.kafka.topics import admin_client, create_topics
from tests.runtime.kafka.site import PATIENCE, SPEECH, letters, newscast, spoken, until


def sentences(site):
    """What `punctuation` wrote, with repeats dropped by number as `summary` drops them."""
    text, last = "", 0
    for passage in site.messages(layout.SENTENCES):
        if passage["number"] > last:
            text, last = text + passage.get("sentence", {}).get("text", ""), passage["number"]
    return letters(text)


def checkpoint_keys(site):
    return [checkpoint_key(site.connection, layout.PUNCTUATION, n) for n in range(2)]


def test_workers_come_and_go_in_the_middle_of_stories(site):
    channels = [newscast(f"channel-{n}", stories=12) for n in range(4)]

    def send(start, end):
        site.send([segment for segments in channels for segment in segments[start:end]])

    first = site.worker("all")
    send(0, 15)
    until(lambda: site.stories("channel-0"))
    second = site.worker("all")
    second.says("has partitions", times=4)
    send(15, 33)
    first.kill()
    send(33, 51)
    site.heard(channels[0][:48])
    assert second.stop() == 0
    assert second.output().endswith("stopped\n")
    send(51, None)
    site.worker("all")
    for segments in channels:
        assert spoken(site.heard(segments)) == letters("".join(SPEECH)) * 12


def test_a_frozen_worker_does_no_harm_when_it_wakes(site):
    segments = newscast("frozen", stories=6)
    first = site.worker("all")
    site.send(segments[:9])
    site.heard(segments[:6])
    site.send(segments[9:15])
    first.child.send_signal(signal.SIGSTOP)
    site.worker("all")
    site.send(segments[15:21])
    site.heard(segments[:18])
    first.child.send_signal(signal.SIGCONT)
    site.send(segments[21:])
    site.heard(segments)
    first.says("has partitions", times=8)
    assert first.child.poll() is None


def test_outages_of_redis_and_kafka_are_waited_out(site, kafka, redis):
    segments = newscast("patient", stories=4)
    worker, leaving = site.worker("all"), site.worker("summary")
    leaving.says("the collection has")
    site.send(segments[:9])
    site.heard(segments[:6])

    redis.kill()
    try:
        site.send(segments[9:15])
        worker.says("punctuation is waiting: Redis")
        until(lambda: worker.metric("jianbao_lag_messages", stage="punctuation") >= 6)
    finally:
        redis.start()
    site.heard(segments[:12])

    kafka.stop()
    try:
        worker.says("is waiting: Kafka")
        assert leaving.stop() == 0
    finally:
        kafka.start()
    site.send(segments[15:])
    site.heard(segments)
    assert "Traceback" not in worker.output() + leaving.output()


def test_a_worker_that_cannot_reach_redis_gives_way_and_comes_back(site, redis):
    segments, port = newscast("handed-over", stories=3), services.free_port()
    cut_off = site.worker("all", "--engine", "classic")
    site.send(segments[:9])
    site.heard(segments[:6])
    # Only a worker that is told the new port reaches it.
    site.redis.config_set("port", port)
    with Redis(services.HOST, port) as moved:
        try:
            moved.client_kill_filter(_type="normal")
            site.send(segments[9:15])
            cut_off.says("punctuation is waiting: it leaves its partitions")
            other = site.worker(
                "all", "--engine=classic", f"--redis=redis://{services.HOST}:{port}"
            )
            site.heard(segments[:12])
            assert other.stop() == 0
        finally:
            moved.config_set("port", redis.port)
    site.send(segments[15:])
    site.heard(segments)
    assert "Traceback" not in cut_off.output()


def test_silence_closes_a_story_even_behind_transaction_markers(site):
    segments = [Segment("quiet", text) for text in SPEECH[:2]]
    topic = site.connection.named(layout.SEGMENTS.name)
    with site.producer(transactional_id=topic) as producer:
        producer.init_transactions()
        for segment in [
            segments[0],
            Segment("quiet", "撤回"),
            segments[1],
            Segment("quiet", "撤回"),
        ]:
            producer.begin_transaction()
            producer.send(topic, msgspec.json.encode(segment), b"quiet").get(PATIENCE)
            if segment in segments:
                producer.commit_transaction()
            else:
                producer.abort_transaction()
    worker = site.worker("all", "--idle-seconds", 1)
    assert site.heard(segments)[-1]["closed_by"] == "silence"
    assert worker.metric("jianbao_lag_messages", stage="punctuation") == 0
    fields = [field for key in checkpoint_keys(site) for field in site.redis.hkeys(key)]
    assert not any(b"quiet" in field for field in fields)


def test_an_outbox_left_by_a_dead_worker_is_sent_first(site):
    left = [OutputRecord(layout.SENTENCES.name, partition, b"k", b"left") for partition in range(2)]
    for key, output in zip(checkpoint_keys(site), left, strict=True):
        site.redis.hset(key, "outbox", msgspec.msgpack.encode([output]))
    site.send(newscast("next"))
    site.worker("punctuation")
    until(lambda: len(site.records(layout.SENTENCES)) > 2)
    until(lambda: not any(site.redis.hexists(key, "outbox") for key in checkpoint_keys(site)))
    firsts = [record.value for record in site.records(layout.SENTENCES) if record.offset == 0]
    assert firsts == [b"left", b"left"]


def test_a_full_redis_holds_outputs_back_until_the_checkpoint_is_written(site):
    worker = site.worker("punctuation")
    worker.says("has partitions")
    limit = site.redis.config_get("maxmemory")["maxmemory"]
    site.redis.config_set("maxmemory", 1)
    try:
        site.send(newscast("full"))
        worker.says("is full")
        assert site.records(layout.SENTENCES) == []
    finally:
        site.redis.config_set("maxmemory", limit)
    until(lambda: sentences(site) == letters("".join(SPEECH)))


def test_a_lost_checkpoint_stops_the_worker_and_names_the_way_out(site):
    before, after = newscast("lost"), newscast("lost", first_seq=100)
    worker = site.worker("all")
    site.send(before)
    site.heard(before)
    site.redis.delete(*checkpoint_keys(site))
    site.send(after)
    worker.says("--accept-lost-state")
    assert worker.child.wait(PATIENCE) == 1
    assert "behind Kafka's committed offset" in worker.output()
    assert "Traceback" not in worker.output()

    site.worker("all", "--accept-lost-state")
    site.heard(before + after)


def test_a_checkpoint_of_a_deleted_topic_stops_the_worker(site):
    worker = site.worker("punctuation")
    site.send(newscast("again"))
    until(lambda: sentences(site))
    worker.stop()
    name = site.connection.named(layout.SEGMENTS.name)
    with admin_client(site.connection) as admin:
        admin.delete_topics([name])
        until(lambda: name not in admin.list_topics())
    create_topics(site.connection)
    site.send(newscast("again", stories=2))
    worker = site.worker("punctuation")
    worker.says("has since been deleted")
    assert worker.child.wait(PATIENCE) == 1


def test_the_collection_is_pruned_and_outlives_its_cache(site):
    news = site.folder / "news.jsonl"
    news.write_bytes(msgspec.json.encode({"text": "。".join(SPEECH[:2])}))
    assert site.run("collection", "add", news).returncode == 0
    flags = ("all", "--collection-quota", 2, "--stories", "given")
    worker = site.worker(*flags)
    segments = [Segment("many", text * 3, boundary="story") for text in SPEECH]
    site.send(segments)
    site.heard(segments)
    until(lambda: "stories: 2, news: 1" in site.run("status").stdout)
    worker.stop()

    cached = site.redis.keys(f"{site.connection.prefix}:cache:*")
    assert site.redis.delete(*cached)
    worker = site.worker(*flags)
    worker.says("the collection has 3 documents")
    assert worker.metric("jianbao_cache_misses_total", kind="statistics") >= 3
