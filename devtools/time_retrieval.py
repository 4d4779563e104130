"""Times retrieval in collections of growing size: `python -m devtools.time_retrieval QUERIES NEWS…`

The larger collections repeat the first 14,000 articles, each copy with an index of its own.
"""

import sys
from itertools import islice
from pathlib import Path
from time import process_time

from jianbao.collection.block import BLOCK_DOCUMENTS, Block
from jianbao.collection.cache import MemoryCache
from jianbao.collection.snapshot import Snapshot
from jianbao.collection.store import Collection
from jianbao.messages import Document, Sentence
from jianbao.options import Options
from jianbao.summary.reading import Reader
from jianbao.text.marks import written_sentences
from jianbao.training.corpus import articles, read_corpus

DOCUMENTS, STORIES = 14_000, 40


def main(queries: Path, *news: Path) -> None:
    texts = (article.text for path in news for article in articles(read_corpus(path)))
    collection, reader = Collection(Options()), Reader(Options())
    collection.apply([Document(id=str(n), text=t) for n, t in enumerate(islice(texts, DOCUMENTS))])
    first = collection.snapshot()
    stories = [
        [Sentence(text) for text in written_sentences(article.text)]
        for article in articles(read_corpus(queries))[:STORIES]
    ]
    for copies in (1, 3, 10):
        entries = first.entries * copies
        starts = range(0, len(entries), BLOCK_DOCUMENTS)
        blocks = [Block(entries[at : at + BLOCK_DOCUMENTS]) for at in starts]
        snapshot = Snapshot(blocks, first.backgrounds, MemoryCache())
        readings = [reader.read(sentences, snapshot) for sentences in stories]
        began = process_time()
        sentences = sum(len(reading.retrieved.documents) for reading in readings)
        milliseconds = 1000 * (process_time() - began) / sentences
        print(f"{len(entries):,} documents: {milliseconds:.1f} ms a sentence")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
