"""Translations: their checks, and the translator on an archive. All the news is invented."""

import csv
import io
import json
from collections import Counter

import pytest

from devtools import services
from devtools.stand_in import Reply, completion, openai_error
from jianbao.base.errors import InputError, Outage
from jianbao.config import UserConfig
from jianbao.config.english import english_names
from jianbao.config.watch_list import parse_watch_list
from jianbao.config.word_list import parse_word_list
from jianbao.runtime.sink_settings import SinkSettings
from jianbao.runtime.translating import ArchiveTranslator
from jianbao.runtime.writing import open_translator
from jianbao.sinks.archive.archive import Archive
from jianbao.sinks.archive.digest_formats import DIGEST_FORMATS
from jianbao.sinks.archive.exports import EXPORTS, Export
from jianbao.sinks.archive.search import Filter
from jianbao.sinks.archive.translations import Translations, lines_tried
from jianbao.sinks.notify.english import AlertTranslator
from jianbao.sinks.notify.wording import Wording
from jianbao.sinks.writer.english_figures import with_english_figures, wrong_figures
from jianbao.sinks.writer.translator import faults_of
from tests.runtime.kafka.site import PATIENCE
from tests.sinks.news import BRIDGE, SNOW, TEA, alert, story
from tests.sinks.writer.english import OPENED, translating

LISTS = UserConfig(words=parse_word_list("青云大桥 LOC Qingyun Bridge", "words.txt"))


@pytest.mark.parametrize(
    ("chinese", "given"),
    [
        ("投资82亿元", "投资8.2 billion元"),
        ("投資1.5萬億美元", "投資1.5 trillion美元"),
        ("3.5万人和两万户", "35,000人和20,000户"),
        ("20多万名", "more than 200,000名"),
        ("3至5万吨", "30,000至50,000吨"),
        ("345315.6万剂", "3.453156 billion剂"),
        ("120万千瓦", "1.2 million千瓦"),
        ("千万小心，万一有数十万人", "千万小心，万一有数十万人"),
    ],
)
def test_large_figures_are_converted_before_the_model_sees_them(chinese, given):
    assert with_english_figures(chinese) == given


@pytest.mark.parametrize(
    ("chinese", "right", "wrong"),
    [
        ("投资82亿元", "8.2 billion yuan", "82 billion yuan"),
        ("投资82亿元", "RMB 8,200 million", "$8.2 billion"),
        ("3.5万人", "35,000 people", "3.5 million people"),
        ("3月5日开幕", "opens on March 5th", "opens on May 5"),
        ("27日开幕", "opens on the 27th", "opens on July 27"),
        ("周五开幕，27日闭幕", "from Friday to the 27th", "from Friday to 27 July"),
        ("5日开幕", "opens on the 5th", "opens on Friday the 5th"),
        ("增长12%", "up 12 per cent", "up 12"),
        ("增长八成", "up 80%", "up 8%"),
        ("提高2个百分点", "up 2 percentage points", "up 2%"),
        ("三人死亡，21人受伤", "three dead, twenty-one hurt", "four dead, twenty-one hurt"),
        ("增速为-3.5%", "growth of -3.5%", "growth of 3.5%"),
        ("20世纪80年代", "the 1980s", "the 1970s"),
        ("下午3点", "at 15:00", "at 4 p.m."),
        ("大桥通车", "one bridge opens", "bridge opens after 4 years"),
        ("全长3.2公里", "3.2 km long", "very long"),
    ],
)
def test_figures_are_checked_by_value(chinese, right, wrong):
    assert [*wrong_figures(chinese, right)] == [] and [*wrong_figures(chinese, wrong)]


@pytest.mark.parametrize(
    "english",
    [
        "",
        "Qingyun Bridge 可能 close tonight",
        "Blue Cloud Bridge may close tonight",
        "Qingyun Bridge closes tonight",
        "Qingyun Bridge may close, see www.example.com",
        "Qingyun Bridge may may may may may may may may may close",
    ],
)
def test_what_is_no_translation_is_stopped(english):
    chinese, names = {"text": "青云大桥今晚可能关闭"}, {"青云大桥": "Qingyun Bridge"}
    assert faults_of(chinese, {"text": "Qingyun Bridge may close tonight"}, names) == []
    assert faults_of(chinese, {"text": english}, names)


def test_both_lists_give_english_forms():
    words = "周明远 PER Zhou Mingyuan\n青川, Qingchuan, LOC\n青川大学 ORG\n林小梅 PER a teacher"
    watch = "周明远, Chou\nBlue Harbor, 蓝港, 林小梅"
    lists = UserConfig(parse_word_list(words, "w"), parse_watch_list(watch, "w"))
    assert english_names("周明遠和林小梅访问青川大学的蓝港实验室", lists) == {
        "周明遠": "Zhou Mingyuan",
        "蓝港": "Blue Harbor",
    }
    assert english_names("青川下雪", lists) == {"青川": "Qingchuan"}
    assert lists.words.tag_of("青川") == "ns"


def test_translating_needs_a_model():
    with pytest.raises(InputError, match="--writer"):
        SinkSettings(translate="en")


class Desk:
    """An archive and its translator, which works only when it is told to."""

    def __init__(self, place, url, **settings):
        self.archive, self.counts, self.published = Archive(place), Counter(), []
        self.kept = Translations(self.archive.database)
        translator = open_translator(
            SinkSettings(writer=f"{url}/v1", writer_model="a-model", **settings),
            lambda: LISTS,
            lambda name, amount, labels: self.counts.update({labels[0]: amount}),
        )
        self.translator = ArchiveTranslator(
            self.archive, translator, lambda story: True, self.published.append
        )
        self.kept.begin()

    def take(self, *stories):
        self.archive.store(stories)
        while self.translator.step():
            pass
        return self

    def found(self, search):
        return [entry.story.id for entry, _ in self.archive.search(Filter(search))]


@pytest.fixture
def desk(place, stand_in):
    stand_in.answer = translating
    return Desk(place, stand_in.url)


def test_a_story_is_translated_once_found_in_english_and_again_after_a_correction(desk, stand_in):
    [translation] = desk.take(story("a", BRIDGE)).take().published
    assert (translation.headline + ".", translation.model) == (OPENED, "a-model")
    [request] = stand_in.requests
    assert "Qingyun Bridge" in request.json["messages"][1]["content"]
    assert desk.found("qingyun bridge") == ["a"] and desk.found("Qingyu") == []
    assert desk.archive.changes("", 9).changes[0].translation == translation

    assert desk.archive.correct("a", [("headline", "", "跨江通道建成")]).translation() is None
    assert desk.found("Qingyun") == []
    assert desk.take().archive.entry("a").translation().headline == "River crossing completed"
    desk.archive.restore("a", 0)
    assert desk.take().archive.entry("a").translation() == translation


def test_one_that_fails_is_sent_back_once_and_never_shown(desk, stand_in):
    wrong = {"headline": "Tea output rises 21% in Yunling", "summary": "Tea output rose by 21%."}
    stand_in.answer = lambda request: completion(json.dumps(wrong))
    desk.take(story("a", TEA)).take()
    assert len(stand_in.requests) == 2 and "21" in str(stand_in.requests[1].json["messages"][-1])
    assert desk.archive.entry("a").translation() is None and desk.found("tea") == []
    assert desk.counts["rejected"] == 1


def test_a_transcript_is_translated_when_a_reader_asks(desk):
    entry = desk.take(story("a", BRIDGE)).archive.entry("a")
    assert (entry.translation().sentences, lines_tried(entry)) == ([None] * 3, None)
    assert desk.kept.ask("a") and not desk.kept.ask("absent")
    entry = desk.take().archive.entry("a")
    assert "8.2 billion yuan" in entry.translation().sentences[1] and lines_tried(entry) == 3
    assert desk.found("Mingyuan") == ["a"]


def test_an_outage_loses_no_story_and_the_past_is_left_alone(place, stand_in):
    Archive(place).store([story("old", SNOW)])
    stand_in.answer = translating
    stand_in.replies.append(openai_error(503, "Loading model"))
    with pytest.raises(Outage):
        Desk(place, stand_in.url).take(story("a", BRIDGE))
    restarted = Desk(place, stand_in.url).take()
    assert [each.id for each in restarted.published] == ["a"] and len(stand_in.requests) == 2


def test_a_dropped_story_takes_its_english_with_it(desk):
    archive = desk.take(story("a", BRIDGE)).archive
    archive.drop(archive.loss(["city"], None).scope)
    with archive.database.reading() as connection:
        assert connection.exec_driver_sql("SELECT * FROM jianbao_translations").all() == []


def test_an_english_export_has_the_english_marked_beside_the_chinese(desk):
    desk.take(bridge := story("a", BRIDGE))
    rows = {}
    for language in ("en", "zh"):
        file = io.BytesIO()
        EXPORTS["csv"](desk.archive.search(Filter()), Export(Filter(), language=language), file)
        [rows[language]] = csv.DictReader(io.StringIO(file.getvalue().decode("utf-8-sig")))
    assert (rows["en"]["Headline"] + ".", rows["en"]["Written by"]) == (
        OPENED,
        "machine translation",
    )
    assert rows["en"]["Original headline"] == rows["zh"]["标题"] == bridge.display.headline


def test_a_run_prints_notifies_and_keeps_what_a_digest_needs(jianbao, stand_in, tmp_path):
    stand_in.answer = lambda request: translating(request) if "/v1/" in request.path else Reply()
    place, lists = tmp_path / "news.db", ["--watch-list", "examples/watch-list.txt"]
    run = ["run", "-", "--stories", "given", "--engine", "classic", "--sentences", 1, *lists]
    run += ["--word-list", "examples/word-list.txt", "--writer", f"{stand_in.url}/v1"]
    run += ["--writer-model", "a-model", "--translate", "en", "--no-writer-drafts"]
    told = ["--notify", f"{stand_in.url}/hook", "--outbox", tmp_path / "outbox.db"]
    assert OPENED in jianbao(*run, *told, stdin=BRIDGE).stdout
    [message] = [request.json for request in stand_in.requests if request.path == "/hook"]
    title, english, chinese, *_ = message["text"].split("\n")
    assert (title, chinese) == ("[Jianbao] Mentioned: 周明远", message["sentence"])
    assert english == f"{message['translation']} (machine translation)" and "Zhou" in english

    assert jianbao(*run, "--archive", place, stdin=BRIDGE).returncode == 0
    digest = Archive(str(place)).digest(Filter(), None)
    brief = DIGEST_FORMATS["text"](digest, "en").decode()
    for part in (
        OPENED[:-1],
        "Machine translation of: 青云大桥",
        "Zhou Mingyuan 周明远",
        "by half",
    ):
        assert part in brief
    assert "Qingyun" not in DIGEST_FORMATS["text"](digest, "zh").decode()


def test_a_model_that_is_down_holds_no_alert_back():
    asked = []

    def translate(text):
        asked.append(text)
        raise Outage("it is down")

    message = Wording("http://desk/", None, "en").alerts(
        [alert(story("a", BRIDGE), "周明远")], False
    )
    translator = AlertTranslator(translate)
    assert [translator.translated(message) for _ in range(3)] == [message] * 3 and len(asked) == 1


def test_the_protocol_on_llama_cpp(start, tmp_path):
    """This model cannot translate, so the checks have the last word."""
    with start(services.llama) as server:
        settings = {"writer_key": services.LLAMA_KEY, "writer_tokens": 16}
        desk = Desk(
            str(tmp_path / "a.db"),
            f"http://{server.address}",
            **settings,
            writer_seconds=5 * PATIENCE,
        )
        counts = desk.take(story("a", "茶叶增产。")).counts
    assert counts["translated"] + counts["rejected"] == 1 and counts["completion"] > 0
    assert len(desk.published) == counts["translated"]
