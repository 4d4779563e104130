"""The archive that `serve` reads when none is named. It is bounded, and ends with the server."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from jianbao.base.errors import Outage
from jianbao.sinks.archive.archive import Archive
from jianbao.sinks.archive.search import Filter

MOST_STORIES = 20_000
_CHECK_SECONDS = 60


def trim(archive: Archive, most: int) -> None:
    """Drops what aired before the newest stories."""
    if sum(count for _, count in archive.channels()) > most:
        oldest = archive.find(Filter(), most)[0][-1]
        archive.drop(archive.loss([], oldest.aired).scope)


@contextmanager
def temporary_archive() -> Iterator[str]:
    """Gives its place, in a folder that only this user can read."""
    ended = threading.Event()

    def keep_trimmed(archive: Archive) -> None:
        while not ended.wait(_CHECK_SECONDS):
            with suppress(Outage):
                trim(archive, MOST_STORIES)

    with TemporaryDirectory(prefix="jianbao-", ignore_cleanup_errors=True) as folder:
        place = str(Path(folder, "archive.db"))
        threading.Thread(target=keep_trimmed, args=(Archive(place),), daemon=True).start()
        try:
            yield place
        finally:
            ended.set()
