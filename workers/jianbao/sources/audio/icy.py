"""Asks a server that answers `ICY 200 OK`, as the first SHOUTcast does. httpx takes only HTTP."""

import socket
from collections.abc import Iterator
from http.client import HTTPException, parse_headers
from io import BufferedReader

import httpx

_PIECE_BYTES = 2**16


class _Sound(httpx.SyncByteStream):
    def __init__(self, file: BufferedReader) -> None:
        self._file = file

    def __iter__(self) -> Iterator[bytes]:
        try:
            while piece := self._file.read1(_PIECE_BYTES):
                yield piece
        except OSError as error:
            raise httpx.ReadError(str(error)) from None

    def close(self) -> None:
        self._file.close()


def icy_response(request: httpx.Request, seconds: float) -> httpx.Response:
    url = request.url
    lines = [b"GET %s HTTP/1.0" % url.raw_path, *map(b": ".join, request.headers.raw), b"", b""]
    try:
        with socket.create_connection((url.host, url.port or 80), seconds) as connection:
            connection.sendall(b"\r\n".join(lines))
            file = connection.makefile("rb")  # it keeps the connection open
        file.readline(_PIECE_BYTES)
        parse_headers(file)
    except (OSError, HTTPException) as error:
        raise httpx.ReadError(str(error)) from None
    return httpx.Response(200, headers={"icy-name": ""}, stream=_Sound(file), request=request)
