"""The routes that give files: tables and clips. Each is named for what it holds."""

import re
import tempfile
from collections.abc import Iterator
from typing import IO, Annotated, Literal, TypeAlias
from urllib.parse import quote

from litestar import Response, Router, get
from litestar.params import FromQuery, QueryParameter
from litestar.response import Stream

from jianbao.base import limits
from jianbao.base.errors import InputError
from jianbao.base.times import Zone, clock, local_time
from jianbao.sinks.archive.exports import EXPORTS, Export
from jianbao.sinks.archive.search import Filter
from jianbao.text.review import Language
from jianbao.web.access import JSON
from jianbao.web.parameters import TheBackend, TheFilter, TheZone

Seconds: TypeAlias = Annotated[float, QueryParameter(ge=0, le=limits.SECONDS)]

_OFFICE = "application/vnd.openxmlformats-officedocument"
MEDIA_TYPES = {
    "json": JSON,
    "markdown": "text/markdown",
    "html": "text/html",
    "csv": "text/csv",
    "docx": f"{_OFFICE}.wordprocessingml.document",
    "xlsx": f"{_OFFICE}.spreadsheetml.sheet",
}
_NAME_CHARACTERS, _CHUNK_BYTES = 70, 1 << 18


def saved_as(parts: list[str], suffix: str) -> dict[str, str]:
    words = (re.sub(r"[^\w%+.-]+", "_", part).strip("_") for part in parts)
    name = f"{'-'.join(filter(None, words))[:_NAME_CHARACTERS]}.{suffix}"
    plain = re.sub(r"[^\w.-]", "_", name, flags=re.ASCII)
    value = f"attachment; filename=\"{plain}\"; filename*=UTF-8''{quote(name)}"
    return {"Content-Disposition": value}


def _named(wanted: Filter, days: list[str]) -> list[str]:
    review = wanted.review and f"review {wanted.review}"
    event = "" if wanted.event is None else f"event {wanted.event}"
    topic = wanted.topic.name if wanted.topic else ""
    narrowed = [topic, *wanted.names, wanted.search, wanted.speaker, review, event, wanted.story]
    return ["jianbao", "_".join(dict.fromkeys(days)), *wanted.channels, *narrowed]


def _days(wanted: Filter, zone: Zone) -> list[str]:
    first, last = (
        "" if seconds is None else local_time(seconds - back, zone).date().isoformat()
        for seconds, back in ((wanted.since, 0), (wanted.until, 0.001))
    )
    if first and last:
        return [first, last]
    return [f"from_{first}"] if first else [f"to_{last}"] if last else []


def saved_for(wanted: Filter, zone: Zone, format: str) -> dict[str, str]:
    """The header that names a file for its dates and its filters."""
    return saved_as(_named(wanted, _days(wanted, zone)), format.replace("markdown", "md"))


def chunks_of(file: IO[bytes]) -> Iterator[bytes]:
    with file:
        file.seek(0)
        while chunk := file.read(_CHUNK_BYTES):
            yield chunk


@get("/export", media_type=MEDIA_TYPES["csv"], sync_to_thread=True)
def export(
    backend: TheBackend,
    wanted: TheFilter,
    time_zone: TheZone,
    format: FromQuery[Literal["csv", "xlsx"]] = "csv",
    language: FromQuery[Language] = "zh",
) -> Stream:
    """Gives every story of a search as a table."""
    results, file = backend.archive.search(wanted), tempfile.TemporaryFile()  # noqa: SIM115
    EXPORTS[format](results, Export(wanted, time_zone, backend.digits, language), file)
    saved = saved_for(wanted, time_zone, format)
    # A stream takes its route's media type, whatever its own.
    kind = {} if format == "csv" else {"content-type": MEDIA_TYPES[format]}
    return Stream(chunks_of(file), headers=saved | kind)


@get("/audio", media_type="audio/mpeg", sync_to_thread=True)
def audio(
    backend: TheBackend,
    channel: FromQuery[str],
    run: FromQuery[str],
    start: Seconds,
    end: Seconds,
    story: FromQuery[str] = "",
) -> Response[bytes]:
    """Gives up to 30 minutes of what was recorded: the span of a story, a sentence or an alert.

    What was not recorded is cut from the media file of the `story` with this id.
    """
    clip = backend.recordings.clip(channel, run, start, end) if backend.recordings else None
    entry = backend.archive.entry(story) if story and backend.media and not clip else None
    if entry and (file := backend.media.file_of(entry.story, backend.archive)):
        from jianbao.runtime.media_sound import sound_of

        clip = sound_of(file, start, end, backend.track)
    if not clip:
        raise InputError("that was not recorded, or is no longer kept", "absent")
    parts = [clock(start).replace(":", "."), clock(end).replace(":", "."), run]
    return Response(clip, media_type="audio/mpeg", headers=saved_as([channel[:24], *parts], "mp3"))


router = Router("/", route_handlers=[export, audio])
