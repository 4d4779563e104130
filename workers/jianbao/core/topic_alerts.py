"""Builds the alerts of topics: one for each story that a topic's search finds."""

from collections.abc import Collection, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from jianbao.base.digests import digest_of
from jianbao.base.messages import TOPIC_MATCH, Alert, Passage, Sentence, Story
from jianbao.config import UserConfig
from jianbao.config.topics import Topic, Topics
from jianbao.config.watch_list import WatchHit, WatchList
from jianbao.core.alerts import alert_of
from jianbao.nlp.names.mending import NameMender
from jianbao.text.atoms import Span
from jianbao.text.display import other_versions, shown
from jianbao.text.query import Query, parse_query
from jianbao.text.search import comparable
from jianbao.text.terms import alias_table


class _Watched(NamedTuple):
    """The ids of a topic's alerts begin with its `tag`, so a story knows that it has had one."""

    topic: Topic
    query: Query
    tag: str


@lru_cache(2)
def _parsed(topics: Topics, watch: WatchList) -> list[_Watched]:
    alerting = [topic for topic in topics if topic.alerts]
    aliases = alias_table(watch.spellings.values() if alerting else ())
    return [
        _Watched(each, parse_query(each.search, lambda run: aliases.get(run, ())), _tag(each))
        for each in alerting
    ]


def _tag(topic: Topic) -> str:
    return digest_of(topic.name)[:10]


def _unraised(config: UserConfig, channel: str, raised: Collection[str]) -> list[_Watched]:
    return [
        each
        for each in _parsed(config.topics, config.watch)
        if channel in (each.topic.channels or [channel])
        if not any(id.startswith(each.tag) for id in raised)
    ]


def _said(sentences: Sequence[Sentence]) -> str:
    """What a search of the archive reads of these sentences."""
    others = (text for sentence in sentences for text in other_versions(sentence))
    return comparable("\n".join([" ".join(sentence.text for sentence in sentences), *others]))


def _first_span(sentence: Sentence, query: Query) -> Span:
    """Where the first term is, in the text as it was heard. It may run on into the next."""
    if spans := query.spans(sentence.text):
        return spans[0]
    versions = (shown(sentence), shown(sentence, digits=False))
    found = (each.original_span(*span) for each in versions for span in query.spans(each.text))
    return next(found, (0, 0))


def _alert(watched: _Watched, passage: Passage, sentence: Sentence) -> Alert:
    hit = WatchHit(watched.topic.name, TOPIC_MATCH, _first_span(sentence, watched.query))
    alert = alert_of([passage], [sentence], hit)
    alert.id = watched.tag + alert.id[len(watched.tag) :]
    return alert


def sentence_alerts(
    passage: Passage, raised: Collection[str], config: UserConfig, mender: NameMender
) -> list[Alert]:
    """The alerts that need not wait: the sentence matches, and no later word can undo that."""
    if passage.sentence is None or not config.topics:
        return []
    sure = [each for each in _unraised(config, passage.channel, raised) if not each.query.excludes]
    if not sure:
        return []
    (sentence,) = mender.mend([passage.sentence], config)
    said = _said([sentence])
    return [_alert(each, passage, sentence) for each in sure if each.query.root.is_in(said)]


def story_alerts(
    story: Story, parts: Sequence[Passage], config: UserConfig
) -> Iterator[tuple[int, Alert]]:
    """The alerts that only the whole story raises, each with the sentence that has most terms."""
    raised = [alert.id for alert in story.alerts]
    if not (story.sentences and (unraised := _unraised(config, story.channel, raised))):
        return
    said, passages = _said(story.sentences), [part for part in parts if part.sentence]
    for each in unraised:
        if each.query.root.is_in(said):
            lines = (_said([sentence]) for sentence in story.sentences)
            terms = [sum(term.is_in(line) for term in each.query.lit) for line in lines]
            best = terms.index(max(terms))
            yield best, _alert(each, passages[best], story.sentences[best])
