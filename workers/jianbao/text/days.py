"""Tells a day of the month, as in 八号表示, from a thing's number, as in 华龙一号 and 八号线."""

import re

from jianbao.text.numbers import NUMBERED_SERIES, NUMBERED_THINGS, NUMERALS

DAY_PART = "凌晨|清晨|早上|早晨|上午|中午|下午|傍晚|晚上|晚间|夜里|夜间|深夜"

_QUOTES = str.maketrans("", "", "“”‘’「」『』《》\"'")
_SERIES, _THING = re.compile(f"(?:{NUMBERED_SERIES})$"), re.compile(NUMBERED_THINGS)
# Even after a month, 一号 belongs to these: 十月一号线开通.
_SURELY_A_THING = re.compile("线(?![上下索路])|机组|楼(?![市盘房])|文件|台风|航站")
_SURELY_BEFORE = re.compile(
    r"(?:(?:当地|北京|[东西]部|美东)时间|[本下上个当]月|[将定已]于|截[止至]到?|[今昨明][天日]?[（(]"
    r"|(?:周|星期)[一二三四五六日天][（(]?)$"
)
_AGENT = re.compile(
    "(?:政府|[部局署厅院会军队社]|[警军官中美俄日韩英法德乌]方|媒体?|央行|公司|集团|机构|组织|当局|白宫"
    "|总统|总理|首相|主席|[部市省州外防]长|发言人|官员|人士|[美英法德韩泰中]国|日本|俄罗斯|伊朗|以色列|欧盟)$"
)
_CLAUSE_START = re.compile("(?:^|[，。；：！？,;:（(]|[于从自至到在]|时间)$")
_SAYING = re.compile(
    "表示|[说称]|[宣公]布|报道|通报|透露|证实|回应|指出|强调|警告|呼吁|会[见晤]|电(?![池站梯机厂])"
)
_TIME = re.compile(
    f"{DAY_PART}|当[天晚]|[早晚]些时候|起(?![飞重])|[晚夜早][，,]|[晚早]?[0-9{NUMERALS}]+[时点]"
)
_EVENT = re.compile(
    f"[晚夜早至在对向与同就将还又也]|到[0-9{NUMERALS}]|发[生布表出起动射]|报告|举[行办]|召开|[开闭]幕"
    "|开始|正式|通过|抵达|访问|签署|出席|决定|降落|起飞|坠毁|启[动程]|结束|[开收]盘|去世|逝世|遭|进行"
)
_COMMA = re.compile("[，,]")
# Things are mostly numbered 一号 to 三号, and seldom past 九号.
_SMALL, _ONE_DIGIT = re.compile("[一二三123][日号]"), re.compile("[^十][日号]")


def numbers_a_thing(after: str) -> bool:
    """Whether the 号 before this folded text is a thing's, even if a month was just named."""
    return bool(_SURELY_A_THING.match(after.translate(_QUOTES)))


def is_day(before: str, said: str, after: str, follows: str | None) -> bool:
    """Whether `said`, with no month, is surely a day. It `follows` a name of that type, or none."""
    if before.endswith(("“", "「", "《")) and after.startswith(("”", "」", "》")):
        return False
    before, after = before.translate(_QUOTES), after.translate(_QUOTES)
    is_numbered = said.endswith("号")
    if numbers_a_thing(after) or (is_numbered and _SERIES.search(before)):
        return False
    if _SURELY_BEFORE.search(before) and said != "一日":
        return not _THING.match(after) or before.endswith("时间")
    if _SAYING.match(after):
        return said != "一日" or follows is not None or bool(_AGENT.search(before))
    if is_numbered and _THING.match(after):
        return False
    is_agent, opens = bool(_AGENT.search(before)), bool(_CLAUSE_START.search(before))
    is_time, is_event = bool(_TIME.match(after)), bool(_EVENT.match(after))
    if said == "一日" or (is_numbered and _SMALL.fullmatch(said)):
        is_sure = is_agent or bool(_SURELY_BEFORE.search(before))
        return (is_sure and (is_time or is_event)) or (opens and is_time)
    if is_numbered and _ONE_DIGIT.fullmatch(said):
        is_sure = is_agent or follows == "PER"
        return (
            is_time or (is_sure and is_event) or (opens and is_event and not after.startswith("在"))
        )
    if is_numbered:
        return is_time or is_event or ((opens or is_agent) and bool(_COMMA.match(after)))
    return is_time or is_event or is_agent or follows is not None or bool(_COMMA.match(after))
