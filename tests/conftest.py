"""Shared fixtures. All Chinese text in these tests is invented."""

import subprocess
import sys
import uuid
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from uuid import uuid4

import pytest
from hypothesis import HealthCheck, settings

from devtools import services
from devtools.stand_in import StandIn
from jianbao import Pipeline, Segment
from tests.runtime.kafka.site import skip_or_fail

ROOT = Path(__file__).parent.parent

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    max_examples=40,
    database=None,
    suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow],
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def own_state(tmp_path_factory, monkeypatch):
    """No test finds another's waiting speech or outbox, nor the user's."""
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path_factory.getbasetemp() / uuid4().hex))


@cache
def _pipeline(options):
    return Pipeline(freeze_collection=True, **dict(options))


@pytest.fixture(scope="session")
def stories():
    """The stories of one channel's segments, each a text or a dict of fields."""

    def run(*segments, **options):
        pipeline, found = _pipeline(tuple(sorted(options.items()))), []
        for segment in segments:
            fields = {"text": segment} if isinstance(segment, str) else segment
            found += pipeline.feed(Segment(**{"channel": "test", **fields}))
        return found + pipeline.flush()

    return run


@pytest.fixture(params=["classic", "auto"])
def engine(request):
    return request.param


@pytest.fixture(scope="session")
def jianbao():
    """Runs the command as a user does."""

    def run(*arguments, stdin=None):
        command = [sys.executable, "-m", "jianbao", *map(str, arguments)]
        return subprocess.run(command, input=stdin, capture_output=True, encoding="utf-8", cwd=ROOT)

    return run


@pytest.fixture(scope="session")
def shared():
    folder = ROOT.parent / "shared"
    if not folder.is_dir():
        pytest.skip("../shared is absent")
    return folder


@pytest.fixture(scope="session")
def start(tmp_path_factory):
    """Starts a server of devtools.services."""

    @contextmanager
    def started(kind, *arguments):
        try:
            server = kind(tmp_path_factory.mktemp(kind.__name__), services.free_port(), *arguments)
        except services.MissingProgram as error:
            skip_or_fail(error)
        with server:
            yield server

    return started


@pytest.fixture(scope="session")
def postgres(start):
    with start(services.Postgres) as server:
        yield server


@pytest.fixture
def postgres_url(postgres):
    name = f"test_{uuid.uuid4().hex}"
    postgres.run(f"CREATE DATABASE {name}")
    yield postgres.url(name)
    postgres.run(f"DROP DATABASE {name} WITH (FORCE)")


@pytest.fixture(params=["sqlite", "postgresql"])
def place(request, tmp_path):
    """An empty database of each kind."""
    is_file = request.param == "sqlite"
    return str(tmp_path / "news.db") if is_file else request.getfixturevalue("postgres_url")


@pytest.fixture
def stand_in():
    with StandIn() as server:
        yield server


@pytest.fixture(scope="session")
def whisper():
    """The folder of a real speech model."""
    try:
        return services.speech_model("base")
    except services.MissingProgram as error:
        skip_or_fail(error)
