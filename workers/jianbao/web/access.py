"""Who may read and change the page, and what a browser may do with it."""

import hmac
from typing import Any

from litestar.connection import ASGIConnection
from litestar.datastructures import Cookie, MutableScopeHeaders
from litestar.enums import ScopeType
from litestar.handlers import BaseRouteHandler
from litestar.response.base import ASGIResponse
from litestar.types import ASGIApp, Guard, HTTPScope, Message, Receive, Scope, Send

from jianbao.base.errors import InputError
from jianbao.web.errors import REASON_HEADER
from jianbao.web.settings import is_loopback

Connection = ASGIConnection[Any, Any, Any, Any]

JSON = "application/json"
_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
    "media-src 'self' blob:; form-action 'self'; base-uri 'none'; frame-ancestors 'none'; "
    "require-trusted-types-for 'script'"
)
_HEADERS = {
    "Content-Security-Policy": _POLICY,
    "Cache-Control": "no-store",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}
# The page's own address asks for the token itself.
_OPEN_PATHS = ("/", "/page.css", "/icon.svg", "/healthz")
_COOKIE_SECONDS = 30 * 86_400


def _bytes(text: str) -> bytes:
    return text.encode(errors="surrogatepass")


def _matches(given: object, secret: str) -> bool:
    return isinstance(given, str) and hmac.compare_digest(_bytes(given), _bytes(secret))


class Token:
    """The server's secret: given as a Bearer, or as the cookie that it was traded for."""

    def __init__(self, secret: str) -> None:
        self._secret = secret
        # A host's ports share their cookies, so each token has a name of its own.
        name, self._value = (
            hmac.new(_bytes(secret), use, "sha256").hexdigest()
            for use in (b"jianbao cookie", b"jianbao page")
        )
        self._name = f"jianbao-{name[:8]}"

    def matches(self, given: object) -> bool:
        return _matches(given, self._secret)

    def is_held_by(self, connection: Connection) -> bool:
        return _matches(connection.cookies.get(self._name), self._value) or _matches(
            connection.headers.get("Authorization"), f"Bearer {self._secret}"
        )

    def cookie(self) -> Cookie:
        return Cookie(key=self._name, value=self._value, max_age=_COOKIE_SECONDS, httponly=True)


def _has_loopback_name(connection: Connection) -> bool:
    """Any site can point its own name at 127.0.0.1, and so share our origin."""
    host = connection.headers.get("Host", "")
    return is_loopback(host[1:].partition("]")[0] if host[:1] == "[" else host.partition(":")[0])


def _is_from_own_page(connection: Connection) -> bool:
    """A program sends neither header."""
    site, origin = connection.headers.get("Sec-Fetch-Site"), connection.headers.get("Origin")
    if site:
        return site == "same-origin"
    return not origin or origin.partition("//")[2] == connection.headers.get("Host")


def _refusal(scope: HTTPScope, token: Token | None) -> ASGIResponse | None:
    connection, path = Connection(scope), scope["path"]
    if token is None and not _has_loopback_name(connection):
        status, text = 403, "Open this page as localhost, or serve it with --token.\n"
    elif token and path not in _OPEN_PATHS and not token.is_held_by(connection):
        status, text = 401, "Give the token.\n"
    # The form for the token has no origin, since the page sends no referrer.
    elif scope["method"] != "GET" and path != "/" and not _is_from_own_page(connection):
        status, text = 403, "Another site may not change anything here.\n"
    else:
        return None
    headers = {REASON_HEADER: "refused"} | ({"WWW-Authenticate": "Bearer"} if status == 401 else {})
    return ASGIResponse(body=text, status_code=status, media_type="text/plain", headers=headers)


def guarded(application: ASGIApp, token: Token | None) -> ASGIApp:
    """Checks every request before it is routed, and gives every answer the page's headers."""

    async def guard(scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableScopeHeaders.from_message(message).update(_HEADERS)
            await send(message)

        assert scope["type"] == ScopeType.HTTP
        # The server itself leaves out the body of an answer to HEAD.
        asked: HTTPScope = {**scope, "method": "GET"} if scope["method"] == "HEAD" else scope
        await (_refusal(asked, token) or application)(asked, receive, send_with_headers)

    return guard


def sent_as(*types: str) -> Guard:
    """Requires a type of body that no form can have, and that another site may not send unasked."""

    async def guard(connection: Connection, handler: BaseRouteHandler) -> None:
        if (
            connection.headers.get("Content-Type", "").partition(";")[0].strip().lower()
            not in types
        ):
            raise InputError(f"send it with Content-Type: {JSON}", "wrong_type")

    return guard
