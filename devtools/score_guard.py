"""Scores the writer's guard on the drafts of data/drafts.*.jsonl: `make guard`.

A line names a story of a corpus, and has a faithful draft of it and some `changes`, each of which
makes the draft mislead. A strong language model wrote them for this purpose. The story loses its
marks, has its numbers spelled out, and goes through the pipeline.
"""

import json
import lzma
import sys
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from jianbao import Pipeline, Segment
from jianbao.base.messages import Display
from jianbao.base.options import Options
from jianbao.runtime.writing import tagger
from jianbao.sinks.writer.guard import Guard
from jianbao.text.numbers import WRITTEN_NUMBER, spell
from jianbao.training.noise import unpunctuated

# A corpus, a document or a show's date, a story's number in a show, and how much of it is used.
Place = tuple[str, str, int | None, int]


def stories_at(places: set[Place], corpora: Path) -> dict[Place, str]:
    texts: dict[Place, str] = {}
    for corpus in {place[0] for place in places}:
        wanted = {place for place in places if place[0] == corpus}
        with lzma.open(corpora / f"{corpus}.jsonl.xz") as lines:
            while wanted - texts.keys():
                document = json.loads(next(lines))
                for place in wanted:
                    _, name, number, length = place
                    if name == document.get("doc", document["date"]):
                        story = document if number is None else document["stories"][number]
                        texts[place] = story["text"][:length]
    return texts


def report(drafts: Sequence[dict[str, Any]], corpora: Path) -> None:
    pipeline, tag, guards = Pipeline(stories="given", freeze_collection=True), tagger(Options()), {}
    for place, text in stories_at({tuple(draft["story"]) for draft in drafts}, corpora).items():
        said = unpunctuated(WRITTEN_NUMBER.sub(spell, text))
        heard = pipeline.feed(Segment("news", said, boundary="story"))[0]
        guards[place] = Guard(heard.sentences, tag)
    tried, stopped = Counter[str](), Counter[str]()
    for draft in drafts:
        guard, text = guards[tuple(draft["story"])], f"{draft['headline']}\n{draft['summary']}"
        is_stopped = bool(guard.check(Display(*text.split("\n"))))
        tried["faithful"] += 1
        stopped["faithful"] += is_stopped
        for kind, old, new in draft["changes"]:
            faults = guard.check(Display(*text.replace(old, new, 1).split("\n")))
            # A draft that is stopped even unchanged says nothing of whether the change was seen.
            fair = [] if is_stopped else ["misleading, where the faithful one passes", f"  {kind}"]
            for row in ["misleading", *fair]:
                tried[row] += 1
                stopped[row] += bool(faults)
    for row in sorted(tried, key=lambda row: (row.startswith(" "), row)):
        print(f"{row}: {stopped[row]} of {tried[row]} are stopped")


if __name__ == "__main__":
    drafts_file, corpora_folder = map(Path, sys.argv[1:])
    report([*map(json.loads, drafts_file.read_bytes().splitlines())], corpora_folder)
