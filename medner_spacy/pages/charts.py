"""Figures as inline SVG. Their words are text, so the browser's fonts draw Chinese labels."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from markupsafe import Markup

from .rendering import render
from .tables import display_width

# The Okabe-Ito colours, which stay apart under colour blindness, and then some darker ones.
_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#333", "#7a4fb0")
_PIXELS_A_COLUMN = 0.66  # at a font size of one pixel; enough for capital letters


@dataclass(frozen=True)
class Axis:
    title: str
    ticks: list[float]
    log: bool = False

    @classmethod
    def covering(cls, title: str, values: Iterable[float]) -> "Axis":
        values = list(values) or [0.0]
        low, high = min(values), max(values)
        rough = (high - low) / 6 or 1.0
        step = next(step for step in _round_numbers(rough, rough) if step >= rough)
        first = math.floor(round(low / step, 6))
        last = max(math.ceil(round(high / step, 6)), first + 1)
        return cls(title, [round(index * step, 10) for index in range(first, last + 1)])

    @classmethod
    def logarithmic(cls, title: str, values: Iterable[float]) -> "Axis":
        values = list(values) or [1.0]
        low, high = min(values), max(values)
        ticks = _round_numbers(low, high)
        if len(ticks) > 12:
            return cls(title, ticks[::3], log=True)
        return cls(title, [tick for tick in ticks if low / 2.5 <= tick <= high * 2.5], log=True)

    def place(self, value: float, start: float, end: float) -> float:
        scale = math.log if self.log else float
        low, high = scale(self.ticks[0]), scale(self.ticks[-1])
        return round(start + (end - start) * (scale(value) - low) / (high - low), 1)


def _round_numbers(low: float, high: float) -> list[float]:
    """1, 2, 5, 10, 20 and so on, from a power of ten up to `low` to one over `high`."""
    first, last = math.floor(math.log10(low)), math.floor(math.log10(high)) + 1
    return [*(m * 10.0**power for power in range(first, last) for m in (1, 2, 5)), 10.0**last]


class Series(NamedTuple):
    name: str
    points: list[tuple[float, float]]
    dots: bool = True
    dashed: bool = False


class Bar(NamedTuple):
    name: str
    value: float | None
    text: str
    interval: Sequence[float] | None = None


class Cell(NamedTuple):
    """`strength` runs from -1 (deep orange) to 1 (deep blue); None is a cell that cannot occur."""

    strength: float | None
    text: str = ""
    tooltip: str = ""


def line_chart(title: str, series: list[Series], x: Axis, y: Axis) -> Markup:
    return render(
        __package__, "line_chart.html", title=title, series=series, x=x, y=y, colours=_COLOURS
    )


def bar_chart(
    title: str, bars: list[Bar], *, as_dots: bool = False, one_colour: bool = False
) -> Markup:
    """Bars start at zero. Dots need not, and so show small differences."""
    values = [bar.value for bar in bars if bar.value is not None]
    values += [end for bar in bars for end in bar.interval or []]
    axis = Axis.covering(title, values if as_dots else [0, *values])
    margin = _text_width([bar.name for bar in bars], 12)
    colours = _COLOURS[:1] if one_colour else _COLOURS
    return render(
        __package__,
        "bar_chart.html",
        bars=bars,
        axis=axis,
        as_dots=as_dots,
        margin=margin,
        colours=colours,
    )


def heat_map(
    title: str, rows: list[str], columns: list[str], cells: list[list[Cell]], *, cell_size: int
) -> Markup:
    font_size = min(12, cell_size - 3)
    return render(
        __package__,
        "heat_map.html",
        title=title,
        rows=rows,
        columns=columns,
        cells=cells,
        size=cell_size,
        font_size=font_size,
        left=_text_width(rows, font_size),
        top=_text_width(columns, font_size),
    )


def _text_width(texts: list[str], font_size: int) -> int:
    return 12 + round(_PIXELS_A_COLUMN * font_size * max(map(display_width, texts), default=0))
