"""Reads what recognizers write."""

import sys
from collections.abc import Callable, Iterator
from contextlib import nullcontext
from pathlib import Path

from jianbao.errors import InputError
from jianbao.messages import Segment, checked, decode_segment

OnError = Callable[[InputError], None]


def numbered_lines(path: Path | str) -> Iterator[tuple[int, bytes]]:
    try:
        with nullcontext(sys.stdin.buffer) if str(path) == "-" else Path(path).open("rb") as file:
            for number, line in enumerate(file, 1):
                if line := line.removeprefix(b"\xef\xbb\xbf").rstrip(b"\r\n"):
                    yield number, line
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}; check the path") from None


def read_transcript(
    path: Path | str, channel: str | None = None, on_error: OnError | None = None
) -> Iterator[Segment]:
    """A file's segments. A bad line goes to `on_error`, or is raised where there is none."""
    is_json = True if Path(path).suffix == ".jsonl" else None
    name = channel or ("stdin" if str(path) == "-" else Path(path).stem)
    for number, line in numbered_lines(path):
        if not line.strip():
            continue
        is_json = line.lstrip().startswith(b"{") if is_json is None else is_json
        try:
            try:
                segment = (
                    decode_segment(line)
                    if is_json
                    else checked(Segment(name, line.decode() + "\n"))
                )
            except UnicodeError as error:
                raise InputError(f"{error}; save the file as UTF-8") from None
        except InputError as error:
            placed = InputError(f"{path}:{number}: {error}", error.reason)
            if on_error is None:
                raise placed from None
            on_error(placed)
        else:
            segment.channel = channel or segment.channel
            yield segment
