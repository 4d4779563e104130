"""Reads news for the collection."""

import lzma
from collections.abc import Iterator
from hashlib import blake2b
from pathlib import Path

import msgspec

from jianbao import limits
from jianbao.errors import InputError
from jianbao.messages import Document


class _Article(msgspec.Struct):
    text: str
    title: str | None = None
    id: str | int | None = None
    doc: str | None = None


def _document(article: _Article, place: str) -> Document:
    if len(article.text) > limits.DOCUMENT_CHARACTERS:
        raise InputError(
            f"{place}: the text is past {limits.DOCUMENT_CHARACTERS:,} characters; split it"
        )
    given = article.doc if article.id is None else str(article.id)
    identity = given or blake2b(article.text.encode(), digest_size=12).hexdigest()
    return Document(id=identity, title=article.title or "", text=article.text)


def read_documents(path: Path | str) -> Iterator[Document]:
    """JSON Lines with `text`, and perhaps `title` and `id`, plain or xz."""
    opener = lzma.open if Path(path).suffix == ".xz" else open
    place = str(path)
    try:
        with opener(path, "rt", encoding="utf-8-sig") as lines:
            for number, line in enumerate(lines, 1):
                place = f"{path}:{number}"
                if line.strip():
                    yield _document(msgspec.json.decode(line, type=_Article), place)
    except (OSError, EOFError, UnicodeError, lzma.LZMAError, msgspec.DecodeError) as error:
        raise InputError(f"{place}: {error}; a document is a JSON line with `text`") from None
