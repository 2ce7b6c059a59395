"""Giving each test its result: from the words after it, a table's row, or a list with 分别."""

import re
from functools import lru_cache

from ...schema.roles import Role
from ...text.structure.rows import Cell
from .mentions import JOINER, REMEMBERED, Details, Mention, Passage
from .qualifiers import qualify
from .values import Measure, ValueParser
from .words import Words

_REACH = 72
_LONGEST_LIST = 30
_LISTED = re.compile(rf"\)? ?(?:{JOINER}|,) ?")
_SHARING = re.compile(rf"\)? ?(?:{JOINER} ?)?")
_RESPECTIVELY = re.compile(r"\)?(?:[的值]|水平|结果)*(?:分别|依次)[为是达:]* ?([^。;\n]+)")
_SLASH = re.compile("/")
_ITEM = re.compile(r"[^、,和及与]+")
_SHARED = re.compile(
    r"\)?等?[均都]?(?:[为呈示]|明显|轻度|基本|大致)?(?:[\u4e00-\u9fff]{2}|\([-+]\))"
)
_BRACKETED = re.compile(r"[(（]([^()（）]+)[)）]")
_FLAG_IN_CELL = re.compile(r"(?<=[0-9]) ?(?:[HL*]|偏?[高低])$")
# Past a comma, only an extreme, a flag or a reference range goes on.
_STOP = re.compile("[。,](?:(?<=。)|(?=[\u4e00-\u9fff])(?![最波结参正明略稍偏升增降]))")
# A test's words end where one of these starts.
_ENDING_ROLES = frozenset([Role.TEST, Role.MEDICINE, Role.DIAGNOSIS, Role.PATHOGEN, Role.SITE])


class ResultReader:
    def __init__(self, words: Words) -> None:
        parser = ValueParser(words)
        self._measure_of = lru_cache(REMEMBERED)(parser.measure_of)
        self._parse = lru_cache(REMEMBERED)(parser.parse)

    def read(self, passage: Passage) -> None:
        tests = passage.by_role[Role.TEST]
        if not tests:
            return
        text, has_tables = passage.text, passage.has_tables
        for place, test in enumerate(tests):
            if text.startswith(("、", "。"), test.end) and not has_tables:
                continue
            measure = self._measure_of(text[test.start : test.end])
            if has_tables and (row := passage.row_of(test)) and _has_result_column(row, passage):
                test.details.update(self._parse(_row_as_prose(row, test, passage), measure))
                continue
            words = _words_after(test, passage)
            if "分别" in words or "依次" in words:
                self._respectively(_list_ending_at(place, tests, text, _LISTED), passage)
            elif details := self._parse(words, measure):
                test.details.update(details)
                if "result" in details:
                    qualify(test, words, passage)
                if "value" in details or not place:
                    continue
                if "/" in details.get("result", ""):
                    self._slashed(_list_ending_at(place, tests, text, _SLASH), words, passage)
                elif _SHARED.match(text, test.end):
                    for other in _list_ending_at(place, tests, text, _SHARING)[:-1]:
                        other.details = other.details or dict(details)
        if has_tables:
            self._under_headers(passage)

    def _respectively(self, tests: list[Mention], passage: Passage) -> None:
        end = tests[-1].end
        listed = _RESPECTIVELY.match(passage.text, end, end + _REACH * len(tests))
        if not listed:
            return
        items = [m.span() for m in _ITEM.finditer(passage.text, *listed.span(1))]
        self._in_turn(tests, [passage.written[slice(*item)] for item in items], passage)

    def _slashed(self, tests: list[Mention], words: str, passage: Passage) -> None:
        """As in ALT/AST 85/60U/L."""
        if len(tests) > 1:
            self._in_turn(tests, words.split("/", len(tests) - 1), passage)

    def _in_turn(self, tests: list[Mention], written: list[str], passage: Passage) -> None:
        """Each test gets its result only if there are as many results as tests."""
        measures = [self._measure_of(passage.name_of(test)) for test in tests]
        results = list(map(self._parse, written, [*measures, Measure()]))
        results, extra = results[: len(tests)], results[len(tests) :]
        if len(results) < len(tests) or not all(results) or any(extra):
            return
        # In 85、60U/L the last unit is everyone's.
        has_one_unit = "unit" in results[-1] and not any("unit" in each for each in results[:-1])
        for test, result in zip(tests, results, strict=True):
            test.details.update(result)
            if has_one_unit and "value" in result:
                test.details["unit"] = results[-1]["unit"]

    def _under_headers(self, passage: Passage) -> None:
        """Tests that head the columns. With several rows, none is the test's one result."""
        for table in passage.structure.tables:
            if len(table.rows) > 1:
                continue
            for cell in table.rows[0]:
                first, past = map(passage.index_from, (cell.header_start, cell.header_end))
                for test in passage.mentions[first:past]:
                    if test.role is Role.TEST and not test.details:
                        test.details.update(self._in_cell(cell, test, passage))

    def _in_cell(self, cell: Cell, test: Mention, passage: Passage) -> Details:
        unit, result = (
            passage.written[test.end : cell.header_end],
            passage.written[cell.start : cell.end],
        )
        return self._parse(f"{unit} {result}", self._measure_of(passage.name_of(test)))


def _words_after(test: Mention, passage: Passage) -> str:
    """Up to the next mention that can be no part of its result. An abbreviation is passed over."""
    end, text = test.end, passage.text
    limit = end + _REACH
    for other in passage.mentions[test.index + 1 : test.index + 4]:
        if other.start >= limit:
            break
        is_abbreviation = text[other.start - 1] == "(" and other.start <= end + 2
        if other.role in _ENDING_ROLES and other.start >= end and not is_abbreviation:
            limit = other.start
            # Without this, the sign of 血常规+CRP would look like a result.
            limit += text[limit - 1] in "+-"
            break
    stop = _STOP.search(text, end, limit)
    return passage.written[end : stop.start() if stop else limit]


def _list_ending_at(
    place: int, tests: list[Mention], text: str, gap: re.Pattern[str]
) -> list[Mention]:
    first = place
    while first > max(place - _LONGEST_LIST, 0):
        earlier = tests[first - 1]
        if earlier.details or not gap.fullmatch(text, earlier.end, tests[first].start):
            break
        first -= 1
    return tests[first : place + 1]


def _has_result_column(row: list[Cell], passage: Passage) -> bool:
    """Also where this row's result is empty, or there are several, as under dates."""
    numbers = sum(passage.text[cell.start].isdigit() for cell in row[1:])
    is_known = any(cell.role in ("result", "reference") for cell in row)
    return is_known or (numbers > 1 and row[0].role == "item")


def _row_as_prose(row: list[Cell], test: Mention, passage: Passage) -> str:
    """As in 3.1 mmol/L ↓ (3.5-5.3). A row may hold two tests side by side."""
    written, cells = passage.written, {}
    items = [cell for cell in row if cell.role == "item"]
    own = [cell for cell in row if cell.start <= test.start][-1]
    if own.role in ("result", "reference", "unit", "flag"):
        return written[test.end : own.end]
    if len(items) > 1 and sum(cell.role == "result" for cell in row) > 1:
        past = next((item.start for item in items if item.start > own.end), row[-1].end)
        row = [cell for cell in row if own.start <= cell.start < past]
    for cell in reversed(row):
        cells[cell.role] = written[cell.start : cell.end]
        if cell.role == "result" and (
            unit := _BRACKETED.search(written, cell.header_start, cell.header_end)
        ):
            cells.setdefault("unit", unit[1])
    if "result" not in cells:
        return ""
    named_unit = _BRACKETED.search(written, test.end, own.end)
    # A flag may share the result's cell, and belongs after the unit.
    flag = _FLAG_IN_CELL.search(cells["result"])
    reference = cells.get("reference", "").strip("()（）")
    parts = [
        named_unit[0] if named_unit else "",
        cells["result"][: flag.start() if flag else None],
        cells.get("unit", "").rstrip("-—/"),
        flag[0].strip(" *") if flag else cells.get("flag", "").strip("-—/*"),
        reference and f"({reference})",
    ]
    return " " + " ".join(filter(None, parts))
