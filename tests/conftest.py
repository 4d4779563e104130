"""Shared fixtures. All Chinese text in these tests is invented."""

import subprocess
import sys
from functools import cache
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from jianbao import Pipeline, Segment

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
