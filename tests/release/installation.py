"""What an installation keeps in Kafka and Redis, saved to a folder and put back.

Only names that operators see are used here: topics, groups, keys and commands.
"""

import json
from base64 import b64decode, b64encode
from contextlib import ExitStack
from pathlib import Path

from kafka import KafkaAdminClient, KafkaConsumer, KafkaProducer, TopicPartition
from kafka.admin import ConfigResource, OffsetSpec
from kafka.structs import OffsetAndMetadata
from msgspec import msgpack

from tests.runtime.kafka.site import PATIENCE, Site

RELEASES = sorted(path.parent for path in Path(__file__).parent.glob("*/surface.json"))
READS = {"punctuation": "segments", "pos": "sentences", "names": "tagged", "summary": "named"}
TOPICS = (*READS.values(), "stories", "drafts", "alerts", "collection", "dead-letters")
STATEFUL = ("punctuation", "summary")


def read_json(path):
    return json.loads(path.read_bytes())


def read_lines(path):
    return [json.loads(line) for line in path.read_bytes().splitlines()]


def write_json(path, value):
    path.write_text(json.dumps(value, ensure_ascii=False, indent=1) + "\n", "utf-8")


def write_lines(path, lines):
    path.write_text("".join(json.dumps(line, ensure_ascii=False) + "\n" for line in lines), "utf-8")


def holds(new, old):
    """Whether `new` is `old`, with any fields added."""
    if isinstance(old, dict):
        return all(name in new and holds(new[name], value) for name, value in old.items())
    if isinstance(old, list):
        return len(new) == len(old) and all(map(holds, new, old))
    return new == old


def saved_records(release, topic):
    return read_lines(release / "topics" / f"{topic}.jsonl")


def saved_checkpoint(release, stage):
    fields = read_json(release / "checkpoints" / f"{stage}.json")
    return {name: b64decode(value) for name, value in fields.items()}


def saved_outbox(release, stage):
    """The values that wait to be sent, by topic."""
    waiting = {}
    for topic, _, _, value in msgpack.decode(saved_checkpoint(release, stage)["outbox"]):
        waiting.setdefault(topic, []).append(value)
    return waiting


class Installation(ExitStack):
    """A site whose topics have one partition, and keep records of any age."""

    def __init__(self, kafka, redis, folder):
        super().__init__()
        self.site = self.enter_context(Site(kafka, redis, folder, partitions=1))
        self._prefix = self.site.env["JIANBAO_PREFIX"]
        self._admin = self.enter_context(KafkaAdminClient(bootstrap_servers=kafka))
        self._producer = self.enter_context(KafkaProducer(bootstrap_servers=kafka))
        self._consumer = self.enter_context(KafkaConsumer(bootstrap_servers=kafka))
        # This waits for a new broker's group coordinator.
        self.run("status")
        self.configure("segments", {"retention.ms": "-1"})

    def run(self, *arguments, stdin=""):
        done = self.site.run(*arguments, stdin=stdin)
        assert done.returncode == 0, done.stderr
        return done.stdout

    def configure(self, topic, settings):
        self._admin.alter_configs([ConfigResource("TOPIC", self._named(topic), settings)])

    def send(self, topic, key, value, timestamp=None):
        sent = self._producer.send(
            self._named(topic), value.encode(), key.encode(), timestamp_ms=timestamp
        )
        sent.get(PATIENCE)

    def end(self, topic):
        place = self._place(topic)
        return self._admin.list_partition_offsets({place: OffsetSpec.LATEST})[place].offset

    def records(self, topic):
        place, end, found = self._place(topic), self.end(topic), []
        self._consumer.assign([place])
        self._consumer.seek(place, 0)
        while len(found) < end:
            found += self._consumer.poll(100).get(place, [])
        return found

    def values(self, topic):
        return [record.value for record in self.records(topic)]

    def committed(self, stage):
        group = self._named(stage)
        found = self._admin.list_group_offsets(group)[group].get(self._place(READS[stage]))
        return found.offset if found else 0

    def has_caught_up(self, *stages):
        return all(self.committed(stage) == self.end(READS[stage]) for stage in stages)

    def checkpoint(self, stage):
        return {k.decode(): v for k, v in self.site.redis.hgetall(self._key(stage)).items()}

    def save(self, release):
        for folder in ("topics", "checkpoints"):
            (release / folder).mkdir()
        for topic in TOPICS:
            self.save_topic(release, topic)
        for stage in STATEFUL:
            fields = {k: b64encode(v).decode() for k, v in sorted(self.checkpoint(stage).items())}
            write_json(release / "checkpoints" / f"{stage}.json", fields)
        write_json(release / "offsets.json", {stage: self.committed(stage) for stage in READS})

    def save_topic(self, release, topic):
        lines = [
            {"key": record.key.decode(), "value": record.value.decode()}
            # A story's id follows from its first segment's timestamp.
            | ({"timestamp": record.timestamp} if topic == "segments" else {})
            for record in self.records(topic)
        ]
        write_lines(release / "topics" / f"{topic}.jsonl", lines)

    def restore(self, release):
        """Byte for byte, but for the id of a checkpoint's topic, which only a broker can choose."""
        for topic in (path.stem for path in sorted(release.glob("topics/*.jsonl"))):
            for record in saved_records(release, topic):
                self.send(topic, **record)
        for stage, offset in read_json(release / "offsets.json").items():
            commit = {self._place(READS[stage]): OffsetAndMetadata(offset, "", -1)}
            self._admin.alter_group_offsets(self._named(stage), commit)
            assert self.committed(stage) == offset
        for stage in STATEFUL:
            [topic] = self._admin.describe_topics([self._named(READS[stage])])
            fields = saved_checkpoint(release, stage) | {"topic": str(topic["topic_id"])}
            self.site.redis.hset(self._key(stage), mapping=fields)

    def _named(self, name):
        return f"{self._prefix}.{name}"

    def _place(self, topic):
        return TopicPartition(self._named(topic), 0)

    def _key(self, stage):
        return f"{self._prefix}:checkpoint:{stage}:0"
