"""The delivery contract: step, write the checkpoint, send, and only then acknowledge."""

import asyncio
import logging
import time
from collections.abc import Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, field, replace
from functools import partial

from jianbao.base.errors import Outage, ServiceError
from jianbao.base.retry import Retry
from jianbao.core.events import Notice
from jianbao.runtime.idle import CaughtUp, EndOffsets
from jianbao.runtime.kafka import metrics
from jianbao.runtime.kafka.backlog import BATCH_SECONDS, AppliedOffsets, Backlog, RecordBatch
from jianbao.runtime.kafka.checkpoints import Checkpoint, Checkpoints
from jianbao.runtime.kafka.consumer import Assignment, GroupConsumer
from jianbao.runtime.kafka.handlers import Handler, HandlerFactory, StepResult
from jianbao.runtime.kafka.layout import StageLayout
from jianbao.runtime.kafka.producer import Producer
from jianbao.runtime.kafka.records import OutputRecord, Record, to_record

log = logging.getLogger(__name__)

# A late commit costs only repeated work, and only after a crash.
_COMMIT_SECONDS = 1


@dataclass
class _Partition:
    """An assigned partition. The outputs of all that is `applied` are in Kafka."""

    number: int
    end_offsets: EndOffsets
    backlog: Backlog
    applied: AppliedOffsets = field(default_factory=AppliedOffsets)
    committed: int = 0
    # The end of the last gap that was logged.
    reported: int = 0
    # None until claimed, and again after any failure: a step cannot be undone in memory.
    handler: Handler | None = None
    checkpoint: Checkpoint | None = None

    def lag(self) -> float:
        return max(self.end_offsets.end - self.applied.position, 0)


@dataclass
class Runner:
    stage: StageLayout
    new_handler: HandlerFactory
    group: GroupConsumer
    producer: Producer
    checkpoints: Checkpoints
    executor: Executor
    accept_lost_state: bool = False
    _partitions: list[_Partition] = field(default_factory=list, init=False)

    def __post_init__(self) -> None:
        self._assignment = self.group.assignment
        # Longer than a heartbeat, so that a fenced worker learns why before it tries again.
        self._retry = Retry(self.stage.name, first=1.5)
        self._next_commit = 0.0

    def readiness_error(self) -> str | None:
        """What keeps the stage from its work, if anything does."""
        has_claimed = all(partition.handler for partition in self._partitions)
        is_settled = has_claimed and self._assignment is self.group.assignment
        claiming = None if is_settled else "claiming its partitions"
        return self.group.readiness_error or self._retry.outage or claiming

    async def run(self, stopping: asyncio.Event) -> None:
        while not stopping.is_set():
            assignment = await self.group.wait_for_round()
            if assignment is not self._assignment:
                self._adopt(assignment)
            batches = [(p, p.backlog.take_batch()) for p in self._partitions]
            async with asyncio.TaskGroup() as tasks:
                # Those that are keeping up go before any that is flooded.
                for partition, batch in sorted(batches, key=lambda each: bool(each[0].backlog)):
                    advance = partial(self._advance, partition, batch)
                    tasks.create_task(self._retry.call_async(advance))
            self._retry.succeed()
            if time.monotonic() >= self._next_commit:
                await self._acknowledge()
        await self._acknowledge()

    def _adopt(self, assignment: Assignment) -> None:
        self._assignment = assignment
        self._partitions = [
            _Partition(number, end_offsets, assignment.backlogs[number])
            for number, end_offsets in assignment.end_offsets.items()
        ]
        metrics.watch_lag(self.stage, {p.number: p.lag for p in self._partitions})
        if assignment.end_offsets:
            log.info("%s has partitions %s", self.stage.name, list(assignment.end_offsets))

    async def _advance(self, partition: _Partition, batch: RecordBatch) -> None:
        if self._assignment is self.group.assignment:
            try:
                partition.handler = partition.handler or await self._claim(partition)
                await self._apply(partition, partition.handler, batch)
            except Outage:
                partition.handler = None
                if self.checkpoints.primary.is_out_of_reach:
                    # By the commit, the next owner sees whether Redis has lost a write.
                    await self._acknowledge()
                    self.group.leave_until(self.checkpoints.primary.ping)
                raise

    async def _claim(self, partition: _Partition) -> Handler:
        # Read before the checkpoint, so that a former owner cannot move it in between.
        partition.committed = await self.group.committed(partition.number)
        partition.applied = partition.applied.after(RecordBatch([], partition.committed))
        if not self.stage.keeps_state:
            return self.new_handler({})
        checkpoint = await self.checkpoints.claim(partition.number)
        end = await self.group.end(partition.number) if checkpoint.applied.position else 0
        saves = partition.checkpoint.saves if partition.checkpoint else 0
        if cause := self.checkpoints.mismatch(checkpoint, partition.applied.position, end, saves):
            checkpoint = await self._start_over(partition, checkpoint, cause)
        await self._deliver(checkpoint, checkpoint.outbox)
        partition.applied = checkpoint.applied
        partition.checkpoint = replace(checkpoint, outbox=[], state={})
        return checkpoint.restore(self.new_handler)

    async def _start_over(
        self, partition: _Partition, checkpoint: Checkpoint, cause: str
    ) -> Checkpoint:
        if not self.accept_lost_state:
            if checkpoint.applied.position < partition.applied.position:
                # The next worker must see the loss too, and send nothing a second time.
                await self._acknowledge()
            raise ServiceError(
                f"the checkpoint {checkpoint.key} {cause}. Restore it, or start the worker once "
                "with --accept-lost-state to cut short the stories that were open"
            )
        log.warning("the checkpoint %s %s; starting it afresh", checkpoint.key, cause)
        result, outbox = await asyncio.get_running_loop().run_in_executor(
            self.executor, self._step, partition, self.new_handler({}), [], None, True
        )
        changes = {**dict.fromkeys(checkpoint.state), **result.changes}
        await self.checkpoints.save(checkpoint, partition.applied, changes, outbox)
        partition.checkpoint = None
        metrics.GAPS.labels(self.stage.name, "checkpoint").inc()
        state = {name: value for name, value in changes.items() if value is not None}
        return replace(checkpoint, applied=partition.applied, outbox=outbox, state=state)

    async def _apply(self, partition: _Partition, handler: Handler, batch: RecordBatch) -> None:
        # 1. Skip what was applied.
        fresh = [record for record in batch.records if record not in partition.applied]
        applied = partition.applied.after(batch)
        caught_up = partition.end_offsets.caught_up(applied.position)
        if applied == partition.applied and not handler.is_due(caught_up):
            return
        after_gap = batch.is_gap and applied.position > partition.applied.position
        if after_gap:
            self._report_gap(partition, applied.position)
        # 2. Step, off the event loop.
        self._last_step = step = asyncio.get_running_loop().run_in_executor(
            self.executor, self._step, partition, handler, fresh, caught_up, after_gap
        )
        result, outbox = await step
        if not self._last_step.done():
            # Partitions that go on together share Redis's sync and one request to Kafka.
            await asyncio.wait([self._last_step], timeout=BATCH_SECONDS)
        # 3. Write the state and the outbox, if the epoch is still ours.
        if partition.checkpoint:
            await self.checkpoints.save(partition.checkpoint, applied, result.changes, outbox)
        # 4. Send. Nothing later leaves this partition until that has succeeded.
        await self._deliver(partition.checkpoint, outbox)
        partition.applied = applied
        metrics.count_step(self.stage, len(fresh), result)

    def _report_gap(self, partition: _Partition, log_start: int) -> None:
        # A step is tried again and again through an outage.
        if (first := max(partition.applied.position, partition.reported)) < log_start:
            partition.reported = log_start
            log.warning(
                "%s: a gap in partition %d of %s: retention deleted offsets %d to %d before they "
                "were read. Their speech is lost, and the stories that were open are closed",
                *(self.stage.name, partition.number, self.stage.reads.name, first, log_start - 1),
            )
            metrics.GAPS.labels(self.stage.name, "retention").inc()
            metrics.EXPIRED.labels(self.stage.name).inc(log_start - first)

    def _step(
        self,
        partition: _Partition,
        handler: Handler,
        records: Sequence[Record],
        caught_up: CaughtUp | None,
        after_gap: bool,
    ) -> tuple[StepResult, list[OutputRecord]]:
        started = time.perf_counter()
        result = handler.step(records, caught_up, after_gap)
        outbox = []
        for output in result.outputs:
            if not isinstance(output, Notice):
                outbox.append(to_record(self.stage, partition.number, output))
            elif output.kind == "model_failure":
                log.warning("%s: a model failed: %s", self.stage.name, output.detail)
        seconds = time.perf_counter() - started
        partition.backlog.note_step(seconds)
        metrics.PROCESSING.labels(self.stage.name).observe(seconds)
        return result, outbox

    async def _deliver(self, checkpoint: Checkpoint | None, outbox: Sequence[OutputRecord]) -> None:
        if outbox:
            await self.producer.send(outbox)
            if checkpoint:
                # Otherwise every rebalance would send the last story again.
                await self.checkpoints.clear_outbox(checkpoint)

    async def _acknowledge(self) -> None:
        """5. Commit. One that fails is tried again with the next."""
        self._next_commit = time.monotonic() + _COMMIT_SECONDS
        due = [p for p in self._partitions if p.applied.position > p.committed]
        if due and await self.group.commit({p.number: p.applied.position for p in due}):
            for partition in due:
                partition.committed = partition.applied.position
