"""A stand-in for a language model, which can translate the invented story of the bridge."""

import json
import re

from devtools.stand_in import completion

OPENED = "Qingyun Bridge officially opened to traffic this morning."
_PHRASES = {
    "青云大桥今天上午正式通车": OPENED[:-1],
    "青云大桥正式通车": OPENED[:-1],
    "大桥全长3.2公里": "The bridge is 3.2 km long",
    "总投资8.2 billion元": "and cost 8.2 billion yuan",
    "青川市交通运输局局长周明远表示": "Qingchuan transport chief Zhou Mingyuan said",
    "两地车程将缩短一半": "the drive will be cut by half",
    "跨江通道建成": "River crossing completed",
    "，": ", ",
    "。": ". ",
}


def translating(request):
    """What it does not know, it leaves in Chinese."""
    given = json.loads(request.json["messages"][1]["content"])
    english = {
        key: re.sub("|".join(map(re.escape, _PHRASES)), lambda found: _PHRASES[found[0]], text)
        for key, text in given.items()
        if key != "names"
    }
    return completion(json.dumps(english))
