"""The page's files, and the form that asks for the token."""

from functools import cache
from pathlib import Path
from typing import Any
from urllib.parse import parse_qs, urlencode

from litestar import Request, Response, Router, get, route
from litestar.di import NamedDependency
from litestar.params import FromPath

from jianbao.base.errors import InputError
from jianbao.web.access import Token

_STATIC = Path(__file__).parent / "static"
_TYPES = {
    ".html": "text/html",
    ".css": "text/css",
    ".js": "text/javascript",
    ".svg": "image/svg+xml",
}


@cache
def _files() -> dict[str, str]:
    return {p.name: p.read_text("utf-8") for p in _STATIC.iterdir() if p.suffix in _TYPES}


@route("/", http_method=["GET", "POST"], status_code=200, request_max_body_size=8192)
async def page(
    request: Request[Any, Any, Any], token: NamedDependency[Token | None]
) -> Response[str]:
    form = parse_qs((await request.body()).decode(errors="replace"))
    offered = form["token"][0] if "token" in form else request.query_params.get("token")
    if token and token.matches(offered):
        # Relative, for a proxy that serves the page under a path.
        filters = urlencode([p for p in request.query_params.multi_items() if p[0] != "token"])
        headers = {"Location": f"./?{filters}".rstrip("?")}
        return Response("", status_code=303, headers=headers, cookies=[token.cookie()])
    if token is None or token.is_held_by(request):
        return Response(_files()["index.html"], media_type="text/html")
    html = _files()["token.html"]
    return Response(
        html if offered is None else html.replace(" hidden>", ">"),
        status_code=401,
        media_type="text/html",
        headers={"WWW-Authenticate": "Bearer"},
    )


@get("/{name:str}")
async def file(name: FromPath[str]) -> Response[str]:
    if name not in _files():
        raise InputError("there is no such file", "absent")
    return Response(_files()[name], media_type=_TYPES[Path(name).suffix])


@get("/healthz")
async def health() -> str:
    return "ok\n"


router = Router("/", route_handlers=[page, file, health], include_in_schema=False)
