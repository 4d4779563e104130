"""What the clients of other people's HTTP servers share. An address may hold a secret."""

import base64
import html
import json
import re
import time
import zlib
from contextlib import suppress
from email.utils import parsedate_to_datetime
from ipaddress import ip_address
from typing import Any
from urllib.parse import quote, unquote, urlsplit

import httpx

from jianbao.base.errors import InputError
from jianbao.base.escapes import printable

_LONGEST_WAIT = 3600
_CAUSE_CHARACTERS = 200
_SHORTEST_SECRET = 8
# A server may repeat only a part of a secret. This much of one is hidden too.
_SHORTEST_PART = 12
_SECRET_PARAMETER = re.compile(r"[?&][\w-]*(?:key|token|secret|pass|auth)[\w-]*=([^&#]+)", re.I)


def host_of(url: str) -> str:
    """An address's host and port, which is all of it that may be shown."""
    rest = url.partition("://")[2]
    return printable(rest.rpartition("@")[2].split("/")[0].split("?")[0].split("#")[0])


def checked_url(url: str, what: str) -> httpx.URL:
    with suppress(httpx.InvalidURL, ValueError):
        parsed, parts = httpx.URL(url), urlsplit(url)
        if parsed.scheme in ("http", "https") and parsed.host and parts.port != 0:
            return parsed
    raise InputError(f"{what} is not an http or https address, or has a sign that needs %-escaping")


def client_for(url: httpx.URL, seconds: float, key: str | None = None) -> httpx.Client:
    """A client that follows no redirect, and asks no proxy for this machine."""
    is_local = url.host == "localhost"
    with suppress(ValueError):
        is_local = ip_address(url.host).is_loopback
    if key and not (key.strip().isascii() and key.strip().isprintable()):
        raise InputError("the key has characters that no header can hold; copy it again")
    headers = {"User-Agent": "jianbao"} | (
        {"Authorization": f"Bearer {key.strip()}"} if key else {}
    )
    timeout = httpx.Timeout(seconds, connect=min(seconds, 10))
    return httpx.Client(headers=headers, timeout=timeout, trust_env=not is_local)


def post_bounded(
    client: httpx.Client, url: httpx.URL, most_bytes: int, seconds: float, **request: Any
) -> tuple[httpx.Response, bool]:
    """The answer, with what came of its body within both limits, and whether that is all of it."""
    deadline, body, is_whole = time.monotonic() + seconds, b"", False
    headers = request.pop("headers", {}) | {"Accept-Encoding": "gzip"}
    with client.stream("POST", url, headers=headers, **request) as response:
        # httpx would unpack any amount, and its timeout is for one read, which a trickle resets.
        is_packed = response.headers.get("Content-Encoding", "").lower() == "gzip"
        unpacker = zlib.decompressobj(16 + zlib.MAX_WBITS)
        with suppress(httpx.TransportError, zlib.error):
            for piece in response.iter_raw():
                body += unpacker.decompress(piece, most_bytes + 1) if is_packed else piece
                if len(body) > most_bytes or unpacker.unused_data or time.monotonic() > deadline:
                    break
            else:
                is_whole = True
    waits = {k: v for k, v in response.headers.items() if k.startswith("retry-after")}
    kept = httpx.Response(response.status_code, content=body[:most_bytes], headers=waits)
    kept.request = response.request
    return kept, is_whole


def retry_after(response: httpx.Response) -> float | None:
    """The seconds that a server asks us to wait."""
    headers, seconds = response.headers, None
    with suppress(KeyError, ValueError):
        seconds = parsedate_to_datetime(headers["Retry-After"]).timestamp() - time.time()
    for name, unit in (("Retry-After", 1), ("retry-after-ms", 0.001)):
        with suppress(KeyError, ValueError):
            seconds = float(headers[name]) * unit
    return None if seconds is None or seconds != seconds else min(max(seconds, 0), _LONGEST_WAIT)


def is_passing(response: httpx.Response) -> bool:
    """Whether the same request may succeed later."""
    return response.status_code in (408, 409, 425, 429) or response.status_code >= 500


def cause_of(failure: httpx.Response | Exception, *secrets: str | None) -> str:
    """Why a request failed, without the secrets that a server or a library may repeat."""
    if isinstance(failure, Exception):
        cause = f"{type(failure).__name__}: {failure}".rstrip(": ")
    else:
        cause = f"HTTP {failure.status_code}: {failure.text[:5_000]}".rstrip(": ")
    return without_secrets(cause, *secrets)


def _base64(text: str) -> str:
    return base64.b64encode(text.encode(errors="replace")).decode().rstrip("=")


def _echoes(secret: str) -> set[str]:
    """The ways in which a server may write a secret that it was sent."""
    escaped = json.dumps(secret)[1:-1]
    encoded = quote(secret, safe="", errors="replace"), html.escape(secret), _base64(secret)
    return {secret, escaped, escaped.replace("/", r"\/"), *encoded}


def without_secrets(cause: str, *secrets: str | None) -> str:
    cause, hidden = printable(cause), set[int]()
    for echo in {echo for secret in secrets if secret for echo in _echoes(secret.strip())}:
        size = min(len(echo), _SHORTEST_PART)
        for part in {echo[at : at + size] for at in range(len(echo) - size + 1)}:
            hidden.update(
                at for f in re.finditer(re.escape(part), cause) for at in range(*f.span())
            )
    kept = (
        "…" * (at - 1 not in hidden) if at in hidden else character
        for at, character in enumerate(cause)
    )
    return "".join(kept)[:_CAUSE_CHARACTERS]


def secrets_in(url: str) -> list[str]:
    """Each part of an address that could be a password or a token, and the login made of them."""
    parts = [piece for text in (url, unquote(url)) for piece in re.split("[/?&=#@:]", text)]
    host = host_of(url).rsplit(":", 1)[0]
    found = [part for part in parts if len(part) >= _SHORTEST_SECRET and part != host]
    found += [text for value in _SECRET_PARAMETER.findall(url) for text in (value, unquote(value))]
    if login := re.search("://([^:/]*)(?::(.*))?@", url.split("?")[0]):
        user, password = unquote(login[1]), unquote(login[2] or "")
        # As HTTP's Basic and SMTP's PLAIN send them.
        found += [
            login[2],
            password,
            _base64(f"{user}:{password}"),
            _base64(f"\0{user}\0{password}"),
        ]
    return [*filter(None, found)]


def page_address(given: str) -> str:
    """The page's address, less any password or token, since it goes to everybody."""
    url = checked_url(given, "--page-url")
    return str(url.copy_with(userinfo=b"", query=None, fragment=None)).rstrip("/") + "/"
