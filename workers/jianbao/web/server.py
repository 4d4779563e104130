"""Serves the application from a thread of its own."""

import os
import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager

import uvicorn

from jianbao.base.errors import ServiceError
from jianbao.web.access import Token, guarded
from jianbao.web.application import application
from jianbao.web.backend import Backend
from jianbao.web.settings import PageSettings

_SHUTDOWN_SECONDS = 1


def _listen(host: str, port: int) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server(
            (socket.getaddrinfo(host, port, family)[0][4]), family=family
        )
    except (OSError, UnicodeError) as error:
        number = getattr(error, "errno", None) or 0
        raise ServiceError(
            f"cannot serve on {host}:{port} "
            f"({os.strerror(number) if number > 0 else error}); change --port or --host"
        ) from None
    # asyncio sets this only on sockets that it made itself.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


@contextmanager
def serving(backend: Backend, settings: PageSettings) -> Iterator[str]:
    """Serves the page and gives its address. The main thread stays free to hear Ctrl-C."""
    token = Token(settings.token) if settings.token else None
    config = uvicorn.Config(
        guarded(application(backend, token), token),
        ws="none",
        lifespan="off",
        log_config=None,
        access_log=False,
        proxy_headers=False,
        server_header=False,
        timeout_graceful_shutdown=_SHUTDOWN_SECONDS,
    )
    server, listener = uvicorn.Server(config), _listen(settings.host, settings.port)
    thread = threading.Thread(target=server.run, args=([listener],), name="page", daemon=True)
    thread.start()
    try:
        host = f"[{settings.host}]" if ":" in settings.host else settings.host
        yield f"http://{host}:{listener.getsockname()[1]}/"
    finally:
        backend.stopping.set()
        server.should_exit = True
        thread.join()
