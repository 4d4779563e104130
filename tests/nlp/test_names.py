"""Names' edges, and the mending of misheard ones. The sentences are invented."""

import json
import re

import pytest

from jianbao.base.messages import Mention, Sentence
from jianbao.config import UserConfig
from jianbao.config.word_list import parse_word_list
from jianbao.ml.model_folder import ModelFolder
from jianbao.nlp.names.mending import NameMender
from jianbao.nlp.names.trimming import trimmed
from jianbao.text.atoms import spoken
from jianbao.text.display import shown


@pytest.mark.parametrize(
    ("sentence", "found", "kind", "name"),
    [
        ("周明远八号表示", "周明远八号", "PER", "周明远"),
        ("周明远十八号表示", "周明远十", "PER", "周明远"),
        ("云岭县政府三月五日宣布", "云岭县政府三月", "ORG", "云岭县政府"),
        ("青川市今天下雪", "青川市今天", "LOC", "青川市"),
        ("市长周明远说", "市长周明远", "PER", "周明远"),
        ("周明远副局长说", "周明远副局长", "PER", "周明远"),
        ("青川地铁八号线开通", "青川地铁八号", "LOC", "青川地铁八号"),
        ("神舟十八号返回", "神舟十八号", "ORG", "神舟十八号"),
        ("青云铁路通车", "青云", "LOC", "青云铁路"),
        ("法国铁路罢工", "法国", "LOC", "法国"),
        ("王十五说", "王十五", "PER", "王十五"),
    ],
)
def test_a_name_has_no_date_or_title(sentence, found, kind, name):
    start, end, _ = trimmed(sentence, (0, len(found), kind))
    assert sentence[start:end] == name


@pytest.mark.parametrize(
    ("text", "person"),
    [
        ("智利总统博里奇九号宣布将援助灾区", "博里奇"),
        ("法国总统马克龙二十三号在巴黎发表讲话", "马克龙"),
        ("养鸭大户陈万三今年又建了新鸭棚", "陈万三"),
        ("村民赵千里说今年的收成不错", "赵千里"),
    ],
)
def test_numerals_beside_and_inside_a_name(stories, text, person):
    assert [name.text for name in stories(text)[0].names if name.type == "PER"] == [person]


def mended(story):
    return {name.text: name.canonical for name in story.names if name.canonical}


@pytest.mark.parametrize(
    "text",
    [
        "村民王怡和李墙今天去了陕西",
        "记者张晓眀从青川市发回报道",
        "青川代表达农在会上发言",
        "游客来到径山脚下的竹海街道采茶",
        "公主爱子今天参观了市川的一家保洁公司",
    ],
)
def test_an_unknown_name_is_not_made_a_famous_one(stories, engine, text):
    [story] = stories(text, engine=engine)
    assert mended(story) == {} and spoken("".join(shown(s).text for s in story.sentences)) == text


def named(words):
    """A sentence of words parted by spaces. A name has its type after a slash."""
    tokens, mentions = [], []
    for word, _, kind in (word.partition("/") for word in words.split()):
        start = len("".join(tokens))
        mentions += [Mention(word, kind, (start, start + len(word)))] * bool(kind)
        tokens.append(word)
    return Sentence("".join(tokens), tokens=tokens, pos=["n"] * len(tokens), mentions=mentions)


@pytest.fixture(scope="module")
def mend():
    mender = NameMender(ModelFolder())

    def run(*sentences, words=""):
        config = UserConfig(parse_word_list(words, "words.txt"))
        return [shown(each).text for each in mender.mend([*map(named, sentences)], config)]

    return run


def test_a_name_is_mended_only_where_it_is_mentioned(mend):
    said = ["邬德茂/PER 说", "邬德茂/PER 来", "邬得茂/PER 在 邬得茂 路"]
    assert mend(*said)[2] == "邬德茂在邬得茂路"
    assert mend("鄔德茂/PER 說", "鄔德茂/PER 來", "鄔得茂/PER 說")[2] == "鄔德茂說"


@pytest.mark.parametrize(
    ("said", "words"),
    [
        (["邬德茂/PER 说", "邬德茂/PER 和 邬得茂/PER 是 兄弟"], ""),
        (["邬德茂/PER 说", "邬德茂/PER 来", "邬得茂/LOC 下雨"], ""),
        (["邬德茂/PER 说", "邬得茂/PER 来"], ""),
        (["邬得茂/PER 来"], "邬德茂 PER\n邬德懋 PER"),
        (["哈萨克思坦/LOC 说", "哈萨克思坦/LOC 来", "哈萨克斯坦/LOC 到"], ""),
        (["岚溪/PER 说"], "澜溪 LOC"),
    ],
)
def test_a_name_in_doubt_stays(mend, said, words):
    assert mend(*said, words=words) == [named(each).text for each in said]


def test_display_has_the_dot_of_a_foreign_name(stories):
    [story] = stories("法国总统埃马纽埃尔马克龙今天访问了青川")
    assert "埃马纽埃尔·马克龙" in story.display.summary and mended(story) == {}


def test_the_word_list_mends(stories, tmp_path):
    (tmp_path / "words.txt").write_text("林晓宁 PER", "utf-8")
    [story] = stories("团队负责人林晓林介绍了新品种", word_list=tmp_path / "words.txt")
    assert mended(story) == {"林晓林": "林晓宁"}


def test_the_rest_of_the_story_mends(stories):
    [story] = stories(
        "村民邬德茂承包了果园。邬德茂说，今年收成不错。记者看到，邬得茂正在摘果。", stories="given"
    )
    assert mended(story) == {"邬得茂": "邬德茂"}


def test_eval_measures_it(jianbao, tmp_path):
    text = "泽连斯基访问波兰。泽连斯基说，公司将复工。泽连斯基还参观了工厂。"
    spans = [[found.start(), found.end(), "PER"] for found in re.finditer("泽连斯基", text)]
    lines = [json.dumps({"doc": str(n), "text": text, "names": spans}) for n in range(20)]
    (tmp_path / "names.jsonl").write_text("\n".join(lines))
    done = jianbao("eval", "mending", tmp_path / "names.jsonl", "--json")
    misheard, right = json.loads(done.stdout)["rows"].values()
    assert misheard["of"] + right["of"] == 60 and misheard["of"] > 0
    assert misheard["share"]["value"] > 50 and right["share"]["value"] == 0


@pytest.mark.parametrize("day", ["八号", "二十三号", "九日"])
def test_a_person_and_the_day_after_are_two_words(stories, day):
    [story] = stories(f"巴西总统卢拉{day}表示巴西政府将援助云岭县的灾民", stories="given")
    assert "卢拉" in story.sentences[0].tokens
