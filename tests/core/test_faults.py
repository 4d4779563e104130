"""The faults that users of other tools report, each in several invented wordings."""

import json
import re
from itertools import pairwise

import pytest

from jianbao import read_transcript
from jianbao.text.atoms import spoken
from jianbao.text.scripts import fold

MARKS = "，、。？！；：,.?!;:"


def sentences(found):
    return [sentence for story in found for sentence in story.sentences]


def written(found):
    return "".join(sentence.text for sentence in sentences(found))


def summary(found):
    return "".join(story.summary for story in found)


def names(found, kind=None):
    return [name.text for story in found for name in story.names if kind in (None, name.type)]


def timed(*parts):
    return [{"start": start, "end": end, "text": text} for start, end, text in parts]


@pytest.fixture
def from_file(stories, tmp_path):
    def run(content):
        (tmp_path / "heard").write_text(content, "utf-8")
        segments = read_transcript(tmp_path / "heard")
        return stories(*({f: getattr(s, f) for f in s.__struct_fields__} for s in segments))

    return run


@pytest.mark.parametrize(
    ("text", "kept"),
    [
        ("下个月剧院要上演Starlight: Harbor很多人已经订了座位", ["Starlight", "Harbor"]),
        ("新手机支持WiFi,Bluetooth和NFC价格也不贵", ["WiFi", "Bluetooth", "NFC"]),
        ("他写的书叫(DeepRiver)明年春天出版", ["(DeepRiver)"]),
        ("老师下课的时候说了一声have a nice day就走了", ["have a nice day"]),
        ("这首歌叫Walk With Me Tonight大家都会唱", ["Walk With Me Tonight"]),
        ("这条鱼重1.75公斤一共43.5元比昨天贵了8%", ["1.75", "43.5", "8%"]),
        ("全年产量达到12,600吨增长0.3%早上7:45开工", ["12,600", "0.3%", "7:45"]),
    ],
)
def test_latin_words_and_numbers_come_out_as_they_came(stories, text, kept):
    assert all(piece in written(stories(text)) for piece in kept)


@pytest.mark.parametrize(
    "content",
    [
        "WEBVTT\n\n00:00.000 --> 00:02.000\n他说good\n\n00:02.000 --> 00:04.000\nnight就睡了",
        "a 1 0.0 0.2 他说\na 1 0.2 0.2 good\na 1 1.0 0.2 night\na 1 1.2 0.4 就睡了",
        "utt_1 他 说 good\nutt_2 night 就 睡 了",
    ],
)
def test_latin_words_in_neighbouring_segments_are_not_glued(from_file, content):
    assert "good night" in written(from_file(content))


@pytest.mark.parametrize(
    ("left", "right", "word"),
    [
        ("放学以后我们打算去博物", "馆看展览然后一起回家吃饭", "博物馆"),
        ("他每天早晨骑着自行", "车去单位上班晚上再去接孩子", "自行车"),
        ("请大家先把身份", "证准备好再到窗口排队", "身份证"),
    ],
)
def test_no_mark_falls_where_a_segment_cuts_a_word(stories, left, right, word):
    found = stories(*timed((0, 3, left), (3, 6, right)))
    assert word in written(found) and spoken(written(found)) == left + right


def test_a_sentence_list_that_cuts_a_word_yields_to_the_full_text(from_file):
    listed = [{"text": "我们去博物，", "start": 0, "end": 1000}]
    listed += [{"text": "馆看展览。", "start": 1000, "end": 1800}]
    stamps = [[200 * n, 200 * n + 200] for n in range(9)]
    result = {"text": "我们去博物馆看展览。", "timestamp": stamps, "sentence_info": listed}
    assert written(from_file(json.dumps([result]))) == "我们去博物馆看展览。"


@pytest.mark.parametrize(
    "text",
    ["碗已经洗完了垃圾我去倒你早点睡觉", "窗户关好了，灯也关了，", "明天记得带伞、", "路上小心,"],
)
def test_the_text_ends_with_one_stop(stories, text):
    assert re.search(f"{spoken(text)[-1]}[。？！]$", written(stories(text)))


@pytest.mark.parametrize(
    "text",
    [
        "我已经到车站了你们现在在哪儿",
        "菜都做好了爸爸什么时候回来",
        "外面下雨了你带伞了没有",
        "请问去医院怎么走",
        "下一班船几点开",
        "这些水果一共多少钱",
        "会议室订好了明天谁来主持",
        "你喝绿茶还是红茶",
    ],
)
def test_a_question_gets_a_question_mark(stories, text):
    assert written(stories(text)).endswith("？")


@pytest.mark.parametrize(
    "text", ["我也不知道他把伞放在哪里了", "我给你买了几个橘子", "你想看什么就看什么"]
)
def test_a_statement_with_a_question_word_gets_none(stories, text):
    assert written(stories(text)).endswith("。")


def test_a_sentence_runs_from_its_first_character_to_its_last(from_file):
    text = "天亮了我们该起床了"
    stamps = [[at, at + 180] for at in (400, 580, 760, 3000, 3180, 3360, 3540, 3720, 3900)]
    found, at = sentences(from_file(json.dumps([{"text": text, "timestamp": stamps}]))), 0
    for sentence in found:
        first, at = at, at + len(spoken(sentence.text))
        assert (sentence.start, sentence.end) == (stamps[first][0] / 1000, stamps[at - 1][1] / 1000)
    assert at == len(text)


def test_marks_stay_steady_through_a_long_input(stories):
    line = "第{}周工人们在车间检查完机器就去码头搬运木材傍晚再把报表交给经理"
    text = "".join(line.format(n) for n in range(1, 61))
    marked = written(stories(text))
    assert spoken(marked) == text
    assert all(marked.count(word) == 60 for word in ("车间", "机器", "码头", "木材", "报表"))
    quarter = len(marked) // 4
    first, last = (sum(map(part.count, MARKS)) for part in (marked[:quarter], marked[-quarter:]))
    assert 0 < first / 2 <= last <= first * 2


@pytest.mark.parametrize(
    ("text", "ending"),
    [
        ("饭熟了,你先盛汤。我去拿碗筷孩子什么时候放学？", "盛汤。"),
        ("门口有快递!先别拆.等我回来再说你几点下班?", "先别拆."),
    ],
)
def test_marks_that_came_in_are_not_doubled(stories, text, ending):
    found = stories(text)
    assert not re.search(f"[{MARKS}]{{2}}", written(found)) and written(found)[-1] == text[-1]
    assert any(sentence.text.endswith(ending) for sentence in sentences(found))


MIXED_SCRIPTS = [
    (["我们昨天到了南京", "晚上張國棟請我們去聽音樂"], "南京", "張國棟"),
    (["代表團今天抵達瀋陽", "随后刘建华介绍了工厂的情况"], "瀋陽", "刘建华"),
    (["他们周末去了成都", "導遊黃淑貞帶大家參觀了熊貓基地"], "成都", "黃淑貞"),
]


@pytest.mark.parametrize(("texts", "place", "person"), MIXED_SCRIPTS)
def test_mixed_scripts_keep_their_characters_and_marks(stories, texts, place, person):
    marked = written(stories(*texts))
    assert spoken(marked) == "".join(texts) and fold(marked) == written(stories(*map(fold, texts)))


@pytest.mark.parametrize(("texts", "place", "person"), MIXED_SCRIPTS)
def test_mixed_scripts_have_their_names(stories, texts, place, person):
    found = stories(*texts)
    assert place in names(found, "LOC") and person in names(found, "PER")


@pytest.mark.parametrize(
    "credit",
    [
        "本视频字幕由白鹭字幕组制作 请大家点赞转发",
        "字幕由白鹭工作室提供感谢观看",
        "白鹭字幕组 翻译",
        "中文字幕志愿者 白鹭",
        "点赞 订阅 转发 打赏 订阅",
        "請按讚 訂閱 分享 開啟小鈴鐺",
        "谢谢观看记得点赞关注哦",
        "欢迎订阅白鹭频道",
    ],
)
def test_an_invented_credit_is_set_aside(stories, credit):
    said = ["村里的图书室这周六开门", "孩子们可以免费借书"]
    found = stories(*timed((0, 4, said[0]), (4, 8, said[1]), (35, 60, credit)))
    removed = [part for story in found for part in story.removed]
    assert spoken(written(found)) == "".join(said) and "白鹭" not in "".join(names(found))
    assert spoken("".join(part.text for part in removed)) == spoken(credit)
    assert {part.reason for part in removed} == {"credit"}


@pytest.mark.parametrize(
    "text",
    [
        "这部纪录片的字幕由大学生志愿者提供",
        "网友纷纷点赞转发",
        "感谢收看",
        "欢迎大家订阅明年的报纸",
    ],
)
def test_speech_about_subtitles_and_likes_stays(stories, text):
    assert spoken(written(stories(text))) == text


@pytest.mark.parametrize(
    ("line", "cues"),
    [
        ("请大家稍等片刻", ["请大家稍等片刻"] * 35),
        ("马上就回来", ["马上就回来。"] * 12),
        ("我们继续往前走", ["我们继续往前走" * 30]),
        ("车还没有来", ["车还没有来", "再等五分钟"] * 20),
        ("好的好", ["好的好"] * 40),
    ],
)
def test_a_loop_is_in_the_summary_once_at_most(stories, line, cues):
    texts = ["花店今天进了一批百合", *cues, "晚上八点以后买一送一"]
    found = stories(*timed(*((2 * n, 2 * n + 2, text) for n, text in enumerate(texts))))
    removed = "".join(part.text for story in found for part in story.removed)
    assert spoken(summary(found)).count(line) <= 1
    assert "百合" in summary(found) or "买一送一" in summary(found)
    assert sorted(spoken(written(found) + removed)) == sorted(spoken("".join(texts)))


@pytest.mark.parametrize(
    "cues", [["加油"] * 6, ["嗯"] * 30, ["请让一下"] * 3, ["一二", "三四"] * 8]
)
def test_fillers_numbers_and_short_repeats_stay(stories, cues):
    assert spoken(written(stories(*cues))) == "".join(cues)


@pytest.mark.parametrize(
    "notes",
    [
        ("[掌声]", "（观众笑）", "[MUSIC PLAYING]"),
        ("【背景音樂】", "(电话铃响)", "♪♪"),
        ("<|BGM|>", "（汽车喇叭声）", "😊"),
    ],
)
def test_sound_notes_are_not_speech(stories, notes):
    found = stories(notes[0], "今天来学做蛋糕", notes[1], "先把鸡蛋打散", notes[2])
    assert re.sub(f"[{MARKS}]", "", written(found)) == "今天来学做蛋糕先把鸡蛋打散"
    assert tuple(part.text for story in found for part in story.removed) == notes
    assert set(summary(found) + "".join(names(found))) <= set(written(found))


@pytest.mark.parametrize(
    "text",
    [
        "晚 饭 已 经 好 了    快 点 来 吃",
        "  车票 买好了\u3000\u3000 明天 出发 ",
        "水 电 费\t\t月 底 要 交",
    ],
)
def test_stray_spaces_change_no_word_or_tag(stories, text):
    def tagged(found):
        pairs = (zip(s.tokens, s.pos, strict=True) for s in sentences(found))
        return [pair for sentence in pairs for pair in sentence if pair[0] not in MARKS]

    assert tagged(stories(text)) == tagged(stories(spoken(text)))
    assert not names(stories(text), "PER")


@pytest.mark.parametrize("header", ["WEBVTT\n", "WEBVTT\nKind: captions\nLanguage: zh\n"])
def test_rolling_captions_give_each_line_once(from_file, header):
    cues = [
        ("00.000", "03.000", "先把土豆削皮"),
        ("03.000", "03.010", "先把土豆削皮"),
        ("03.010", "05.000", "先把土豆削皮\n切丝"),
        ("05.000", "05.010", "切丝"),
        ("05.010", "08.000", "切丝\n大火炒三分钟"),
    ]
    content = header + "".join(f"\n00:{a} --> 00:{b}\n{text}\n" for a, b, text in cues)
    assert spoken(written(from_file(content))) == "先把土豆削皮切丝大火炒三分钟"


@pytest.mark.parametrize(
    "text",
    [
        "院子里很安静石榴树下放着白菜墙角还有一袋江米",
        "周末的夏夜方便面和黄瓜摆在高脚凳上",
        "这条马路很宽林荫道旁边种满了杨柳和金银花",
        "温度计挂在钱包旁边桌上有一盘苏打饼干",
    ],
)
def test_a_word_that_begins_with_a_surname_is_no_person(stories, text):
    assert not names(stories(text), "PER")


@pytest.mark.parametrize(
    ("text", "person", "following"),
    [
        ("教练马强与队员谈了一个下午", "马强", "与"),
        ("护士长何静和病人家属通了电话", "何静", "和"),
        ("司机郑涛在路口等了半天", "郑涛", "在"),
        ("班主任罗敏向家长介绍了情况", "罗敏", "向"),
    ],
)
def test_a_name_does_not_take_in_the_next_word(stories, text, person, following):
    found = stories(text)
    assert names(found, "PER") == [person]
    assert any(following in sentence.tokens for sentence in sentences(found))


@pytest.mark.parametrize(
    ("opening", "people"),
    [
        ("这次获奖的学生有", ["钱晓东", "吴雅琴", "郭建军"]),
        ("参加座谈会的还有", ["李卫国", "王秀兰", "陈浩", "杨春梅"]),
        ("明天负责接待的是", ["周丽娟", "黄国强", "徐文斌"]),
    ],
)
def test_each_name_in_a_run_is_found(stories, opening, people):
    assert names(stories(opening + "".join(people)), "PER") == people


def test_blank_input_gives_nothing_and_harms_nothing(stories):
    assert stories("") == stories("\t  \u3000") == []
    (sentence,) = sentences(stories(*timed((0, 2, ""), (2, 5, "灯已经关掉了"), (5, 9, " "))))
    assert (sentence.start, sentence.end) == (2, 5)
    assert summary(stories("水已经烧好了")) == "水已经烧好了。"


@pytest.mark.parametrize(
    "text",
    [
        "周三大楼停电。请关好电脑。师傅要检修线路。请关好电脑。下午四点恢复供电。请关好电脑。",
        "注意防滑！今晚有冻雨。注意防滑。高速公路已经封闭。注意防滑。明天中午天气转晴。",
    ],
)
def test_a_repeated_sentence_does_not_fill_the_summary(stories, text):
    (story,) = stories(text, sentences=3)
    assert len({spoken(part) for part in re.findall(".+?[。！]", story.summary)}) == 3


def test_the_summary_is_in_the_order_of_the_story(stories):
    said = ["清晨我们来到海边。", "船长先教大家怎样撒网。", "中午我们在船上喝汤。"]
    said += ["下午我们在海边捞了五桶小鱼。", "天黑前大家把小鱼带回了营地。"]
    (story,) = stories("".join(said), sentences=3)
    places = [said.index(part) for part in re.findall(".+?。", story.summary)]
    assert len(places) == 3 and all(a < b for a, b in pairwise(places))


@pytest.mark.parametrize("text", ["街道卫生站下周搬家居民看病不用再过马路", "好", "請大家排隊上車"])
def test_the_summary_is_never_empty(stories, text):
    assert spoken(summary(stories(text))) and spoken(summary(stories(text))) in text
