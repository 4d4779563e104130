"""Questions, by their wording. News has too few of them for the models to learn them well."""

import re

_ASKING = re.compile(
    "什么|怎么|怎样|如何|为何|为啥|干嘛|哪|谁|多少|多久|多大|多远|多长时间|几[点个岁号时天位楼]"
    r"|([^不没])[不没]\1|可不可以|是否|能否|还是"
)
# These make a question word mean "any" or "some", or put it in reported speech.
_NOT_ASKING = re.compile(
    "无论|不管|不论|哪怕|知道|清楚|告诉|记得|看看|想想|了解|讨论|研究|决定|取决|介绍|说明"
    "|(?:没有?|不是|不算|不)(?:什么|怎么|多少|多久|多大|几)|(?:什么|谁|哪[里儿个]?|怎么).{0,3}[都也]"
)
_ADDRESSED = re.compile(
    "^(?:请问|为什么|怎么|谁|难道|到底)|[你您]|(?:呢|什么|哪[里儿]|怎么[办样]|多少钱?|[几]点)了?$"
)
_WEAK = ("还是", "是否", "能否", "如何")


def is_question(clause: str) -> bool:
    """For the folded atoms of a sentence's last clause."""
    if clause.endswith(("吗", "好不好", "对不对", "是不是", "行不行", "你呢")):
        return True
    asking = _ASKING.search(clause)
    if not asking or _NOT_ASKING.search(clause):
        return False
    return clause.endswith("呢") or (asking[0] not in _WEAK and bool(_ADDRESSED.search(clause)))
