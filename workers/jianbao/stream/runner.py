"""The delivery contract: step, write the checkpoint, send, and only then acknowledge."""

import asyncio
import logging
import time
from collections.abc import Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, field, replace

from jianbao.errors import ServiceError
from jianbao.stages.events import Notice
from jianbao.stream import metrics
from jianbao.stream.backlog import TURN_SECONDS, Applied, Backlog, Turn
from jianbao.stream.checkpoints import Checkpoint, Checkpoints
from jianbao.stream.clients import Outage
from jianbao.stream.handlers import Handler, HandlerFactory, Outcome
from jianbao.stream.layout import Stage
from jianbao.stream.records import Outgoing, Record, addressed
from jianbao.stream.sender import Sender
from jianbao.stream.silence import Marks, Watched
from jianbao.stream.source import Assignment, Source
from jianbao.stream.waiting import Waiter

log = logging.getLogger(__name__)

# A late commit costs only repeated work, and only after a crash.
_COMMIT_SECONDS = 1


@dataclass
class _Partition:
    """The outputs of all that is `applied` are in Kafka."""

    number: int
    marks: Marks
    backlog: Backlog
    applied: Applied = field(default_factory=Applied)
    committed: int = 0
    # None until claimed, and again after any failure: a step cannot be undone in memory.
    handler: Handler | None = None
    checkpoint: Checkpoint | None = None

    def lag(self) -> float:
        return max(self.marks.end - self.applied.position, 0)


@dataclass
class Runner:
    stage: Stage
    new_handler: HandlerFactory
    source: Source
    sender: Sender
    checkpoints: Checkpoints
    executor: Executor
    accept_lost_state: bool = False
    _partitions: list[_Partition] = field(default_factory=list, init=False)

    def __post_init__(self) -> None:
        self._assignment = self.source.assignment
        self._waiter = Waiter(self.stage.name)
        self._next_commit = 0.0

    def obstacle(self) -> str | None:
        """What keeps the stage from its work, if anything does."""
        return self.source.obstacle or self._waiter.outage

    async def run(self, stopping: asyncio.Event) -> None:
        while not stopping.is_set():
            assignment = await self.source.wait_for_round()
            if assignment is not self._assignment:
                self._adopt(assignment)
            turns = [(partition, partition.backlog.take_turn()) for partition in self._partitions]
            async with asyncio.TaskGroup() as tasks:
                # Those that are keeping up go before any that is flooded.
                for partition, turn in sorted(turns, key=lambda each: bool(each[0].backlog)):
                    tasks.create_task(self._advance(partition, turn))
            self._waiter.succeed()
            if time.monotonic() >= self._next_commit:
                await self._acknowledge()
        await self._acknowledge()

    def _adopt(self, assignment: Assignment) -> None:
        self._assignment = assignment
        self._partitions = [
            _Partition(number, marks, assignment.backlogs[number])
            for number, marks in assignment.marks.items()
        ]
        metrics.watch_lag(self.stage, {p.number: p.lag for p in self._partitions})
        if assignment.marks:
            log.info("%s has partitions %s", self.stage.name, list(assignment.marks))

    async def _advance(self, partition: _Partition, turn: Turn) -> None:
        while self._assignment is self.source.assignment:
            try:
                partition.handler = partition.handler or await self._claim(partition)
                return await self._apply(partition, partition.handler, turn)
            except Outage as outage:
                partition.handler = None
                await self._waiter.wait(outage)
        return None

    async def _claim(self, partition: _Partition) -> Handler:
        # Read before the checkpoint, so that a former owner cannot move it in between.
        partition.committed = await self.source.committed(partition.number)
        partition.applied = partition.applied.after(Turn([], partition.committed))
        if not self.stage.keeps_state:
            return self.new_handler({})
        checkpoint = await self.checkpoints.claim(partition.number)
        end = await self.source.end(partition.number) if checkpoint.applied.position else 0
        if cause := self.checkpoints.mismatch(checkpoint, partition.applied.position, end):
            checkpoint = await self._start_over(checkpoint, partition.applied, cause)
        await self._deliver(checkpoint, checkpoint.outbox)
        partition.applied = checkpoint.applied
        partition.checkpoint = replace(checkpoint, outbox=[], state={})
        return checkpoint.restore(self.new_handler)

    async def _start_over(self, checkpoint: Checkpoint, applied: Applied, cause: str) -> Checkpoint:
        if not self.accept_lost_state:
            raise ServiceError(
                f"the checkpoint {checkpoint.key} {cause}. Restore it, or start the worker once "
                "with --accept-lost-state to go on without the stories that were open"
            )
        log.warning("the checkpoint %s %s; starting it afresh", checkpoint.key, cause)
        await self.checkpoints.save(checkpoint, applied, dict.fromkeys(checkpoint.state), [])
        return replace(checkpoint, applied=applied, outbox=[], state={})

    async def _apply(self, partition: _Partition, handler: Handler, turn: Turn) -> None:
        # 1. Skip what was applied.
        fresh = [record for record in turn.records if record not in partition.applied]
        applied = partition.applied.after(turn)
        watched = partition.marks.watched(applied.position)
        if applied == partition.applied and not handler.is_due(watched):
            return
        # 2. Step, off the event loop.
        self._last_step = step = asyncio.get_running_loop().run_in_executor(
            self.executor, self._step, partition, handler, fresh, watched
        )
        outcome, outbox = await step
        if not self._last_step.done():
            # Partitions that go on together share Redis's sync and one request to Kafka.
            await asyncio.wait([self._last_step], timeout=TURN_SECONDS)
        # 3. Write the state and the outbox, if the epoch is still ours.
        if partition.checkpoint:
            await self.checkpoints.save(partition.checkpoint, applied, outcome.changes, outbox)
        # 4. Send. Nothing later leaves this partition until that has succeeded.
        await self._deliver(partition.checkpoint, outbox)
        partition.applied = applied
        metrics.count_step(self.stage, len(fresh), outcome)

    def _step(
        self,
        partition: _Partition,
        handler: Handler,
        records: Sequence[Record],
        watched: Watched | None,
    ) -> tuple[Outcome, list[Outgoing]]:
        started = time.perf_counter()
        outcome = handler.step(records, watched)
        outbox = []
        for output in outcome.outputs:
            if not isinstance(output, Notice):
                outbox.append(addressed(self.stage, partition.number, output))
            elif output.kind == "model_failure":
                log.warning("%s: a model failed: %s", self.stage.name, output.detail)
        seconds = time.perf_counter() - started
        partition.backlog.note_step(seconds)
        metrics.PROCESSING.labels(self.stage.name).observe(seconds)
        return outcome, outbox

    async def _deliver(self, checkpoint: Checkpoint | None, outbox: Sequence[Outgoing]) -> None:
        if outbox:
            await self.sender.send(outbox)
            if checkpoint:
                # Otherwise every rebalance would send the last story again.
                await self.checkpoints.clear_outbox(checkpoint)

    async def _acknowledge(self) -> None:
        """5. Commit. One that fails is tried again with the next."""
        self._next_commit = time.monotonic() + _COMMIT_SECONDS
        due = [p for p in self._partitions if p.applied.position > p.committed]
        if due and await self.source.commit({p.number: p.applied.position for p in due}):
            for partition in due:
                partition.committed = partition.applied.position
