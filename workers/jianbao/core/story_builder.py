"""Builds the story that a channel's passages make up."""

import logging
from collections.abc import Sequence

from msgspec.structs import replace

from jianbao.base.messages import (
    UNHEARD,
    Document,
    Draft,
    Name,
    Passage,
    Related,
    Sentence,
    Story,
    Unheard,
)
from jianbao.base.options import Options
from jianbao.core.engines import engine_of, open_headline_tagger
from jianbao.core.stage import Context
from jianbao.ml.events.report import LEAD, report_of
from jianbao.ml.events.scorer import PROFILES_KEPT, open_event_scorer
from jianbao.ml.model_folder import ModelFolder
from jianbao.nlp.names.mending import NameMender
from jianbao.nlp.stories.kinds import kind_of
from jianbao.nlp.summary.features import FeatureExtractor, StoryFeatures
from jianbao.nlp.summary.keywords import keywords
from jianbao.nlp.summary.related import earlier_stories, is_repeat, related_stories
from jianbao.nlp.summary.review import doubts
from jianbao.nlp.summary.summarizer import Summarizer, fallback_summary
from jianbao.nlp.summary.talk import about, is_talk
from jianbao.text.atoms import spoken, token_spans
from jianbao.text.display import build_display, mended_words, shown
from jianbao.text.marks import with_closing_stop
from jianbao.text.scripts import fold

_log = logging.getLogger(__name__)


def _names(sentences: Sequence[Sentence]) -> list[Name]:
    names: dict[tuple[str, str], Name] = {}
    for mention in (mention for sentence in sentences for mention in sentence.mentions):
        first = Name(mention.text, mention.type, 0, mention.key, mention.canonical)
        names.setdefault((mention.key, mention.type), first).count += 1
    return list(names.values())


def _closed(sentence: Sentence) -> Sentence:
    text = with_closing_stop(sentence.text)
    if text == sentence.text:
        return sentence
    spans = token_spans(sentence.text, sentence.tokens)
    return replace(sentence, text=text, tokens=[text[start:end] for start, end in spans])


def _outline(parts: Sequence[Passage], closed_by: str, models: str) -> Story:
    """A story with the fields that need no model."""
    sentences = [part.sentence for part in parts if part.sentence]
    sentences[-1:] = map(_closed, sentences[-1:])
    unsaid = [part.removed for part in parts if part.removed]
    sources = [part.source for part in parts if part.source]
    timed = [said for part in parts if (said := part.sentence or part.removed)]
    starts = [said.start for said in timed if said.start is not None]
    ends = [said.end for said in timed if said.end is not None]
    seqs = [source.seq for source in sources if source.seq]
    return Story(
        id=sources[0].id,
        channel=parts[0].channel,
        run=parts[0].run,
        start=min(starts, default=None),
        end=max(ends, default=None),
        time=sources[0].time,
        seq=(seqs[0][0], seqs[-1][1]) if seqs else None,
        meta=sources[0].meta,
        closed_by=closed_by,
        models=models,
        headline="",
        summary="",
        selected=[],
        keywords=[],
        names=_names(sentences),
        sentences=sentences,
        removed=[each for each in unsaid if each.reason != UNHEARD],
        unheard=[Unheard(each.start, each.end) for each in unsaid if each.reason == UNHEARD],
        degraded=list(dict.fromkeys(stage for part in parts for stage in part.degraded)),
    )


def as_document(story: Story) -> Document:
    """A story as the collection keeps it."""
    text = "".join(sentence.text for sentence in story.sentences)
    # The title is shown as a later story's `related`.
    is_mended = any(shown(sentence, digits=False).edits for sentence in story.sentences)
    title = build_display(story, digits=False).headline if is_mended else story.headline
    return Document(
        id=story.id,
        kind="story",
        title=title,
        text=text,
        channel=story.channel,
        time=story.time,
        names=[name for name in story.names if name.text in text[:LEAD]],
    )


class StoryBuilder:
    def __init__(self, options: Options, mender: NameMender) -> None:
        self._options = options
        self._extractor = FeatureExtractor(options, open_headline_tagger(options))
        self._summarizer, self._mender = Summarizer(options), mender
        # Only the collection's stories are compared again.
        profiles = min(options.collection_quota + 1, PROFILES_KEPT)
        self._scorer = open_event_scorer(options.models, profiles)
        digest = ModelFolder(options.models).digest
        self._models = f"{engine_of(options)}/{options.summarizer}@{digest}"

    def story(self, parts: Sequence[Passage], closed_by: str, context: Context) -> Story:
        """Builds a story. With no `closed_by` it is for a draft, and has no keywords or related."""
        config, snapshot = context.config, context.snapshot
        assert snapshot is not None, "the runner must follow the collection"
        story = _outline(parts, closed_by, self._models)
        if not story.sentences:
            story.kind, story.display = "sound", build_display(story)
            return story
        said = fold(spoken("".join(sentence.text for sentence in story.sentences)))
        story.kind = kind_of(said)
        story.sentences = self._mender.mend(story.sentences, config)
        story.names = _names(story.sentences)
        options = config.channels.options_for(story.channel, self._options)
        try:
            confidence = [part.confidence for part in parts if part.sentence]
            snapshot = snapshot if closed_by else snapshot.emptied()
            features = self._extractor.extract(
                story.sentences, snapshot, confidence, is_open=not closed_by
            )
            summary = self._summarizer.summarize(features, options)
            story.review = doubts(summary)
            if closed_by:
                story.keywords = mended_words(keywords(features, config.words), story.sentences)
            if story.kind == "story" and is_talk(said):
                story.review = ["talk"]
                summary = about(summary, keywords(features, config.words), features)
            if closed_by and story.kind == "story":
                self._relate(story, features)
        except Exception:
            _log.exception("the summary model failed; the story goes out with its opening")
            summary = fallback_summary(story.sentences, options)
            story.degraded.append("summary")
        story.review += ["degraded"] * bool(story.degraded)
        scored = zip(story.sentences, summary.scores, strict=True)
        story.sentences = [replace(sentence, score=score) for sentence, score in scored]
        story.headline, story.summary = summary.headline, summary.summary
        story.selected = summary.selected
        story.display = build_display(story)
        return story

    def _relate(self, story: Story, features: StoryFeatures) -> None:
        """Sets `related`, and marks a repeat."""
        earlier = earlier_stories(features, story.id)
        story.related = [
            Related(other.entry.id, other.entry.channel, other.entry.title, round(other.score, 3))
            for other in related_stories(report_of(story), earlier, self._scorer)
        ]
        if is_repeat(features, story.channel, earlier):
            story.kind = "repeat"

    def draft(self, parts: Sequence[Passage], number: int, context: Context) -> Draft:
        """Builds a draft. They are many and short-lived, so they do without retrieval."""
        story = self.story(parts, "", context)
        shared = set(Draft.__struct_fields__) - {"number", "display_spoken"}
        draft = Draft(number=number, **{name: getattr(story, name) for name in shared})
        if any(shown(sentence, digits=False).edits for sentence in story.sentences):
            draft.display_spoken = build_display(story, digits=False)
        return draft
