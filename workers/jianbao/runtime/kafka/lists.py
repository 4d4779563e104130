"""Brings the lists that were saved on the page to the workers."""

import logging
import threading
from collections.abc import Callable

from jianbao.base.errors import ServiceError
from jianbao.base.messages import EditedList
from jianbao.base.retry import Retry
from jianbao.config.files import ConfigFiles
from jianbao.runtime.kafka.layout import LISTS
from jianbao.runtime.kafka.reader import decoded, read_records
from jianbao.runtime.kafka.settings import Connection

_log = logging.getLogger(__name__)


def load_lists(connection: Connection, files: ConfigFiles) -> None:
    """Applies the lists that the topic holds."""
    _applier(connection, files)(False)


def follow_lists(connection: Connection, files: ConfigFiles) -> None:
    """Returns once the lists are current, so that no speech is stepped without them."""
    apply, retry = _applier(connection, files), Retry("the reader of the page's lists")
    retry.call(lambda: apply(False))
    # This thread cannot end the process, so it waits out a refusal too, and says why.
    following = (lambda: apply(True), ServiceError)
    threading.Thread(target=retry.call, args=following, daemon=True).start()


def _applier(connection: Connection, files: ConfigFiles) -> Callable[[bool], None]:
    """A function that applies the lists which it has not had, up to now or for ever."""
    reached = 0

    def apply(follow: bool) -> None:
        nonlocal reached
        records = (r for r in read_records(connection, LISTS, follow=follow) if r.offset >= reached)
        for record, edited in decoded(records, EditedList, _log.warning):
            files.edit(edited)
            reached = record.offset + 1

    return apply
