"""Reads M3U and PLS lists: a station's addresses, or the channels of an IPTV service."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple
from urllib.parse import parse_qsl, urljoin

from jianbao.base import limits
from jianbao.base.errors import InputError
from jianbao.base.escapes import printable
from jianbao.sources.audio.settings import Headers, channel_of_address, is_address

LONGEST_LIST, MOST_CHANNELS = 16 * 2**20, 200
_OPENING = re.compile(rb"(?:\xef\xbb\xbf)?\s*(?:#EXT|\[playlist\]|[a-z]{3,5}://)", re.I)
_BINARY = re.compile(rb"[\0-\x08\x0e-\x1f]")
_HLS = re.compile("^#EXT-X-(?:TARGETDURATION|STREAM-INF|MEDIA-SEQUENCE)", re.M)
_REMOTE_PART = re.compile(r"^[ \t]*https?://", re.M | re.I)
_TITLE = re.compile(r'#EXTINF:(?:[^",]|"[^"]*")*+,\s*(?:\(#\d[^)]*\))?(.*)')
# As a line of VLC's, or as an attribute of #EXTINF.
_VLC_OPTION = re.compile(r'(?:^#EXTVLCOPT:|\s)http-([a-z-]+)=(?:"([^"]*)"|(.*))')
_VLC_HEADERS = {"referrer": "referer", "user-agent": "user-agent", "origin": "origin"}
_VLC_HEADERS |= {"referer": "referer", "cookie": "cookie"}


class Address(NamedTuple):
    """`headers` are those that a list or the channels file gives it."""

    url: str
    headers: Headers = ()


class Stream(NamedTuple):
    """A channel, and its addresses in the order to try them. A station's list names no channel."""

    channel: str
    addresses: tuple[Address, ...]
    track: int | None = None


def is_list(name: str, head: bytes) -> bool:
    """Whether what has this name, and begins with these bytes, is a list or HLS."""
    is_named = re.search(r"\.(?:m3u8?|pls)$", name, re.I) and not _BINARY.search(head)
    return bool(is_named or _OPENING.match(head))


def is_hls(text: str) -> bool:
    return bool(_HLS.search(text))


def text_of(content: bytes, name: str) -> str:
    if len(content) > LONGEST_LIST:
        raise InputError(f"{name}: a list may have {LONGEST_LIST >> 20} MB; shorten it")
    try:
        return content.decode("utf-8-sig")
    except UnicodeDecodeError:
        return content.decode("gb18030", errors="replace")


def read_list(path: Path) -> list[Stream] | None:
    """The streams of a file, or None if it is no list. A failure to read it is left to FFmpeg."""
    try:
        if not path.is_file():
            return None
        with path.open("rb") as file:
            if not is_list(path.name, head := file.read(512)):
                return None
            text = text_of(head + file.read(LONGEST_LIST), str(path))
    except OSError:
        return None
    if not is_hls(text):
        return parse_list(text, str(path), str(path))
    if _REMOTE_PART.search(text):
        raise InputError(
            f"{path}: its sound is on the network; give the address that this playlist came from"
        )
    return None


def parse_list(text: str, place: str, name: str) -> list[Stream]:
    """Entries with one title are one stream. `place` is where the list is, and `name` is shown."""
    lines = [line.strip() for line in text.splitlines()]
    is_pls = "[playlist]" in map(str.lower, lines)
    entries = list(_pls_entries(lines) if is_pls else _m3u_entries(lines))
    if not entries:
        raise InputError(f"{name}: the list has no address in it")
    titled: dict[str, list[Address]] = {}
    has_titles = len({title for title, _ in entries if title}) > 1
    for title, address in entries:
        address = address._replace(url=_resolved(address.url, place))
        title = (title or channel_of_address(address.url)) if has_titles else ""
        titled.setdefault(title, []).append(address)
    only = next((title for title, _ in entries if title), "")
    return [Stream(title or only, tuple(addresses)) for title, addresses in titled.items()]


def chosen(streams: Sequence[Stream], channel: str | None, name: str) -> Sequence[Stream]:
    """Of many channels, the one that was asked for, or else all."""
    if channel and len(streams) > 1:
        if found := [stream for stream in streams if stream.channel == channel]:
            return found
        some = ", ".join(stream.channel for stream in streams[:10])
        raise InputError(f"{name}: the list has no channel {channel!r}; it begins with {some}")
    if len(streams) > MOST_CHANNELS:
        raise InputError(
            f"{name}: the list has {len(streams):,} channels, and the limit is {MOST_CHANNELS}; "
            "shorten it, or pick one with --channel"
        )
    return streams


def _resolved(entry: str, place: str) -> str:
    """A list from the network cannot name a file: whatever it has is an address."""
    if is_address(entry):
        return entry
    if not is_address(place):
        return str(Path(place).parent / entry)
    try:
        return urljoin(place, entry if entry.startswith("/") else f"./{entry}")
    except ValueError:
        return f"invalid://{entry}"


def _pls_entries(lines: Sequence[str]) -> Iterator[tuple[str, Address]]:
    for line in lines:
        if found := re.match(r"File\d+\s*=\s*(.+)", line, re.I):
            yield "", Address(found[1])


def _m3u_entries(lines: Sequence[str]) -> Iterator[tuple[str, Address]]:
    title, headers = "", dict[str, str]()
    for line in filter(None, lines):
        if not line.startswith("#"):
            # Kodi's lists put headers after a bar, and Chinese ones a note after a dollar sign.
            url, _, more = re.sub(r"\$[^/?&=|]*[^\0-\x7f][^/?&=|]*$", "", line).partition("|")
            headers |= {name.lower(): value for name, value in parse_qsl(more)}
            yield title, Address(url, tuple(headers.items()))
            title, headers = "", {}
        elif line.startswith(("#EXTINF", "#EXTVLCOPT")):
            if found := _TITLE.match(line):
                title = printable(found[1]).strip()[: limits.LABEL_CHARACTERS]
            for option, quoted, bare in _VLC_OPTION.findall(line):
                if option in _VLC_HEADERS:
                    headers[_VLC_HEADERS[option]] = quoted or bare
