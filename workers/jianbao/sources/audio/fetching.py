"""Makes FFmpeg's HTTP requests for it, since its own lose our TLS options on the way to HLS."""

import io
import os
import re
import ssl
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cache
from typing import IO, Any
from urllib.parse import urljoin
from urllib.request import urlopen

import httpx
from cryptography.hazmat.primitives import ciphers, padding

from jianbao.base import http
from jianbao.base.errors import InputError, Outage
from jianbao.sources.audio import playlists
from jianbao.sources.audio.icy import icy_response
from jianbao.sources.audio.settings import Headers, authorities

_TRIES, _REDIRECTS, _HEAD_BYTES = 3, 10, 512
_LONGEST_SEGMENT = 256 * 2**20
# Reading on is quicker than a new request, up to so far ahead.
_NEAR_BYTES = 2**20
_SECRET_HEADERS = ("authorization", "cookie")
_UNPROXIED = dict.fromkeys(("all://localhost", "all://127.0.0.1", "all://[::1]"))
_URI = re.compile(r'^[ \t]*([^#\s].*?)\s*$|(?<=URI=")([^"]+)', re.M)


@cache
def _trust(file: str) -> ssl.SSLContext:
    try:
        return ssl.create_default_context(cafile=file)
    except OSError as error:
        raise InputError(f"{file}: {error.strerror}; check SSL_CERT_FILE") from None


def _is_made_up(length: int, has_ranges: bool) -> bool:
    """Whether a length is one that a server declares for a stream, such as 2147483647."""
    is_all_nines, is_round = (n % 2**20 == 0 or n % 10**6 == 0 for n in (length + 1, length))
    return length > 2**40 or (length >= 10**7 and (is_all_nines or (is_round and not has_ranges)))


def headers_for(url: str, headers: Headers, home: str) -> Headers:
    """Of the headers that were given for `home`, those that another address may have.

    As in curl, Authorization and Cookie go to no other host, nor from HTTPS to HTTP.
    """
    with suppress(httpx.InvalidURL, ValueError):
        there, here = httpx.URL(url), httpx.URL(home)
        if there.host == here.host and there.scheme in (here.scheme, "https"):
            return headers
    return tuple(header for header in headers if header[0] not in _SECRET_HEADERS)


class Fetcher:
    """The requests for one address. `failure` is the cause of the last that failed.

    `given` has headers, each set with the address that it was given for. Later ones win.
    """

    def __init__(self, given: Sequence[tuple[str, Headers]], seconds: float) -> None:
        self._given = given
        self._client = httpx.Client(
            verify=_trust(authorities()), timeout=seconds, mounts=_UNPROXIED
        )
        self.failure: str | None = None
        self._seconds, self._in_a_row = seconds, 0

    def close(self) -> None:
        self._client.close()

    def get(self, url: str, first: int, after: int | None) -> httpx.Response:
        """A successful response, whose body is yet to be read."""
        span = {"range": f"bytes={first}-{after - 1 if after else ''}"}
        try:
            response = self._followed(httpx.URL(url), span)
        except (httpx.InvalidURL, httpx.LocalProtocolError, ValueError):
            raise Outage("an address or a header has a sign that it may not have") from None
        except httpx.HTTPError as error:
            cause = http.cause_of(error, *http.secrets_in(url))
            if "CERTIFICATE_VERIFY_FAILED" in cause:
                cause += "; SSL_CERT_FILE names the authorities to trust"
            raise Outage(cause) from None
        if not response.is_success:
            response.close()
            fix = "; it may want a --header" if response.status_code in (401, 403) else ""
            raise Outage(f"HTTP {response.status_code}{fix}")
        return response

    def _followed(self, url: httpx.URL, more: dict[str, str]) -> httpx.Response:
        for _ in range(_REDIRECTS):
            sent = {"user-agent": "jianbao"}
            for home, given in self._given:
                sent.update(headers_for(str(url), given, home))
            sent |= more | {"accept-encoding": "identity"}
            headers = {name.title().encode(): value.encode() for name, value in sent.items()}
            request = self._client.build_request("GET", url, headers=headers)
            try:
                response = self._client.send(request, stream=True)
            except httpx.RemoteProtocolError as error:
                if url.scheme != "http" or "ICY 200" not in str(error):
                    raise
                response = icy_response(request, self._seconds)
            if url.username and response.headers.get("WWW-Authenticate", "").startswith("Digest"):
                response.close()
                login = httpx.DigestAuth(url.username, url.password)
                response = self._client.send(request, stream=True, auth=login)
            if not response.has_redirect_location:
                break
            response.close()
            url = url.join(response.headers["Location"])
        return response

    def open_part(self, url: str, flags: int, options: Mapping[str, str]) -> Any:
        """A playlist, key or segment of HLS. One that fails is empty: PyAV mishandles an error."""
        cause = self.failure
        # After a few in a row, the rest are not asked for, and so the track ends.
        for _ in range(_TRIES if self._in_a_row < _TRIES else 0):
            try:
                part, self._in_a_row = self._part(url, options), 0
                return part
            except (Outage, OSError, ValueError) as error:
                cause = http.without_secrets(str(error), *http.secrets_in(url))
        self.failure, self._in_a_row = cause, self._in_a_row + 1
        return io.BytesIO()

    def _part(self, url: str, options: Mapping[str, str]) -> "Body | IO[bytes]":
        if url.startswith("data:"):
            return io.BytesIO(urlopen(url).read())
        first, after = (int(options.get(name, 0)) for name in ("offset", "end_offset"))
        body = Body(self, url.removeprefix("crypto+"), first, after or None)
        if url.startswith("crypto+"):
            key, vector = (bytes.fromhex(options[name]) for name in ("key", "iv"))
            cipher = ciphers.Cipher(ciphers.algorithms.AES(key), ciphers.modes.CBC(vector))
            plain = cipher.decryptor().update(body.whole(_LONGEST_SEGMENT))
            unpadder = padding.PKCS7(128).unpadder()
            return io.BytesIO(unpadder.update(plain) + unpadder.finalize())
        if body.head().removeprefix(b"\xef\xbb\xbf").startswith(b"#EXTM3U"):
            return hls_playlist(body.text(), body.url, url)
        return body


def hls_playlist(text: str, found_at: str, name: str) -> io.BytesIO:
    """The playlist with whole addresses, since FFmpeg does not see our redirects."""
    file = io.BytesIO(_URI.sub(lambda uri: urljoin(found_at, uri[1] or uri[2]), text).encode())
    file.name = name  # where FFmpeg asks for it again
    return file


class Body:
    """A response as a file. Where the server allows it, one that breaks off is resumed.

    A failure to read ends it, and is left with the fetcher. `length` is None if it is not known.
    """

    def __init__(self, fetcher: Fetcher, url: str, first: int = 0, after: int | None = None):
        self._fetcher, self.name, self._after = fetcher, url, after
        self._position, self.can_seek = first, False
        self._request()
        headers, self.url = self._response.headers, str(self._response.url)
        is_partial = self._response.status_code == 206
        self.has_ranges = is_partial or headers.get("Accept-Ranges") == "bytes"
        declared = headers.get("Content-Range" if is_partial else "Content-Length", "")
        declared = "" if "Content-Encoding" in headers else declared.rpartition("/")[2]
        length = int(declared) if declared.isdecimal() else None
        is_radio = any(name.startswith("icy-") for name in headers)
        is_radio &= not (self.has_ranges and length)
        self.is_endless = is_radio or _is_made_up(length or 0, is_partial)
        self.length = None if self.is_endless else length

    def _request(self) -> None:
        self._response = self._fetcher.get(self.name, self._position, self._after)
        self._pieces: Iterator[bytes] = self._response.iter_bytes()
        # What has come and is not yet read, and its offset.
        self._held, self._at = b"", self._position if self._response.status_code == 206 else 0

    def head(self) -> bytes:
        """The first bytes, which are still to be read."""
        try:
            while len(self._held) < _HEAD_BYTES and (piece := next(self._pieces, b"")):
                self._held += piece
        except httpx.HTTPError as error:
            self.close()
            raise Outage(http.cause_of(error)) from None
        return self._held

    def whole(self, most: int) -> bytes:
        """All of it, or a little over `most` bytes."""
        content = bytearray()
        try:
            while len(content) <= most and (piece := self._read(2**20)):
                content += piece
        finally:
            self.close()
        return bytes(content)

    def text(self) -> str:
        return playlists.text_of(self.whole(playlists.LONGEST_LIST), http.host_of(self.name))

    def read(self, size: int) -> bytes:
        try:
            return self._read(size)
        except Outage as outage:
            self._fetcher.failure = str(outage)
            return b""

    def _read(self, size: int) -> bytes:
        if end := self._after or self.length:
            size = min(size, end - self._position)
        if size <= 0:
            return b""
        for tries in range(_TRIES if self.has_ranges and self.length else 1):
            try:
                ahead = self._position - self._at
                if tries or ahead < 0 or (self.has_ranges and ahead > _NEAR_BYTES):
                    self.close()
                    self._request()
                return self._take(size)
            except (httpx.HTTPError, Outage) as error:
                cause = str(error) if isinstance(error, Outage) else http.cause_of(error)
        raise Outage(cause)

    def _take(self, size: int) -> bytes:
        while self._position >= self._at + len(self._held):
            self._at, self._held = self._at + len(self._held), b""
            self._held = next(self._pieces, b"")
            if not self._held and self.length:
                raise Outage("it ends before its length")
            if not self._held:
                return b""
        skipped = self._position - self._at
        taken = self._held[skipped : skipped + size]
        self._position += len(taken)
        return taken

    def seekable(self) -> bool:
        return self.can_seek

    def tell(self) -> int:
        return self._position

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        self._position = offset + (0, self._position, self.length or 0)[whence]
        return self._position

    def close(self) -> None:
        with suppress(httpx.HTTPError):
            self._response.close()
