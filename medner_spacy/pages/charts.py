"""Figures that stretch to the page's width, while their words keep their size."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from markupsafe import Markup

from .rendering import render

_MOST_TICKS = 5


@dataclass(frozen=True)
class Axis:
    title: str
    ticks: list[float]
    log: bool = False

    @classmethod
    def covering(cls, title: str, values: Iterable[float]) -> "Axis":
        values = list(values) or [0.0]
        low, high = min(values), max(values)
        rough = (high - low) / _MOST_TICKS or 1.0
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
    """`look` is a CSS class."""

    name: str
    value: float | None
    text: str
    interval: Sequence[float] | None = None
    look: str = ""


class Cell(NamedTuple):
    """`strength` runs from -1 (deep orange) to 1 (deep blue); None is a cell that cannot occur."""

    strength: float | None
    text: str = ""
    tooltip: str = ""


def line_chart(title: str, series: list[Series], x: Axis, y: Axis) -> Markup:
    return render(__package__, "line_chart.html", title=title, series=series, x=x, y=y)


def bar_chart(title: str, bars: list[Bar]) -> Markup:
    """Bars start at zero."""
    axis = Axis(title, [0, max((bar.value or 0 for bar in bars), default=0) or 1])
    return render(__package__, "bar_chart.html", bars=bars, axis=axis)


def interval_chart(title: str, bars: list[Bar]) -> Markup:
    """Differences as dots on their intervals, either side of a line at zero."""
    reach = max(abs(end or 0) for bar in bars for end in (bar.value, *(bar.interval or ()))) or 1
    axis = Axis.covering(title, [-reach, reach])
    return render(__package__, "interval_chart.html", bars=bars, axis=axis)


def heat_map(
    title: str, rows: Sequence[str], columns: Sequence[str], cells: list[list[Cell]]
) -> Markup:
    return render(
        __package__, "heat_map.html", title=title, rows=rows, columns=columns, cells=cells
    )
