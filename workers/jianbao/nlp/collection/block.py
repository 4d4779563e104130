"""A run of documents, with its indexes. It never changes, so snapshots can share it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from jianbao.ml.events.report import Report
from jianbao.nlp.collection.postings import Index
from jianbao.nlp.collection.terms import Terms, Unit

# Small enough that building one again, when a document leaves, takes a fraction of a second.
BLOCK_DOCUMENTS = 2048


@dataclass(frozen=True, eq=False, slots=True)
class Entry:
    """What the collection keeps of a document."""

    id: str
    kind: str
    title: str
    channel: str | None
    report: Report
    digest: bytes
    terms: Mapping[Unit, Terms]


class Block:
    def __init__(self, entries: Sequence[Entry]) -> None:
        self.entries = entries
        self.digests = b"".join(entry.digest for entry in entries)
        self.indexes = {unit: Index([e.terms[unit] for e in entries]) for unit in entries[0].terms}
