"""What the collection's topic holds now, for the commands."""

from contextlib import suppress

from jianbao.errors import InputError
from jianbao.messages import Document
from jianbao.stream.layout import COLLECTION
from jianbao.stream.reader import read_records
from jianbao.stream.records import read_document
from jianbao.stream.settings import Connection

_OPENING_CHARACTERS = 30


def held_documents(connection: Connection) -> dict[str, Document]:
    """By id, oldest first, each with only the opening of its text."""
    held: dict[str, Document] = {}
    for record in read_records(connection, COLLECTION):
        with suppress(InputError):
            document = read_document(record)
            held.pop(document.id, None)
            if not document.withdrawn:
                document.text = document.text[:_OPENING_CHARACTERS]
                held[document.id] = document
    return held
