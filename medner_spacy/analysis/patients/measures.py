"""A test's columns: its first, last, lowest or highest result, in one unit."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence

from ...io.cells import as_text
from ...io.writers.columns import Column
from ...text.dates import DAY_LENGTH
from ...text.folding import fold
from .claims import text_column
from .facts import Decision, Evidence, Fact, Weighed, in_time_order
from .naming import Kind, Naming, naming_of
from .readings import DIASTOLIC, PRESSURE, SYSTOLIC, Reading, readings_of, why_no_reading
from .units import converted, scale_of

_BY_TIME, _BY_SIZE = ("first", "last"), ("lowest", "highest")
PICKS = (*_BY_TIME, *_BY_SIZE)
# What a result with each qualifier is, and the picks that it can be.
_QUALIFIED = {
    "highest": ("a stated peak", ("highest",)),
    "lowest": ("a stated low", ("lowest",)),
    "varying": ("a range over time", _BY_SIZE),
    "usual": ("a usual level", ()),
}
# All the results of such a test are qualified, and its column is meant to have them.
_NAMES_A_SUMMARY = re.compile("最[高低快慢]|峰|谷值|max|平[均时素]|波动")
_GRADES = {"-": 0, "阴性": 0, "±": 0.5, "+-": 0.5, "弱阳性": 0.5, "阳性": 1, "强阳性": 3}
_PLUSES = re.compile(r"(\d)\+|\++")
_Read = tuple[Evidence, Reading]


class Units:
    """The unit of a test's column, and what the values that the notes give say about it."""

    def __init__(self, values: Mapping[tuple[str, float], int]) -> None:
        """`values` has how many patients have each unit and value."""
        counts: Counter[str] = Counter()
        by_unit = defaultdict(list)
        for (unit, value), patients in sorted(values.items()):
            if unit:
                counts[unit] += patients
                by_unit[unit].append(value)
        dimensions: Counter[str] = Counter()
        for unit, count in counts.items():
            dimensions[scale_of(unit).dimension] += count
        self.unit = max(
            counts, key=lambda u: (dimensions[scale_of(u).dimension], counts[u]), default=""
        )
        self._ranges = {unit: (min(seen), max(seen)) for unit, seen in by_unit.items()}
        self.apart = [unit for unit in counts if converted(1, unit, self.unit) is None]

    def of(self, unit: str, value: float) -> str:
        """A bare number has the one unit in which the notes give values of about its size."""
        if unit or not self.unit:
            return unit
        fitting = [
            known
            for known, (least, most) in self._ranges.items()
            if least - abs(least) / 2 <= value <= most + abs(most)
        ]
        agree = len({scale_of(known) for known in fitting}) == 1
        return fitting[0] if agree else ""

    def convert(self, unit: str, value: float) -> float | None:
        return converted(value, self.of(unit, value), self.unit)


class Measure:
    """One column has plain numbers. A second, if needed, quotes the results that are none."""

    def __init__(
        self,
        heading: str,
        key: str,
        pick: str,
        values: Mapping[tuple[str, float], int],
        has_words: bool,
    ) -> None:
        self._key, self._pick, self.units = key, pick, Units(values)
        self._has_numbers = bool(values)
        self._has_words = has_words or any(self.units.convert(*seen) is None for seen in values)
        unit = f" ({self.units.unit})" if self.units.unit else ""
        self.columns: list[Column] = []
        if self._has_numbers:
            self.columns.append(Column(f"{heading} {pick}{unit}", [float], "float64"))
        if self._has_words:
            self.columns.append(text_column(f"{heading} {pick}{', as written' * bool(values)}"))

    def is_narrower(self, naming: Naming) -> bool | None:
        """None for any other test, narrower ones too: their values do not belong together."""
        kind, key = naming.name
        is_half = key == PRESSURE and self._key in (SYSTOLIC, DIASTOLIC)
        return False if kind is Kind.TEST and (key == self._key or is_half) else None

    def decide(self, evidence: Sequence[Evidence]) -> Decision:
        read, weighed = [], []
        for item in evidence:
            naming = naming_of(*item.fact.term)
            reading = readings_of(naming.name.key, item).get(self._key) if naming else None
            if reading is None:
                weighed.append(Weighed(item, False, why_no_reading(item)))
            elif reason := self._why_not_picked(item.fact):
                weighed.append(Weighed(item, False, reason))
            else:
                read.append((item, reading))
        read = in_time_order(read, [_time_of(item) for item, _ in read])
        chosen, cell, words = self._chosen(read), None, []
        for index, (item, reading) in enumerate(read):
            number = self._number(reading)
            if index in chosen and number is None:
                words.append(reading.written)
            elif index in chosen:
                cell = number
            place = len(self.columns) - 1 if number is None else 0
            weighed.append(Weighed(item, index in chosen, self._remark(reading, number), place))
        cells = [cell] * self._has_numbers + ["; ".join(words) or None] * self._has_words
        return Decision(cells, weighed)

    def _why_not_picked(self, fact: Fact) -> str:
        """Only a measurement that has its place in time can be the first or the last."""
        if fact.qualifier in _QUALIFIED and not _NAMES_A_SUMMARY.search(self._key):
            reason, picks = _QUALIFIED[fact.qualifier]
            return "" if self._pick in picks else reason
        is_recalled = fact.assertion == "historical" and not as_text(fact.date)
        return "recalled, with no date" if is_recalled and self._pick in _BY_TIME else ""

    def _number(self, reading: Reading) -> float | None:
        if not reading.is_exact or reading.low is None:
            return None
        return self.units.convert(reading.unit, reading.low)

    def _remark(self, reading: Reading, number: float | None) -> str:
        if number is None:
            return "in another unit, or an unknown one" if reading.is_exact else ""
        if reading.unit == self.units.unit:
            return ""
        return f"converted from {reading.unit}" if reading.unit else "its unit is taken from others"

    def _chosen(self, read: Sequence[_Read]) -> set[int]:
        """Results that cannot be compared each have their own lowest or highest."""
        if not read or self._pick in _BY_TIME:
            return {0 if self._pick == "first" else len(read) - 1}
        sign = 1 if self._pick == "highest" else -1
        best: dict[str, tuple[float, int]] = {}
        for index, (_, reading) in enumerate(read):
            scale, size = self._size(reading)
            if scale not in best or sign * size > best[scale][0]:
                best[scale] = sign * size, index
        return {index for _, index in best.values()}

    def _size(self, reading: Reading) -> tuple[str, float]:
        """What it can be compared with, and how large it is."""
        value = reading.high if self._pick == "highest" else reading.low
        if value is None:
            word = fold(reading.result).strip("()")
            if pluses := _PLUSES.fullmatch(word):
                return "grade", int(pluses[1] or len(word))
            return ("grade", _GRADES[word]) if word in _GRADES else (f"word {word}", 0)
        number = self.units.convert(reading.unit, value)
        return (f"unit {reading.unit}", value) if number is None else ("number", number)


def _time_of(evidence: Evidence) -> str:
    """Its own date or else its record's, which may also have the hour."""
    own, written = as_text(evidence.fact.date)[:DAY_LENGTH], evidence.passage.day
    return written if own in ("", written[:DAY_LENGTH]) else own
