"""One installation of the service, driven as a user would: by its commands and its topics."""

import json
import os
import subprocess
import sys
import time
import uuid
from contextlib import ExitStack

import msgspec
import pytest
from kafka import KafkaProducer
from kafka.admin import ConfigResource
from prometheus_client.parser import text_string_to_metric_families

from devtools import services
from jianbao.base.messages import Segment
from jianbao.runtime.kafka import layout
from jianbao.runtime.kafka.clients import kafka_python_settings, redis_client
from jianbao.runtime.kafka.reader import read_records
from jianbao.runtime.kafka.settings import Connection
from jianbao.runtime.kafka.topics import admin_client, create_topics

JIANBAO = [sys.executable, "-m", "jianbao"]
# Only a test that is failing waits this long.
PATIENCE = 120

# Invented news.
SPEECH = [
    "今天上午青川市交通局举行新闻发布会",
    "局长王明远介绍说跨江大桥将在明年五月通车",
    "大桥全长三点二公里通车以后两岸居民的出行时间将缩短一半",
    "目前主体工程已经完成工人正在铺设桥面",
    "另据气象部门消息受冷空气影响北京明天将有小雪",
    "专家提醒市民注意保暖出门时要留意路面结冰",
]


def newscast(channel, stories=1, first_seq=0):
    """Each story is the whole of SPEECH, and ends at a boundary."""
    return [
        Segment(channel, text, seq=first_seq + n, boundary="story" if text is SPEECH[-1] else None)
        for n, text in enumerate(SPEECH * stories)
    ]


def letters(text):
    return "".join(filter(str.isalnum, text))


def spoken(stories):
    return letters("".join(part["text"] for story in stories for part in story["sentences"]))


def until(condition):
    """The condition's first true value."""
    deadline = time.monotonic() + PATIENCE
    while not (value := condition()):
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.2)
    return value


def jianbao(*arguments, env=None, stdin=""):
    return subprocess.run(
        [*JIANBAO, *map(str, arguments)],
        env=clean_environment() | (env or {}),
        input=stdin,
        capture_output=True,
        text=True,
        timeout=PATIENCE,
    )


def skip_or_fail(missing):
    if os.environ.get("CI") == "true":
        raise missing
    pytest.skip(f"NOT TESTED ON A REAL SERVER: {missing}")


def clean_environment():
    return {name: value for name, value in os.environ.items() if not name.startswith("JIANBAO_")}


class Worker(services.Process):
    def __init__(self, arguments, folder, env):
        self.port = services.free_port()
        command = [*JIANBAO, "worker", *map(str, arguments), "--metrics-port", str(self.port)]
        super().__init__(command, folder / f"worker-{self.port}.log", clean_environment() | env)

    def says(self, words, times=1):
        def said():
            ended = self.child.poll() is not None
            found = self.output().count(words) >= times
            assert found or not ended, self.output()
            return found

        until(said)

    def page(self, path):
        return services.get(f"http://{services.HOST}:{self.port}/{path}").decode()

    def metric(self, name, **labels):
        """The sum of the series that have these labels."""
        return sum(
            sample.value
            for family in text_string_to_metric_families(self.page("metrics"))
            for sample in family.samples
            if sample.name == name and labels.items() <= sample.labels.items()
        )


class Site(ExitStack):
    def __init__(self, kafka, redis, folder, partitions=2):
        super().__init__()
        prefix = f"test-{uuid.uuid4().hex[:8]}"
        self.connection = Connection(kafka=kafka, redis=f"redis://{redis}", prefix=prefix)
        self.env = {
            "JIANBAO_KAFKA": kafka,
            "JIANBAO_REDIS": self.connection.redis,
            "JIANBAO_PREFIX": prefix,
        }
        self.folder = folder
        self.redis = self.enter_context(redis_client(self.connection))
        create_topics(self.connection, partitions)

    def run(self, *arguments, stdin=""):
        return jianbao(*arguments, env=self.env, stdin=stdin)

    def worker(self, *arguments):
        worker = Worker(arguments, self.folder, self.env)
        # pytest shows the log if the test fails.
        self.callback(lambda: print(worker.output()))
        self.callback(worker.kill)
        worker.start()
        return worker

    def configure(self, topic, settings):
        """Changes a topic's settings, and returns once the broker shows them."""
        name = self.connection.named(topic.name)
        with admin_client(self.connection) as admin:
            admin.alter_configs([ConfigResource("TOPIC", name, settings)])

            def shown():
                found = admin.describe_configs([ConfigResource("TOPIC", name)])["topic"][name]
                return {key: entry["value"] for key, entry in found.items()}

            until(lambda: settings.items() <= shown().items())

    def producer(self, **settings):
        settings |= kafka_python_settings(self.connection)
        return KafkaProducer(max_request_size=layout.RECORD_BYTES, **settings)

    def send_raw(self, topic, records, partition=None, **settings):
        with self.producer(**settings) as producer:
            name = self.connection.named(topic.name)
            futures = [producer.send(name, v, key, partition=partition) for key, v in records]
            for future in futures:
                future.get(PATIENCE)

    def send(self, segments, **settings):
        records = [(s.channel.encode(), msgspec.json.encode(s)) for s in segments]
        self.send_raw(layout.SEGMENTS, records, **settings)

    def records(self, topic):
        return list(read_records(self.connection, topic))

    def messages(self, topic):
        return [json.loads(record.value) for record in self.records(topic) if record.value]

    def stories(self, channel):
        """In the order that they first appeared. Checks that a repeat has the same bytes."""
        first = {}
        for record in self.records(layout.STORIES):
            story = json.loads(record.value)
            assert first.setdefault((story["id"], story["revision"]), record.value) == record.value
        return [story for story in map(json.loads, first.values()) if story["channel"] == channel]

    def heard(self, segments):
        """The stories of one channel's segments, once they hold every character, in order."""
        channel, said = segments[0].channel, letters("".join(s.text for s in segments))

        def complete():
            stories = self.stories(channel)
            assert said.startswith(spoken(stories))
            return spoken(stories) == said and stories

        return until(complete)
