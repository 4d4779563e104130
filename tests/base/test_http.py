"""What is read of another's answer, and what is shown of it."""

import base64
import gzip
import json
import socket
import threading
from contextlib import suppress
from urllib.parse import quote

import httpx
import pytest

from devtools.services import HOST
from jianbao.base import http

KEY = "sk-live/4f9a+Qz7<81bb>c0d2e6"


@pytest.mark.parametrize(
    "echo",
    [
        KEY,
        KEY[:16],
        quote(KEY, safe=""),
        json.dumps(KEY).replace("/", r"\/"),
        base64.b64encode(KEY.encode()).decode(),
    ],
)
def test_a_secret_is_hidden_however_it_is_repeated(echo):
    cause = http.cause_of(httpx.Response(401, text=f"wrong key {echo} given"), f" {KEY}\n")
    assert cause.replace('"', "").replace("=", "") == "HTTP 401: wrong key … given"


def test_a_short_token_of_an_address_is_a_secret():
    assert "t0k3n" in http.secrets_in("https://desk.example/hook?access_token=t0k3n")


@pytest.mark.parametrize("is_packed", [False, True])
def test_only_the_start_of_a_huge_answer_is_read(is_packed):
    piece, sent = bytes(2**20), []

    def answer(listener):
        with listener.accept()[0] as client, suppress(OSError):
            client.recv(65_536)
            client.sendall(
                b"HTTP/1.0 200 OK\r\n" + b"Content-Encoding: gzip\r\n" * is_packed + b"\r\n"
            )
            for _ in range(600):
                sent.append(client.sendall(gzip.compress(piece, 1) if is_packed else piece))

    with socket.create_server((HOST, 0)) as listener:
        server = threading.Thread(target=answer, args=(listener,))
        server.start()
        url = httpx.URL(f"http://{HOST}:{listener.getsockname()[1]}/")
        response, is_whole = http.post_bounded(http.client_for(url, 60), url, 1000, 60)
        server.join()
    assert (response.status_code, response.content, is_whole) == (200, bytes(1000), False)
    assert is_packed or len(sent) < 100
