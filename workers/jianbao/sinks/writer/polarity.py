"""Finds a direction or a negation that a written text has turned round."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

# Words of one side say the same, and those of the other side say the opposite.
_OPPOSITES = [
    (
        "增[长加多至产收强]|[上回攀提跃飙]升|升[至高值温]|[上大]涨|涨|提高|上[调扬行]|走[高强]|扩大|加息|[新最]高"
        "|[高多好大]于|[激大猛倍净递比]增|反弹",
        "负增长|[下回]降|降[低至幅价温息了]|[比骤]降|减[少至产收弱]|[锐削缩递]减|[下大]跌|跌|下[滑调挫行]|回落"
        "|走[低弱]|缩小|[萎收]缩|贬值|[新最]低|[低少差小]于",
    ),
    ("加快|加速|提速", "放缓|减速|减慢|趋缓"),
    ("加强|强化", "削弱|弱化"),
    ("改善|好转|缓解|缓和", "恶化|加剧"),
    ("盈利|顺差|盈余", "亏损|逆差|赤字"),
    ("支持|赞成|同意|批准|接受|承认|欢迎", "反对|否决|拒绝|否认|驳回|谴责"),
    ("成功|获胜|战胜|击败", "失败|落败|不敌|负于"),
    (
        "开幕|启动|开始|开启|开通|通车|恢复|开放|重启",
        "闭幕|结束|终止|暂停|停止|关闭|中断|断讯|停运",
    ),
    ("进口", "出口"),
    ("超过|逾|以上", "不足|不到|以下"),
    ("提前", "推迟|延期"),
    ("延长", "缩短"),
    ("加入", "退出"),
    ("买入|增持|流入", "卖出|减持|流出"),
    ("收紧", "放宽|放松"),
]
_PAIRS = [re.compile(f"(?P<down>{down})|{up}") for up, down in _OPPOSITES]
# Such a word may not be added, even where none opposes it.
_CHANGES = re.compile("增长|增加|上升|上涨|上调|下降|减少|下跌|下滑|下调|降低|回落|推迟|延期")
_NEGATION = re.compile(
    "(?:没有?|[并尚均从]?未|不|无法?|并非|否认|拒绝|禁止|严禁)"
    "(?!断|仅|但|少|同[的类地国领]|久|错|管|论|过[，了]|足|到"
    "|来|人[机驾]|线|锡|数|限|疑|成年|懈|凡|忘|负|动产|丹|列颠)"
    "(?:有|会|能|再|曾|予以?|得|要|应该?|可|被|将)*"
)
_CLAUSE = re.compile(r"[^，。；：！？,;:!?\s]+")
_WORD = re.compile(r"[^\W\d]{2}")
_BEFORE, _AFTER = 10, 8


def _pairs(text: str) -> set[tuple[str, str]]:
    return set(pairwise(text))


def _likeness(written: str, at: tuple[int, int], said: str, there: tuple[int, int]) -> float:
    """How alike the surroundings of two words are. What is nearer to them counts for more."""
    total = 0.0
    for reach in (1, 0.4):
        before, after = round(_BEFORE * reach), round(_AFTER * reach)
        for ours, theirs in (
            (written[: at[0]][-before:], said[: there[0]][-before - 2 :]),
            (written[at[1] :][:after], said[there[1] :][: after + 2]),
        ):
            total += len(_pairs(ours) & _pairs(theirs))
    return total


def turned_directions(written: str, said: Sequence[str]) -> Iterator[str]:
    """Each word whose likeliest source in the sentences that were said is its opposite."""
    for pair in _PAIRS:
        heard = [(text, found) for text in said for found in pair.finditer(text)]
        for word in pair.finditer(written):
            best = {True: -1.0, False: -1.0}
            for text, found in heard:
                agrees = (found["down"] is None) == (word["down"] is None)
                likeness = _likeness(written, word.span(), text, found.span())
                best[agrees] = max(best[agrees], likeness + (found[0] == word[0]) / 2)
            if best[False] > (best[True] + 0.75 if best[True] >= 0 else 0) or (
                best[True] < 0 and _CHANGES.fullmatch(word[0])
            ):
                yield word[0]


def _negated(text: str) -> dict[int, str]:
    """Where each denied phrase begins, and the words that deny it."""
    return {found.end(): found[0] for found in _NEGATION.finditer(text)}


def is_denied(text: str, at: int, reach: int) -> bool:
    return any(
        0 <= at - start <= reach and _CLAUSE.fullmatch(text[start : at + 1])
        for start in _negated(text)
    )


def turned_negations(written: str, said: Sequence[str]) -> Iterator[str]:
    """Each phrase that is denied and was not, or that was denied and no longer is."""
    whole = "。".join(said)
    for start, denial in _negated(written).items():
        phrase = written[start : start + 2]
        if (denial + phrase[:1]) in whole or not _WORD.fullmatch(phrase):
            continue
        places = [found.start() for found in re.finditer(re.escape(phrase), whole)]
        if not any(is_denied(whole, at, 6) for at in places) and (places or not _negated(whole)):
            yield denial + phrase
    for start, denial in _negated(whole).items():
        phrase = whole[start : start + 2]
        if not _WORD.fullmatch(phrase):
            continue
        for kept in re.finditer(re.escape(phrase), written):
            if is_denied(written, kept.start(), 6):
                continue
            there = (start - len(denial), start + 2)
            plain = [
                _likeness(written, kept.span(), whole, other.span())
                for other in re.finditer(re.escape(phrase), whole)
                if not is_denied(whole, other.start(), 0)
            ]
            if _likeness(written, kept.span(), whole, there) > max(plain, default=0):
                yield denial + phrase
