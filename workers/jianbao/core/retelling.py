"""Gives a headline and a summary to sentences that an editor has cut into a story."""

from msgspec.structs import replace

from jianbao.base.messages import Passage, Source, Story
from jianbao.base.options import Options
from jianbao.config import UserConfig
from jianbao.core.stage import Context
from jianbao.core.story_builder import StoryBuilder
from jianbao.ml.model_folder import ModelFolder
from jianbao.nlp.collection.store import Collection
from jianbao.nlp.names.mending import NameMender
from jianbao.text.display import build_display
from jianbao.text.retyping import names_of


class Reteller:
    """Summarizes as the last stage does, with no collection. The sentences stay as they are."""

    def __init__(self, options: Options) -> None:
        self._builder = StoryBuilder(options, NameMender(ModelFolder(options.models)))
        self._snapshot = Collection(options).snapshot()

    def retold(self, story: Story, config: UserConfig) -> Story:
        source = Source(story.id, story.seq, story.time, story.meta)
        parts = [
            Passage(story.channel, 0, story.run, source=source, sentence=s, degraded=story.degraded)
            for s in story.sentences
        ]
        told = self._builder.story(parts, story.closed_by, Context(config, self._snapshot))
        scored = zip(story.sentences, told.sentences, strict=True)
        sentences = [replace(own, score=each.score) for own, each in scored]
        story = replace(
            story,
            kind=story.kind if (story.kind, told.kind) == ("repeat", "story") else told.kind,
            headline=told.headline,
            summary=told.summary,
            selected=told.selected,
            keywords=told.keywords,
            names=names_of(sentences),
            sentences=sentences,
            degraded=told.degraded,
            review=[*dict.fromkeys([*told.review, *story.review])],
        )
        return replace(story, display=build_display(story))
