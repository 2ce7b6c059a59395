"""Reading one result from the words after a test's name."""

import re
from typing import NamedTuple

from ...text.folding import fold
from ...text.numerals import ARABIC, CHINESE, NUMBER, RANGE_MARK, digits_of, number_of
from ...text.patterns import any_of
from ...text.units import Units
from .mentions import Details
from .words import Words

_GAP = r"[ \t|│]"
_BELOW, _ABOVE = "<=?|[≤≦⩽]|小于|低于|不足|不到", ">=?|[≥≧⩾]|大于|高于|超过"
_SIGNS = r"(?:[1-4]\+|\+[1-4](?![0-9.%])|\+/?-|\+{1,4}|±|[-—−])"
# A toxicity's grade, as in 白细胞2度, is no count.
_GRADE = (
    r"(?:[0-6][abc]|[ivⅡⅢⅣⅱⅲⅳ]{1,3}[abc]?[-+]?|[0-5][-+])(?=[级类度])|[0-6][abc]?(?=类)|[0-4](?=度)"
)
_REFERENCE_WORDS = r"(?:正常)?(?:参考|正常)(?:值范围|值|范围|区间)?为?[: ]*"
_LIMITS = rf"""
    (?: (?P<low>-?{ARABIC})%?\ ?{RANGE_MARK}\ ?(?P<high>{ARABIC})
      | (?:{_BELOW})\ ?(?P<below>{ARABIC}) | (?:{_ABOVE})\ ?(?P<above>{ARABIC}) )"""
# After a number with no unit, anything else makes it a date, a count or an item's number.
_BARE_END = re.compile(
    r"$|[\s,;。、)\]|│↑↓!?\"”]|\.(?![0-9])|\((?![-+])|左右|之间|以[上下]|多(?![年月天次])|[了啊呢吧]|[偏升增降][高低]|正常"
)
_NOT_A_RESULT = re.compile(r" ?(?:[天日周月年岁次例号项]|小时|个[月多]|分钟|[-./:][0-9])")
# As in 正常值, 高达 and 低密度.
_NO_FLAG_AFTER_ALL = r"[值于压达至到的者热密回度风危]|范围|参考|[上下]限|[0-9.]+\ ?[a-z%]"
_FLAG_AFTER_COMMA = r",(?=(?:明显|略|稍)?(?:[偏升增降][高低]|正常)(?:[,。;)]|$))"
_STAINING = "(?:局[灶部]|部分|少[量数]|多数|灶[性状]?|弥漫|散在|个别)?[弱强]?"
# Export can lose the × of 5.6×10^9.
_BEFORE_POWER = r"[0-9]{1,4}\.[0-9]{1,2}(?=10\^[0-9])"
_RATES = re.compile("^(?:p|r|hr|rr)$|[心脉]率|脉搏|呼吸|心跳|胎心")
_BODY_HEAT = (30, 45)
_LEAST_MMHG = 40


class Measure(NamedTuple):
    """What a test's name says about its result."""

    is_panel: bool = False
    is_temperature: bool = False
    is_pressure: bool = False
    is_cell_count: bool = False
    is_rate: bool = False


class ValueParser:
    def __init__(self, words: Words) -> None:
        self._words, self._units = words, Units(words.units, words.divisors)
        unit, lead = self._units.pattern, words.pattern("result_leads")
        flag = rf"{any_of(words.flags)}(?!{_NO_FLAG_AFTER_ALL})"
        self._panel = re.compile(words.pattern("panels") + "$")
        self._pressure = re.compile(words.pattern("pressures") + "$")
        # The ) closes the brackets around an abbreviation, and the ( opens those around one.
        self._opening = re.compile(
            rf"""
            \)?+
            (?: \ ?[(\[]
                (?: (?P<unit>{unit}) | (?![0-9<>+约-]|.{{0,3}}[阴阳]性|{_STAINING}\+|{flag})
                  [^()\n]{{1,20}} )
                [)\]] )?+
            (?: {_GAP}++ | [:=] | (?!{flag}(?![至到])){lead} | ,(?=最[高低快慢]|波动|结果|\ ?:)
              | [由从]{ARABIC}{unit}?(?=.?[升降]) )*+
            """,
            re.VERBOSE,
        )
        self._verdict = re.compile(
            rf"""
            [(\[]\ ?(?P<enclosed>{_STAINING}{_SIGNS}(?:{RANGE_MARK}{_SIGNS})?)\ ?[),\]]
            | [(\[]?(?P<bare> {words.pattern("verdicts")} | {_GRADE} | {_STAINING}\({_SIGNS}\)
              | 1\ ?:\ ?[0-9]{{1,5}}(?![0-9:.])
              | {_SIGNS}(?:~{_SIGNS})?(?=$|[\s,;。、)|│↑]|\.(?![0-9]))(?!\ [0-9]) )
            """,
            re.VERBOSE,
        )
        self._number = re.compile(
            rf"""
            (?P<bracket>\([+约]*)?
            (?P<result>
              (?:(?P<less>{_BELOW})|(?P<more>{_ABOVE}))?\ ?
              (?P<sign>[-−+])?(?P<first>{_BEFORE_POWER}|{ARABIC}|{CHINESE})
              (?: 米(?P<centimetres>[一二三四五六七八九0-9]{{1,2}})
                | (?:度|℃)(?P<tenths>[1-9一二三四五六七八九半])(?![0-9.、)十天次日]|小时|个)
                | e(?P<exponent>[-+]?[0-9]{{1,2}})(?![0-9])
                | (?:{RANGE_MARK}(?P<first_to>{ARABIC}))?\ ?[/\\]\ ?
                  (?P<second>{NUMBER})(?P<second_to>{RANGE_MARK}{ARABIC})?
                | (?:{unit})??\ ?{RANGE_MARK}\ ?(?P<to>{ARABIC}|{CHINESE}) )?
            )
            (?P<arrow>{_GAP}*+[↑↓]+)?
            (?: 多?{_GAP}*+\(?(?P<unit>{unit}|[a-zμ]{{1,6}}/[a-z]{{1,4}}|(?<=[0-9])c)
                (?![a-z](?![a-z]*[: ]?[0-9])|/[a-z]) )?
            (?= \ ?(?P<bound>以[上下内]) )?
            """,
            re.VERBOSE,
        )
        self._flag = re.compile(
            rf"""
            (?:{_GAP}|[(\[)]|{_FLAG_AFTER_COMMA}|明显|略|稍)*+
            (?: (?P<word>{flag}) | (?<=[ \t(|])(?P<letter>[hl]) )
            (?=$|[\s,;。、.)\]|│(]|(?<=[↑↓]))
            """,
            re.VERBOSE,
        )
        self._flag_alone = re.compile(rf"\(?({flag})(?![a-z血蛋脂分])")
        self._reference = re.compile(
            rf"""
            (?:{_GAP}|[↑↓)]|[hl]\ )*+
            (?: [,(\[]?\ ?{_REFERENCE_WORDS} | [(\[]\ ? | (?<={_GAP}) ) {_LIMITS}
            (?![-./][0-9]) (?:\ ?(?P<unit>{unit}))? (?=$|[\s,;。、)\]|│↑↓])
            """,
            re.VERBOSE,
        )

    def measure_of(self, name: str) -> Measure:
        lists = self._words.lists
        return Measure(
            is_panel=bool(self._panel.search(name)) and name not in lists["not_panels"],
            is_temperature=name in lists["temperatures"] or name.endswith("体温"),
            is_pressure=bool(self._pressure.search(name)),
            is_cell_count=name in lists["cell_counts"],
            is_rate=bool(_RATES.search(name)),
        )

    def parse(self, written: str, measure: Measure) -> Details:
        """`written` starts at the end of the test's name."""
        text = fold(written)
        opening = self._opening.match(text)
        assert opening is not None
        start = opening.end()
        if verdict := self._verdict.match(text, start):
            result = written[slice(*verdict.span(verdict.lastgroup or 0))]
            return {"result": result} | self._stated_flag(text, verdict.end())
        if not measure.is_panel and (number := self._number.match(text, start)):
            return self._numeric(number, written, opening["unit"], measure)
        if flag := self._flag_alone.match(text, start):
            # 血糖偏高，最高20mmol/L
            rest = written[flag.end() :]
            goes_on = text.startswith((",最", "("), flag.end()) or flag[1][0] in "↑↓"
            more = self.parse(rest, measure) if goes_on else self._after_comma(rest, measure)
            return more | {"flag": self._words.flags[flag[1]]}
        return {}

    def _after_comma(self, rest: str, measure: Measure) -> Details:
        """As in 血压升高，190/120mmHg."""
        is_number = rest.startswith((",", "，")) and rest[1:2].isdigit()
        details = self.parse(rest[1:], measure) if is_number else {}
        return details if "unit" in details else {}

    def _numeric(
        self, number: re.Match[str], written: str, stated_unit: str | None, measure: Measure
    ) -> Details:
        details = _values(number, measure)
        if details is None:
            return {}
        stated_unit = "m" if number["centimetres"] else stated_unit
        unit = self._unit(number["unit"] or stated_unit, details.get("value", 0), measure)
        if not _is_result(number, unit, measure):
            return {}
        details["result"] = written[slice(*number.span("result"))].strip()
        details["result"] += number["bound"] or ""
        if measure.is_pressure and number["second"] and details.get("value", 0) > _LEAST_MMHG:
            unit = unit or "mmHg"
        if unit and "value" in details:
            details["unit"] = unit
        text, end = number.string, number.end()
        if number["arrow"]:
            details["flag"] = "high" if "↑" in number["arrow"] else "low"
        elif end + 1 < len(text) or text[end:] not in ",。、;":
            details |= self._stated_flag(text, end) or self._compared(number, details)
        return details

    def _unit(self, written: str | None, value: float, measure: Measure) -> str | None:
        unit = self._units.standard(written) if written else None
        if measure.is_temperature and unit in (None, "°", "c"):
            return "℃" if _BODY_HEAT[0] <= value <= _BODY_HEAT[1] else None
        if measure.is_rate and unit in ("次", "分", "/min"):
            return "次/分"
        return "10^9/L" if measure.is_cell_count and unit == "g/L" else unit

    def _stated_flag(self, text: str, start: int) -> Details:
        if not (flag := self._flag.match(text, start)):
            return {}
        if flag["letter"]:
            return {"flag": "high" if flag["letter"] == "h" else "low"}
        return {"flag": self._words.flags[flag["word"]]}

    def _compared(self, number: re.Match[str], details: Details) -> Details:
        """The flag that follows from a reference range, if all that the result allows agrees."""
        reference = self._reference.match(number.string, number.end())
        if not reference or number["second"]:
            return {}
        if stated := self._stated_flag(number.string, reference.end()):
            return stated
        if reference["unit"]:
            unit = self._units.standard(reference["unit"])
            if details.setdefault("unit", unit) != unit:
                return {}
        low = float((reference["low"] or reference["above"] or "-inf").replace(",", ""))
        high = float((reference["high"] or reference["below"] or "inf").replace(",", ""))
        if low > high:
            return {}
        least: float = details["value"]
        most: float = details.get("value_to") or least
        if number["less"]:
            least = min(0, least)
        elif number["more"]:
            most = float("inf")
        if least > high or (number["more"] and least == high):
            return {"flag": "high"}
        if most < low or (number["less"] and most == low):
            return {"flag": "low"}
        return {"flag": "normal"} if low <= least and most <= high else {}


def _values(number: re.Match[str], measure: Measure) -> Details | None:
    """None if the number is vague, or no result."""
    value = number_of(number["first"])
    if value is None:
        return None
    if number["sign"] in ("-", "−"):
        # In CA-125 and 血糖-6.5 it is a dash.
        if number.start("sign") == 0 and not number["unit"]:
            return None
        value = -value
    if tenths := number["tenths"]:
        value += 0.5 if tenths == "半" else (number_of(tenths) or 0) / 10
    elif number["centimetres"]:
        value += float(f"0.{digits_of(number['centimetres'])}")
    elif number["exponent"]:
        value = float(f"{value:f}e{number['exponent']}")
    elif number["second"] and (
        number["first_to"] or number["second_to"] or not measure.is_pressure
    ):
        return {}
    elif number["second"] or number["to"]:
        value_to = number_of(number["second"] or number["to"])
        is_backwards = number["to"] and value_to is not None and value_to < value
        return None if value_to is None or is_backwards else {"value": value, "value_to": value_to}
    return {"value": round(value, 12) if tenths or number["centimetres"] else value}


def _is_result(number: re.Match[str], unit: str | None, measure: Measure) -> bool:
    text, end, first = number.string, number.end(), number["first"]
    if number["unit"]:
        # 10分钟 and 十分不稳 are no scores, and 2次/日 is how often it is measured.
        is_wording = unit == "分" and (text.startswith("钟", end) or first == "十")
        is_count = unit in ("次", "次/d") or (unit == "个" and not first.isascii())
        return unit is not None and not is_wording and not is_count
    if _NOT_A_RESULT.match(text, end) or not _BARE_END.match(text, end):
        return False
    if measure.is_temperature:
        return unit is not None
    if number["bracket"]:
        return len(number["result"]) < 5 and text.startswith(")", end)
    if number["to"] and re.match(rf"{_GAP}+[0-9]", text[end:]):
        # A reference range before the result, in a table that has lost its header.
        return False
    is_numbering = first == "1" and text[end : end + 1] in (".", "、", ")")
    is_date = re.match(r"(?:19|20)[0-9]{2}[-/.][0-9]{1,2}$|[0-9]{8}", number["result"])
    is_a_word = not first.isascii() and len(number["result"]) < 2
    return not (is_numbering or is_date or is_a_word)
