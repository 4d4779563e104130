"""The recognizers: they talk all through the drill, and misbehave as real producers do."""

import json
import random
from collections import Counter
from typing import Any

from devtools.cluster import PATIENCE_SECONDS, REQUEST_MS, Cluster
from devtools.drill.verifier import Verifier
from devtools.speech import Writer

TICK_SECONDS = 0.25
# Each is a chance: for a channel in a tick, and then for each of its segments.
_SPEAKS, _ENDS_STORY, _SENT_TWICE, _UNREADABLE, _ABORTED = 0.08, 0.1, 0.05, 0.02, 0.2
_JUNK = (b"", b"\xff\xfe", b'{"channel": "cut', b'{"text": 5}', b'{"channel": "x", "text": ""}')


class Speaker:
    """Every fifth channel is behind a transactional producer, if there is only one broker.

    kafka-python's does not outlive its coordinator.
    """

    def __init__(self, cluster: Cluster, verifier: Verifier, channels: int, seed: int) -> None:
        self.counts: Counter[str] = Counter()
        self.unreadable: set[tuple[int, int]] = set()
        # The offset after each partition's last segment.
        self.ends: dict[int, int] = {}
        self._cluster, self._verifier, self._random = cluster, verifier, random.Random(seed)
        self._topic = f"{cluster.prefix}.segments"
        names = [f"channel-{number}" for number in range(channels)]
        self._scripts = {name: Writer((seed, name)).segments(name) for name in names}
        self._transactional = set(names[::5] if len(cluster.servers.brokers) == 1 else ())
        self.connect()

    def connect(self) -> None:
        self._plain = self._cluster.producer(request_timeout_ms=REQUEST_MS)
        self._careful = self._cluster.producer(transactional_id="drill")
        self._careful.init_transactions()

    def disconnect(self) -> None:
        self._plain.close(timeout=1)
        self._careful.close(timeout=1)

    def tick(self) -> None:
        speaking = [name for name in self._scripts if self._random.random() < _SPEAKS]
        self._speak({name: self._random.random() < _ENDS_STORY for name in speaking})

    def speak_on_all(self, ending: bool) -> None:
        self._speak(dict.fromkeys(self._scripts, ending))

    def _speak(self, endings: dict[str, bool]) -> None:
        """Returns once Kafka has accepted it all."""
        plain: list[tuple[str, bytes]] = []
        careful: list[tuple[str, bytes]] = []
        for name, ends in endings.items():
            segment = next(self._scripts[name]) | ({"boundary": "story"} if ends else {})
            self._verifier.say(name, segment["text"])
            twice = self._random.random() < _SENT_TWICE
            self.counts.update({"segments": 1, "sent twice": twice})
            records = [(name, json.dumps(segment).encode())] * (1 + twice)
            (careful if name in self._transactional else plain).extend(records)
            if self._random.random() < _UNREADABLE:
                [place] = self._send(self._plain, [(name, self._random.choice(_JUNK))])
                self.unreadable.add((place.partition, place.offset))
        self._note(self._send(self._plain, plain))
        if careful:
            self._transact(careful)

    def _transact(self, records: list[tuple[str, bytes]]) -> None:
        if self._random.random() < _ABORTED:
            name = records[0][0]
            self._careful.begin_transaction()
            taken_back = json.dumps({"channel": name, "text": "这句话已经撤回"}).encode()
            self._send(self._careful, [(name, taken_back)])
            self._careful.abort_transaction()
            self.counts["aborted"] += 1
        self._careful.begin_transaction()
        self._note(self._send(self._careful, records))
        self._careful.commit_transaction()
        self.counts["committed"] += 1

    def _note(self, places: list[Any]) -> None:
        for place in places:
            self.ends[place.partition] = max(self.ends.get(place.partition, 0), place.offset + 1)

    def _send(self, producer: Any, records: list[tuple[str, bytes]]) -> list[Any]:
        futures = [producer.send(self._topic, value, name.encode()) for name, value in records]
        return [future.get(PATIENCE_SECONDS) for future in futures]
