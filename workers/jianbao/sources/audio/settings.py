"""The settings of audio input, and what counts as audio. This needs no extra."""

# ruff: noqa: RUF009 (setting returns a dataclasses.field)

import os
import re
import secrets
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from hashlib import blake2b, file_digest
from importlib.util import find_spec
from pathlib import Path, PurePosixPath
from typing import Literal

from jianbao.base.errors import InputError
from jianbao.base.settings import check_settings, setting, with_variables

_SUFFIX = re.compile(
    "3gp|aac|e?ac3|aiff?|amr|ape|asf|au|avi|caf|dts|flac|flv|m2ts|m4[abv]|mk[av]|mov|mp[234]"
    "|mpe?g|m?ts|mxf|og[agv]|opus|rm|rmvb|spx|vob|w64|wav|webm|wm[av]"
)
_MAGIC = re.compile(
    rb"ID3[\2-\4]|RIFF....(WAVE|AVI )|OggS\0|fLaC[\0\x80]|\0...ftyp|\x1aE\xdf\xa3", re.S
)
_LIST_SUFFIX = re.compile("m3u8?|pls")
_LIST_MAGIC = re.compile(rb"(?:\xef\xbb\xbf)?(?:#EXTM3U|\[playlist\])", re.I)
_ADDRESS = re.compile(r"[a-z][a-z0-9]+://", re.I)
_SCHEMES = ("http", "https", "rtsp", "rtsps", "rtmp", "rtmps", "udp", "rtp", "tcp", "mmsh")
_HEADER = re.compile(r"([\w-]+):([^\0-\x1f]*)", re.A)

# Each name, in lower case, and its value.
Headers = tuple[tuple[str, str], ...]


@dataclass(frozen=True, kw_only=True, repr=False)
class AudioSettings:
    recognizer: str = setting(
        "large-v3-turbo",
        "For audio: a Whisper model's name, sensevoice or paraformer, a model's folder, "
        "or a server's URL that ends in /v1.",
    )
    recognizer_model: str = setting("whisper-1", "The model to ask that server for.")
    recognizer_key: str | None = setting(None, "That server's API key. Prefer the variable.")
    recognizer_threads: int = setting(0, "Threads for a local model. 0 is one a core.", 0, 256)
    hints: bool = setting(False, "Tell Whisper, or a server, the lists' first names.")
    script: Literal["simplified", "traditional"] = setting(
        "simplified", "The characters that speech is written in."
    )
    track: int | None = setting(None, "The sound track, from 1.  [default: the Chinese one]", 1)
    header: list[str] | None = setting(None, "'Name: value', sent to streams. May be repeated.")
    record: Path | None = setting(None, "Keep the audio in this folder, for the page to play.")
    record_days: float = setting(7, "How long it is kept.", 0.001)
    backlog: Path | None = setting(
        None, "Where live audio waits for the recognizer. The default is in your state folder."
    )
    backlog_minutes: float = setting(60, "The speech that may wait for each stream.", 0.01)
    stall_seconds: float = setting(20, "A stream that sends nothing for so long is reopened.", 0.5)

    def __post_init__(self) -> None:
        check_settings(self)
        _ = self.headers

    @property
    def headers(self) -> Headers:
        lines = self.header or []
        # JIANBAO_HEADER comes cut at its spaces.
        if lines[1:] and lines[0].endswith(":") and not any(" " in line for line in lines):
            lines = re.split(r" (?=[\w-]+: )", " ".join(lines))
        return parse_headers(lines)


def parse_headers(lines: Iterable[str]) -> Headers:
    """${NAME} in a value is a variable's."""
    found = [_HEADER.fullmatch(with_variables(line, "a header")) for line in lines]
    if None in found:
        raise InputError("a header is not one line of the form 'Name: value'; write it so")
    return tuple((each[1].lower(), each[2].strip()) for each in found if each)


def authorities() -> str:
    """The file of the certificate authorities that are trusted."""
    import certifi

    return os.environ.get("SSL_CERT_FILE") or certifi.where()


def is_address(name: str) -> bool:
    return bool(_ADDRESS.match(name))


def check_address(address: str) -> None:
    if not is_address(address) or address.partition(":")[0].lower() not in _SCHEMES:
        raise InputError(
            f"{shown_address(address)[:80]} cannot be played; "
            f"use an address that begins with {', '.join(_SCHEMES)}"
        )


def is_audio(name: str) -> bool:
    return is_address(name) or _is_like(Path(name), _SUFFIX, _MAGIC) or is_playlist(name)


def is_playlist(name: str) -> bool:
    return _is_like(Path(name), _LIST_SUFFIX, _LIST_MAGIC)


def _is_like(path: Path, suffix: re.Pattern[str], magic: re.Pattern[bytes]) -> bool:
    if suffix.fullmatch(path.suffix[1:].lower()):
        return True
    with suppress(OSError):
        if path.is_file():
            with path.open("rb") as file:
                return bool(magic.match(file.read(16)))
    return False


def shown_address(address: str) -> str:
    """The scheme and the host. A password may be anywhere else."""
    host = re.split("[/?#]", address.partition("://")[2].rpartition("@")[2])[0]
    return f"{address.partition('://')[0]}://{host}"


def channel_of_address(address: str) -> str:
    """Its file's name, unless that could hold a key, or else its host."""
    path = re.split("[?#]", address.partition("://")[2].rpartition("@")[2])[0].partition("/")[2]
    stem = PurePosixPath(path).stem
    is_plain = re.fullmatch(r"[\w-]{1,20}", stem) and not address.lower().startswith("rtmp")
    return stem if is_plain else shown_address(address).partition("://")[2] or "stream"


def run_of(name: str) -> str:
    """The same for the same file, so that an archive stores its stories once."""
    path = Path(name)
    if is_address(name) or not path.is_file():
        return f"audio-{secrets.token_hex(8)}"
    with path.open("rb") as file:
        return f"audio-{file_digest(file, lambda: blake2b(digest_size=8)).hexdigest()}"


def require_extra() -> None:
    if not all(map(find_spec, ("av", "cryptography", "faster_whisper"))):
        raise InputError("audio needs an extra; in a clone, run: pip install '.[audio]'")
