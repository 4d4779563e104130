"""What stands behind the routes."""

import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from jianbao.base.messages import EditedList, Segment
from jianbao.config.files import ConfigFiles
from jianbao.runtime.media_files import MediaFiles
from jianbao.sinks.archive.archive import Archive
from jianbao.sinks.on_air import OnAir

if TYPE_CHECKING:
    from jianbao.runtime.courier import Courier
    from jianbao.sources.audio.recording import Recordings


@dataclass(kw_only=True)
class Backend:
    """`post` returns once segments are safe, and `publish` sends a list to the workers.

    Either is None where that cannot be done safely. `zone` is the name that --time-zone gave.
    """

    archive: Archive
    is_temporary: bool
    on_air: OnAir
    files: ConfigFiles
    zone: str | None
    digits: bool
    recordings: "Recordings | None"
    media: MediaFiles = field(default_factory=MediaFiles)
    track: int | None = None
    page_url: str = ""
    courier: "Courier | None" = None
    post: Callable[[Sequence[Segment]], None] | None = None
    publish: Callable[[EditedList], None] | None = lambda edited: None
    stopping: threading.Event = field(default_factory=threading.Event)
