"""A chart in a Word document, which Word draws itself and an editor can change.

python-docx has no charts. Excel's are the same XML, so XlsxWriter writes it, and its workbook
goes in too, as the chart's data.
"""

import io
import zipfile
from collections.abc import Sequence

import xlsxwriter
from docx.document import Document
from docx.opc.constants import CONTENT_TYPE, RELATIONSHIP_TYPE
from docx.opc.packuri import PackURI
from docx.opc.part import Part
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls, qn
from docx.shared import Cm

from jianbao.base.escapes import printable

COLOURS = (
    "#1F62B0", "#B93A2B", "#15756B", "#C98A1B", "#8A3FA0",
    "#6F6B63", "#5FA8E0", "#E08A7A", "#7CB65A", "#22211E",
)  # fmt: skip
_WIDTH, _HEIGHT = Cm(15.8), Cm(5)
# Past so many bars, lines are easier to read.
_MOST_BARS = 32
_FONT, _GRID = {"name": "微软雅黑", "size": 8, "color": "#6F6B63"}, {"color": "#E3DFD6"}
_DRAWING = f"""<w:drawing {nsdecls("w", "wp", "a", "c", "r")}><wp:inline>
<wp:extent cx="{_WIDTH}" cy="{_HEIGHT}"/><wp:docPr id="1" name="Chart"/>
<a:graphic><a:graphicData uri="http://schemas.openxmlformats.org/drawingml/2006/chart">
<c:chart/></a:graphicData></a:graphic></wp:inline></w:drawing>"""
# A part's first relationship is rId1. Outside a workbook, a label shows all that it is not denied.
_ADDITIONS = {
    "<c:printSettings>": '<c:externalData r:id="rId1"/><c:printSettings>',
    '<c:showVal val="1"/>': '<c:showLegendKey val="0"/><c:showVal val="1"/>'
    + "".join(f'<c:show{n} val="0"/>' for n in ("CatName", "SerName", "Percent", "BubbleSize")),
}

Series = tuple[str, Sequence[int]]


def _workbook(title: str, labels: Sequence[str], series: Sequence[Series]) -> bytes:
    file, has_bars = io.BytesIO(), len(labels) * len(series) <= _MOST_BARS
    with xlsxwriter.Workbook(file, {"in_memory": True}) as book:
        sheet = book.add_worksheet("Data")
        chart = book.add_chart({"type": "column" if has_bars else "line"})
        for row, label in enumerate(labels, 1):
            sheet.write_string(row, 0, label)
        for column, (name, counts) in enumerate(series, 1):
            # XlsxWriter would pass a text that ends in </r> on as raw XML.
            sheet.write_string(0, column, printable(name) + " " * name.endswith("</r>"))
            sheet.write_column(1, column, counts)
            colour = {"color": COLOURS[(column - 1) % len(COLOURS)]}
            bars = {"fill": colour, "gap": 80, "data_labels": {"value": True, "font": _FONT}}
            chart.add_series(
                {
                    "name": ["Data", 0, column],
                    "categories": ["Data", 1, 0, len(labels), 0],
                    "values": ["Data", 1, column, len(labels), column],
                    **(bars if has_bars else {"line": colour | {"width": 1.5}}),
                }
            )
        chart.set_title({"name": title, "name_font": _FONT | {"size": 9, "bold": False}})
        chart.set_legend({"position": "bottom", "font": _FONT})
        chart.set_x_axis({"num_font": _FONT, "line": _GRID})
        grid = {"visible": not has_bars, "line": _GRID}
        step = max(count for _, counts in series for count in counts) // 4 + 1
        scale = {"min": 0, "major_unit": step, "major_gridlines": grid, "line": {"none": True}}
        chart.set_y_axis({"visible": not has_bars, "num_font": _FONT, **scale})
        chart.set_chartarea({"border": {"none": True}})
        sheet.insert_chart(len(labels) + 2, 0, chart)
    return file.getvalue()


def add_chart(
    document: Document, title: str, labels: Sequence[str], series: Sequence[Series]
) -> None:
    workbook, package = _workbook(title, labels, series), document.part.package
    data = Part(PackURI("/word/embeddings/chart.xlsx"), CONTENT_TYPE.SML_SHEET, workbook, package)
    with zipfile.ZipFile(io.BytesIO(workbook)) as parts:
        drawn = parts.read("xl/charts/chart1.xml").decode()
    for old, new in _ADDITIONS.items():
        drawn = drawn.replace(old, new)
    if "<c:lineChart>" in drawn:
        drawn = drawn.replace("</c:val>", '</c:val><c:smooth val="0"/>')
    chart = Part(
        PackURI("/word/charts/chart1.xml"), CONTENT_TYPE.DML_CHART, drawn.encode(), package
    )
    chart.relate_to(data, RELATIONSHIP_TYPE.PACKAGE)
    drawing = parse_xml(_DRAWING)
    related = document.part.relate_to(chart, RELATIONSHIP_TYPE.CHART)
    next(drawing.iter(qn("c:chart"))).set(qn("r:id"), related)
    next(drawing.iter(qn("wp:docPr"))).set("descr", title)
    document.add_paragraph().add_run().element.append(drawing)
