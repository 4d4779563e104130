"""Builds the alerts that a sentence raises."""

import re
from functools import partial
from hashlib import blake2b

from msgspec import json
from msgspec.structs import replace

from jianbao.base.messages import Alert, Passage, Sentence
from jianbao.config import UserConfig
from jianbao.config.watch_list import WatchHit
from jianbao.core.open_story import OpenStory, decode_parts
from jianbao.nlp.names.mending import NameMender
from jianbao.text.atoms import Span, token_spans
from jianbao.text.name_keys import name_key
from jianbao.text.scripts import fold

_PROPER = ("nr", "ns", "nt", "nz", "nx", "j")
# After a brand that is also a word, these show that the firm is meant.
_OF_A_FIRM = re.compile(
    "公司|集团|汽车|手机|科技|股份|银行|保险|品牌|旗下|官方|股价|ceo|首席|总裁|董事|宣布|表示|发布|回应|召回|推出"
)
_LONGEST_WORD = 2


class AlertFinder:
    """Finds the watch list's names in passages, as they were heard or as they were mended."""

    def __init__(self, mender: NameMender) -> None:
        self._mender = mender

    def find_parted(self, story: OpenStory, passage: Passage, config: UserConfig) -> list[Alert]:
        """The alerts of names that begin in the story's last part, and end in this passage."""
        if passage.sentence is None or not config.watch:
            return []
        return [
            alert_of(
                [before, passage],
                self._mender.mend([before.sentence, passage.sentence], config),
                hit,
            )
            for before in decode_parts(story.parts[-1:])
            if before.sentence
            for hit in config.watch.find_parted(before.sentence, passage.sentence)
        ]

    def find(self, passage: Passage, config: UserConfig) -> list[Alert]:
        """The alerts of names that are wholly in this passage."""
        if passage.sentence is None or not config.watch:
            return []
        (sentence,) = self._mender.mend([passage.sentence], config)
        is_wanted = partial(self._is_wanted, sentence, config)
        hits = config.watch.find(sentence, config.words, is_wanted)
        return [alert_of([passage], [sentence], hit) for hit in hits]

    def _is_wanted(self, sentence: Sentence, config: UserConfig, hit: WatchHit) -> bool:
        """A firm such as 大众 or 苹果 is not meant where its name is used as a common word."""
        start, end = hit.span
        heard = name_key(sentence.text[start:end])
        if len(heard) > _LONGEST_WORD or hit.name in config.watch.common_words:
            return True
        if not self._mender.is_firm(heard):
            return True
        tagged = zip(token_spans(sentence.text, sentence.tokens), sentence.pos, strict=True)
        names = [
            *(m.span for m in sentence.mentions),
            *(at for at, tag in tagged if tag in _PROPER),
        ]
        is_name = any(a < end and start < b for a, b in names)
        return is_name or bool(_OF_A_FIRM.match(fold(sentence.text), end))


def _moved(span: Span, by: int) -> Span:
    return span[0] + by, span[1] + by


def alert_of(passages: list[Passage], sentences: list[Sentence], hit: WatchHit) -> Alert:
    placed = list(zip([0, len(sentences[0].text)], sentences, strict=False))
    sources = [passage.source for passage in passages if passage.source]
    text = "".join(sentence.text for sentence in sentences)
    place = json.encode([[source.id for source in sources], hit.name])
    return Alert(
        id=blake2b(place, digest_size=12).hexdigest(),
        channel=passages[0].channel,
        run=passages[0].run,
        start=sentences[0].start,
        end=sentences[-1].end,
        time=sources[0].time if sources else None,
        meta=sources[0].meta if sources else None,
        speaker=sentences[0].speaker,
        name=hit.name,
        heard=text[slice(*hit.span)],
        match=hit.match,
        sentence=text,
        span=hit.span,
        mentions=[replace(m, span=_moved(m.span, at)) for at, s in placed for m in s.mentions],
        replacements=[
            replace(r, span=_moved(r.span, at)) for at, s in placed for r in s.replacements
        ],
    )
