"""Has a real model write drafts or translations of random dev stories, for a blind reading.

Each line that it prints has a story's `source`, the model's text, and whether our checks stop it.
Hide the last from the reader. The lines repeat the corpora's text, so they stay out of the project.
"""

import argparse
import random
import threading
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path
from typing import Any

import msgspec

from jianbao import Pipeline, Segment
from jianbao.base.messages import Story
from jianbao.base.options import Options
from jianbao.config import UserConfig
from jianbao.runtime.writing import tagger
from jianbao.sinks.writer import prompt
from jianbao.sinks.writer.chat import Answer, ChatServer
from jianbao.sinks.writer.guard import Guard
from jianbao.sinks.writer.translator import Translator
from jianbao.training.corpus import articles, read_corpus
from jianbao.training.noise import unpunctuated

_CORPORA = ("xwlb", "head-world", "xwlb", "sum-rfi")
_SHORTEST, _LONGEST = 100, 200
_SECONDS, _TOKENS = 7_200, 400
_ONE_AT_A_TIME = threading.Lock()
_tagger = cache(lambda: tagger(Options()))


class _Remembering(ChatServer):
    """Keeps its last answer, which the translator withholds if it fails."""

    def ask(
        self, messages: Sequence[Mapping[str, str]], schema: Mapping[str, object], room: int = 0
    ) -> Answer:
        self.last = super().ask(messages, schema, room)
        return self.last


def openings(corpora: Path, seed: int) -> Iterator[str]:
    """The first sentences of stories, from each corpus in turn."""
    pools = {}
    for name in set(_CORPORA):
        texts = (story.text for story in articles(read_corpus(corpora / f"{name}.dev.jsonl.xz")))
        cut = (text[: text.rfind("。", 0, _LONGEST) + 1] for text in texts)
        pools[name] = [text for text in cut if len(text) >= _SHORTEST]
        random.Random(seed).shuffle(pools[name])
    while any(pools.values()):
        yield from (pools[name].pop() for name in _CORPORA if pools[name])


def draft(story: Story, server: _Remembering) -> dict[str, Any]:
    """The first draft, before any advice."""
    transcript = prompt.transcript_of(story)
    answer = server.ask(prompt.request_for(transcript), prompt.SCHEMA)
    if answer.is_cut or not (written := prompt.read_answer(answer.text)):
        return {"draft": None, "stopped": ["form"]}
    with _ONE_AT_A_TIME:
        faults = Guard(transcript, _tagger()).check(written)
    return {"draft": written, "stopped": [fault.reason for fault in faults]}


def translation(story: Story, server: _Remembering) -> dict[str, Any]:
    assert story.display
    texts = msgspec.structs.asdict(story.display)
    english = Translator(server, UserConfig).translate(texts, story.id)
    return {"chinese": texts, "english": english or server.last.text, "stopped": not english}


def main() -> None:
    jobs = {"drafts": draft, "translations": translation}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("job", choices=jobs)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("url")
    parser.add_argument("model")
    parser.add_argument("--count", type=int, default=300)
    parser.add_argument("--requests", type=int, default=12)
    parser.add_argument("--seed", type=int, default=0)
    given = parser.parse_args()
    pipeline = Pipeline(stories="given", freeze_collection=True)

    def ask(source: str) -> dict[str, Any]:
        with _ONE_AT_A_TIME:
            [story] = pipeline.feed(Segment("news", unpunctuated(source), boundary="story"))
        server = _Remembering(given.url, given.model, None, _SECONDS, _TOKENS)
        return {"source": source, **jobs[given.job](story, server)}

    with ThreadPoolExecutor(given.requests) as pool:
        for line in pool.map(ask, [*openings(given.corpora, given.seed)][: given.count]):
            print(msgspec.json.encode(line).decode(), flush=True)


if __name__ == "__main__":
    main()
