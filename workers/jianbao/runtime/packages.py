"""Makes a story's package, and keeps a folder of packages up to date."""

import shutil
import tempfile
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass
from hashlib import file_digest
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec
from msgspec import Struct

from jianbao.base.errors import InputError
from jianbao.base.limits import LINE_CHARACTERS
from jianbao.base.messages import Story
from jianbao.base.times import Zone
from jianbao.sinks.archive.archive import Archive
from jianbao.sinks.formats.package import package_name, package_texts

if TYPE_CHECKING:
    from jianbao.sources.audio.recording import Recordings

_MANIFEST = ".jianbao.json"


@dataclass(frozen=True, kw_only=True)
class Packer:
    zone: Zone = None
    digits: bool = True
    line_length: int = LINE_CHARACTERS
    recordings: "Recordings | None" = None
    track: int | None = None

    def name(self, story: Story) -> str:
        return package_name(story, self.zone)

    def write(self, story: Story, media: Path | None, folder: Path) -> None:
        """Fills an empty folder. The clip is cut from `media`, or else from what was recorded."""
        for name, text in package_texts(story, self.zone, self.digits, self.line_length).items():
            (folder / name).write_text(text, "utf-8")
        if story.start is None or story.end is None or story.end <= max(story.start, 0):
            return
        start, end = max(story.start, 0), story.end
        if media:
            from jianbao.sources.audio.media import cut_clip

            cut_clip(media, start, end, self.track, folder)
        elif self.recordings and (
            sound := self.recordings.clip(story.channel, str(story.run), start, end)
        ):
            (folder / "clip.mp3").write_bytes(sound)


class _Manifest(Struct, tag_field="schema", tag="jianbao.package.v1"):
    """A package's story, and the SHA-256 of each file that was written."""

    story: str
    files: dict[str, str]


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return file_digest(file, "sha256").hexdigest()


class PackageFolder:
    """A new package takes the place of its story's earlier ones, and of those joined into it.

    No file that somebody has added or changed is ever deleted or overwritten.
    """

    def __init__(self, folder: Path, archive: Archive, packer: Packer) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self._folder, self._packer = folder.absolute(), packer
        self._earlier: dict[str | None, dict[Path, _Manifest]] = defaultdict(dict)
        for path in self._folder.glob(f"*/{_MANIFEST}"):
            with suppress(msgspec.DecodeError):
                manifest = msgspec.json.decode(path.read_bytes(), type=_Manifest)
                entry = archive.entry(manifest.story)
                self._earlier[entry.story.id if entry else None][path.parent] = manifest

    @property
    def orphans(self) -> list[Path]:
        """The packages of stories that the archive no longer has."""
        return sorted(self._earlier[None])

    def put(self, story: Story, media: Path | None) -> Path:
        earlier = self._earlier[story.id]
        own = {p: m for at, m in earlier.items() for p in at.iterdir() if p.name in m.files}
        if changed := next((p for p, m in own.items() if _digest(p) != m.files[p.name]), None):
            raise InputError(f"{changed} was changed by hand; move it, or give another --to")
        with tempfile.TemporaryDirectory(prefix=".", dir=self._folder) as temporary:
            self._packer.write(story, media, made := Path(temporary))
            files = {path.name: _digest(path) for path in sorted(made.iterdir())}
            for path in [*own, *(at / _MANIFEST for at in earlier)]:
                path.unlink()
            name = self._packer.name(story)
            for number in count(1):
                target = self._folder / (name if number == 1 else f"{name}_{number}")
                is_own = target in earlier and not any((target / n).exists() for n in files)
                if is_own or not target.exists():
                    break
            target.mkdir(exist_ok=True)
            (target / _MANIFEST).write_bytes(msgspec.json.encode(_Manifest(story.id, files)))
            for file in files:
                shutil.move(made / file, target / file)
        for at in earlier:
            if not any(at.iterdir()):
                at.rmdir()
        return target
