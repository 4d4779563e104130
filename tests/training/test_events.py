"""Training the event scorer. The news is invented."""

import pytest

from jianbao.base.errors import InputError
from jianbao.ml.events.report import Report
from jianbao.ml.events.scorer import EVENTS, EventScorer, open_event_scorer
from jianbao.ml.model_folder import ModelFolder
from jianbao.training import events
from jianbao.training.classic import Trainer
from jianbao.training.corpus import Record
from tests.sinks.news import BRIDGE, BRIDGE_AGAIN, SNOW, TEA

ARTICLES = [Record(text, str(n)) for n, text in enumerate([BRIDGE, BRIDGE_AGAIN, SNOW, TEA])]


def test_a_trained_scorer_keeps_to_its_labels():
    labels = [Record(events=[["0", "1"], ["2"], ["3"]])] * 5
    groups = events.read_groups(ARTICLES + labels, lambda text: [])
    scorer = EventScorer(events.train_events(groups, ModelFolder().load(EVENTS)))
    pairs = events.labelled_pairs(groups[0])
    assert [scorer.score(p.one, p.other) > 0.5 for p in pairs] == [True] + [False] * 5


def test_a_label_for_no_article_is_refused():
    with pytest.raises(InputError, match="'9', which no corpus has"):
        events.read_groups([*ARTICLES, Record(events=[["0", "9"]])], lambda text: [])


def test_a_term_that_titles_keep_weighs_more():
    titled = [Record("记者获悉大桥通车", title="大桥通车"), Record("山区降雪", title="降雪")] * 10
    table = events.TermTable(events.train_terms(titled))
    assert table.weights(events.pair_keys("通车")) > 5 * table.weights(events.pair_keys("获悉"))


def test_the_trainer_writes_a_scorer_that_a_folder_opens(tmp_path):
    news = [Record(a.text, f"{n}-{a.doc}", "2026-03-02") for n in range(50) for a in ARTICLES]
    labels = [Record(events=[[f"{n}-0", f"{n}-1"], [f"{n}-2"], [f"{n}-3"]]) for n in range(50)]
    assert Trainer({"news": news, "events": labels}, ModelFolder.create(tmp_path)).events()
    own, (bridge, again, snow) = open_event_scorer(tmp_path), (Report(a.text) for a in news[:3])
    assert own.score(bridge, again) > 0.5 > own.score(bridge, snow)
    assert own.score(bridge, again) != open_event_scorer().score(bridge, again)
