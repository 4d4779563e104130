"""Opens the writer and the translator that the settings name, and the guard's taggers."""

from collections.abc import Callable
from functools import cache
from math import inf

from jianbao.base.messages import Sentence, Story, Written
from jianbao.base.meter import Meter, unmetered
from jianbao.base.options import Options
from jianbao.config import UserConfig
from jianbao.config.files import open_config
from jianbao.core.names import NamesStage
from jianbao.core.pos import PosStage
from jianbao.runtime.sink_settings import SinkSettings
from jianbao.sinks.writer.chat import ChatServer
from jianbao.sinks.writer.guard import Tag
from jianbao.sinks.writer.translator import Translator
from jianbao.sinks.writer.writer import Writer


def tagger(options: Options) -> Tag:
    files, pos, names = open_config(options), PosStage(options), NamesStage(options)

    def tag(text: str) -> Sentence:
        config = files.latest()
        return names.find(pos.tag(Sentence(text), None, config), None, config)

    return tag


def _server(settings: SinkSettings, seconds: float) -> ChatServer:
    assert settings.writer and settings.writer_model
    return ChatServer(
        settings.writer,
        settings.writer_model,
        settings.writer_key,
        min(settings.writer_seconds, seconds),
        settings.writer_tokens,
        settings.extra_fields(),
    )


def is_wanted(story: Story, settings: SinkSettings, lists: UserConfig) -> bool:
    """Whether the flags that limit the model's work let it have a story."""
    if settings.writer_channel and story.channel not in settings.writer_channel:
        return False
    hits = (hit for said in story.sentences for hit in lists.watch.find(said, lists.words))
    return not settings.writer_watched or any(hits)


def open_translator(
    settings: SinkSettings,
    lists: Callable[[], UserConfig],
    meter: Meter = unmetered,
    seconds: float = inf,
) -> Translator:
    return Translator(_server(settings, seconds), lists, meter)


def open_writer(
    settings: SinkSettings,
    options: Options,
    lists: Callable[[], UserConfig],
    publish: Callable[[Written], None],
    meter: Meter = unmetered,
) -> Writer:
    loaded = cache(tagger)

    def wants(story: Story) -> bool:
        return settings.writer_drafts and is_wanted(story, settings, lists())

    def tag(text: str) -> Sentence:
        return loaded(options)(text)

    return Writer(_server(settings, inf), tag, publish, wants, settings.writer_requests, meter)
