"""What every kind of address has. Its URL is a secret: only its label may be shown."""

from collections.abc import Sequence

import httpx

from jianbao.base import http
from jianbao.base.digests import digest_of
from jianbao.base.errors import JianbaoError
from jianbao.base.messages import Notification

SECONDS = 15
_MOST_BYTES = 16_384


class Undelivered(JianbaoError):
    """A try that failed. One that is `passing` is repeated, after `wait` if given."""

    def __init__(self, cause: str, is_passing: bool, wait: float | None = None) -> None:
        super().__init__(cause)
        self.is_passing, self.wait = is_passing, wait


class Address:
    # At most so many posts in so many seconds.
    limits: tuple[tuple[int, float], ...] = ()
    # How long a message is tried for, and whether one that was refused is too.
    retry_seconds, retries_refusals = 86_400, False
    # A cause that begins so says that the address wants no more.
    farewell: str | None = None

    def __init__(self, url: str, service: str) -> None:
        # What waits for an address stays its own when its signing secret is mended.
        self.key = digest_of(url.partition("#secret=")[0])
        self.label = f"{service}-{self.key[:6]}"

    def fitting(self, notifications: Sequence[Notification]) -> int:
        """How many of these one post can hold."""
        return 1

    def send(self, notifications: Sequence[Notification]) -> None:
        """Makes one post, or raises Undelivered."""
        raise NotImplementedError


class HttpAddress(Address):
    """Posts JSON to `target`, which is the URL less what only we read."""

    def __init__(self, url: str, service: str, target: str, secret: str | None) -> None:
        super().__init__(url, service)
        self._url, self._secret = http.checked_url(target, f"the {service} address"), secret
        self._client = http.client_for(self._url, SECONDS)
        self._secrets = [secret, *http.secrets_in(target)]

    def _post(self, url: httpx.URL, body: bytes, headers: dict[str, str]) -> httpx.Response:
        headers = {"Content-Type": "application/json; charset=utf-8"} | headers
        try:
            response, _ = http.post_bounded(
                self._client, url, _MOST_BYTES, SECONDS, content=body, headers=headers
            )
        except httpx.HTTPError as error:
            raise Undelivered(self._cause(error), is_passing=True) from None
        if not response.is_success:
            is_passing, wait = self._is_passing(response), http.retry_after(response)
            raise Undelivered(self._cause(response), is_passing, wait)
        return response

    def _is_passing(self, response: httpx.Response) -> bool:
        return http.is_passing(response)

    def _cause(self, failure: httpx.Response | Exception) -> str:
        signed = failure.url.params.values() if isinstance(failure, httpx.Response) else ()
        return http.cause_of(failure, *self._secrets, *(value for value in signed if value[8:]))
