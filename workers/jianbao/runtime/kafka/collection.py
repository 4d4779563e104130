"""Keeps a worker's collection in step with the collection topic, and that topic bounded."""

import asyncio
import logging
from collections.abc import Sequence
from concurrent.futures import Executor
from dataclasses import dataclass
from itertools import islice

from aiokafka import ConsumerRecord, TopicPartition

from jianbao.base.errors import InputError, Outage
from jianbao.base.messages import Document
from jianbao.base.options import Options
from jianbao.base.retry import Retry
from jianbao.nlp.collection.store import Collection
from jianbao.runtime.kafka import metrics
from jianbao.runtime.kafka.access import check_access
from jianbao.runtime.kafka.clients import REQUEST_SECONDS, Consumer, kafka_errors
from jianbao.runtime.kafka.consumer import GroupConsumer
from jianbao.runtime.kafka.layout import COLLECTION, SUMMARY
from jianbao.runtime.kafka.producer import Producer
from jianbao.runtime.kafka.records import (
    OutputRecord,
    Record,
    dead_letter,
    read_document,
    to_record,
)
from jianbao.runtime.kafka.settings import Connection

log = logging.getLogger(__name__)

# Small enough that stories are summarized between two chunks.
_CHUNK_DOCUMENTS = 200
_SNAPSHOT_SECONDS = 1


@dataclass
class CollectionFollower:
    connection: Connection
    options: Options
    collection: Collection
    group: GroupConsumer
    producer: Producer
    executor: Executor

    def __post_init__(self) -> None:
        self.caught_up = asyncio.Event()
        self._place = TopicPartition(self.connection.named(COLLECTION.name), 0)
        self._position = 0
        self._story_ids: dict[str, None] = {}
        self._retry = Retry("the collection")

    async def run(self) -> None:
        await self._retry.call_async(self._connect)

    async def _connect(self) -> None:
        consumer = Consumer(self.connection)
        try:
            with kafka_errors(self.connection):
                await consumer.start()
                await self._follow(consumer)
        except Outage:
            await check_access(self.connection)
            raise
        finally:
            await consumer.stop()

    async def _follow(self, consumer: Consumer) -> None:
        consumer.assign([self._place])
        consumer.seek(self._place, self._position)
        while True:
            async with asyncio.timeout(REQUEST_SECONDS):
                end = (await consumer.end_offsets([self._place]))[self._place]
            while await consumer.position(self._place) < end:
                fetched = await consumer.getmany(timeout_ms=1000, max_records=_CHUNK_DOCUMENTS)
                if records := fetched.get(self._place):
                    await self._apply(records)
            self._retry.succeed()
            metrics.DOCUMENTS.labels(SUMMARY.name).set(len(self.collection))
            if not self.caught_up.is_set():
                log.info("the collection has %d documents", len(self.collection))
                self.caught_up.set()
            await self._prune()
            await asyncio.sleep(_SNAPSHOT_SECONDS)

    @property
    def _writes(self) -> bool:
        """Whether this worker tends the topic, as the owner of partition 0 does."""
        return 0 in self.group.assignment.end_offsets

    async def _apply(self, records: Sequence[ConsumerRecord]) -> None:
        documents: list[Document] = []
        for r in records:
            record = Record(r.topic, r.partition, r.offset, r.timestamp, r.key, r.value)
            try:
                documents.append(read_document(record))
            except InputError as error:
                await self._refuse(record, error)
        for document in documents:
            self._story_ids.pop(document.id, None)
            if document.kind == "story" and not document.withdrawn:
                self._story_ids[document.id] = None
        await asyncio.get_running_loop().run_in_executor(
            self.executor, self.collection.apply, documents, records[-1].offset
        )
        self._position = records[-1].offset + 1

    async def _refuse(self, record: Record, error: InputError) -> None:
        log.warning("skipped offset %d of %s: %s", record.offset, record.topic, error)
        if self._writes:
            letter = dead_letter(SUMMARY, record, error.reason, str(error))
            await self.producer.send([to_record(SUMMARY, 0, letter)])
            metrics.LETTERS.labels(SUMMARY.name, error.reason).inc()

    async def _prune(self) -> None:
        # Retention by age or size would drop the operator's news along with old stories.
        excess = len(self._story_ids) - self.options.collection_quota
        if excess > 0 and self._writes and not self.options.freeze_collection:
            oldest = map(str.encode, islice(self._story_ids, excess))
            await self.producer.send([OutputRecord(COLLECTION.name, 0, i, None) for i in oldest])
