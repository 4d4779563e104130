"""Reads news for the collection: text files, JSON Lines, and folders of them."""

from collections.abc import Iterator
from hashlib import blake2b
from pathlib import Path

from msgspec import Struct

from jianbao.base import limits
from jianbao.base.errors import InputError
from jianbao.base.messages import Document
from jianbao.sources.folders import files_under
from jianbao.sources.transcripts.lines import Lines, OnError
from jianbao.sources.transcripts.values import OPENING, convert, read_values

_JSON_SUFFIXES = (".json", ".jsonl", ".json.xz", ".jsonl.xz")
_SUFFIXES = (".txt", ".md", *_JSON_SUFFIXES)


class _Article(Struct):
    text: str
    title: str | None = None
    id: str | int | None = None
    doc: str | None = None


def _digest(text: str) -> str:
    return blake2b(text.encode(errors="replace"), digest_size=12).hexdigest()


def id_of_file(path: Path | str) -> str:
    """A file's id, which is its full path, so that adding an edited file replaces it."""
    full = str(Path(path).resolve())
    return full if len(full) <= limits.LABEL_CHARACTERS and full.isprintable() else _digest(full)


def _document(article: _Article) -> Document:
    given = article.doc if article.id is None else str(article.id)
    identity, title = given or _digest(article.text), article.title or ""
    if max(len(article.text), len(title)) > limits.DOCUMENT_CHARACTERS:
        raise InputError(f"the text is past {limits.DOCUMENT_CHARACTERS:,} characters; split it")
    if len(identity) > limits.LABEL_CHARACTERS:
        raise InputError(f"the id is past {limits.LABEL_CHARACTERS} characters; shorten it")
    try:
        (identity + title + article.text).encode()
    except UnicodeError:
        raise InputError("a \\u escape is half of a character; mend or delete it") from None
    return Document(id=identity, title=title, text=article.text)


def _in_file(lines: Lines) -> Iterator[Document]:
    if not (head := lines.head()):
        return
    if OPENING.match(head[0]) or str(lines.path).lower().endswith(_JSON_SUFFIXES):
        for number, value in read_values(lines):
            for record in value if isinstance(value, list) else [value]:
                with lines.at(number):
                    yield _document(convert(record, _Article))
    else:
        _, text = lines.whole(limits.DOCUMENT_CHARACTERS)
        identity = None if str(lines.path) == "-" else id_of_file(lines.path)
        yield _document(_Article(text.strip(), id=identity))


def _files_in(folder: Path) -> list[Path]:
    return [file for file in files_under(folder) if file.name.lower().endswith(_SUFFIXES)]


def read_documents(
    path: Path | str, on_error: OnError | None = None, encoding: str | None = None
) -> Iterator[Document]:
    """Reads documents: each text file is one, and so is each JSON object with a `text`."""
    files = _files_in(Path(path)) if str(path) != "-" and Path(path).is_dir() else [Path(path)]
    if not files:
        cause = f"no file in this folder ends in {', '.join(_SUFFIXES)}; name each file"
        Lines(path, on_error).report(InputError(f"{path}: {cause}"))
    for file in files:
        lines = Lines(file, on_error, encoding)
        try:
            yield from _in_file(lines)
        except InputError as error:
            lines.report(error)
