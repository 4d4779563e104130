"""Opens an address, which turns out to be a stream, a recording or a list."""

import re

from jianbao.base.errors import InputError, Outage
from jianbao.sources.audio import playlists
from jianbao.sources.audio.decoding import Download, Track
from jianbao.sources.audio.fetching import Body, Fetcher, hls_playlist
from jianbao.sources.audio.playlists import Address, Stream
from jianbao.sources.audio.settings import AudioSettings, check_address, shown_address

Opened = Track | list[Stream]

_PROLOGUE = rb"(?:\xef\xbb\xbf)?(?>\s+|<\?.*?\?>|<!--.*?-->)*+"
_DASH = re.compile(_PROLOGUE + rb"<(?:\w+:)?MPD\b", re.S)
_PAGE = re.compile(_PROLOGUE + rb"<(?:!doctype html|html)\b", re.S | re.I)


def open_address(address: Address, home: str, settings: AudioSettings) -> Opened:
    """`home` is the address that the user gave. A failure that may pass is an Outage."""
    check_address(url := address.url)
    if url.lower().startswith(("http:", "https:")):
        fetcher = Fetcher(
            [(home, settings.headers), (url, address.headers)], settings.stall_seconds
        )
        try:
            return _open_http(url, fetcher, settings)
        except (Outage, InputError):
            fetcher.close()
            raise
    return Track(url, settings.track, settings.stall_seconds, (*settings.headers, *address.headers))


def _open_http(url: str, fetcher: Fetcher, settings: AudioSettings) -> Opened:
    name = shown_address(url)
    try:
        body = Body(fetcher, url)
        head = body.head()
        text = body.text() if playlists.is_list(body.url.partition("?")[0], head) else None
    except Outage as outage:
        raise Outage(f"{name}: {outage}") from None
    # PyAV's wheels are built without FFmpeg's reader of DASH.
    if _DASH.match(head):
        raise InputError(
            f"{name}: DASH cannot be played; use the station's HLS address, "
            "or relay it with ffmpeg as docs/audio.md says"
        )
    # This may pass: some servers show a page while their stream is down.
    if _PAGE.match(head):
        raise Outage(f"{name}: it is a web page; give the address of the sound that it plays")
    if text is None:
        # An MP4's index may be at its end, and is worth a second download.
        body.can_seek = bool(body.length) and (body.has_ranges or head[4:8] == b"ftyp")
        is_live = body.is_endless or (False if body.length else None)
        download = Download(fetcher, body, None, is_live)
    elif playlists.is_hls(text):
        try:
            download = Download(fetcher, hls_playlist(text, body.url, url), "hls", None)
        except ValueError:
            raise Outage(f"{name}: its playlist has an address that cannot be read") from None
    else:
        fetcher.close()
        return playlists.parse_list(text, body.url, name)
    return Track(url, settings.track, settings.stall_seconds, download=download)
