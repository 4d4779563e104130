"""A search's results: as text, Markdown or JSON, or as a table for Excel."""

import codecs
import csv
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from typing import IO, Any, NamedTuple

from msgspec import json

from jianbao.base.escapes import escaped, markdown_text, printable
from jianbao.base.messages import Display
from jianbao.base.times import Zone, clock, local_time
from jianbao.sinks.archive.entries import Entry
from jianbao.sinks.archive.search import Filter
from jianbao.sinks.archive.wording import Wording, zone_name
from jianbao.text.atoms import Span
from jianbao.text.display import as_displayed, merged_names, shown
from jianbao.text.excerpts import Excerpt, best_sentence
from jianbao.text.kinds import kind_in_chinese
from jianbao.text.query import Query
from jianbao.text.review import Language, review_note, review_reasons

Results = Iterable[tuple[Entry, Query]]

# Each column's heading in Chinese and in English, and its width in Excel.
_COLUMNS = [
    ("时间", "Time", 20), ("频道", "Channel", 14), ("录音位置", "Position", 10),
    ("标题", "Headline", 40), ("摘要", "Summary", 60), ("匹配句", "Match", 50),
    ("人物", "People", 20), ("机构", "Organizations", 20), ("地点", "Places", 20),
    ("关注对象", "Watched", 16), ("撰写", "Written by", 10), ("原标题", "Original headline", 30),
    ("类型", "Kind", 8), ("事件编号", "Event", 10), ("新闻编号", "Id", 26),
    ("全文", "Full text", 80), ("需复核", "Needs review", 16),
    ("时区", "Time zone", 16), ("筛选条件", "Filters", 40),
]  # fmt: skip
_WRAPPED = range(3, 6)
_FORMULA_SIGNS = tuple("=+-@＝＋－＠")
ROWS_A_SHEET = 1_000_000


@dataclass(frozen=True)
class Export:
    """What was asked for, and how its reader wants it shown.

    `is_headed` says whether text begins by naming the filters, which one who just typed them knows.
    """

    wanted: Filter
    zone: Zone = None
    digits: bool = True
    language: Language = "zh"
    is_headed: bool = True

    @cached_property
    def say(self) -> Wording:
        return Wording(self.language)

    @cached_property
    def filters(self) -> list[str]:
        times = {"since": self.wanted.since, "until": self.wanted.until}
        return self.say.filters(self.wanted.named()) + [
            self.say("pair", self.say(key), f"{local_time(at, self.zone):%Y-%m-%d %H:%M}")
            for key, at in times.items()
            if at is not None
        ]

    @property
    def heading(self) -> str:
        zone = self.say("pair", self.say("zone"), zone_name(self.zone, time.time()))
        return printable(self.say("|").join([*self.filters, zone]))

    @property
    def columns(self) -> list[str]:
        return [english if self.language == "en" else chinese for chinese, english, _ in _COLUMNS]


def _english(entry: Entry, language: Language) -> Display | None:
    found = entry.translation() if language == "en" else None
    return Display(found.headline, found.summary) if found else None


def _author(entry: Entry, say: Wording) -> str:
    did = {"editor": entry.is_corrected, "model": entry.is_by_model}
    did["translated"] = bool(_english(entry, say.language))
    return say(",").join(say(author) for author in did if did[author])


def _row(entry: Entry, query: Query, export: Export) -> tuple[datetime, list[str]]:
    story, say, digits = entry.shown(export.digits), export.say, export.digits
    display, original = as_displayed(story), as_displayed(entry.story, digits).headline
    if english := _english(entry, export.language):
        display, original = english, display.headline
    names, found = merged_names(story.names), best_sentence(story, query, digits)
    cells = [
        story.channel,
        "" if story.start is None else clock(story.start),
        display.headline,
        display.summary,
        found.text if found else "",
        *("、".join(n.text for n in names if n.type == kind) for kind in ("PER", "ORG", "LOC")),
        "、".join(entry.watched),
        _author(entry, say) or say("extract"),
        "" if original == display.headline else original,
        story.kind if export.language == "en" else kind_in_chinese(story.kind),
        "" if entry.event is None else str(entry.event),
        story.id,
        "".join(shown(sentence, digits).text for sentence in story.sentences),
        review_reasons(story.review, export.language),
        zone_name(export.zone, entry.aired),
        say("|").join(export.filters),
    ]
    aired = local_time(entry.aired, export.zone).replace(tzinfo=None, microsecond=0)
    return aired, [printable(cell) for cell in cells]


def write_csv(results: Results, export: Export, file: IO[bytes]) -> None:
    # Excel reads a file with no byte order mark as GBK.
    table = csv.writer(codecs.getwriter("utf-8-sig")(file))
    table.writerow(export.columns)
    for aired, cells in (_row(*result, export) for result in results):
        table.writerow([aired, *("'" + c if c.startswith(_FORMULA_SIGNS) else c for c in cells)])


def _add_sheet(book: Any, export: Export) -> Any:
    count = len(book.worksheets())
    sheet = book.add_worksheet(export.say("sheet") + (f" {count + 1}" if count else ""))
    for column, (_, _, width) in enumerate(_COLUMNS):
        sheet.set_column(column, column, width)
    sheet.write_row(0, 0, export.columns, book.add_format({"bold": True, "bg_color": "#F5F3EE"}))
    sheet.freeze_panes(1, 0)
    return sheet


def write_excel(results: Results, export: Export, file: IO[bytes]) -> None:
    import xlsxwriter

    with xlsxwriter.Workbook(file, {"constant_memory": True, "use_zip64": True}) as book:
        sheet, last = _add_sheet(book, export), 0
        plain = book.add_format({"valign": "top", "num_format": "@"})
        wrapped = book.add_format({"valign": "top", "text_wrap": True, "quote_prefix": True})
        timed = book.add_format({"valign": "top", "num_format": "yyyy-mm-dd hh:mm:ss"})
        for aired, cells in (_row(*result, export) for result in results):
            if last == ROWS_A_SHEET:
                sheet.autofilter(0, 0, last, len(_COLUMNS) - 1)
                sheet, last = _add_sheet(book, export), 0
            sheet.write_datetime(last := last + 1, 0, aired, timed)
            for column, cell in enumerate(cells, 1):
                # XlsxWriter would pass this shape on as raw XML.
                text = cell + " " if cell.endswith("</r>") else cell
                sheet.write_string(last, column, text, wrapped if column in _WRAPPED else plain)
        sheet.autofilter(0, 0, last, len(_COLUMNS) - 1)


def write_json(results: Results, export: Export, file: IO[bytes]) -> None:
    for entry, _ in results:
        file.write(escaped(json.encode(entry.corrected()).decode()).encode() + b"\n")


def _lit(text: str, spans: Sequence[Span], form: str, clean: Callable[[str], str]) -> str:
    pieces, at = [], 0
    for start, end in spans:
        pieces += [clean(text[at:start]), form.format(clean(text[start:end]))]
        at = end
    return "".join(pieces) + clean(text[at:])


class _Item(NamedTuple):
    """A story in a list for reading. `review` is its mark, if it has one."""

    byline: str
    display: Display
    review: str
    found: Excerpt | None


def _items(results: Results, export: Export) -> Iterator[_Item]:
    for entry, query in results:
        story, english = entry.shown(export.digits), _english(entry, export.language)
        place = [] if story.start is None else [f"+{clock(story.start)}"]
        parts = [f"{local_time(entry.aired, export.zone):%Y-%m-%d %H:%M}", story.channel, *place]
        parts += [_author(entry, export.say), as_displayed(story).headline if english else ""]
        yield _Item(
            printable(" · ".join(filter(None, parts))),
            english or as_displayed(story),
            printable(review_note(story.review, export.language)),
            best_sentence(story, query, export.digits),
        )


def write_text(results: Results, export: Export, file: IO[bytes]) -> None:
    form = "\x1b[1;31m{}\x1b[0m" if file.isatty() else "«{}»"
    for number, (byline, display, review, found) in enumerate(_items(results, export)):
        lines = [export.heading, ""] if export.is_headed and not number else []
        lines += [byline, f"【{printable(display.headline)}】", printable(display.summary)]
        lines += [review] if review else []
        lines += [f"  {_lit(found.text, found.spans, form, escaped)}"] if found else []
        file.write(("\n".join(lines) + "\n\n").encode())


def write_markdown(results: Results, export: Export, file: IO[bytes]) -> None:
    def clean(text: str) -> str:
        return markdown_text(printable(text))

    def clean_piece(text: str) -> str:
        """A space beside a lit word stays, or Latin words would run together."""
        return " " * text.startswith(" ") + clean(text) + " " * text[1:].endswith(" ")

    for number, (byline, display, review, found) in enumerate(_items(results, export)):
        blocks = [] if number else [f"*{clean(export.heading)}*"]
        blocks += [f"## {clean(display.headline)}", f"*{clean(byline)}*"]
        blocks += [f"**{clean(review)}**"] if review else []
        blocks += [clean(display.summary)]
        blocks += [f"> {_lit(found.text, found.spans, '**{}**', clean_piece)}"] if found else []
        file.write(("\n\n".join(blocks) + "\n\n").encode())


EXPORTS: dict[str, Callable[[Results, Export, IO[bytes]], None]] = {
    "text": write_text,
    "markdown": write_markdown,
    "json": write_json,
    "csv": write_csv,
    "xlsx": write_excel,
}
