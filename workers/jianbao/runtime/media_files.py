"""Finds the file that a story was broadcast in, among those that the user has named."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import pairwise
from pathlib import Path

from jianbao.base.errors import InputError
from jianbao.base.messages import Story
from jianbao.sinks.archive.archive import Archive
from jianbao.sinks.archive.search import Filter
from jianbao.sources.audio.settings import is_audio, require_extra, run_of

# A channel with more stories than this is no single recording.
MOST_STORIES = 2_000
# Cues may overlap a little.
_OVERLAP_SECONDS = 5


@lru_cache(1_000)
def _run_as_of(path: Path, changed: int) -> str:
    return run_of(str(path))


def _run_of(path: Path) -> str:
    return _run_as_of(path, path.stat().st_mtime_ns)


def is_one_recording(stories: Iterable[Story]) -> bool:
    """Whether the stories could all be of one input: one channel and run, with no time twice."""
    inputs, spans = set(), []
    for story in stories:
        inputs.add((story.channel, story.run))
        spans.append((story.start or 0, story.end or 0))
    is_apart = all(a[1] - _OVERLAP_SECONDS <= b[0] and a != b for a, b in pairwise(sorted(spans)))
    return len(inputs) == 1 and len(spans) <= MOST_STORIES and is_apart


class MediaFiles:
    """Files, and folders of them. A story's own words only choose among these, and open no path."""

    def __init__(self, paths: Sequence[Path] = ()) -> None:
        self._paths = paths
        for path in paths:
            require_extra()
            if not (path.is_file() or path.is_dir()):
                raise InputError(f"{path}: there is no such file or folder; check --media")

    def __bool__(self) -> bool:
        return bool(self._paths)

    def _named(self, story: Story) -> list[Path]:
        """The files, and those in the folders that are named like the recording or the channel."""
        recording = (story.meta or {}).get("recording")
        found = [path for path in self._paths if path.is_file()]
        for folder in filter(Path.is_dir, self._paths):
            named = (p for p in folder.iterdir() if p.name == recording or p.stem == story.channel)
            found += sorted(path for path in named if path.is_file() and is_audio(str(path)))
        return found

    def file_of(self, story: Story, archive: Archive) -> Path | None:
        """The very file that a story was heard in. For a transcript, the one named like it."""
        if str(story.run).startswith("audio-"):
            return next((path for path in self._named(story) if _run_of(path) == story.run), None)
        if not (named := [path for path in self._named(story) if path.stem == story.channel]):
            return None
        own = archive.search(Filter(channels=[story.channel]), MOST_STORIES + 1)
        if is_one_recording(entry.story for entry, _ in own):
            return max(named, key=lambda path: path.stat().st_size)  # a video, and not its sound
        return None
