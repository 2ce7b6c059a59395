"""Converting between units, only where that is exact. mg/dL to mmol/L needs a molar mass."""

import re
from functools import lru_cache
from typing import NamedTuple


class Scale(NamedTuple):
    """A value is `value * factor + offset` in the base unit of its dimension."""

    dimension: str
    factor: float = 1.0
    offset: float = 0.0


_PREFIXES = {"": 0, "k": 3, "d": -1, "c": -2, "m": -3, "n": -9, "p": -12, "f": -15}
_PREFIXES |= dict.fromkeys("uμµ", -6)
_BASES = {"g": "g", "mol": "mol", "Eq": "Eq", "L": "L", "l": "L", "m": "m", "U": "U", "IU": "U"}
_METRIC = re.compile(f"([{''.join(_PREFIXES)}]??)({'|'.join(_BASES)})")
_POWER = re.compile(r"10\^(\d\d?)")
_OTHERS = {
    "": Scale("count"),
    "个": Scale("count"),
    "次": Scale("count"),
    "次/分": Scale("count/s", 1 / 60),
    "mm3": Scale("L", 1e-6),
    "mm³": Scale("L", 1e-6),
    "斤": Scale("g", 500),
    "ms": Scale("s", 1e-3),
    "s": Scale("s"),
    "min": Scale("s", 60),
    "h": Scale("s", 3600),
    "24h": Scale("s", 86400),
    "d": Scale("s", 86400),
    "℃": Scale("℃"),
    "℉": Scale("℃", 5 / 9, -160 / 9),
    "kPa": Scale("Pa", 1000),
    "mmHg": Scale("Pa", 133.322387415),
}


@lru_cache(maxsize=4096)
def scale_of(unit: str) -> Scale:
    """A unit that is not known is a dimension of its own."""
    if unit in _OTHERS:
        return _OTHERS[unit]
    above, slash, below = unit.partition("/")
    if slash and "/" not in below:
        top, bottom = scale_of(above), scale_of(below)
        return Scale(f"{top.dimension}/{bottom.dimension}", top.factor / bottom.factor)
    if metric := _METRIC.fullmatch(unit):
        return Scale(_BASES[metric[2]], 10.0 ** _PREFIXES[metric[1]])
    if power := _POWER.fullmatch(unit):
        return Scale("count", 10.0 ** int(power[1]))
    return Scale(f"[{unit}]")


def converted(value: float, unit: str, wanted: str) -> float | None:
    if unit == wanted:
        return value
    source, target = scale_of(unit), scale_of(wanted)
    if not (unit and wanted) or source.dimension != target.dimension:
        return None
    exact = (value * source.factor + source.offset - target.offset) / target.factor
    return float(f"{exact:.7g}")
