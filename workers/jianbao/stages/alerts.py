"""Builds the alerts that a sentence raises."""

from collections.abc import Iterator
from hashlib import blake2b

from msgspec import json

from jianbao.desk import Desk
from jianbao.desk.watch import Sighting
from jianbao.messages import Alert, Passage


def alerts_for(passage: Passage, before: Passage | None, desk: Desk) -> Iterator[Alert]:
    """`before` is the last passage of the open story: a name may have begun in it."""
    if passage.sentence is None:
        return
    if before and before.sentence:
        for sighting in desk.watch.find_parted(before.sentence, passage.sentence):
            yield _alert([before, passage], sighting)
    for sighting in desk.watch.find(passage.sentence, desk.words):
        yield _alert([passage], sighting)


def _alert(passages: list[Passage], sighting: Sighting) -> Alert:
    sentences = [passage.sentence for passage in passages if passage.sentence]
    sources = [passage.source for passage in passages if passage.source]
    text = "".join(sentence.text for sentence in sentences)
    place = json.encode([[source.id for source in sources], sighting.name])
    return Alert(
        id=blake2b(place, digest_size=12).hexdigest(),
        channel=passages[0].channel,
        run=passages[0].run,
        start=sentences[0].start,
        end=sentences[-1].end,
        time=sources[0].time if sources else None,
        meta=sources[0].meta if sources else None,
        speaker=sentences[0].speaker,
        name=sighting.name,
        heard=text[slice(*sighting.span)],
        match=sighting.match,
        sentence=text,
        span=sighting.span,
    )
