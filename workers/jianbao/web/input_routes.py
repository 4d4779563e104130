"""The routes by which segments and lists reach the pipeline."""

import asyncio
import re
from typing import Annotated, Any, Literal, TypeAlias

import msgspec
from litestar import Request, Router, get, post, put
from litestar.params import FromPath, PathParameter
from msgspec import Meta, Raw, Struct

from jianbao.base.errors import InputError
from jianbao.base.messages import Segment, decode_segment
from jianbao.config.topics import parse_topics
from jianbao.config.watch_list import parse_watch_list
from jianbao.config.word_list import parse_word_list
from jianbao.runtime.briefs import current_lists, unknown_channels
from jianbao.sinks.archive.lists import Edited, SavedList, edited_list
from jianbao.web.access import JSON, sent_as
from jianbao.web.backend import Backend
from jianbao.web.errors import LineError
from jianbao.web.parameters import TheBackend

ListName: TypeAlias = Literal["watch", "words", "topics"]
_PARSERS = {"watch": parse_watch_list, "words": parse_word_list, "topics": parse_topics}

MOST_SEGMENTS, SEGMENTS_BYTES, LIST_CHARACTERS = 1_000, 4_000_000, 500_000


class Accepted(Struct):
    accepted: int


class ListText(Struct, forbid_unknown_fields=True):
    """A list's new text, and the `version` that it was made from. Null withdraws the edits."""

    version: Annotated[int, Meta(ge=0, le=2**30)]
    text: Annotated[str, Meta(max_length=LIST_CHARACTERS)] | None


class ListState(Struct):
    """A list. Where this server has its file, an edit replaces that. Otherwise it adds to it.

    The archive has no story on the `unknown_channels` of its topics, which may be misspelled.
    """

    version: int
    text: str
    is_edited: bool
    replaces_file: bool
    unknown_channels: list[str] = []


class ListVersion(Struct):
    """`saved` is in Unix seconds. A version that withdrew the edits has no `lines`."""

    version: int
    saved: float | None
    lines: int | None


def _pieces(body: bytes) -> list[bytes]:
    try:
        if body.lstrip().startswith(b"["):
            return [bytes(raw) for raw in msgspec.json.decode(body, type=list[Raw])]
        return [bytes(msgspec.json.decode(body, type=Raw))]
    except (msgspec.DecodeError, RecursionError):
        return [line for line in body.splitlines() if line.strip()]


def _segments(body: bytes) -> list[Segment]:
    pieces, checked = _pieces(body.removeprefix(b"\xef\xbb\xbf")), []
    if len(pieces) > MOST_SEGMENTS:
        raise InputError(
            f"that is past {MOST_SEGMENTS:,} segments; send fewer at once", "too_large"
        )
    for number, piece in enumerate(pieces, 1):
        try:
            checked.append(decode_segment(piece))
        except InputError as error:
            raise InputError(f"segment {number}: {error}", error.reason) from None
    return checked


class _SegmentsRequest(Request[Any, Any, Any]):
    """Reads JSON Lines as well, and names the segment that is bad."""

    async def json(self) -> list[Segment]:
        return await asyncio.to_thread(_segments, await self.body())


@post(
    "/segments",
    status_code=200,
    guards=[sent_as(JSON, "application/x-ndjson", "application/jsonl")],
    request_class=_SegmentsRequest,
    request_max_body_size=SEGMENTS_BYTES,
    sync_to_thread=True,
)
def segments(backend: TheBackend, data: list[Segment] | Segment) -> Accepted:
    """Takes a segment, an array of them, or JSON Lines, and answers once they are safe.

    If one is bad, none is taken. After a 503, send them again: those with a `seq` count once.
    """
    if backend.post is None:
        raise InputError(
            "nothing here keeps segments safe; serve with --archive, or on Kafka", "absent"
        )
    assert isinstance(data, list)
    backend.post(data)
    return Accepted(len(data))


def _state(backend: Backend, name: ListName, saved: Edited | SavedList) -> ListState:
    file, is_edited = backend.files.text_of(name), bool(saved.text) or saved.replaces_file
    if saved.replaces_file or file is None:
        return ListState(saved.version, saved.text, is_edited, saved.replaces_file)
    text = "\n".join(filter(None, [file.rstrip("\n"), saved.text]))
    return ListState(saved.version, text, is_edited, True)


def _latest(backend: Backend, name: ListName) -> ListState:
    saved = (each for each in backend.archive.lists.latest() if each.name == name)
    return _state(backend, name, next(saved, edited_list(name)))


def _checked(backend: Backend, name: ListName, state: ListState) -> ListState:
    if name == "topics":
        topics = current_lists(backend.archive, backend.files).topics
        named = [channel for topic in topics for channel in topic.channels]
        state.unknown_channels = [*unknown_channels(backend.archive, named)]
    return state


@get("/lists/{name:str}", sync_to_thread=True)
def read_list(backend: TheBackend, name: FromPath[ListName]) -> ListState:
    """Gives the watch list, the word list or the topics."""
    return _checked(backend, name, _latest(backend, name))


@put(
    "/lists/{name:str}",
    guards=[sent_as(JSON)],
    request_max_body_size=8 * LIST_CHARACTERS,
    sync_to_thread=True,
)
def save_list(backend: TheBackend, name: FromPath[ListName], data: ListText) -> ListState:
    """Saves a list, and sends it to every worker. It answers 409 if another was saved first."""
    return _checked(backend, name, _save(backend, name, data))


def add_to_list(backend: Backend, name: ListName, lines: str) -> ListState:
    """Saves a list with more lines at its end, unless it has them."""
    backend.files.reloaded()
    latest = _latest(backend, name)
    if f"\n{lines.strip()}\n" in f"\n{latest.text}\n":
        return latest
    gap = "\n\n" if name == "topics" else "\n"
    text = gap.join(filter(None, [latest.text.rstrip("\n"), lines.strip()])) + "\n"
    if len(text) > LIST_CHARACTERS:
        raise InputError(f"the list is past {LIST_CHARACTERS:,} characters", "too_large")
    return _save(backend, name, ListText(latest.version, text))


def _save(backend: Backend, name: ListName, data: ListText) -> ListState:
    if backend.publish is None:
        raise InputError(
            "nothing here keeps the workers' lists; serve with --archive", "no_archive"
        )
    text = (data.text or "").replace("\r\n", "\n").replace("\0", "")
    try:
        _PARSERS[name](text, "topics" if name == "topics" else "line")
    except InputError as error:
        place = re.match(r"(?:line:|topics: [^;]*\(at line )(\d+)", str(error))
        raise (LineError(error, int(place[1])) if place else error) from None
    replaces = data.text is not None and _latest(backend, name).replaces_file
    edited = edited_list(name, data.version + 1, text, replaces)
    backend.files.edit(saved := backend.archive.lists.save(edited, backend.publish))
    return _state(backend, name, saved)


@get("/lists/{name:str}/versions", sync_to_thread=True)
def list_versions(backend: TheBackend, name: FromPath[ListName]) -> list[ListVersion]:
    """Lists every version that was saved, the newest first."""
    return [
        ListVersion(
            each.version,
            each.saved,
            len(each.text.splitlines()) if each.text or each.replaces_file else None,
        )
        for each in backend.archive.lists.history(name)
    ]


@get("/lists/{name:str}/versions/{version:int}", sync_to_thread=True)
def list_version(
    backend: TheBackend, name: FromPath[ListName], version: Annotated[int, PathParameter(ge=1)]
) -> ListState:
    """Gives a list as it was. To restore it, save its text."""
    for each in backend.archive.lists.history(name):
        if each.version == version:
            return _state(backend, name, each)
    raise InputError(f"the list has no version {version}", "absent")


router = Router("/", route_handlers=[segments, read_list, save_list, list_versions, list_version])
