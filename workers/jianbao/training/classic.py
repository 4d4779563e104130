"""Trains whichever parts of a model folder the given corpora can teach."""

import random
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, islice, takewhile

import numpy as np

from jianbao.base.messages import Document, Passage
from jianbao.base.options import Engine, Options
from jianbao.ml.arrays import Floats
from jianbao.ml.events.scorer import EVENTS
from jianbao.ml.model_folder import ModelFolder
from jianbao.ml.neural.gazetteer import GAZETTEER
from jianbao.nlp.collection.background import BACKGROUND
from jianbao.nlp.collection.retrieval import RETRIEVAL
from jianbao.nlp.collection.store import Collection
from jianbao.nlp.collection.terms import UNITS, Tokenizer, terms_in
from jianbao.nlp.names.classic import NAME_HMM
from jianbao.nlp.names.mending import KNOWN_NAMES
from jianbao.nlp.pos.classic import POS_HMM, POS_RERANKER
from jianbao.nlp.punctuation.classic import MARK_LM, MARK_STUMPS, ClassicPunctuator
from jianbao.nlp.punctuation.prosody import PROSODY
from jianbao.nlp.punctuation.terms import TERMS
from jianbao.nlp.stories.break_model import BREAK_MODEL, COHESION_MODEL
from jianbao.nlp.stories.cohesion import CohesionModel
from jianbao.nlp.summary.ranker import RANKER
from jianbao.nlp.words.dictionary import DICTIONARY, open_segmenter
from jianbao.text.marks import CLAUSE_END
from jianbao.training import breaks, events, judges, marks, ranker, taggers
from jianbao.training.bulletins import bulletins
from jianbao.training.collection import train_background, train_retrieval
from jianbao.training.corpus import Record, articles, documents
from jianbao.training.enclosed_terms import train_enclosed_terms
from jianbao.training.known_names import train_gazetteer, train_known_names
from jianbao.training.labelled import labelled_stories
from jianbao.training.noise import with_numbers_spelled
from jianbao.training.prosody import train_prosody
from jianbao.training.reranker import train_reranker
from jianbao.training.tagged import MarkCondition, TaggedSentence, tagged_sentences, with_commas
from jianbao.training.transcribing import Transcriber, as_said

# Past this, more text of one corpus costs more in time and size than it gives.
MOST_CHARACTERS = {"newscasts": 9_000_000, "articles": 1_700_000}
MOST_SUMMARIZED = {"newscasts": 1_400_000, "articles": 2_200_000}
_MOST_BULLETINS = 1400
_RETRIEVAL_DOCUMENTS, _RETRIEVAL_QUERIES = 3000, 400
# Statistics of fewer documents would be worse than the shipped ones.
_FEWEST_DOCUMENTS, _FEWEST_TITLES = 200, 20_000


@dataclass
class Trainer:
    """Trains a model folder. Each method trains its parts, and says whether it had data."""

    corpora: Mapping[str, Sequence[Record]]
    models: ModelFolder
    tagger_marks: MarkCondition = "true"
    engine: Engine = "classic"

    def _lines(self, has: Callable[[Record], object]) -> list[Record]:
        return [line for corpus in self.corpora.values() for line in articles(corpus) if has(line)]

    @staticmethod
    def _latest(records: Sequence[Record], limits: Mapping[str, int]) -> list[Record]:
        most = limits["newscasts" if records[0].stories else "articles"]
        latest = articles(records)[::-1]
        sizes = accumulate((len(line.text) for line in latest), initial=0)
        return latest[: len(list(takewhile(most.__gt__, sizes)))][::-1]

    def _capped(self) -> list[Record]:
        corpora = self.corpora.values()
        return [line for records in corpora for line in self._latest(records, MOST_CHARACTERS)]

    def _tagged(self, lines: Sequence[Record], *more: TaggedSentence) -> list[TaggedSentence]:
        sentences = [*tagged_sentences(lines, open_segmenter(self.models)), *more]
        if self.tagger_marks == "true":
            return sentences
        return with_commas(sentences, self.tagger_marks, ClassicPunctuator(self.models, Options()))

    def words(self) -> bool:
        if lines := self._lines(lambda line: line.words):
            self.models.save(DICTIONARY, taggers.train_dictionary(lines))
        return bool(lines)

    def marks(self) -> bool:
        lines = self._capped()
        if not any(CLAUSE_END.search(line.text) for line in lines):
            return False
        words, stream = marks.event_stream(lines, open_segmenter(self.models))
        self.models.save(MARK_LM, marks.train_language_model(words, stream))
        self.models.save(MARK_STUMPS, marks.train_classifier(words, stream))
        return True

    def prosody(self) -> bool:
        if lines := self._lines(lambda line: line.segments):
            recordings = [[part.as_segment() for part in line.segments] for line in lines]
            # The shipped text model has not seen these marks, so its errors here are honest.
            text_model = ClassicPunctuator(ModelFolder(), Options())
            self.models.save(PROSODY, train_prosody(recordings, text_model))
        return bool(lines)

    def pos(self) -> bool:
        if lines := self._lines(lambda line: line.pos):
            sentences = self._tagged(lines)
            self.models.save(POS_HMM, taggers.train_pos(sentences))
            self.models.save(POS_RERANKER, train_reranker(sentences))
        return bool(lines)

    def names(self) -> bool:
        if lines := self._lines(lambda line: line.names is not None):
            sentences = self._tagged(lines, *taggers.as_segmented_live(lines))
            self.models.save(NAME_HMM, taggers.train_names(sentences))
        return bool(lines)

    def background(self) -> bool:
        lines = self._capped()
        texts = [
            "\n".join(
                (with_numbers_spelled(line) if number % 4 == 3 else line).text for line in run
            )
            for number, run in enumerate(documents(lines))
        ]
        if len(texts) >= _FEWEST_DOCUMENTS:
            self.models.save(BACKGROUND, train_background(list(map(Tokenizer(), texts))))
        return len(texts) >= _FEWEST_DOCUMENTS

    def breaks(self) -> bool:
        rng, shows = random.Random(0), list[list[Record]]()
        for records in self.corpora.values():
            if records[0].stories or records[0].title:
                shows += islice(bulletins(records, rng), _MOST_BULLETINS)
        if len(stories := [story for show in shows for story in show]) >= _FEWEST_DOCUMENTS:
            cohesion = breaks.train_cohesion(stories)
            model = breaks.train_breaks(breaks.break_batches(shows, CohesionModel(cohesion)))
            self.models.save(COHESION_MODEL, cohesion)
            self.models.save(BREAK_MODEL, model)
        return len(stories) >= _FEWEST_DOCUMENTS

    def gazetteer(self) -> bool:
        if entries := self._lines(lambda line: line.type):
            self.models.save(GAZETTEER, train_gazetteer(entries))
        return bool(entries)

    @property
    def _options(self) -> Options:
        return Options(models=self.models.folder, engine=self.engine, stories="given")

    @cached_property
    def _transcripts(self) -> list[tuple[Record, list[Passage]]]:
        """The latest titled articles, as the engine makes them out. None, if they are too few."""
        latest = (self._latest(records, MOST_SUMMARIZED) for records in self.corpora.values())
        heard = [article for lines in latest for article in ranker.as_transcripts(lines)]
        if len(heard) < _FEWEST_DOCUMENTS:
            return []
        transcribe = Transcriber(self._options)
        return [(article, transcribe(as_said(article.text))) for article in heard]

    def ranker(self) -> bool:
        if self._transcripts:
            read = ranker.story_features(self._transcripts, self._options)
            self.models.save(RANKER, ranker.train_ranker([ranker.ranker_batch(*r) for r in read]))
        return bool(self._transcripts)

    def spellings(self) -> bool:
        if not self._transcripts:
            return False
        sentences = (p.sentence for _, own in self._transcripts for p in own if p.sentence)
        mentions = [(mention.text, mention.type) for s in sentences for mention in s.mentions]
        lines = self._lines(lambda line: not line.type)
        mentions += [(line.text[a:b], kind) for line in lines for a, b, kind in line.names or ()]
        known = train_known_names(
            mentions,
            [line.text for line in lines],
            ModelFolder().load(KNOWN_NAMES),
        )
        self.models.save(KNOWN_NAMES, known)
        return True

    def terms(self) -> bool:
        stories = [line.text for line in self._capped() if line.title]
        if len(stories) >= _FEWEST_DOCUMENTS:
            self.models.save(TERMS, train_enclosed_terms(stories))
        return len(stories) >= _FEWEST_DOCUMENTS

    def judges(self) -> bool:
        stories = [pair for pair in labelled_stories(self.corpora) if pair[1].headlines]
        if len(stories) >= _FEWEST_DOCUMENTS:
            transcribe = Transcriber(self._options)
            heard = ((labels, judges.heard(text, labels, transcribe)) for text, labels in stories)
            judges.train_judges([*judges.graded_stories(heard, self._options)], self.models)
        return len(stories) >= _FEWEST_DOCUMENTS

    def events(self) -> bool:
        records = [record for corpus in self.corpora.values() for record in corpus]
        labelled = {each for record in records for event in record.events for each in event}
        if len(labelled) < _FEWEST_DOCUMENTS:
            return False
        groups = events.read_groups(records, events.name_finder(self._options))
        titled = events.unlabelled_titled(records, labelled)
        is_enough = len(titled) >= _FEWEST_TITLES
        terms = events.train_terms(titled) if is_enough else ModelFolder().load(EVENTS)
        self.models.save(EVENTS, events.train_events(groups, terms))
        return True

    def retrieval(self) -> bool:
        cut = Tokenizer()
        titled = self._lines(lambda line: line.title and cut(line.title))
        if len(titled) < _FEWEST_DOCUMENTS:
            return False
        chosen = [titled[n] for n in np.random.default_rng(0).permutation(len(titled))]
        chosen = chosen[:_RETRIEVAL_DOCUMENTS]
        options = Options(models=self.models.folder, terms="fused", retrieval_terms="syllables")
        collection = Collection(options)
        collection.apply([Document(id=str(n), text=line.text) for n, line in enumerate(chosen)])
        weights: dict[str, Floats] = {}
        for unit in UNITS:
            queries = enumerate(chosen[:_RETRIEVAL_QUERIES])
            titles = [(terms_in(cut(line.title or ""), unit), n) for n, line in queries]
            trained = train_retrieval(collection.snapshot(), unit, titles)
            weights |= {f"{unit}.{method}": m for method, m in trained.items()}
        self.models.save(RETRIEVAL, weights)
        return True
