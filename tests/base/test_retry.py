"""The one policy for trying again."""

import asyncio

import pytest

from jianbao.base.errors import Outage, ServiceError
from jianbao.base.retry import Retry, backoff


def failing(*outcomes):
    remaining = iter(outcomes)

    def job():
        if isinstance(outcome := next(remaining), Exception):
            raise outcome
        return outcome

    return job


def test_pauses_double_up_to_the_longest_and_begin_anew_after_a_success(caplog):
    pauses = []
    retry = Retry("the desk", longest=3, sleep=pauses.append)
    assert retry.call(failing(*[Outage("down")] * 5, "up")) == "up" and retry.outage is None
    assert caplog.text.count("the desk is waiting: down") == 1
    retry.call(failing(Outage("down"), "up"))
    assert pauses == [0.5, 1, 2, 3, 3, 0.5] and backoff(10**6, 300) == 300


def test_a_refusal_is_not_tried_again_and_the_last_try_raises():
    retry = Retry("the desk", sleep=lambda seconds: None)
    with pytest.raises(ServiceError, match="refused"):
        retry.call(failing(Outage("down"), ServiceError("refused"), "up"))
    with pytest.raises(Outage, match="second"):
        retry.call(failing(Outage("first"), Outage("second"), "up"), tries=2)


def test_a_coroutine_is_tried_again_and_can_be_cancelled():
    job = failing(Outage("down"), "up")

    async def attempt():
        return job()

    async def main():
        assert await Retry("the desk", first=0).call_async(attempt) == "up"
        async with asyncio.timeout(0.01):
            await Retry("the desk").call_async(asyncio.Event().wait)

    with pytest.raises(TimeoutError):
        asyncio.run(main())
