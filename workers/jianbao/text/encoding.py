"""Turns a file's bytes into text. chardet names the encoding."""

import codecs
import re
from pathlib import Path

import chardet

from jianbao.base.errors import InputError

FILE_BYTES = 64_000_000
# Stands for bytes that cannot be decoded. No text holds it, while Whisper does write U+FFFD.
DAMAGE = "\0"
codecs.register_error("damage", lambda error: (DAMAGE, error.end))

_FIX = "save it whole as UTF-8, or name its encoding with --encoding"
_ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "gb18030", "big5"]
# chardet is less sure than this of bytes that decode, but read as no language.
_NO_LANGUAGE = 0.001
_CHINESE_RUN = re.compile("[\u4e00-\u9fff]{2}")


def encoding_of(raw: bytes, named: str | None = None) -> str:
    """The encoding that the user named, or else the one that chardet finds."""
    if named:
        # One flag covers all of a command's files, and UTF-8 may decode as GBK, into nonsense.
        text = decode(raw, "utf-8")
        if DAMAGE not in text and _CHINESE_RUN.search(text) and decode(raw, named) != text:
            raise InputError(f"this is UTF-8, and --encoding says {named}; save every file alike")
        return named
    guess = chardet.detect(
        raw, include_encodings=_ENCODINGS, no_match_encoding="utf-8", prefer_superset=True
    )
    encoding = (guess["encoding"] or "utf-8").lower()
    text = decode(raw, encoding)
    is_ruined = text.count(DAMAGE) > 3 + len(re.findall("[\u4e00-\u9fff]", text[: 2**20])) // 5
    if is_ruined or guess["confidence"] < _NO_LANGUAGE:
        raise InputError(f"this is not text in UTF-8, UTF-16, GBK or Big5, or is damaged; {_FIX}")
    return encoding


def decode(raw: bytes, encoding: str) -> str:
    """The text, with no BOM, \\n for every line end, and DAMAGE for each broken character."""
    try:
        text = raw.decode(encoding, "damage")
    except (LookupError, ValueError):
        raise InputError(f"encoding {encoding!r} is unknown; use utf-8, gbk or big5") from None
    return text.replace("\ufeff", "").replace("\r\n", "\n").replace("\r", "\n")


def damaged(encoding: str) -> str:
    return f"this is not text in {encoding}: a character is cut or damaged; {_FIX}"


def read_text(path: Path, encoding: str | None = None) -> str:
    """A whole file, which must have no damage."""
    return read_with_encoding(path, encoding)[0]


def read_with_encoding(path: Path, encoding: str | None = None) -> tuple[str, str]:
    try:
        with path.open("rb") as file:
            raw = file.read(FILE_BYTES + 1)
        if len(raw) > FILE_BYTES:
            raise InputError(f"the file is past {FILE_BYTES:,} bytes; split it", "too_large")
        text = decode(raw, encoding := encoding_of(raw, encoding))
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}; check the path") from None
    except InputError as error:
        raise InputError(f"{path}: {error}", error.reason) from None
    if DAMAGE in text:
        number = text.count("\n", 0, text.index(DAMAGE)) + 1
        raise InputError(f"{path}:{number}: {damaged(encoding)}")
    return text, encoding
