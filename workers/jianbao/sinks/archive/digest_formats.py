"""A digest as Markdown, text, HTML, Word or JSON. All but JSON lay out the same paragraphs."""

import html
import io
from collections.abc import Iterator, Sequence
from typing import Protocol
from urllib.parse import quote

from msgspec import json

from jianbao.base.escapes import markdown_text, printable
from jianbao.sinks.archive.digest import Digest
from jianbao.sinks.archive.paragraphs import (
    Overview,
    Paragraph,
    change_of,
    closing,
    opening,
    paragraphs,
    title_of,
)
from jianbao.sinks.archive.wording import Wording
from jianbao.text.review import Language

_BARS, _BAR_PIXELS = "▁▂▃▄▅▆▇█", 36
# Mail readers drop a style sheet's rules for these, and show no SVG.
_BAR_CELL = "padding:0 2px;border:0;vertical-align:bottom;text-align:center;font-size:11px"
_STYLE = """
body { max-width: 44em; margin: 2em auto; padding: 0 1em; color: #22211e;
  font: 16px/1.75 "PingFang SC", "Microsoft YaHei", "Noto Sans CJK SC", sans-serif; }
h1 { margin-bottom: 0; color: #b93a2b; }
h2 { margin-top: 1.6em; border-bottom: 2px solid #b93a2b; }
h3 { margin: 1.3em 0 0.2em; line-height: 1.5; break-after: avoid; }
p, blockquote { margin: 0.2em 0; }
blockquote { margin-top: 0.6em; padding-left: 0.8em; border-left: 3px solid #e3dfd6; }
.note { color: #6f6b63; font-size: 13px; }
a { color: #1f62b0; }
table { width: 100%; margin: 0.6em 0; border-collapse: collapse; font-size: 14px; }
th, td { padding: 2px 6px; border-bottom: 1px solid #e3dfd6; text-align: left; }
.review { color: #b93a2b; font-size: 13px; }
"""


def outline(digest: Digest, language: Language = "zh") -> list[str]:
    """The span, the filters, the watched names and the headlines, for a chat."""
    return [text for text, _ in linked_outline(digest, language)]


def linked_outline(digest: Digest, language: Language = "zh") -> list[tuple[str, str]]:
    """The same lines, each with a link or none. Only a brief by topic is short enough for them."""
    say, lines = Wording(language), list[tuple[str, str]]()
    counts = {s.name: say("count", s.stories) for s in digest.topics}
    for s in (s for s in digest.topics if s.before is not None):
        counts[s.name] += say("|") + say("pair", say("change column"), change_of(s, say))
    for block in paragraphs(digest, language):
        if isinstance(block, Overview):
            del lines[-1]  # its heading: each section has its own counts
        elif block.style == "section":
            lines.append((f"【{block.text}】{counts.get(block.text, '')}", ""))
        elif block.style == "heading":
            lines.append((say("aside", block.text, block.mark) if block.mark else block.text, ""))
        elif block.link and digest.topics:
            lines[-1] = lines[-1][0], lines[-1][1] or block.link.address
    lines += [(each.text, "") for each in closing(digest, say) if each.style == "body"]
    if language == "en" and any(event.translations for event in digest.events):
        lines.insert(0, (say("translated").capitalize(), ""))
    return [(each.text, "") for each in opening(digest, say)] + lines


def _sparklines(overview: Overview) -> Iterator[str]:
    """Each topic's counts as bars of one scale, and then as figures."""
    highest = max(1, *(count for counts in overview.counts for count in counts))
    for counts in overview.counts:
        bars = "".join(_BARS[-(-count * (len(_BARS) - 1) // highest)] for count in counts)
        yield f"{bars} {' '.join(map(str, counts))}"


def _with_sparklines(overview: Overview) -> list[list[str]]:
    span = " – ".join(dict.fromkeys([overview.steps[0], overview.steps[-1]]))
    rows = zip(overview.rows, _sparklines(overview), strict=True)
    return [[*overview.columns, span], *([*row, line] for row, line in rows)]


def _markdown(block: Paragraph | Overview) -> str:
    if isinstance(block, Overview):
        head, *rows = (
            "| " + " | ".join(markdown_text(printable(cell)) for cell in row) + " |"
            for row in _with_sparklines(block)
        )
        return "\n".join([head, "|---" * (len(block.columns) + 1) + "|", *rows])
    forms = {"title": "# {}", "section": "## {}", "heading": "### {}", "quote": "> {}"}
    text = markdown_text(printable(block.text))
    if block.link:
        text += f" [{block.link.text}]({quote(block.link.address, safe='%/:?=+')})"
    return (forms | {"note": "*{}*", "review": "**{}**"}).get(block.style, "{}").format(text)


def as_markdown(digest: Digest, language: Language = "zh") -> bytes:
    return ("\n\n".join(map(_markdown, paragraphs(digest, language))) + "\n").encode()


def _text(block: Paragraph | Overview) -> str:
    if isinstance(block, Overview):
        return "\n".join("\t".join(map(printable, row)) for row in _with_sparklines(block))
    text = printable(block.text + (block.link.address if block.link else ""))
    return {"section": "\n【{}】", "heading": "\n{}"}.get(block.style, "{}").format(text)


def as_text(digest: Digest, language: Language = "zh") -> bytes:
    return ("\n".join(map(_text, paragraphs(digest, language))) + "\n").encode()


def _html_row(cells: Sequence[str], tag: str = "td", style: str = "") -> str:
    opened = f'<{tag} style="{style}">' if style else f"<{tag}>"
    return "<tr>" + "".join(f"{opened}{cell}</{tag}>" for cell in cells) + "</tr>"


def _html_overview(overview: Overview) -> str:
    highest = max(1, *(count for counts in overview.counts for count in counts))
    rows = [[html.escape(printable(cell)) for cell in row] for row in overview.rows]
    bar = '{}<div style="height:{}px;background:#1f62b0"></div>'
    bars = [
        [row[0], *(bar.format(n or "", 1 + _BAR_PIXELS * n // highest) for n in counts)]
        for row, counts in zip(rows, overview.counts, strict=True)
    ]
    chart = [_html_row(cells, style=_BAR_CELL) for cells in (*bars, ["", *overview.steps])]
    table = [_html_row(overview.columns, "th"), *map(_html_row, rows)]
    caption = f'<caption class="note">{overview.title}</caption>'
    return "\n".join(
        [
            "<table>",
            *table,
            "</table>",
            '<table style="table-layout:fixed">',
            caption,
            *chart,
            "</table>",
        ]
    )


def _html(block: Paragraph | Overview) -> str:
    if isinstance(block, Overview):
        return _html_overview(block)
    tags = {"title": "h1", "section": "h2", "heading": "h3", "quote": "blockquote"}
    tag, text = tags.get(block.style, "p"), html.escape(printable(block.text))
    if block.link:
        text += f' <a href="{html.escape(block.link.address)}">{block.link.text}</a>'
    return f'<{tag} class="{block.style}">{text}</{tag}>'


def as_html(digest: Digest, language: Language = "zh") -> bytes:
    body = "\n".join(map(_html, paragraphs(digest, language)))
    return (
        f'<!doctype html>\n<html lang="{language}">\n<head>\n<meta charset="utf-8">\n'
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        f"<title>{html.escape(printable(title_of(digest, language)))} {digest.since[:10]}</title>\n"
        f"<style>{_STYLE}</style>\n</head>\n"
        f"<body>\n{body}\n</body>\n</html>\n"
    ).encode()


def as_word(digest: Digest, language: Language = "zh") -> bytes:
    from jianbao.sinks.archive.word import word_document  # slow to import

    file = io.BytesIO()
    word_document(title_of(digest, language), paragraphs(digest, language)).save(file)
    return file.getvalue()


def as_json(digest: Digest, language: Language = "zh") -> bytes:
    return json.encode(digest) + b"\n"


class DigestFormat(Protocol):
    def __call__(self, digest: Digest, language: Language = "zh") -> bytes: ...


DIGEST_FORMATS: dict[str, DigestFormat] = {
    "markdown": as_markdown,
    "text": as_text,
    "html": as_html,
    "docx": as_word,
    "json": as_json,
}
