"""Keeps an archive's stories in English. It follows the archive, since corrections are there."""

import logging
import threading
import time
from collections import deque
from collections.abc import Callable
from contextlib import suppress

from jianbao.base.errors import Outage
from jianbao.base.messages import Story, Translation
from jianbao.base.meter import Meter, unmetered
from jianbao.base.retry import Retry
from jianbao.config import UserConfig
from jianbao.runtime.sink_settings import SinkSettings
from jianbao.runtime.writing import is_wanted, open_translator
from jianbao.sinks import Message, Sink
from jianbao.sinks.archive.archive import Archive
from jianbao.sinks.archive.entries import Entry
from jianbao.sinks.archive.translations import Translations, lines_tried, untranslated
from jianbao.sinks.writer.translator import Translator

_log = logging.getLogger(__name__)

_POLL_SECONDS, _LONGEST_PAUSE = 0.5, 10
_AT_ONCE, _MOST_GIVEN = 20, 100_000


class ArchiveTranslator(Sink):
    """Translates each story that comes or changes, and each transcript that a reader asks for.

    As a sink it learns of a run's stories, which change nothing if the archive has them already.
    """

    kinds = (Story,)

    def __init__(
        self,
        archive: Archive,
        translator: Translator,
        wants: Callable[[Story], bool],
        publish: Callable[[Translation], None],
    ) -> None:
        self._archive, self._kept = archive, Translations(archive.database)
        self._translator, self._wants, self._publish = translator, wants, publish
        self._given: deque[str] = deque(maxlen=_MOST_GIVEN)
        self._retry = Retry("the translator", longest=_LONGEST_PAUSE)
        self._failure: Exception | None = None
        # When it last got on, and when it last began a look that found nothing to do.
        self._progressed, self._was_idle = time.monotonic(), 0.0

    def write(self, message: Message) -> None:
        self._given.append(message.id)

    def flush(self) -> None:
        if self._failure:
            raise self._failure

    def start(self) -> None:
        """Notes where it begins, before this process has stored a story, and goes on by itself."""
        with suppress(Outage):
            self._kept.begin()
        threading.Thread(target=self._run, name="the translator", daemon=True).start()

    def _run(self) -> None:
        try:
            self._retry.call(self._kept.begin)
            while True:
                started = time.monotonic()
                if not self._retry.call(self.step):
                    self._was_idle = started
                    time.sleep(_POLL_SECONDS)
        except Exception as error:
            _log.exception("the translator has stopped")
            self._failure = error

    def wait(self, seconds: float, slow_seconds: float) -> bool:
        """Whether it finishes, before nothing has been done for this long."""
        started = time.monotonic()
        while self._was_idle < started:
            self.flush()
            patience = seconds if self._retry.outage else max(seconds, slow_seconds)
            if time.monotonic() > max(started, self._progressed) + patience:
                return False
            time.sleep(0.1)
        return True

    def step(self) -> bool:
        """Translates some stories, and says whether there were any to look at."""
        entries, reached = self._kept.changed(_AT_ONCE)
        for entry in entries:
            self._translate(entry)
        if reached is not None:
            self._kept.reach(reached)
        elif self._given:
            # One that is not stored yet will come as a change.
            if given := self._archive.entry(self._given[0]):
                self._translate(given)
            self._given.popleft()
        else:
            return False
        self._progressed = time.monotonic()
        return True

    def _translate(self, entry: Entry) -> None:
        story, translator = entry.story, self._translator
        is_news = story.kind in ("story", "repeat")
        if lines_tried(entry) is None and not (is_news and self._wants(story)):
            return
        for texts in untranslated(entry):
            what = f"story {story.id}" if "headline" in texts else f"a sentence of story {story.id}"
            english = translator.translate(texts, what) or {}
            found = {text: english.get(key, "") for key, text in texts.items()}
            found |= translator.names("\n".join(entry.watched))
            stored = self._kept.store(entry.key, found, translator.model)
            if "headline" in english and stored and (translation := stored.translation()):
                self._publish(translation)
            self._progressed = time.monotonic()
            self._retry.succeed()


def start_translating(
    settings: SinkSettings,
    archive: Archive,
    lists: Callable[[], UserConfig],
    publish: Callable[[Translation], None] = lambda translation: None,
    meter: Meter = unmetered,
) -> ArchiveTranslator:
    translator = open_translator(settings, lists, meter)
    following = ArchiveTranslator(
        archive, translator, lambda story: is_wanted(story, settings, lists()), publish
    )
    following.start()
    return following
