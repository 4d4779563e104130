"""A Word document on A4, with fonts and a language that suit Chinese."""

from collections.abc import Iterable
from datetime import UTC, datetime
from typing import Any

import docx
from docx.document import Document
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.opc.constants import RELATIONSHIP_TYPE
from docx.oxml import OxmlElement
from docx.oxml.ns import qn
from docx.shared import Cm, Pt, RGBColor

from jianbao.base.escapes import printable
from jianbao.sinks.archive.paragraphs import Link, Overview, Paragraph
from jianbao.sinks.archive.word_chart import add_chart

_RED, _INK, _GREY, _BLUE = "B93A2B", "22211E", "6F6B63", "1F62B0"
# Word's own style, then the font, its size and colour, and the points before and after.
_STYLES = {
    "title": ("Title", "微软雅黑", 24, _RED, 0, 6),
    "section": ("Heading 1", "微软雅黑", 15, _RED, 14, 2),
    "heading": ("Heading 2", "微软雅黑", 12, _INK, 8, 2),
    "body": ("Normal", "宋体", 10.5, _INK, 0, 2),
    "quote": ("Quote", "楷体", 10.5, _INK, 0, 2),
    "review": ("Subtitle", "微软雅黑", 9, _RED, 0, 2),
    "note": ("Caption", "微软雅黑", 9, _GREY, 0, 2),
}


def word_document(title: str, blocks: Iterable[Paragraph | Overview]) -> Document:
    document = docx.Document()
    properties = document.core_properties
    properties.title, properties.author, properties.comments = printable(title), "Jianbao", ""
    properties.created = properties.modified = datetime.now(UTC)
    page = document.sections[0]
    page.page_width, page.page_height = Cm(21), Cm(29.7)
    page.left_margin = page.right_margin = Cm(2.6)
    page.top_margin = page.bottom_margin = Cm(2.2)
    for name, *looks in _STYLES.values():
        _restyle(document.styles[str(name)], *looks)
    document.styles["Quote"].paragraph_format.left_indent = Cm(0.6)
    for language in document.styles.element.iter(qn("w:lang")):
        language.set(qn("w:eastAsia"), "zh-CN")
    footer = page.footer.paragraphs[0]
    footer.alignment = WD_ALIGN_PARAGRAPH.CENTER
    footer._p.append(OxmlElement("w:fldSimple", {qn("w:instr"): "PAGE"}))
    last = ""
    for block in blocks:
        if isinstance(block, Overview):
            _add_overview(document, block)
            continue
        paragraph = document.add_paragraph(printable(block.text), _STYLES[block.style][0])
        # A note says where the paragraph before it came from, or else what a section is.
        paragraph.paragraph_format.keep_with_next = block.style != "note" or last == "section"
        if block.link:
            _add_link(paragraph, block.link)
        last = block.style
    return document


def _add_link(paragraph: Any, link: Link) -> None:
    related = paragraph.part.relate_to(link.address, RELATIONSHIP_TYPE.HYPERLINK, is_external=True)
    anchor = OxmlElement("w:hyperlink", {qn("r:id"): related})
    paragraph.add_run(" ")
    run = paragraph.add_run(link.text)
    run.font.underline, run.font.color.rgb = True, RGBColor.from_string(_BLUE)
    anchor.append(run.element)
    paragraph._p.append(anchor)


def _add_overview(document: Document, overview: Overview) -> None:
    table = document.add_table(0, len(overview.columns), "Light Shading")
    # A heading row, and no grey bands.
    next(table._tbl.iter(qn("w:tblLook"))).attrib.update(
        {qn("w:val"): "0620", qn("w:noHBand"): "1"}
    )
    for texts in (overview.columns, *overview.rows):
        for cell, text in zip(table.add_row().cells, texts, strict=True):
            cell.text = printable(text)
    series = [(row[0], counts) for row, counts in zip(overview.rows, overview.counts, strict=True)]
    add_chart(document, overview.title, overview.steps, series)
    # The exact spacing of text would crop it.
    document.paragraphs[-1].paragraph_format.line_spacing = 1


def _restyle(style: Any, *looks: Any) -> None:
    font, size, colour, before, after = looks
    style.font.size, style.font.color.rgb = Pt(size), RGBColor.from_string(colour)
    style.font.italic, style.font.bold = False, size > 11
    fonts = style.element.get_or_add_rPr().get_or_add_rFonts()
    fonts.attrib.clear()  # the theme's fonts would win over these
    for script, name in (("ascii", "Arial"), ("hAnsi", "Arial"), ("eastAsia", font)):
        fonts.set(qn(f"w:{script}"), name)
    layout = style.paragraph_format
    layout.space_before, layout.space_after, layout.line_spacing = (
        Pt(before),
        Pt(after),
        Pt(1.55 * size),
    )
    for border in style.element.findall(f".//{qn('w:pBdr')}/*"):
        border.attrib.pop(qn("w:themeColor"), None)
        border.set(qn("w:color"), colour)
