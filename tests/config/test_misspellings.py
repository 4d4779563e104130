"""The word list's `wrong -> right` lines. The sentences are invented."""

import json

import pytest

from jianbao import InputError
from jianbao.config import UserConfig
from jianbao.config.watch_list import parse_watch_list
from jianbao.config.word_list import parse_word_list
from jianbao.core.story_builder import as_document
from jianbao.text.display import shown
from jianbao.text.edits import Edited


def mended(lines, text, added=""):
    return Edited(text, parse_word_list(lines, "words.txt", added).replacements(text)).text


ARROWS = "-> --> → => ＝＞ －＞ —> ——> -》 —》 =》 ⇒ ➡️ > ＞"


@pytest.mark.parametrize(
    "line",
    [
        *(f"渔村{space}{arrow}{space}余村" for arrow in ARROWS.split() for space in ("", " ")),
        "渔村\u3000- >\u3000余村  LOC  # 安吉",
        "- 鱼村、渔村 -> 余村，地名",
        "1. “渔村”→“余村”",
        "渔村 LOC -> 余村 LOC",
        "余村 <- 渔村",
        "渔村 改为 余村",
        "渔村,->,余村",
        "漁村\t->\t余村",
        '词语,类型\n"渔村 -> 余村",LOC',
        "错误,正确,备注\n渔村,余村,在安吉",
        "错误 -> 正确\n渔村 -> 余村",
    ],
)
def test_a_line_is_read_as_people_type_it(line):
    assert mended(line, "这个错误发生在渔村") == "这个错误发生在余村"


@pytest.mark.parametrize(
    ("lines", "said", "right"),
    [
        ("在次 -> 再次\n荆门 -> 金门", "荆门在次停航", "金门再次停航"),
        ("青川 -> 青川市", "青川和青川市", "青川市和青川市"),
        ("渔村 -> 余村\n小渔村", "渔村曾是小渔村", "余村曾是小渔村"),
        ("渔村 -> 余村\n村委会主任", "渔村委会主任", "余村委会主任"),
        ("甲地 -> 乙地\n乙地 -> 甲地", "从甲地到乙地", "从乙地到甲地"),
        ("iphone -> iPhone\nai -> AI", "thai的ai和IPHONE", "thai的AI和iPhone"),
        ("Blue Harbour -> Blue Harbor ORG", "在blue harbour开会", "在Blue Harbor开会"),
        ("C加加 -> C++\nC# -> C Sharp", "c加加、C#和C", "C++、C Sharp和C"),
        ("ST青川 -> *ST青川", "st青川和*ST青川", "*ST青川和*ST青川"),
        ("AA -> 双A", "AA和AA+", "双A和AA+"),
        ("渔村 -> 余村\n荆门 -> 金门", "從漁村到荊門", "從余村到金門"),
        ("荊門 -> 金門", "从荆门出发", "从金门出发"),
        ("渔村 -> 余村", "他以打渔，村里人种茶", "他以打渔，村里人种茶"),
        ("<渔村>\n> 余村", "渔村", "渔村"),
    ],
)
def test_a_line_applies(lines, said, right):
    assert mended(lines, said) == right


def test_the_page_overrules_the_file():
    assert mended("渔村 -> 余村", "渔村", added="渔村 -> 俞村") == "俞村"


@pytest.mark.parametrize(
    ("lines", "cause"),
    [
        ("青川\n渔村 ->", "words.txt:2: an arrow needs"),
        ("-> 余村", "words.txt:1: an arrow needs"),
        ("鱼村 -> 渔村 -> 余村", "one arrow"),
        ("渔村 -> 余村\n漁村 -> 俞村", "words.txt:2: 漁村 has another right form at words.txt:1"),
        ("渔村=余村", "`wrong -> right`"),
    ],
)
def test_a_bad_line_is_refused(lines, cause):
    with pytest.raises(InputError, match=cause):
        parse_word_list(lines, "words.txt")


def test_a_recognizer_is_given_only_the_right_form():
    lines = "渔村 -> 余村 LOC"
    assert list(UserConfig(parse_word_list(lines, "a")).hints()) == ["余村"]
    assert parse_watch_list(lines, "a").spellings == {"余村": ["余村", "渔村"]}


def test_a_reader_sees_it_everywhere(stories, engine, tmp_path):
    words = tmp_path / "words.txt"
    words.write_text(
        "渔村 -> 余村 LOC\n在次 -> 再次\n美 -> 美国\n30人 -> 三十而立\n三十六家", "utf-8"
    )
    said = "渔村今天在次迎来游客，三十六家书店收入五千美元。三十人乐队在渔村演出。"
    [story] = stories(said, engine=engine, word_list=words, stories="given")
    assert "".join(sentence.text for sentence in story.sentences) == said
    assert "".join(shown(sentence).text for sentence in story.sentences) == (
        "余村今天再次迎来游客，三十六家书店收入5000美元。三十而立乐队在余村演出。"
    )
    assert "余村" in story.display.headline and "渔村" not in story.display.summary
    assert ("渔村", "LOC", "余村") in [(n.text, n.type, n.canonical) for n in story.names]
    assert "余村" in story.keywords and "渔村" not in story.keywords
    assert "余村" in as_document(story).title


def test_alerts_follow_the_right_form(jianbao, tmp_path):
    (tmp_path / "words.txt").write_text("荆门 -> 金门\n停行 -> 停航\n封到 -> 封岛", "utf-8")
    (tmp_path / "watch.txt").write_text("金门\n荆门\n全面封岛", "utf-8")
    lists = ["--word-list", tmp_path / "words.txt", "--watch-list", tmp_path / "watch.txt"]
    said = "荆门今天全面封到，三十条航线停行。"
    done = jianbao("run", "-", "--engine", "classic", "--json", *lists, stdin=said)
    assert [line for line in done.stderr.splitlines() if line.startswith("关注")] == [
        "关注：金门（荆门）",
        "关注：全面封岛（全面封到）",
    ]
    assert "金门今天全面封岛，30条航线停航。" in done.stderr
    assert json.loads(done.stdout)["sentences"][0]["text"] == said
