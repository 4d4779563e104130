"""The moving window of documents, in the order that they came."""

from collections import defaultdict
from collections.abc import Sequence
from hashlib import blake2b
from itertools import islice

import numpy as np
from msgspec import json, msgpack

from jianbao.base.messages import Document
from jianbao.base.options import Options
from jianbao.base.times import unix_time
from jianbao.ml.events.report import Report
from jianbao.ml.model_folder import ModelFolder
from jianbao.nlp.collection.background import BACKGROUND, Background
from jianbao.nlp.collection.block import BLOCK_DOCUMENTS, Block, Entry
from jianbao.nlp.collection.cache import Cache, MemoryCache
from jianbao.nlp.collection.snapshot import Snapshot
from jianbao.nlp.collection.terms import Tokenizer, Unit, terms_in, units_of

# Old documents leave in a group, since each departure has a block built again.
_SLACK = 0.02
_MERGE_RATIO = 4


class Collection:
    def __init__(self, options: Options, cache: Cache | None = None) -> None:
        self.offset: int | None = None
        self._quota = options.collection_quota
        self._cache = MemoryCache() if cache is None else cache
        chosen = units_of(options.terms) + units_of(options.retrieval_terms)
        self._units: list[Unit] = sorted({"words", *chosen})
        arrays = ModelFolder(options.models).load(BACKGROUND)
        self._backgrounds = {unit: Background(arrays, unit) for unit in self._units}
        self._cut = Tokenizer()
        self._key_prefix = f"1:{ModelFolder().digest}:{'+'.join(self._units)}:"
        self._kinds: dict[str, dict[str, Entry]] = defaultdict(dict)
        self._added: list[Entry] = []
        self._gone: set[Entry] = set()
        self._blocks: list[Block] = []
        self._snapshot: Snapshot | None = None

    def __len__(self) -> int:
        return sum(map(len, self._kinds.values()))

    def apply(self, documents: Sequence[Document], offset: int | None = None) -> None:
        """Adds, replaces and withdraws. A document that is already there changes nothing."""
        self.offset = offset
        digests = [blake2b(json.encode(d), digest_size=12).digest() for d in documents]
        keys, gone_before = [*map(self._key, digests)], set(self._gone)
        cached, fresh = self._cache.get("statistics", keys), {}
        for document, digest, key, packed in zip(documents, digests, keys, cached, strict=True):
            held = self._kinds[document.kind].get(document.id)
            if held and held.digest == digest:
                continue
            for entries in self._kinds.values():
                if document.id in entries:
                    self._gone.add(entries.pop(document.id))
            if not document.withdrawn:
                if packed is None:
                    packed = fresh[key] = self._statistics(document)
                self._add(document, digest, packed)
        if fresh:
            self._cache.put("statistics", fresh)
        if left := self._gone - gone_before:
            self._cache.delete("statistics", [self._key(entry.digest) for entry in left])
        if len(self._added) >= BLOCK_DOCUMENTS:
            self.snapshot()

    def _key(self, digest: bytes) -> str:
        return self._key_prefix + digest.hex()

    def _statistics(self, document: Document) -> bytes:
        # A story's title is drawn from its text, and would count twice.
        title = "" if document.kind == "story" else document.title
        words = self._cut(f"{title}\n{document.text}")
        return msgpack.encode([terms_in(words, unit).tobytes() for unit in self._units])

    def _add(self, document: Document, digest: bytes, packed: bytes) -> None:
        sequences = (np.frombuffer(terms, dtype=np.uint32) for terms in msgpack.decode(packed))
        terms = dict(zip(self._units, sequences, strict=True))
        report = Report.of(
            document.text, document.names, unix_time(document.time), document.channel
        )
        entry = Entry(
            document.id, document.kind, document.title, document.channel, report, digest, terms
        )
        entries = self._kinds[document.kind]
        entries[document.id] = entry
        self._added.append(entry)
        if len(entries) > self._quota * (1 + _SLACK):
            oldest = list(islice(entries, len(entries) - self._quota))
            self._gone.update(map(entries.pop, oldest))

    def snapshot(self) -> Snapshot:
        if self._snapshot is None or self._added or self._gone:
            built = {id(block.entries): block for block in self._blocks}
            self._blocks = [built.get(id(run)) or Block(run) for run in self._runs()]
            self._added, self._gone = [], set()
            self._snapshot = Snapshot(self._blocks, self._backgrounds, self._cache)
        return self._snapshot

    def _runs(self) -> list[Sequence[Entry]]:
        """Each block's documents. Small neighbours merge, so that there are few blocks."""
        added = range(0, len(self._added), BLOCK_DOCUMENTS)
        runs: list[Sequence[Entry]] = []
        for run in (
            *(block.entries for block in self._blocks),
            *(self._added[at : at + BLOCK_DOCUMENTS] for at in added),
        ):
            if self._gone and not self._gone.isdisjoint(run):
                run = [entry for entry in run if entry not in self._gone]
            while runs and len(runs[-1]) <= min(
                _MERGE_RATIO * len(run), BLOCK_DOCUMENTS - len(run)
            ):
                run = [*runs.pop(), *run]
            if run:
                runs.append(run)
        return runs
