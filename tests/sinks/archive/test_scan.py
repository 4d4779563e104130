"""Search finds what a plain scan of the text finds. The scan shares no code with it."""

import random

from msgspec.structs import replace

from jianbao import Sentence
from jianbao.sinks.archive import index, search
from jianbao.sinks.archive.search import Filter
from jianbao.text.query import parse_query
from tests.sinks.news import TEA, story

# A text is a row of units. Each is a character, a figure or a Latin word, in one of its spellings.
CHARACTERS = [("桥", "橋"), ("车", "車"), ("云", "雲"), ("港",), ("雪",)]
LITERALS = [
    ("5%", "５％", "百分之五"), ("1.5%", "百分之一点五"), ("50%", "百分之五十"),
    ("-5%", "负百分之五"), ("60亿", "六十億"), ("2160亿", "二千一百六十亿"), ("12℃", "12°C"),
    ("-12℃", "零下十二摄氏度"), ("$12.5",), ("12.5",), ("AI", "ａｉ"), ("Thai",), ("C",), ("C++",),
    ("AA",), ("AA+",), ("ST",), ("*ST",),
]  # fmt: skip
MARKS = ["，", "。", "、", "：", "；", "“", "”", "《", "》", "（", "）", "「", "」"]


def units(chance, count):
    return [chance.choice(chance.choice([CHARACTERS, CHARACTERS, LITERALS])) for _ in range(count)]


def written(chance, row, marks):
    text = ""
    for before, unit in zip([None, *row], row, strict=False):
        needs_mark = before in LITERALS and unit in LITERALS
        text += chance.choice(marks) if needs_mark or chance.random() < 0.3 else ""
        text += chance.choice(unit)
    return text


def asked(chance, depth=0):
    """A search as it is typed, and the scan that says whether a row of units has it."""
    kind = chance.choice(["term"] if depth == 2 else ["term", "and", "or", "not"])
    if kind == "term":
        row = units(chance, chance.choice([1, 1, 2]))
        typed = chance.choice(['"{}"', "“{}”", "「{}」"]).format(written(chance, row, " ，"))
        return typed, lambda said: any(said[n : n + len(row)] == row for n in range(len(said)))
    (left, has_left), (right, has_right) = asked(chance, depth + 1), asked(chance, depth + 1)
    signs, scan = {
        "and": ([" ", " AND ", "，"], lambda said: has_left(said) and has_right(said)),
        "or": ([" OR ", "or", "｜"], lambda said: has_left(said) or has_right(said)),
        "not": ([" -", " NOT "], lambda said: has_left(said) and not has_right(said)),
    }[kind]
    return chance.choice(["({})", "（{}）"]).format(left + chance.choice(signs) + right), scan


def test_search_finds_what_a_scan_finds(archive, monkeypatch):
    for module in (index, search):  # so that most stories are in indexed blocks
        monkeypatch.setattr(module, "BLOCK", 64)
    chance = random.Random(20)
    blank = replace(
        story("", TEA), names=[], kind="greeting", headline="", summary="", display=None
    )
    rows = {f"s{n}": units(chance, 10) for n in range(300)}
    texts = {id: written(chance, row, MARKS) for id, row in rows.items()}
    times = {id: f"2026-03-{chance.randint(10, 28)}T12:00:00Z" for id in rows}
    archive.store(
        [
            replace(blank, id=id, channel=id, time=times[id], sentences=[Sentence(text)])
            for id, text in texts.items()
        ]
    )
    ids = {archive.entry(id).key: id for id in rows}
    newest = sorted(rows, key=lambda id: (times[id], int(id[1:])), reverse=True)
    found_some = 0
    for _ in range(60):
        typed, scan = asked(chance)
        expected, query = [id for id in newest if scan(rows[id])], parse_query(typed)
        assert [ids[hit.key] for hit in archive.find(Filter(typed), 300)[0]] == expected, typed
        assert [ids[hit.key] for hit in archive.find(Filter(typed), 3)[0]] == expected[:3], typed
        assert [id for id in newest[:40] if query.matches(texts[id])] == [
            id for id in newest[:40] if id in expected
        ], typed
        found_some += 0 < len(expected) < len(rows)
    assert found_some > 40
