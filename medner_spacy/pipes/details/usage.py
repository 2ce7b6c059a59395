"""Reading a dose, a frequency and a route from the words after a medicine's name."""

import re
from typing import NamedTuple

from ...text.numerals import ARABIC, CHINESE, NUMBER, RANGE_MARK, number_of
from ...text.patterns import any_of
from ...text.units import Units
from .mentions import Details, Mention
from .words import Words

_COUNT = "(?:[0-9]{1,2}|[一二两三四五六七八九十]{1,2})"
_DAYS = {"h": 1 / 24, "小时": 1 / 24, "d": 1, "日": 1, "天": 1, "晚": 1, "w": 7, "周": 7, "月": 30}
_PERIOD = f"(?:{'|'.join(_DAYS)})"
_FREQUENCY = rf"""
    (?: q\.?(?P<every>[0-9]{{1,2}})\.?(?P<latin>[hdw])
      | (?:每隔?(?P<periods>{_COUNT})?个?|[一1])?(?P<period>{_PERIOD})(?<![hdw])
        (?:分|服用?|口服|用)?\ ?(?P<times>{_COUNT})(?P<vague>{RANGE_MARK}{_COUNT})?\ ?(?:次|服)
      | 每(?P<hours>{_COUNT})个?小时
      | (?P<per_times>{_COUNT})(?P<per_vague>{RANGE_MARK}{_COUNT})?\ ?次?\ ?
        [/每·]\ ?(?P<per_periods>{_COUNT})?(?P<per>{_PERIOD})(?:(?<=·d)-1)?
      | (?:分温?|分?早、?中?、?晚[餐饭]?[前后]?分?(?=[2-3二两三]次))
        (?P<parts>{_COUNT})(?:次|(?=服)) )"""
_VOLUME = rf"{NUMBER}(?:{RANGE_MARK}{NUMBER})?\ ?(?:[升斗杯碗盏钟盅]半?|ml|毫升)"
# A course's days and packets, how herbs are boiled, and a strength.
_PASSED_OVER = rf"""
    (?: d[0-9l]{{1,2}}(?:[-~,、]d?[0-9]{{1,2}}(?![0-9.]|\ ?m?g))*
      | 第{_COUNT}(?:{RANGE_MARK}{_COUNT})?[天日]
      | (?:[每一1]?[日天]|共|[连共继续]服药?|[×x*])?\ ?{_COUNT}\ ?[剂付帖副](?:/[日天d])?
      | (?:[以加用]?[清冷]?水|取汁?|浓缩至)约?{_VOLUME} | 去[滓渣] | [上右]{_COUNT}味
      | (?:[文武微]火|加?水|浓)?[煮煎]煮?(?:[取至成]汁?)?约?
        (?:{_VOLUME}|{_COUNT}[次遍]|{_COUNT}分钟|[五六七八]分(?![一二两三次服]))
      | 适寒温 | [混兑][合匀]后? | 各[1一]次 | (?<=[前后])(?:半小时|{_COUNT}(?:分钟|min))
      | (?:共|连[用服]|[×x*])\ ?{_COUNT}\ ?(?:[天日周d盒]|次) | [0-9.]{{1,5}}% )"""
# Export can lose the space of 2.0 3/日.
_BEFORE_TIMES = r"[0-9]\.[0-9]{1,2}(?=[1-4]次?/[日天])"
_TIME_OF_DAY = "(?:早[上晨]?|中午?|午|晚[上间]?|睡前)(?:[餐饭][前后时]?)?"
# How many of the smaller unit make the larger. Other pairs depend on the period.
_SUBUNITS = {
    ("两", "钱"): 10,
    ("钱", "分"): 10,
    ("分", "厘"): 10,
    ("两", "铢"): 24,
    ("升", "合"): 10,
}
_OLD_UNIT = "[斤两钱分厘铢斗升合]"
_AFTER_BARE = re.compile(
    r"$|[\s,;。、()+|│”\"]|\.(?![0-9])|[日每][一二两三1-4日天]|[1-4]次?/|d[0-9]|[bqt]i?d|iv|po|静|口服"
)
_LATIN_AFTER_UNIT = r"(?![a-z])|(?=d[0-9l]|i[vmh]|po|[bqt]id|q[dnow0-9]|civ|vd|sc|st|x\ ?[0-9])"
# As in 10分钟, 3个月 and 15 分2次服.
_NO_UNIT_AFTER_ALL = rf"[钟月疗]|(?<=分)(?:{_COUNT}次|早)"
DOSE_FIELDS = ("value", "value_to", "unit")
SCHEDULE_FIELDS = ("per_day", "route")
# How far after a medicine's name its words may run.
REACH = 80


class Usage(NamedTuple):
    """`each` is the 各 of 各三钱. `end` is where the words that were understood end."""

    details: Details
    each: bool
    end: int


class Order(NamedTuple):
    """A medicine whose own words end at `end`. `gap` is the rest, up to the next medicine."""

    mention: Mention
    is_herb: bool
    each: bool
    end: int
    gap: str


def fill(details: Details, source: Details, names: tuple[str, ...]) -> None:
    """Take over those of the named details that are missing."""
    for name in names:
        if name in source:
            details.setdefault(name, source[name])


class UsageParser:
    def __init__(self, words: Words) -> None:
        self._words, self.units = words, Units(words.dose_units, words.divisors)
        unit = rf"(?!/){self.units.pattern}(?:{_LATIN_AFTER_UNIT})(?!{_NO_UNIT_AFTER_ALL})"
        amount = rf"(?:[1-3]/[2-48](?![0-9])|{_BEFORE_TIMES}|{NUMBER})"
        route, frequency = any_of(words.routes), any_of(words.frequencies)
        self._piece = re.compile(
            rf"""
            [\ \t,:|│"“”]*+
            (?: (?P<strength>(?:规格:?)?{ARABIC}\ ?{unit}
                  (?: \ ?[×x*]\ ?[0-9]+\ ?[片粒支袋丸s](?:/[盒瓶])?
                    | /[片粒支袋丸瓶] | :{ARABIC}{unit} )
                  | 规格:?{ARABIC}{unit})
              | (?P<frequency>{_FREQUENCY})
              | (?P<passed>{_PASSED_OVER})
              | (?P<dose>
                  (?P<lead> \(?各\)? | 每次 | 每(?=服) | [一1]次 | [每一]?[日天]
                    | 、?(?P<timed>{_TIME_OF_DAY})(?=\ ?(?:{NUMBER}\ ?{unit}|[0-9]\.[0-9])) )?
                  (?(lead)(?P<taken>{route})?)[\ 用约:]?
                  (?: (?P<half_unit>[钱两分])半(?![夏枝边])
                    | (?P<amount>{amount})
                      (?:(?:{unit})?\ ?{RANGE_MARK}\ ?(?P<to>{ARABIC}|{CHINESE}))?
                      (?: \ ?(?P<unit>{unit})(?!/(?![次晚q]|[bt]id))
                          (?: (?P<half>半)(?![夏枝边小])
                            | (?<={_OLD_UNIT})(?P<lesser>{CHINESE})(?P<lesser_unit>{_OLD_UNIT}) )?
                          (?P<per_time>/次)?
                        | (?<=[0-9]) ) ) )
              | (?P<named>{frequency})(?:{_LATIN_AFTER_UNIT}|(?<![a-z]))
              | (?P<route>iv\ (?:gtt|drip)|{route})(?:{_LATIN_AFTER_UNIT}|(?<![a-z]))
              | (?P<filler>{words.pattern("usage_fillers")} | [)\]] | \n\ *(?=用法|sig)
                  | [(\[](?={NUMBER}(?:{unit})|各|每|{route}|{frequency}))
              | (?P<aside>[(\[][^()\[\]\n]{{1,24}}[)\]])
            )""",
            re.VERBOSE,
        )
        self._prepared = re.compile(
            rf"(?:[ ,]?{words.pattern('preparations')}){{1,12}}[ ,]?(?=各|{NUMBER})"
        )

    def parse(self, text: str, is_herb: bool) -> Usage:
        """`text` is folded, and starts at the end of the medicine's name."""
        details: Details = {}
        each, is_swallowed, position = False, False, 0
        timed: list[Details] = []
        if is_herb and (prepared := self._prepared.match(text)):
            position = prepared.end()
        while piece := self._piece.match(text, position):
            kind = piece.lastgroup
            if kind == "dose":
                dose = self._dose(piece, is_herb)
                if piece["taken"]:
                    details.setdefault("route", self._words.routes[piece["taken"]])
                if not dose:
                    break
                # In 9U早11U午 each time of day follows its dose.
                if piece["timed"] and (timed or "value" not in details):
                    timed.append(dose)
                if "value" not in details or (not is_herb and _is_better(piece, dose, details)):
                    details = _without_dose(details) | dose
                    each = "各" in (piece["lead"] or "")
                elif "per_day" in dose:
                    details.setdefault("per_day", dose["per_day"])
            elif kind == "frequency":
                if times := _times_a_day(piece):
                    # 每晚 may be followed by how often.
                    details["per_day"] = times
            elif kind == "named":
                details.setdefault("per_day", self._words.frequencies[piece[kind]])
            elif kind == "route" and "route" not in details:
                details["route"] = self._words.routes.get(piece[kind].replace(" ", ""), "静脉滴注")
            # As in 日服2次 and 连服7剂.
            is_swallowed = is_swallowed or (kind in ("frequency", "passed") and "服" in piece[0])
            position = piece.end()
        if is_swallowed:
            details.setdefault("route", "口服")
        if len(timed) > 1:
            # 早16U 晚12U is twice a day, and has no one dose.
            is_even = all(dose == timed[0] for dose in timed)
            details = _without_dose(details) | (timed[0] if is_even else {})
            details["per_day"] = float(len(timed))
        return Usage(details, each, position)

    def _dose(self, piece: re.Match[str], is_herb: bool) -> Details:
        if piece["half_unit"]:
            return {"value": 1.5, "unit": piece["half_unit"]}
        value = number_of(piece["amount"])
        value_to = number_of(piece["to"]) if piece["to"] else None
        if not value or (piece["to"] and (value_to or 0) <= value):
            return {}
        dose: Details = {"value": value, "value_to": value_to} if value_to else {"value": value}
        if not piece["unit"]:
            return dose if _is_bare_dose(piece, value, is_herb) else {}
        unit = self.units.standard(piece["unit"])
        if piece["half"]:
            dose["value"] += 0.5
        elif piece["lesser"]:
            parts, lesser = _SUBUNITS.get((unit, piece["lesser_unit"])), number_of(piece["lesser"])
            if not parts or not lesser:
                return {}
            dose["value"] = round(value + lesser / parts, 6)
        is_daily = (piece["lead"] or "").endswith(("日", "天")) and "/" not in unit
        if unit.endswith("/d") and unit.count("/") == 1:
            is_daily, unit = True, unit.removesuffix("/d")
        if is_daily and dose["value"] <= 1 and not unit.isascii():
            # One tablet a day is one dose.
            return dose | {"unit": unit, "per_day": 1.0}
        return dose | {"unit": f"{unit}/d" if is_daily else unit}


def _without_dose(details: Details) -> Details:
    return {name: value for name, value in details.items() if name not in DOSE_FIELDS}


def _is_bare_dose(piece: re.Match[str], value: float, is_herb: bool) -> bool:
    """A herb's bare number is its dose. A drug's may be a year, or the next item's number."""
    after = _AFTER_BARE.match(piece.string, piece.end())
    if not after or value >= 1900 or "/" in piece["amount"]:
        return False
    if is_herb:
        return piece.string[piece.end() : piece.end() + 1] not in (".", ")") or piece.start() == 0
    return (
        "." in piece["amount"]
        or bool(piece["lead"])
        or (
            piece.start() == 0 and not piece[0].startswith(",") and after[0] not in ("、", ".", ")")
        )
    )


def _is_better(piece: re.Match[str], dose: Details, details: Details) -> bool:
    """The first dose stands, unless a later one is what is taken each time."""
    is_by_size = details.get("unit", "").endswith(("/m²", "/kg"))
    is_each_time = piece["lead"] in ("每次", "每", "一次", "1次") or piece["per_time"]
    return "unit" in dose and bool(is_each_time or (is_by_size and "/" not in dose["unit"]))


def _times_a_day(piece: re.Match[str]) -> float | None:
    if piece["vague"] or piece["per_vague"]:
        return None
    times = number_of(piece["times"] or piece["per_times"] or piece["parts"] or "1")
    periods = number_of(
        piece["every"] or piece["periods"] or piece["hours"] or piece["per_periods"] or "1"
    )
    period = "h" if piece["hours"] else piece["latin"] or piece["period"] or piece["per"] or "d"
    return round(times / periods / _DAYS[period], 12) if times and periods else None
