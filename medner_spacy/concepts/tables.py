"""Reading a user's table of codes, and examples of earlier coding."""

import re
from collections.abc import Iterator
from pathlib import Path

from ..io.cells import as_text
from ..io.grids import first_row_that, take_header
from ..io.headings import CHINESE, key_of
from ..io.lists import open_list, text_rows
from ..io.tables import Sheet
from ..schema.vocabulary import Concept
from ..util.errors import MednerError, Warn
from ..util.wording import quoted

MAX_ROWS = 500_000
LONGEST_NAME = 500
SEPARATOR = "##"
_CODE = re.compile(r"[A-Za-z]{0,4}[0-9][0-9A-Za-z.+*†/_ -]*")
_SYNONYM_SEPARATORS = re.compile("##|[|｜;；、]")
_STANDARD = "concepts?|standard.*|normali[sz]ed.*|标准(词|名称?|术语|诊断|手术)|规范名称?"
# For each kind of file, the headings of each column. Of several that fit, the first counts.
_TABLE_HEADINGS = {
    "name": f"{_STANDARD}|name|term|title|description|诊断|疾病|手术"
    "|.{0,8}(名称|名|术语)(?<!别名)",
    "code": "code|icd.{0,7}|(?!附加).{0,8}(编码|代码)",
    "synonyms": "synonyms?|alias(es)?|同义词|别名",
    "label": "label|标签",
    "broader": "broader|parent|上位(词|概念)",
}
_EXAMPLE_HEADINGS = {
    "concept": f"{_STANDARD}|.{{0,6}}(标准|编码|icd).{{0,4}}名称?",
    "text": "text|mention|原始.*|原文|文本|.{0,4}(诊断|手术)(名称|描述)?",
}


def read_concepts(path: Path, encoding: str | None, warn: Warn) -> list[Concept]:
    """Each row has a name, and may have a code, synonyms, a label and a broader concept."""
    concepts = []
    for place, row in _records(path, _TABLE_HEADINGS, encoding, warn):
        if not row.get("name"):
            if not row.get("code"):
                continue
            raise MednerError(f"{place}: the code {quoted(row['code'])} has no name.")
        synonyms = tuple(
            filter(None, map(str.strip, _SYNONYM_SEPARATORS.split(row.get("synonyms", ""))))
        )
        concepts.append(
            Concept(
                row["name"],
                row.get("label", ""),
                synonyms,
                row.get("code", ""),
                row.get("broader", ""),
            )
        )
    if not any(CHINESE.search(concept.name) or concept.code for concept in concepts):
        raise MednerError(f"{path}: no names were found. Head its columns code and name.")
    return concepts


def read_examples(path: Path, encoding: str | None, warn: Warn) -> list[tuple[str, list[str]]]:
    """Each mention with its standard names. One that has none was not coded yet."""
    examples = []
    for _, row in _records(path, _EXAMPLE_HEADINGS, encoding, warn):
        names = [name.strip() for name in row.get("concept", "").split(SEPARATOR)]
        if row.get("text") and any(names):
            examples.append((row["text"], list(dict.fromkeys(filter(None, names)))))
    if not examples:
        raise MednerError(f"{path}: no examples were found. Head its columns text and concept.")
    return examples


def _records(
    path: Path, headings: dict[str, str], encoding: str | None, warn: Warn
) -> Iterator[tuple[str, dict[str, str]]]:
    count = 0
    with open_list(path, encoding, warn) as sheets:
        for sheet in sheets:
            for place, record in _sheet_records(sheet, headings):
                count += 1
                if count > MAX_ROWS or any(
                    len(record.get(key, "")) > LONGEST_NAME for key in ("name", "text")
                ):
                    raise MednerError(
                        f"{place}: past the limit of {MAX_ROWS:,} rows, or of {LONGEST_NAME} "
                        "characters a name."
                    )
                yield place, record


def _sheet_records(sheet: Sheet, headings: dict[str, str]) -> Iterator[tuple[str, dict[str, str]]]:
    needed = ["name"] if "name" in headings else list(headings)

    def is_header(keys: list[str]) -> bool:
        has_code = any(_CODE.fullmatch(key.upper()) and not key.startswith("icd") for key in keys)
        return not has_code and set(needed) <= set(_columns(keys, headings)) and len(keys) > 1

    header = take_header(sheet, first_row_that(is_header))
    rows = list(text_rows(sheet))
    if header:
        columns = _columns([key_of(as_text(cell)) for cell in header], headings)
    elif "name" in headings:
        rows = [
            (place, cells[0].split(None, 1) if _is_spaced(cells) else cells)
            for place, cells in rows
        ]
        rows, columns = _without_header(rows, sheet.name)
    else:
        rows, columns = _pairs_without_header(rows, sheet.name), {"text": 0, "concept": 1}
    for place, cells in rows:
        if header and not sheet.in_workbook and any(cells[len(header) :]):
            raise MednerError(
                f"{place}: more cells than headings. Put a name that has a comma in quotes."
            )
        yield place, {key: cells[index] for key, index in columns.items() if index < len(cells)}


def _columns(keys: list[str], headings: dict[str, str]) -> dict[str, int]:
    columns: dict[str, int] = {}
    for column, pattern in headings.items():
        fitting = (
            i
            for i, key in enumerate(keys)
            if re.fullmatch(pattern, key) and i not in columns.values()
        )
        if (index := next(fitting, None)) is not None:
            columns[column] = index
    return columns


def _is_spaced(cells: list[str]) -> bool:
    return len(cells) == 1 and bool(_CODE.fullmatch(cells[0].partition(" ")[0]))


_Rows = list[tuple[str, list[str]]]


def _without_header(rows: _Rows, name: str) -> tuple[_Rows, dict[str, int]]:
    """The column of codes and the column of names are told by what they hold."""
    sample = [cells for _, cells in rows[:200]]

    def mostly(fits: re.Pattern[str], index: int) -> bool:
        cells = (row[index] for row in sample if index < len(row))
        return 2 * sum(bool(fits.match(cell)) for cell in cells) > len(sample)

    width = max(map(len, sample), default=0)
    codes = [index for index in range(width) if mostly(re.compile(f"{_CODE.pattern}$"), index)]
    names = [index for index in range(width) if mostly(re.compile(f".*{CHINESE.pattern}"), index)]
    if not rows:
        return rows, {}
    if len(codes) > 1 or len(names) != 1:
        raise MednerError(
            f"{name}: which columns are the code and the name? Head them code and name."
        )
    if not codes:
        return rows, {"name": names[0]}
    # What stands above the first code is a title, or headings that are not known.
    first = next(
        i for i, (_, c) in enumerate(rows) if codes[0] < len(c) and _CODE.fullmatch(c[codes[0]])
    )
    return rows[first:], {"code": codes[0], "name": names[0]}


def _pairs_without_header(rows: _Rows, name: str) -> _Rows:
    if any(any(cells[2:]) for _, cells in rows):
        raise MednerError(
            f"{name}: which columns are the mention and its standard names? "
            "Head them text and concept."
        )
    return rows
