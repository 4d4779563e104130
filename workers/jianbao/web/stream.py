"""The stream of server-sent events, which says when there is something new to ask for."""

import asyncio
import time
from collections.abc import AsyncIterator
from typing import Literal

from litestar import get
from litestar.openapi import ResponseSpec
from litestar.response import ServerSentEvent
from msgspec import Struct, json

from jianbao.base.errors import JianbaoError
from jianbao.web.backend import Backend
from jianbao.web.parameters import TheBackend

# However fast stories come, a reader hears of them no more than once in this time.
_PAUSE_SECONDS = 0.3
# On a quiet feed the state is said again, so that a reader can tell that from a dead connection.
_REPEAT_SECONDS = 3


class ServerState(Struct):
    """`archive` changes whenever the archive does, and `speech` with what is on air."""

    status: Literal["live", "waiting", "reading", "finished", "archive", "outage"]
    archive: int
    speech: int


def state_of(backend: Backend) -> ServerState:
    # The status is read first, so that the count has all that it promises.
    status, speech = backend.on_air.status, backend.on_air.version()
    try:
        return ServerState(status, backend.archive.count(), speech)
    except JianbaoError:
        return ServerState("outage", -1, speech)


async def _states(backend: Backend) -> AsyncIterator[bytes]:
    last, sent = None, 0.0
    while not backend.stopping.is_set():
        state = await asyncio.to_thread(state_of, backend)
        if state != last or time.monotonic() > sent + _REPEAT_SECONDS:
            last, sent = state, time.monotonic()
            yield json.encode(state)
        await asyncio.sleep(_PAUSE_SECONDS)


@get(
    "/stream",
    responses={
        200: ResponseSpec(ServerState, False, "Each event's data.", "text/event-stream"),
    },
)
async def stream(backend: TheBackend) -> ServerSentEvent:
    """Sends the server's state at once, whenever it changes, and every few seconds."""
    return ServerSentEvent(_states(backend))
