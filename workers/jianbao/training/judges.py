"""Teaches the two judges from graded candidates.

The engine makes each story's candidates again, and those that have a grade are the examples.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from jianbao.base.messages import Passage
from jianbao.base.options import Options
from jianbao.core.engines import open_headline_tagger
from jianbao.ml.model_folder import Arrays, ModelFolder
from jianbao.nlp.collection.store import Collection
from jianbao.nlp.summary.features import FeatureExtractor, StoryFeatures
from jianbao.nlp.summary.headlines import best_headline, candidate_headlines
from jianbao.nlp.summary.judge import (
    BUCKETS,
    HEADLINE_JUDGE,
    SUMMARY_JUDGE,
    Evidence,
    Judge,
    judge_input,
)
from jianbao.nlp.summary.ranker import BigramScores, Ranker
from jianbao.nlp.summary.summarizer import joined, story_extracts
from jianbao.nlp.summary.summary_candidates import SummaryCandidates
from jianbao.training.corpus import Record
from jianbao.training.labelled import StoryLabels, digest_of
from jianbao.training.mlp import Batch, train_mlp
from jianbao.training.noise import unpunctuated, with_numbers_spelled
from jianbao.training.transcribing import Transcriber

_SPELLED_EVERY = 5
# The classic engine and early drafts have no headline tagger, so some stories also do without.
_UNTAGGED_EVERY = 3
_STORIES_A_STEP = 4


@dataclass(frozen=True)
class GradedStory:
    labels: StoryLabels
    features: StoryFeatures
    bigrams: BigramScores


def heard(text: str, labels: StoryLabels, transcribe: Transcriber) -> list[Passage]:
    if labels.number % _SPELLED_EVERY == 0:
        text = with_numbers_spelled(Record(text)).text
    return transcribe(unpunctuated(text))


def graded_stories(
    stories: Iterable[tuple[StoryLabels, Sequence[Passage]]], options: Options
) -> Iterator[GradedStory]:
    tagged = FeatureExtractor(options, open_headline_tagger(options))
    extractors = [tagged, FeatureExtractor(options)]
    ranker, snapshot = Ranker(ModelFolder(options.models)), Collection(options).snapshot()
    for labels, passages in stories:
        sentences = [passage.sentence for passage in passages if passage.sentence]
        for extractor in extractors[: 1 + (labels.number % _UNTAGGED_EVERY == 0)]:
            features = extractor.extract(sentences, snapshot, [p.confidence for p in passages])
            if features.opening.pieces:
                yield GradedStory(labels, features, ranker.predict(features))


def headline_examples(story: GradedStory) -> list[tuple[str, Evidence]]:
    found = candidate_headlines(story.features, story.bigrams)
    return [(candidate.text, evidence) for candidate, evidence in found]


def summary_examples(story: GradedStory, headline_judge: Judge) -> list[tuple[str, Evidence]]:
    features, bigrams = story.features, story.bigrams
    headline = best_headline(features, bigrams, headline_judge)
    candidates = SummaryCandidates(features, bigrams, story_extracts(features), headline)
    return [(joined(each), candidates.evidence(each)) for each in candidates.all()]


def graded(
    examples: Sequence[tuple[str, Evidence]], grades: dict[str, str]
) -> list[tuple[Evidence, str]]:
    return [(e, grades[key]) for text, e in examples if (key := digest_of(text)) in grades]


def train_judge(stories: Sequence[Sequence[tuple[Evidence, str]]]) -> Arrays:
    batches = []
    for start in range(0, len(stories), _STORIES_A_STEP):
        if rows := [row for story in stories[start : start + _STORIES_A_STEP] for row in story]:
            targets = [[letter in grade for letter in "PMTF"] for _, grade in rows]
            evidence = judge_input([evidence for evidence, _ in rows])
            batches.append(Batch(evidence, np.array(targets, np.float32)))
    return train_mlp(batches, BUCKETS, epochs=3, embedding_rate=0.01, dropout=0.3)


def train_judges(stories: Sequence[GradedStory], models: ModelFolder) -> None:
    """The summaries' judge reads the chosen headline, so the headlines' comes first."""
    headlines = [graded(headline_examples(each), each.labels.headlines) for each in stories]
    models.save(HEADLINE_JUDGE, train_judge(headlines))
    judge = Judge(models, HEADLINE_JUDGE)
    summaries = [graded(summary_examples(each, judge), each.labels.summaries) for each in stories]
    models.save(SUMMARY_JUDGE, train_judge(summaries))
