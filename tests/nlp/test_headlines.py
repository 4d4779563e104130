"""What a headline keeps, whatever the tagger would like. The news is invented."""

import numpy as np
import pytest

from jianbao.nlp.summary import headlines
from jianbao.nlp.summary.clauses import Token
from jianbao.nlp.summary.headline_candidates import LONGEST, all_candidates, headline_candidates
from jianbao.nlp.summary.headline_tagger import HeadlineTagger
from jianbao.nlp.summary.omissions import omissions_of
from jianbao.text.atoms import spoken
from jianbao.text.marks import balanced


@pytest.fixture
def headline(stories, engine):
    def of(text):
        [story] = stories(text, stories="given", engine=engine)
        assert not story.degraded and len(story.headline) <= LONGEST
        return story.headline

    return of


def test_the_tagger_drops_a_date_a_title_and_a_venue(stories):
    [story] = stories(
        "三月五日下午青川市市长周明远在市政府会议中心会见来访的挪威商务代表团双方就港口合作交换了意见",
        stories="given",
    )
    assert "周明远" in story.headline and "会见" in story.headline and "挪威" in story.headline
    assert "三月五日" not in story.headline and "会议中心" not in story.headline


# Each text has words that may only appear together.
BOUND = [
    ("青川市教育局今天宣布，全市中小学今年不再举行统一的期末考试。", "考试", "不再"),
    ("如果明天继续下雪，青川市所有中学将停课一天。教育局提醒家长留意通知。", "停课", "如果"),
    ("云岭县上月的生猪价格环比由此前的下降百分之二转为上涨百分之三。", "下降", "上涨"),
    ("青川港的集装箱运价从每箱八百元降至每箱六百元。货主纷纷增加订单。", "八百", "六百"),
    ("周明远声称，政府在选举中大规模舞弊。选举委员会尚未回应。", "舞弊", "周明远"),
    ("云岭市民团体要求化工厂迁出城区。厂方正在研究。", "迁出", "要求"),
    ("青川航空否认将停飞所有国际航线。公司股价小幅上涨。", "停飞", "否认"),
    ("青川市的一名快递员昨天被两名醉酒男子打伤。警方正在调查。", "打伤", "被"),
    ("云岭县从下月起停止对小型水电站征收水资源费。有十家电站受益。", "水电站", "对"),
    ("周明远表示，市政府决定关闭青川化工厂，原因是排放超标。", "原因", "化工厂"),
    ("青川市将推广节水灌溉，力争到明年，节水产业规模超过十亿元。", "十亿", "力争"),
    ("北岛国驻联合国代表林达昨天表示，南湾国必须立即撤军。", "北岛国", "代表"),
    ("青云大厦昨天发生火灾，造成三人受伤。", "造成", "火灾"),
    ("报道称，北岛国已在沙漠中建立一个秘密哨所。", "哨所", "报道"),
    ("两国外长会议将于日本时间11日下午在青川召开。", "日本", "时间"),
    ("青川航空的航班今天全部停飞。去年7月，青川航空的机房发生火灾。", "火灾", "去年"),
    ("过去二十四小时，青川市共接到火警十二起。", "小时", "过去"),
    ("气象台预计，未来三天，北部山区将有大雪。", "大雪", "预计"),
    ("春节假期首日，青川港发送旅客5万人次。", "5万", "首日"),
    ("专家委员会表示，支持青川制药公司开发的新型口服抗病毒药物上市。", "药物上市", "支持"),
]  # fmt: skip


@pytest.fixture
def candidates(stories, monkeypatch):
    """Every headline that could be made of a text, whatever the tagger says."""

    def of(text, **options):
        found = []

        def keep(features, chances):
            rng = np.random.default_rng(0)
            for some in (chances, *(rng.random(len(chances)) ** power for power in range(1, 12))):
                found.extend(each.text for each in all_candidates(features, some + 1e-4))
            return headline_candidates(features, chances)

        monkeypatch.setattr(headlines, "headline_candidates", keep)
        [story] = stories(text, stories="given", **options)
        assert not story.degraded and story.headline in {*map(headlines.shortened, found)}
        return set(found)

    return of


@pytest.mark.parametrize(("text", "word", "needed"), BOUND)
def test_no_cut_changes_the_meaning(candidates, engine, text, word, needed):
    with_the_word = [each for each in candidates(text, engine=engine) if word in each]
    assert with_the_word and [each for each in with_the_word if needed not in each] == []


@pytest.mark.parametrize("comma", ["", "，"])
def test_a_wrong_comma_parts_no_clause_from_what_governs_it(candidates, comma):
    found = candidates(
        "消息人士称青川已开始实施新的采矿许可制度，这将加快出货速度，"
        f"但市里不太可能像矿主希望的那样{comma}完全取消开采限制。"
    )
    assert "消息人士称青川已开始实施新的采矿许可制度" in found
    assert [each for each in found if "取消" in each and "不太可能" not in each] == []


@pytest.mark.parametrize(
    ("text", "phrase"),
    [
        ("北岛国总统马丁昨天在没有提供证据的情况下指责邻国干预了今年的议会选举。",
         "没有提供证据的情况下"),
        ("全球最大的集装箱航运公司青川海运今天宣布暂停所有经过北岛海峡的航线。", "全球最大的"),
        ("青川少年队昨天在北岛国首都举行的决赛中获胜，首次夺得U17世界杯冠军。", "U17世界杯"),
        ("云岭县议会昨天通过决议，强烈谴责北岛军队在南湾地区的军事行动。",
         "北岛军队在南湾地区的军事行动"),
    ],
)  # fmt: skip
def test_a_phrase_is_kept_or_dropped_whole(candidates, text, phrase):
    found = candidates(text)
    ends = phrase[:2], phrase[-3:]
    assert any(phrase in each for each in found)
    assert [each for each in found if phrase not in each and any(e in each for e in ends)] == []


@pytest.mark.parametrize("figure", ["-3.5%", "-12℃", "$12.5", "AA+", "C++", "*ST"])
def test_a_figure_keeps_its_signs(headline, figure):
    assert figure in headline(f"青川港公布的最新结果为{figure}。")


def test_a_speaker_takes_the_place_of_his_pronoun(candidates):
    found = candidates("北岛国总理马丁昨天表示，他将在下个月访问南湾国。")
    assert "马丁：将在下个月访问南湾国" in found
    of_two = candidates("北岛国总理马丁昨天对外长林达表示，他将在下个月访问南湾国。")
    assert [each for each in of_two if "：将" in each] == []


def test_a_paper_that_cites_an_unnamed_source_is_the_speaker(candidates):
    found = candidates("新华社援引不愿透露姓名的官员的话报道称，两国军方已经起草联合行动方案。")
    assert "新华社：两国军方已经起草联合行动方案" in found
    assert [each for each in found if "起草" in each and "新华社" not in each] == []


def test_a_day_goes_before_a_partner_and_stays_before_another_day(candidates):
    assert "马丁与南湾国外长举行会谈" in candidates("北岛国总理马丁4日与南湾国外长举行会谈。")
    assert all("4日" in each for each in candidates("青川市的学校4日与5日停课。") if "5日" in each)


def test_two_people_are_not_cut_into_one(candidates):
    found = candidates("青川市议员周明远和云岭县长林达宣布，将共同提出一项法案。")
    assert any("林达" in each for each in found) and all("议员和" not in each for each in found)


def test_no_headline_ends_inside_a_concession(candidates):
    found = candidates("尽管青川港遭遇了台风，且码头受到了损坏，但全年吞吐量仍然增长。")
    assert [each for each in found if "尽管" in each and "增长" not in each] == []


def test_an_added_sentence_keeps_its_own_day(stories):
    [story] = stories(
        "青川港一月份累计发送旅客四十万人次。今天，青川港预计发送旅客三万人次，加开客船十二班。",
        stories="given",
    )
    assert "三万" in story.summary and "今天" in story.summary


def test_a_title_and_its_name_do_not_both_go(candidates):
    found = candidates("北岛国总理林达昨天在首都宣布辞职。")
    assert all("总理" in each or "林达" in each for each in found) and len(found) > 2


def test_a_story_that_opens_on_a_slogan_gets_its_news(stories):
    [story] = stories(
        "春风又绿江南岸。今天上午，青云大桥正式通车，两地车程缩短一半。大桥全长三公里。",
        stories="given",
    )
    assert story.headline.startswith("青云大桥正式通车")


@pytest.mark.parametrize(
    "text",
    [
        "市长答应补贴受灾的渔民此前台风摧毁了沿海的大片网箱",
        "青川航空恢复了飞往云岭的航班。此前，该公司宣布全部停飞。",
    ],
)
def test_background_is_not_the_news(headline, text):
    assert spoken(headline(text))[:2] == text[:2]
    assert not {"摧毁", "停飞"} & {headline(text)[at : at + 2] for at in range(LONGEST)}


@pytest.mark.parametrize("name", ["也门", "那不勒斯", "应急管理部", "经济合作组织", "当雄县"])
def test_a_name_is_not_taken_for_the_word_that_it_opens_with(stories, name):
    [story] = stories(f"{name}宣布关闭所有港口。渔船已经全部回港避风。", stories="given")
    assert story.headline == f"{name}宣布关闭所有港口"
    assert story.summary.startswith(name)


@pytest.mark.parametrize(
    "text",
    [
        "厂长说：“机器已经装好了。下周就能开工！”工人们都很期待。",
        "老师问：“作业写完了吗？书包收好了吗？”孩子们点了点头。",
        "剧团带来了新戏《春天来了，燕子回家》，门票（含学生票，半价）已经售完。",
        "专家表示，「水位還會上升。請大家盡快撤離。」村民已經轉移。",
    ],
)
@pytest.mark.parametrize("length", [{"sentences": 1}, {"max_chars": 9}, {"ratio": 0.6}])
def test_quotes_and_brackets_balance(stories, text, length):
    [story] = stories(text, stories="given", **length)
    for written in (story.headline, story.summary):
        assert written and all(written.count(a) == written.count(b) for a, b in PAIRS)


PAIRS = ("“”", "「」", "《》", "（）")


@pytest.mark.parametrize(
    ("cut", "whole"),
    [
        ("他说：“好了。", "他说：“好了。”"),
        ("就能通车！”", "“就能通车！”"),
        ("“看《春天", "“看《春天》”"),
        ("1）关门。2）关灯。", "1）关门。2）关灯。"),
        ("it’s（第2）名", "it’s（第2）名"),
    ],
)
def test_balancing(cut, whole):
    assert balanced(cut) == whole


def test_a_dot_that_ends_nothing_stays_a_dot(headline):
    assert headline("手术由Dr. Chen顺利完成。") == "手术由Dr. Chen顺利完成"


def test_a_summary_keeps_the_year_of_an_old_event(stories):
    [story] = stories(
        "二零零八年五月，青云大桥正式通车。两岸居民从此不用再坐渡船。", stories="given"
    )
    assert story.display.summary.startswith("2008年5月，")


def test_a_summary_opens_with_the_lead_and_has_the_toll(stories, engine):
    [story] = stories(
        "云岭县一家烟花厂昨天发生爆炸。厂房的屋顶被掀翻，附近的窗户也被震碎。"
        "消防部门派出了多辆消防车赶往现场，大火在傍晚被扑灭。县里已经成立调查组，正在查看工厂的安全记录。"
        "这家工厂开业已有多年，产品销往周边各省。事故已造成十七人死亡。附近的道路今天恢复通行。",
        stories="given",
        engine=engine,
    )
    assert story.summary.startswith("云岭县一家烟花厂昨天发生爆炸。")
    assert "事故已造成十七人死亡。" in story.summary
    assert "17人死亡" in story.display.summary


def test_a_draft_runs_the_tagger_once_for_its_story(monkeypatch):
    from jianbao import Pipeline, Segment

    calls, run = [], HeadlineTagger._run
    monkeypatch.setattr(HeadlineTagger, "_run", lambda *given: calls.append(1) or run(*given))
    drafts = []
    pipeline = Pipeline(on_draft=drafts.append, draft_seconds=5, stories="given")
    text = "".join(f"第{n}号仓库今天收到了一批新鲜的蔬菜和水果。" for n in range(30))
    assert len(pipeline.feed(Segment("a", text, boundary="story"))) == 1
    assert len(drafts) > 10 and len(calls) == 1


@pytest.mark.parametrize("day", ["八号", "二十一号", "9号"])
def test_a_day_before_a_claim_is_not_read_as_a_boast(stories, day):
    [story] = stories(f"云岭地方武装{day}称再次袭击了青川国际机场", stories="given")
    assert {day, "称"} <= {*story.sentences[0].tokens}
    assert day in story.headline or "号" not in story.headline


def test_a_clause_whose_only_verbs_are_modal_loses_nothing():
    tagged = [("可以", "v"), ("继续", "v"), ("的", "u"), ("项目", "n")]
    assert omissions_of([Token(word, tag, 0, 0, word) for word, tag in tagged]) == []
