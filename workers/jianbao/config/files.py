"""Keeps a UserConfig up to date with its files. Only runners call this: a step gets the result."""

import codecs
import logging
import stat
import threading
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, Generic, TypeVar
from weakref import WeakValueDictionary

from msgspec.structs import replace

from jianbao.base.errors import InputError
from jianbao.base.messages import EditedList, EditedTopics
from jianbao.base.options import Options
from jianbao.config import UserConfig
from jianbao.config.channels import parse_channels
from jianbao.config.rows import rows
from jianbao.config.topics import parse_topics
from jianbao.config.watch_list import parse_watch_list
from jianbao.config.word_list import parse_word_list
from jianbao.text.encoding import read_with_encoding

T = TypeVar("T")

# Many editors empty a file before they write it.
_SAVING_SECONDS = 2

_log = logging.getLogger(__name__)


class _File(Generic[T]):
    """A parsed file, with the page's edit. `value` is from the last version that could be read."""

    def __init__(
        self, path: Path | str | None, parse: Callable[[str, str, str], T], encoding: str | None
    ) -> None:
        self._encoding = encoding
        self._path, self._parse = None if path is None else Path(path), parse
        self._stamp: tuple[int, ...] | None = None
        self._error: InputError | None = None
        self._text = ""
        # Any thread may set this. It is applied at the next reload.
        self.edit: EditedList | EditedTopics | None = None
        self._applied: EditedList | EditedTopics | None = None
        self.value = parse("", "", "")

    def _stamp_now(self, path: Path) -> tuple[int, ...] | None:
        try:
            status = path.stat()
        except OSError:
            return ()
        if not stat.S_ISREG(status.st_mode):
            return (status.st_mode,)  # a pipe can be read only once
        is_being_saved = not status.st_size and abs(time.time() - status.st_mtime) < _SAVING_SECONDS
        if is_being_saved and self._stamp is not None:
            return self._stamp
        return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns

    @property
    def text(self) -> str | None:
        """What the file holds, if there is one."""
        return self._text if self._path else None

    def has_changed(self) -> bool:
        is_saved = self._path is not None and self._stamp_now(self._path) != self._stamp
        return is_saved or self.edit != self._applied

    def _read(self) -> bool:
        if not self.has_changed():
            return False
        self._applied = edit = self.edit
        try:
            if self._path and (stamp := self._stamp_now(self._path)) != self._stamp:
                self._stamp = stamp
                self._text, encoding = read_with_encoding(self._path, self._encoding)
                self._announce(encoding)
            text = "" if edit and edit.replaces_file else self._text
            self.value = self._parse(text, str(self._path), edit.text if edit else "")
            self._error = None
        except InputError as error:
            self._error = error
        return True

    def _announce(self, encoding: str) -> None:
        """A few characters may fit two encodings, and only a person can see which is right."""
        if not (self._text.isascii() or codecs.lookup(encoding).name.startswith("utf-8")):
            entries = (fields[0] for _, fields in rows(self._text, str(self._path)))
            _log.warning(
                "%s is read as %s, and begins with %r; if that is wrong, give --encoding",
                self._path, encoding, next(entries, "")[:40],
            )  # fmt: skip

    def require(self) -> None:
        self._read()
        if self._error:
            raise self._error

    def reload(self) -> None:
        if not self._read():
            return
        if self._error:
            _log.warning("%s. The last good version stays in use", self._error)
        elif self._applied and self._applied.replaces_file and self._path:
            _log.warning("the list that was saved on the page is in use, not %s", self._path)
        elif self._applied:
            _log.info("loaded version %d of the page's list", self._applied.version)
        else:
            _log.info("reloaded %s", self._path)


class ConfigFiles:
    def __init__(self, options: Options) -> None:
        self._words = _File(options.word_list, parse_word_list, options.encoding)
        self._watch = _File(options.watch_list, parse_watch_list, options.encoding)
        self._channels = _File(
            options.channels, lambda text, source, _: parse_channels(text, source), options.encoding
        )
        self._topics = _File(options.topics, parse_topics, options.encoding)
        self._files = (self._words, self._watch, self._channels, self._topics)
        self._editable: dict[str, _File[Any]] = {
            "watch": self._watch,
            "words": self._words,
            "topics": self._topics,
        }
        self._reloading = threading.Lock()

    def require(self) -> None:
        for file in self._files:
            file.require()

    def edit(self, edited: EditedList | EditedTopics) -> None:
        """Takes a list that was saved on the page."""
        if isinstance(edited, EditedList) and edited.topics:
            self._topics.edit, edited = edited.topics, replace(edited, topics=None)
            if not edited.version:  # it only brought the topics
                return
        self._editable[edited.name].edit = edited

    def versions(self) -> dict[str, int]:
        """The version of each list that it has taken from the page."""
        return {name: file.edit.version for name, file in self._editable.items() if file.edit}

    def text_of(self, name: str) -> str | None:
        """The text of the `watch`, `words` or `topics` file, if one was named."""
        return self._editable[name].text

    def have_changed(self) -> bool:
        return any(file.has_changed() for file in self._files)

    def latest(self) -> UserConfig:
        """The configuration as last read."""
        return UserConfig(
            self._words.value, self._watch.value, self._channels.value, self._topics.value
        )

    def reloaded(self) -> UserConfig:
        """The configuration now. A bad or missing file is logged, once, and changes nothing."""
        with self._reloading:
            for file in self._files:
                file.reload()
        return self.latest()


_OPEN: WeakValueDictionary[tuple[Path | str | None, ...], ConfigFiles] = WeakValueDictionary()


def open_config(options: Options) -> ConfigFiles:
    """Reads the files, once for all the stages of a process. A bad one is an InputError."""
    key = (
        options.word_list,
        options.watch_list,
        options.channels,
        options.topics,
        options.encoding,
    )
    files = _OPEN.setdefault(key, ConfigFiles(options))
    files.require()
    return files
