"""A program downstream of the story topic. It prints each story's headline and names.

pip install kafka-python
python examples/story_consumer.py
"""

import json
import os
import sys
from contextlib import suppress

from kafka import KafkaConsumer

prefix = os.environ.get("JIANBAO_PREFIX", "jianbao")
consumer = KafkaConsumer(
    f"{prefix}.stories",
    bootstrap_servers=os.environ.get("JIANBAO_KAFKA", "127.0.0.1:9092").split(","),
    group_id=f"{prefix}.example",
    auto_offset_reset="earliest",
    enable_auto_commit=False,
)
# A story may be sent twice. In a database, make (id, revision) a unique key instead.
seen = set()

with consumer, suppress(KeyboardInterrupt):
    for record in consumer:
        story = json.loads(record.value)
        identity = (story["id"], story["revision"])
        if story["kind"] == "story" and identity not in seen:
            seen.add(identity)
            names = "、".join(name["text"] for name in story["names"])
            print(story["channel"], story["headline"], names, sep="\t", flush=True)
        for replaced in story.get("replaces", []):  # in a database, delete these
            print("withdrawn:", replaced, file=sys.stderr)
        consumer.commit()  # only after the work, so that a crash loses no story
