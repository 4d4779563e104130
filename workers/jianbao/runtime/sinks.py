"""Opens the sinks that the settings name, and gives each what it may not load itself."""

import logging
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache, lru_cache
from typing import TYPE_CHECKING

from jianbao.base.errors import Outage, ServiceError
from jianbao.base.messages import Segment, Story, Translation, Written
from jianbao.base.options import Options
from jianbao.config import UserConfig
from jianbao.config.files import ConfigFiles, open_config
from jianbao.config.watch_list import WatchList
from jianbao.runtime.background import BackgroundSink
from jianbao.runtime.sink_settings import SinkSettings
from jianbao.sinks import Sink
from jianbao.text.name_keys import name_key
from jianbao.text.terms import Aliases, alias_table

if TYPE_CHECKING:
    from jianbao.runtime.translating import ArchiveTranslator
    from jianbao.sinks.archive.archive import Archive
    from jianbao.sinks.notify.notifier import Notifier

_log = logging.getLogger(__name__)

# At the end of its input, a run gives up on a sink that has delivered nothing for this long.
PATIENCE_SECONDS, _HURRIED_SECONDS = 30, 5
_LIST_SECONDS = 1
_WRITER_BATCH = 32


def listed_aliases(files: ConfigFiles) -> Aliases:
    """The watch list's other spellings of a name, as the list stands at each call."""

    @lru_cache(1)
    def table(watch: WatchList) -> dict[str, set[str]]:
        return alias_table(watch.spellings.values())

    return lambda run: table(files.latest().watch).get(run, ())


def reteller(options: Options) -> Callable[[], Callable[[Story], Story]]:
    """Loads the summary's models when an editor's cut first needs them."""

    @cache
    def load() -> Callable[[Story], Story]:
        from jianbao.core.retelling import Reteller

        teller, files = Reteller(options), open_config(options)
        return lambda story: teller.retold(story, files.latest())

    return load


def open_archive(settings: SinkSettings, options: Options) -> "Archive | None":
    """Checks the archive at once. Only an outage is left for later."""
    if not settings.archive:
        return None
    from jianbao.ml.events.scorer import open_event_scorer
    from jianbao.sinks.archive.archive import Archive

    scorer = open_event_scorer(options.models)
    aliases = listed_aliases(open_config(options))
    archive = Archive(settings.archive, scorer=scorer, aliases=aliases, reteller=reteller(options))
    with suppress(Outage):
        archive.database.migrate()
    return archive


def follow_saved_lists(archive: "Archive", files: ConfigFiles) -> None:
    """Applies the lists that were saved on the page: now, and whenever they change."""
    known: dict[str, int] = {}

    def apply() -> None:
        with suppress(Outage):
            for edited in archive.lists.latest(known):
                known[edited.name] = edited.version
                files.edit(edited)

    def follow() -> None:
        while True:
            time.sleep(_LIST_SECONDS)
            apply()

    apply()
    threading.Thread(target=follow, daemon=True).start()


class LocalSinks:
    """The slow sinks of a local run, each on a thread of its own. `shown` gets what is written."""

    def __init__(self, settings: SinkSettings, options: Options, shown: Sink) -> None:
        self._settings, self._shown, files = settings, shown, open_config(options)
        self._options, self.archive = options, open_archive(settings, options)
        self._files = files
        self.notifier: Notifier | None = None
        self._storing: BackgroundSink | None = None
        self._notifying: BackgroundSink | None = None
        self._writing: BackgroundSink | None = None
        if self.archive:
            from jianbao.sinks.archive.sink import LocalArchiveSink

            self._storing = BackgroundSink("the archive", LocalArchiveSink(self.archive))
            follow_saved_lists(self.archive, files)
        self._translating: ArchiveTranslator | None = None
        if self.archive and settings.translate != "off":
            from jianbao.runtime.translating import start_translating

            self._translating = start_translating(settings, self.archive, files.latest, self._show)
        if settings.writer and settings.writer_drafts:
            from jianbao.runtime.writing import open_writer

            writer = open_writer(settings, options, files.latest, self._publish)
            self._writing = BackgroundSink("the writer", writer, _WRITER_BATCH, may_skip=True)
            writer.on_done = self._writing.note_progress
        if settings.notifies:
            from jianbao.runtime.notifying import open_notifier

            self.notifier = open_notifier(settings, self.archive, options)
            self._notifying = BackgroundSink("the outbox", self.notifier)
        self._check_names(files.reloaded())

    def _check_names(self, lists: UserConfig) -> None:
        routes = self.notifier.routes if self.notifier else ()
        watch, is_silent = lists.watch, any(r.alerts for r in routes) and not lists.topics
        if not watch and (self._settings.writer_watched or is_silent):
            _log.warning("there is no watch list, so no name is watched; give --watch-list")
        elif routed := {name for route in routes for name in route.names}:
            for name in sorted(routed - set(map(name_key, watch.spellings))):
                if name not in lists.topics:
                    _log.warning("a route has %s, which begins no line of the watch list", name)

    def check_topics(self) -> None:
        """Names the topics' channels that the archive lacks, once it has the input's stories."""
        if self.archive:
            from jianbao.runtime.briefs import topic_doubts

            with suppress(Outage):
                for note in topic_doubts(self.archive, self._files.latest().topics):
                    _log.warning("%s", note)

    def _publish(self, written: Written) -> None:
        for sink in filter(None, (self._shown, self._storing)):
            sink.write(written)

    def _show(self, translation: Translation) -> None:
        if Translation in self._shown.kinds:
            self._shown.write(translation)

    @property
    def all(self) -> list[Sink]:
        return [*filter(None, [self._storing, self._notifying, self._writing, self._translating])]

    def once_stored(self, job: Callable[[], None]) -> None:
        """Does a job once the archive has all that was written so far."""
        if self._storing:
            self._storing.then(job)
        else:
            job()

    def take_posts(self, idle_seconds: float) -> Callable[[Sequence[Segment]], None]:
        """Starts a runner for posted segments. Its `post` returns once the archive has them."""
        from jianbao.runtime.checkpoint import Checkpoint
        from jianbao.runtime.local import LocalRunner

        assert self.archive
        sinks = [self._shown, *filter(None, [self._notifying, self._writing])]
        checkpoint = Checkpoint(self.archive, self._notifying)
        runner = LocalRunner(self._options, sinks, idle_seconds, checkpoint)
        threading.Thread(target=runner.tend_posts, name="posts", daemon=True).start()
        return runner.post

    def finish(self, is_hurried: bool = False) -> None:
        """Waits for the sinks, all at once, and for a bounded time."""
        seconds = _HURRIED_SECONDS if is_hurried else PATIENCE_SECONDS
        failures: list[Exception] = []
        stored = threading.Event()
        if self._storing:
            self._storing.set_status("finished")  # the runner may have failed before it said so

        def finish_notifying() -> None:
            try:
                if self._notifying and self.notifier:
                    if left := self._notifying.wait(seconds):
                        raise ServiceError(f"the outbox did not take {left:,} stories and alerts")
                    if any(route.stories for route in self.notifier.routes):
                        stored.wait()
                    self.notifier.finish(seconds)
            except Exception as error:
                failures.append(error)

        notifying = threading.Thread(target=finish_notifying, daemon=True)
        notifying.start()
        if self._writing and not is_hurried:
            slow = 2 * self._settings.writer_seconds + _HURRIED_SECONDS
            if left := self._writing.wait(seconds, slow) + self._writing.skipped:
                _log.warning("the writer did not finish: up to %d stories keep their extract", left)
        if self._storing and (left := self._storing.wait(seconds)):
            failures.append(
                ServiceError(
                    f"the archive did not take {left:,} stories and alerts; "
                    "run this again once it is back, and none will be stored twice"
                )
            )
        elif self._translating and not is_hurried:
            slow = 6 * self._settings.writer_seconds + _HURRIED_SECONDS
            if not self._translating.wait(seconds, slow):
                _log.warning("the translator did not finish: it goes on in the next run")
        stored.set()
        notifying.join()
        for failure in failures[:-1]:
            _log.error("%s", failure)
        if failures:
            raise failures[-1]
