"""One Redis hash for each partition of a stage: epoch, position, outbox and the stage's state."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TypeVar

import msgspec
import redis.asyncio

from jianbao.base.errors import Outage, ServiceError
from jianbao.core.state import STATE_VERSION
from jianbao.runtime.kafka.backlog import AppliedOffsets
from jianbao.runtime.kafka.layout import StageLayout
from jianbao.runtime.kafka.primary import Primary
from jianbao.runtime.kafka.records import UNREADABLE, OutputRecord
from jianbao.runtime.kafka.settings import Connection

T = TypeVar("T")

# The first number is of this hash's own fields, the second of the state's.
FORMAT = f"1.{STATE_VERSION}"
_STATE = "state:"
CHANNEL_FIELD = f"{_STATE}channel:"
_AHEAD = msgspec.msgpack.Decoder(dict[int, int])
_OUTBOX = msgspec.msgpack.Decoder(list[OutputRecord])

_CLAIM = """
redis.call('HINCRBY', KEYS[1], 'epoch', 1)
return redis.call('HGETALL', KEYS[1])
"""
# ARGV: the epoch, the saves so far, the count of fields to set, their names and values, then the
# fields to delete. A replica that was promoted with a save missing still has the right epoch.
# Redis checks its memory only at a script's first write, so a full one takes all or nothing.
_WRITE = """
if redis.call('HGET', KEYS[1], 'epoch') ~= ARGV[1] then return 0 end
if (redis.call('HGET', KEYS[1], 'saves') or '0') ~= ARGV[2] then return 0 end
local last = 3 + 2 * tonumber(ARGV[3])
for i = 4, last, 2 do redis.call('HSET', KEYS[1], ARGV[i], ARGV[i + 1]) end
for i = last + 1, #ARGV do redis.call('HDEL', KEYS[1], ARGV[i]) end
return 1
"""


class Fenced(Outage):
    """The epoch is no longer ours. The rightful owner, whichever it is, claims again."""


@dataclass
class Checkpoint:
    """A partition's stored state. `applied` is of the topic of `topic_id`."""

    key: str
    epoch: bytes
    topic_id: str
    applied: AppliedOffsets
    outbox: list[OutputRecord]
    state: dict[str, bytes]
    saves: int

    def restore(self, read: Callable[[Mapping[str, bytes]], T]) -> T:
        with _explaining_damage(self.key):
            return read(self.state)


def checkpoint_key(connection: Connection, stage: StageLayout, partition: int | str) -> str:
    return f"{connection.prefix}:checkpoint:{stage.name}:{partition}"


class Checkpoints:
    def __init__(
        self, client: redis.asyncio.Redis, connection: Connection, stage: StageLayout, topic_id: str
    ) -> None:
        self._connection = connection
        self._stage = stage
        self._topic_id = topic_id
        self.primary = Primary(client, connection)
        self._claim = client.register_script(_CLAIM)
        self._write = client.register_script(_WRITE)

    async def claim(self, partition: int) -> Checkpoint:
        """Raises the epoch and loads, atomically: no earlier owner can write after this."""
        key = checkpoint_key(self._connection, self._stage, partition)
        flat: list[bytes] = await self.primary.run(self._claim, key)
        return parse_checkpoint(key, dict(zip(flat[::2], flat[1::2], strict=True)), self._topic_id)

    def mismatch(
        self, checkpoint: Checkpoint, acknowledged: int, end: int, saves: int
    ) -> str | None:
        """Why going on from this checkpoint would lose speech, if it would.

        `saves` is the count that this worker last left in it.
        """
        position = checkpoint.applied.position
        if checkpoint.topic_id != self._topic_id or position > end:
            return "belongs to a topic that has since been deleted or cut short"
        if position < acknowledged:
            return (
                f"is at offset {position}, behind Kafka's committed offset "
                f"{acknowledged}: Redis has lost data"
            )
        if checkpoint.saves < saves:
            return "lacks its latest writes: Redis has lost data"
        return None

    async def save(
        self,
        checkpoint: Checkpoint,
        applied: AppliedOffsets,
        changes: Mapping[str, bytes | None],
        outbox: Sequence[OutputRecord],
    ) -> None:
        fields = {
            "format": FORMAT.encode(),
            "topic": self._topic_id.encode(),
            "saves": b"%d" % (checkpoint.saves + 1),
            "position": b"%d" % applied.position,
            "ahead": msgspec.msgpack.encode(applied.ahead) if applied.ahead else None,
            "outbox": msgspec.msgpack.encode(outbox) if outbox else None,
        }
        await self._change(checkpoint, fields | {_STATE + n: v for n, v in changes.items()})
        checkpoint.saves += 1

    async def clear_outbox(self, checkpoint: Checkpoint) -> None:
        await self._change(checkpoint, {"outbox": None})

    async def _change(self, checkpoint: Checkpoint, fields: Mapping[str, bytes | None]) -> None:
        kept = [(name, value) for name, value in fields.items() if value is not None]
        gone = [name for name, value in fields.items() if value is None]
        arguments: list[bytes | str | int] = [checkpoint.epoch, checkpoint.saves, len(kept)]
        for name, value in kept:
            arguments += [name, value]
        arguments += gone
        if not await self.primary.run(self._write, checkpoint.key, arguments):
            raise Fenced(
                f"the checkpoint {checkpoint.key} was claimed by another worker, or has lost writes"
            )


def parse_checkpoint(key: str, stored: Mapping[bytes, bytes], topic_id: str) -> Checkpoint:
    """Reads a stored hash. `topic_id` stands in where nothing has been saved yet."""
    with _explaining_damage(key):
        fields = {name.decode(): value for name, value in stored.items()}
        if (found := fields.get("format", FORMAT.encode()).decode()) != FORMAT:
            raise ServiceError(
                f"the checkpoint {key} has format {found}, and this version reads {FORMAT}; "
                "run the version of Jianbao that wrote it"
            )
        topic_id = fields.get("topic", topic_id.encode()).decode()
        ahead = _AHEAD.decode(fields["ahead"]) if "ahead" in fields else {}
        applied = AppliedOffsets(int(fields.get("position", 0)), ahead)
        outbox = _OUTBOX.decode(fields["outbox"]) if "outbox" in fields else []
        state = {n.removeprefix(_STATE): v for n, v in fields.items() if n.startswith(_STATE)}
        saves = int(fields.get("saves", 0))
        return Checkpoint(key, fields["epoch"], topic_id, applied, outbox, state, saves)


@contextmanager
def _explaining_damage(key: str) -> Iterator[None]:
    try:
        yield
    except (ValueError, *UNREADABLE) as error:
        raise ServiceError(
            f"the checkpoint {key} cannot be read ({error}); restore Redis, or delete that key "
            "and start the worker with --accept-lost-state"
        ) from error
