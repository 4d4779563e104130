"""A web server for sound, with the habits that stations' servers have."""

import re
import ssl
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple

from devtools.services import HOST


class Answer(NamedTuple):
    """Only `share` of the body is sent. A header of None is left out."""

    body: bytes = b""
    status: int = 200
    headers: dict | None = None
    share: float = 1
    protocol: str = "HTTP/1.0"


class Station:
    """Serves a folder, with ranges. `answers` may give a path a function of the request."""

    def __init__(self, folder, authority=None, host=HOST):
        self.folder, self.answers, self.requests = folder, {}, []
        station = self

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                station.requests.append((path := self.path.partition("?")[0], self.headers))
                answer = station.answers.get(path, station.file)(self)
                self.protocol_version = answer.protocol
                headers = {"Content-Length": len(answer.body), **(answer.headers or {})}
                with suppress(OSError):
                    self.send_response(answer.status)
                    for name, value in headers.items():
                        if value is not None:
                            self.send_header(name, value)
                    self.end_headers()
                    self.wfile.write(answer.body[: round(answer.share * len(answer.body))])

            def log_message(self, *_):
                pass

        self._server = server = ThreadingHTTPServer((HOST, 0), Handler)
        if authority:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            authority.issue_cert(host).configure_cert(context)
            server.socket = context.wrap_socket(server.socket, server_side=True)
        self.url = f"http{'s' if authority else ''}://{HOST}:{server.server_port}"

    def file(self, request):
        if not (path := self.folder / request.path.partition("?")[0][1:]).is_file():
            return Answer(status=404)
        body = path.read_bytes()
        first, last = re.match(r"bytes=(\d+)-(\d*)", request.headers["Range"]).groups()
        first, last = int(first), int(last or len(body) - 1)
        return Answer(
            body[first : last + 1], 206, {"Content-Range": f"bytes {first}-{last}/{len(body)}"}
        )

    def count(self, path):
        return sum(asked == path for asked, _ in self.requests)

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.05,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()
