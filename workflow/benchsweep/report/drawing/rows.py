"""Plots with one labelled row for each case: bars, ratios and stacks."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from benchsweep.report.drawing import palette
from benchsweep.report.drawing.frame import Key, Style, bottom_axis, finished
from benchsweep.report.drawing.scales import Axis, Scale, extent
from benchsweep.report.drawing.shapes import (
    WIDTH,
    Disc,
    Drawing,
    Group,
    Line,
    Shape,
    Text,
    box,
    fitted,
    marker,
    text_width,
    whisker,
)

_WIDEST_LABEL = 215  # Longer ones go above their rows.
LIMIT = Style(palette.BAD, "", (), width=2)


@dataclass(frozen=True)
class Row:
    label: str
    value: float
    text: str  # the value, for people
    style: Style
    low: float | None = None
    high: float | None = None
    repeats: Sequence[tuple[float, str]] = ()  # each with the link to its log
    limit: float | None = None
    parts: Sequence[tuple[str, float]] = ()  # of a stack
    hint: str = ""
    link: str = ""


class _Sheet:
    def __init__(self, rows: Sequence[Row], axis: Axis) -> None:
        values = [value for row in rows for value in extent(row.value, row.low, row.high)]
        values += (value for row in rows for value, _ in row.repeats)
        self.scale = Scale(axis, values + [row.limit for row in rows if row.limit is not None])
        widest = max(text_width(row.label) for row in rows)
        self._labels_above = widest > _WIDEST_LABEL
        self._pitch = 34 if self._labels_above else 24 if len(rows) < 25 else 19
        self._left = 8 if self._labels_above else widest + 12
        self._right = WIDTH - 10 - max(text_width(row.text) for row in rows)
        self.bottom = 8 + self._pitch * len(rows)
        self.shapes = bottom_axis(self.scale, (self._left, 2), (self._right, self.bottom))

    def x(self, value: float) -> float:
        return self.scale.position(value, self._left, self._right)

    def y(self, index: int) -> float:
        return 4 + self._pitch * (index + 0.5) + 7 * self._labels_above

    def add(self, row: Row, y: float, marks: list[Shape]) -> None:
        if self._labels_above:
            label = Text((self._left, y - 11), fitted(row.label, WIDTH - 16))
        else:
            label = Text((self._left - 8, y + 4), fitted(row.label, WIDTH), "end")
        value = Text((WIDTH - 2, y + 4), row.text, "end")
        self.shapes.append(Group([*marks, label, value], row.hint, row.link))

    def interval(self, row: Row, y: float, colour: str) -> list[Shape]:
        if row.low is None or row.high is None:
            return []
        capped = [self.scale.holds(end) for end in (row.low, row.high)]
        return whisker((self.x(row.low), y), (self.x(row.high), y), colour, capped)


def bars(rows: Sequence[Row], axis: Axis, keys: Sequence[Key] = ()) -> Drawing:
    """A logarithmic axis has no zero for a bar to start at, so it gets markers."""
    sheet = _Sheet(rows, axis)
    for i, row in enumerate(rows):
        y, end, colour = sheet.y(i), sheet.x(row.value), row.style.colour
        if sheet.scale.is_log:
            bar = marker("diamond", (end, y), colour, 5, hollow=row.style.hollow)
        elif row.style.hollow:
            bar = box((sheet.x(0), y - 6.5), (end, y + 6.5), colour, 0.08, colour)
        else:
            bar = box((sheet.x(0), y - 7), (end, y + 7), colour, 0.4 if row.repeats else 0.8)
        marks = [bar, *sheet.interval(row, y, palette.INK)]
        if row.limit is not None:
            x = sheet.x(row.limit)
            marks.append(Line([(x, y - 8), (x, y + 8)], LIMIT.colour, LIMIT.width))
        sheet.add(row, y, marks)
        for nth, (value, link) in enumerate(row.repeats):
            at = (sheet.x(value), y + 11 * ((nth + 0.5) / len(row.repeats) - 0.5))
            sheet.shapes.append(Group([Disc(at, 2.4, colour)], link=link))
    return finished(sheet.shapes, sheet.bottom, keys)


def ratios(
    rows: Sequence[Row], axis: Axis, band: tuple[float, float], keys: Sequence[Key]
) -> Drawing:
    sheet = _Sheet(rows, axis)
    sheet.shapes.insert(
        0, box((sheet.x(band[0]), 2), (sheet.x(band[1]), sheet.bottom), palette.BAND)
    )
    sheet.shapes.append(Line([(sheet.x(1), 2), (sheet.x(1), sheet.bottom)], palette.RULE))
    for i, row in enumerate(rows):
        y, style = sheet.y(i), row.style
        dot = marker(style.marker, (sheet.x(row.value), y), style.colour, hollow=style.hollow)
        sheet.add(row, y, [*sheet.interval(row, y, style.colour), dot])
    return finished(sheet.shapes, sheet.bottom, keys)


def stacks(rows: Sequence[Row], axis: Axis, colours: Mapping[str, str]) -> Drawing:
    sheet = _Sheet(rows, axis)
    for i, row in enumerate(rows):
        y, start = sheet.y(i), 0.0
        marks: list[Shape] = []
        for name, size in row.parts:
            part = box((sheet.x(start), y - 7), (sheet.x(start + size), y + 7), colours[name])
            marks.append(Group([part], f"{name}: {size / (row.value or 1):.1%}"))
            start += size
        sheet.add(row, y, marks)
    keys = [(name, Style(colour, "square")) for name, colour in colours.items()]
    return finished(sheet.shapes, sheet.bottom, keys)
