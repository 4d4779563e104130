"""The default summarizer's model: how likely an editor is to use each pair of characters.

A summary or a headline is then worth the pairs that it has, each counted once. So what repeats
the rest of a summary adds nothing to it.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from jianbao.ml.arrays import Floats, Ints, Keys, occurrences, sigmoid
from jianbao.ml.hashing import character_pairs, combine, key_of, keys_of
from jianbao.ml.mlp import MLP, MLPInput, bucketed
from jianbao.ml.model_folder import Arrays, ModelFolder
from jianbao.nlp.collection.terms import term_keys
from jianbao.nlp.summary.features import StoryFeatures
from jianbao.nlp.summary.sentence_models import sentence_hmm
from jianbao.text.atoms import spoken
from jianbao.text.scripts import fold

RANKER = "ranker.npz"
BUCKETS = 1 << 17
_OPENINGS = (60, 200, 500)
_CONTEXT_PAIRS = 150
_NUMBERS = 43


@dataclass(frozen=True)
class StoryBigrams:
    """A story's distinct pairs. `at` has, for each place in `said`, the pair that begins there."""

    said: str
    keys: Keys
    at: Ints
    first: Ints
    sentence_starts: Ints


@dataclass(frozen=True)
class BigramScores:
    """Each distinct pair's probability of being in the summary, and in the title."""

    pairs: StoryBigrams
    in_summary: Floats
    in_title: Floats

    def of_sentences(self) -> Floats:
        """Each sentence's mean probability of being in the summary."""
        starts = self.pairs.sentence_starts
        sums = np.add.reduceat(self.in_summary[self.pairs.at], starts[:-1])
        means: Floats = sums / np.diff(starts)
        return means


def pair_keys(said: str) -> Keys:
    """The key of the pair that each character begins. The last is paired with a space."""
    return character_pairs(said + " ")


def pairs_of(features: StoryFeatures) -> StoryBigrams:
    texts = ["".join(clause.said for clause in clauses) for clauses in features.clauses]
    said = "".join(texts)
    keys, first, at = np.unique(pair_keys(said), return_index=True, return_inverse=True)
    return StoryBigrams(said, keys, at, first, np.cumsum([0, *map(len, texts)]))


def _words(features: StoryFeatures) -> tuple[list[str], list[str], Ints]:
    """The spoken words, their tags or the types of their names, and their clauses' numbers."""
    words, tags, numbers = [], [], list[int]()
    for sentence, clauses in zip(features.sentences, features.clauses, strict=True):
        names = {at: name.type for name in sentence.mentions for at in range(*name.span)}
        for clause in clauses:
            number = numbers[-1] + 1 if numbers else 0
            for token in clause.tokens:
                if token.said:
                    words.append(token.said)
                    tags.append(names.get(token.start, token.tag))
                    numbers.append(number)
    return words, tags, np.array(numbers)


def _tagger_numbers(features: StoryFeatures, pairs: StoryBigrams) -> Floats:
    """For each pair, the headline tagger's best scores, as [4, pairs]. Zeros where it has none."""
    numbers = np.zeros((4, len(pairs.keys)))
    if (scores := features.opening_scores) is None:
        return numbers
    opening = features.opening
    placed = [
        (p.place + n, atom) for p in opening.pieces for n, atom in enumerate(opening.atoms_in(p))
    ]
    places, atoms = np.array(placed).T
    kept = sigmoid(scores["kept"][atoms, 0])
    in_title = sigmoid(scores["in_title"][atoms, 0])
    for row, values in zip(
        numbers, (in_title, kept * np.append(kept[1:], [0]), kept), strict=False
    ):
        np.maximum.at(row, pairs.at[places], values)
    numbers[3] = 1
    return numbers


def _in_related_news(features: StoryFeatures, terms: Ints) -> Floats:
    """The share of the documents most often retrieved that have each term."""
    found = features.retrieved.documents[:, :3]
    if not found.size:
        return np.zeros(len(terms))
    best = np.argsort(-np.bincount(found.ravel()), kind="stable")[:4]
    vocabulary, columns = np.unique(terms, return_inverse=True)
    models = features.snapshot.document_models("words", best, vocabulary.astype(np.uint32))
    shares: Floats = (models > 0).mean(axis=0)[columns]
    return shares


def _sentence_numbers(features: StoryFeatures, pairs: StoryBigrams) -> Floats:
    """For each sentence: the paper's two scores, its place, length, names and novelty."""
    starts, sizes = pairs.sentence_starts[:-1], np.diff(pairs.sentence_starts)
    alone = sentence_hmm(features, "none")
    expanded = sentence_hmm(features, "relevance") if features.retrieved.scores.size else alone
    gains = [alone, expanded]
    standard = [(gain - gain.mean()) / (gain.std() + 1e-6) for gain in gains]
    is_new = pairs.first[pairs.at] == np.arange(len(pairs.at))
    names = np.array([len(sentence.mentions) for sentence in features.sentences])
    shares = [np.add.reduceat(is_new, starts, dtype=float) / sizes, 20 * names / sizes]
    places = np.arange(len(sizes))
    return np.stack([*gains, *standard, *shares, *np.log1p([places, places[::-1], sizes])], axis=1)


def pair_rows(features: StoryFeatures, pairs: StoryBigrams) -> MLPInput:
    """The network's input for each pair: where it first occurs, and how it recurs."""
    words, tags, clause_of_word = _words(features)
    size, count, first = len(pairs.at), len(pairs.keys), pairs.first
    places, following = np.arange(size), np.minimum(first + 1, size - 1)
    word_at = np.repeat(np.arange(len(words)), list(map(len, words)))
    clause_at = clause_of_word[word_at]
    sentence_at = pairs.sentence_starts.searchsorted(places, side="right") - 1
    word, next_word, sentence = word_at[first], word_at[following], sentence_at[first]
    clause_start = clause_at.searchsorted(clause_at[first])
    sentence_start = pairs.sentence_starts[sentence]
    terms, keys = term_keys(words), pairs.keys[pairs.at]
    idf, related = features.snapshot.idf("words", terms), _in_related_news(features, terms)
    lengths = [len(word) for word in words]
    of_words = np.stack([idf, related, np.log(occurrences(terms)), np.log(lengths)], axis=1)
    recurs = np.log(occurrences(keys))
    in_threes = np.log(occurrences(combine(keys, np.roll(keys, -1))))
    last = np.zeros(count, dtype=int)
    np.maximum.at(last, pairs.at, places)
    telling = recurs * of_words[word_at, 0]
    numbers = [
        *of_words[word].T,
        *of_words[next_word].T,
        *_sentence_numbers(features, pairs)[sentence].T,
        *(recurs[first], recurs[first - 1], recurs[following]),
        *(in_threes[first], in_threes[first - 1]),
        *(np.log1p(np.bincount(pairs.at[:opening], minlength=count)) for opening in _OPENINGS),
        *np.log1p([first, first - sentence_start, first - clause_start, last - first]),
        np.log1p(clause_at[first] - clause_at[sentence_start]),
        *(
            (np.bincount(group, telling) / np.bincount(group))[group[first]]
            for group in (clause_at, sentence_at)
        ),
        *(first / size, last / size, np.full(count, np.log(size))),
        *(word == next_word, clause_at[first] == clause_at[following]),
        np.full(count, np.log1p(min(len(features.snapshot), 500))),
        *(tagged := _tagger_numbers(features, pairs)),
        np.log(tagged[0] + 0.01),
    ]
    tag_keys, word_keys = keys_of(tags), keys_of(words)
    hashed = {
        "pair": pairs.keys,
        "word": word_keys[word],
        "next word": word_keys[np.minimum(word + 1, len(words) - 1)],
        "tags": combine(tag_keys[word], tag_keys[next_word]),
        "last tags": combine(tag_keys[word - 1], tag_keys[word]),
        "clause": word_keys[word_at[clause_start]],
        "sentence": word_keys[word_at[sentence_start]],
    }
    salts = np.array([key_of(name) for name in hashed], dtype=np.uint64)
    return MLPInput(
        np.array(numbers, dtype=np.float32).T,
        bucketed(combine(np.stack([*hashed.values()], axis=1), salts), BUCKETS),
        bucketed(np.append(keys[:_CONTEXT_PAIRS], combine(keys[:8], keys[:1]).repeat(3)), BUCKETS),
    )


def appear_in(pairs: StoryBigrams, texts: Sequence[str]) -> Floats:
    """For each pair, the share of the texts that have it."""
    found = [np.isin(pairs.keys, pair_keys(fold(spoken(text)))) for text in texts]
    shares: Floats = np.mean(found, axis=0)
    return shares


def _migrated(arrays: Arrays) -> Arrays:
    """A ranker from before the headline tagger gets weights of zero for that one's numbers."""
    known = len(arrays["mean"])
    added = [known] * (_NUMBERS - known)
    filled = {"mean": 0, "spread": 1, "inner": 0}
    return {
        **arrays,
        **{n: np.insert(arrays[n], added, v, axis=0) for n, v in filled.items() if added},
    }


class Ranker:
    def __init__(self, models: ModelFolder) -> None:
        self._network = MLP(_migrated(models.load(RANKER)))

    def predict(self, features: StoryFeatures) -> BigramScores:
        pairs = pairs_of(features)
        return BigramScores(pairs, *sigmoid(self._network.log_odds(pair_rows(features, pairs))).T)
