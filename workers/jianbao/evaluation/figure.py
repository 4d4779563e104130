"""Draws precision against recall, as SVG."""

from collections.abc import Mapping

from jianbao.evaluation.commas import Curve

_LEFT, _BOTTOM, _UNIT = 60, 420, 4
_STROKES = ('"#0072b2" stroke-dasharray="8 4"', '"#d55e00" stroke-dasharray="2 3"', '"#111"')


def _point(precision: float, recall: float) -> tuple[float, float]:
    return round(_LEFT + _UNIT * recall, 1), round(_BOTTOM - _UNIT * precision, 1)


def _line(points: Curve, stroke: str) -> str:
    placed = " ".join("{},{}".format(*_point(*point)) for point in points)
    return f'<polyline points="{placed}" fill="none" stroke={stroke}/>'


def _label(text: object, precision: float, recall: float, anchor: str = "middle") -> str:
    x, y = _point(precision, recall)
    return f'<text x="{x}" y="{y + 5}" text-anchor="{anchor}">{text}</text>'


def precision_recall_svg(curves: Mapping[str, Curve]) -> str:
    parts = ['<rect width="490" height="480" fill="#fff"/>', _label("recall, %", -10, 50)]
    parts.append(f'<g transform="rotate(-90 16 220)">{_label("precision, %", 50, -11)}</g>')
    for tick in range(0, 101, 20):
        parts += [_line([(0, tick), (100, tick)], '"#ddd"'), _label(tick, -4, tick)]
        parts += [_line([(tick, 0), (tick, 100)], '"#ddd"'), _label(tick, tick, -2, "end")]
    for row, ((name, curve), stroke) in enumerate(zip(curves.items(), _STROKES, strict=False)):
        height, thick = 16 - 5.5 * row, f'{stroke} stroke-width="2"'
        parts += [_line(curve, thick), _line([(height, 4), (height, 14)], thick)]
        parts.append(_label(name, height, 16, "start"))
    frame = 'xmlns="http://www.w3.org/2000/svg" width="490" height="480"'
    return "\n".join([f'<svg {frame} font-family="sans-serif" font-size="14">', *parts, "</svg>\n"])
