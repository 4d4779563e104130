"""Trains the event scorer on groups of articles that are labelled by event."""

import random
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from datetime import UTC, date, datetime, time
from itertools import combinations
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize

from jianbao.base.errors import InputError
from jianbao.base.messages import Mention
from jianbao.base.options import Options
from jianbao.base.times import DAY
from jianbao.ml.arrays import Floats, sigmoid
from jianbao.ml.events.evidence import AGAINST, Evidence, evidence_of
from jianbao.ml.events.profile import Profile
from jianbao.ml.events.report import LEAD, Report
from jianbao.ml.events.terms import (
    RARITY_STEP,
    SALIENCE_STEP,
    TermKeys,
    TermTable,
    character_keys,
    letters,
    pair_keys,
)
from jianbao.ml.hashing import pack_sorted
from jianbao.ml.model_folder import Arrays
from jianbao.text.name_keys import name_key
from jianbao.training.corpus import Record, articles
from jianbao.training.noise import CharacterNoise, with_numbers_spelled
from jianbao.training.transcribing import Transcriber, as_said

# A group's reports, by event.
Group = list[list[Report]]
NameFinder = Callable[[str], Iterable[Mention]]

_FEWEST_LEADS = 8
# A term's salience starts from one title in six.
_PRIOR_TITLES, _PRIOR_LEADS = 1, 6
_MISHEARD, _SHORT_STORY, _FIRST_NAMES = 0.05, (25, 70), 30
_SIMULATED_WEIGHT, _PENALTY = 0.3, 1.0
# Portals, which do not say whose an article is.
_MANY_OUTLETS = ("qq",)
# Noon in UTC+8: corpora give only the day.
_AIRED = time(4, tzinfo=UTC)


class Pair(NamedTuple):
    one: Report
    other: Report
    is_same: bool
    weight: float = 1


def by_reference(records: Iterable[Record]) -> dict[str, Record]:
    """Articles by their `doc`, and a newscast's stories as DATE/N, counting from 0."""
    found = {}
    for record in records:
        if record.doc:
            found[record.doc] = record
        for number, story in enumerate(record.stories):
            story.date = record.date
            found[f"{record.date}/{number}"] = story
    return found


def channel_of(reference: str) -> str | None:
    """A `doc` begins with its outlet and a hyphen. All newscasts count as one channel."""
    outlet = "newscast" if "/" in reference else reference.partition("-")[0]
    return None if outlet in _MANY_OUTLETS else outlet


def name_finder(options: Options) -> NameFinder:
    transcribe = Transcriber(options)
    return lambda text: [
        mention
        for passage in transcribe(as_said(text[:LEAD]))
        if passage.sentence
        for mention in passage.sentence.mentions
    ]


def read_groups(records: Sequence[Record], find_names: NameFinder) -> list[Group]:
    """The labelled groups among the records, as bare speech with an engine's names."""
    known = by_reference(records)

    def report(reference: str) -> Report:
        if not (article := known.get(reference)):
            raise InputError(f"`events` names {reference!r}, which no corpus has; give its corpus")
        said = as_said("".join(article.summaries) + article.text)
        try:
            day = date.fromisoformat(str(article.date)) if article.date else None
        except ValueError:
            raise InputError(f"{reference}: write its `date` as 2026-01-31") from None
        aired = datetime.combine(day, _AIRED).timestamp() if day else None
        return Report.of(said, find_names(said), aired, channel_of(reference))

    return [[list(map(report, event)) for event in r.events] for r in records if r.events]


def labelled_pairs(group: Group) -> list[Pair]:
    numbered = [(n, report) for n, event in enumerate(group) for report in event]
    return [Pair(one, other, m == n) for (m, one), (n, other) in combinations(numbered, 2)]


def unlabelled_titled(records: Sequence[Record], labelled: Iterable[str]) -> list[Record]:
    """The articles that terms are counted in. A labelled one's title would give it away."""
    known = by_reference(records)
    left_out = {id(known[reference]) for reference in labelled}
    return [each for each in articles(records) if each.title and id(each) not in left_out]


def _terms(text: str) -> set[int]:
    said = letters(name_key(text))
    return {*pair_keys(said).tolist(), *character_keys(said).tolist()}


def train_terms(titled: Sequence[Record]) -> Arrays:
    """Counts the leads that have each term, and those whose title has it too."""
    said: list[TermKeys] = []
    kept: list[TermKeys] = []
    for article in titled:
        said.append(np.fromiter(terms := _terms(article.text[:LEAD]), np.uint32))
        kept.append(np.fromiter(terms & _terms(article.title or ""), np.uint32))
    keys, leads = np.unique(np.concatenate(said), return_counts=True)
    titles = np.bincount(keys.searchsorted(np.concatenate(kept)), minlength=len(keys))
    is_known = leads >= _FEWEST_LEADS
    rarity = np.log(len(titled) / np.append(leads[is_known], [_FEWEST_LEADS / 2]))
    leads, titles = np.append(leads[is_known], [0]), np.append(titles[is_known], [0])
    salience = (titles + _PRIOR_TITLES) / (leads + _PRIOR_LEADS)
    return {
        "terms": pack_sorted(keys[is_known]),
        "rarity": np.round(rarity / RARITY_STEP).clip(0, 255).astype(np.uint8),
        "salience": np.round(salience / SALIENCE_STEP).astype(np.uint8),
    }


def misheard(report: Report, noise: CharacterNoise, rng: random.Random) -> Report:
    """The report as a recognizer might give it, with its numbers spelled out half the time."""
    text = noise(report.text, _MISHEARD, rng)
    places = ((report.text.find(name), len(name), kind) for name, kind in report.names)
    names = tuple((text[at : at + size], kind) for at, size, kind in places if at >= 0)
    text = with_numbers_spelled(Record(text)).text if rng.random() < 0.5 else text
    return report._replace(text=text, names=names)


def _cut(report: Report, size: int) -> Report:
    return report._replace(text=report.text[:size])


def _simulated(
    group: Group, stranger: Report, noise: CharacterNoise, rng: random.Random
) -> Iterator[tuple[Report, Report, bool]]:
    """What broadcasts have and corpora lack: reruns, and briefs that share or differ in a name."""
    story, size = group[0][0], rng.randint(*_SHORT_STORY)
    brief, stranger = _cut(story, size), _cut(stranger, size)
    script = rng.choice([story, brief])
    later = story.aired and story.aired + rng.uniform(0, 1.5) * DAY
    yield script, misheard(script, noise, rng)._replace(aired=later), True
    ours, theirs = (
        [name for name in each.names if len(name[0]) > 1 and name[0] in each.text[:_FIRST_NAMES]]
        for each in (brief, stranger)
    )
    if not ours or not theirs or {*ours} & {*theirs}:
        return
    name, kind = rng.choice(ours)
    subject = "".join(brief.text.partition(name)[:2])
    if rest := stranger.text.partition(theirs[0][0])[2]:
        yield brief, Report(subject + rest, brief.names + stranger.names, story.aired), False
    if kind != "ORG" and (guest := next((each for each in theirs if each[1] == kind), None)):
        swapped = brief.text.replace(name, guest[0])
        yield brief, Report(swapped, (*brief.names, guest), story.aired), False


def training_pairs(groups: Sequence[Group]) -> list[list[Pair]]:
    """Each group's labelled pairs, and those simulated from it."""
    rng, firsts = random.Random(0), [group[0][0] for group in groups]
    noise = CharacterNoise(report.text for report in firsts)
    simulated = (_simulated(group, rng.choice(firsts), noise, rng) for group in groups)
    return [
        labelled_pairs(group) + [Pair(*pair, _SIMULATED_WEIGHT) for pair in more]
        for group, more in zip(groups, simulated, strict=True)
    ]


def evidence_rows(pairs: Sequence[Pair], table: TermTable) -> Floats:
    profiles = {report: Profile(report, table) for report in {r for p in pairs for r in p[:2]}}
    return np.array([evidence_of(profiles[pair.one], profiles[pair.other]) for pair in pairs])


def fit_weights(rows: Floats, pairs: Sequence[Pair]) -> Mapping[str, Floats]:
    """A logistic regression in which no evidence may count the wrong way."""
    truth, shares = np.array([(pair.is_same, pair.weight) for pair in pairs], dtype=float).T
    mean, spread = rows.mean(axis=0), np.maximum(rows.std(axis=0), 1e-3)
    inputs = np.column_stack([(rows - mean) / spread, np.ones(len(rows))])

    def loss(weights: Floats) -> tuple[float, Floats]:
        odds = inputs @ weights
        value = shares @ (np.logaddexp(0, odds) - truth * odds) + _PENALTY * weights @ weights / 2
        return value, inputs.T @ (shares * (sigmoid(odds) - truth)) + _PENALTY * weights

    signs = [(None, 0) if name in AGAINST else (0, None) for name in Evidence._fields]
    fitted = minimize(loss, np.zeros(len(signs) + 1), jac=True, bounds=[*signs, (None, None)]).x
    weights = fitted[:-1] / spread
    return {"weights": weights, "bias": fitted[-1] - weights @ mean}


def train_events(groups: Sequence[Group], terms: Arrays) -> Arrays:
    pairs = [pair for own in training_pairs(groups) for pair in own]
    return {**terms, **fit_weights(evidence_rows(pairs, TermTable(terms)), pairs)}
