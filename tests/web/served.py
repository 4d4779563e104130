"""`jianbao serve` as a user starts it, on a free port of loopback."""

import json
import subprocess
from contextlib import closing
from http.client import HTTPConnection
from urllib.parse import urlencode, urlsplit

from devtools.services import ROOT
from tests.runtime.kafka.site import JIANBAO, PATIENCE, clean_environment, until


class Served:
    def __init__(self, folder, *arguments, env=None, port=0):
        self._log = folder / "serve.log"
        with self._log.open("w") as log:
            self.child = subprocess.Popen(
                [*JIANBAO, "serve", "--port", str(port), *map(str, arguments)],
                stdin=subprocess.PIPE,
                stderr=log,
                env=clean_environment() | (env or {}),
                cwd=ROOT,
                encoding="utf-8",
            )

    def __enter__(self):
        until(lambda: "http://" in self.log() or self.child.poll() is not None)
        assert "http://" in self.log(), self.log()
        self.url = "http://" + self.log().partition("http://")[2].split()[0]
        self.port = urlsplit(self.url).port
        return self

    def __exit__(self, *_):
        self.child.kill()
        self.child.communicate()

    def log(self):
        return self._log.read_text("utf-8")

    def stop(self):
        self.child.terminate()
        return self.child.wait(PATIENCE)

    def hear(self, channel, text, **fields):
        print(json.dumps({"channel": channel, "text": text, **fields}), file=self.child.stdin)
        self.child.stdin.flush()

    def get(self, path, **headers):
        connection = HTTPConnection("127.0.0.1", self.port, timeout=PATIENCE)
        try:
            connection.request("GET", path, headers=headers)
            response = connection.getresponse()
            return response.status, response.headers, response.read().decode()
        finally:
            connection.close()

    def ask(self, route, **query):
        status, _, body = self.get(f"/api/{route}?{urlencode(query)}")
        assert status == 200, body
        return json.loads(body)

    def status(self):
        """From the first event of the stream."""
        with closing(HTTPConnection("127.0.0.1", self.port, timeout=PATIENCE)) as connection:
            connection.request("GET", "/api/stream")
            data = next(line for line in connection.getresponse() if line.startswith(b"data:"))
        return json.loads(data.removeprefix(b"data:"))["status"]
