"""Tag columns: a token and its tag on each line, and a blank line between records."""

import csv
import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from ...textfiles import BOM
from ..options import OffsetUnit
from ..records import Claim, Place, Record, Stretch
from ..report import quoted
from .lines import lines_of, unquoted

OUTSIDE, UNKNOWN = "O", "-"
# Characters that a line cannot hold as they are.
ESCAPES = {"\n": r"\n", "\r": r"\r", "\t": r"\t", BOM: r"\ufeff"}

_UNESCAPES = {escape: character for character, escape in ESCAPES.items()}
_ROLE_FIRST = re.compile(r"(?P<role>[BIMELSU])[-_](?P<label>[^\t]+)", re.IGNORECASE)
_ROLE_LAST = re.compile(r"(?P<label>[^\t]+)[-_](?P<role>[BIMELSU])", re.IGNORECASE)
_SAME_ROLE = {"M": "I", "L": "E", "U": "S"}
_TOKEN_HEADERS = {
    "token",
    "tokens",
    "word",
    "words",
    "char",
    "character",
    "text",
    "字",
    "字符",
    "词",
}
_TAG_HEADERS = {"tag", "tags", "label", "labels", "ner", "ner_tag", "ner_tags", "标签", "标注"}
_RECORD_HEADER = re.compile(r"sent|doc|句")
_COMMENT = re.compile(r"#.{3,}|-DOCSTART-.*")
_WHITE_SPACE = " \t"
_HEAD_CHARS = 20_000
_CHINESE = re.compile("[\u3400-\u9fff]")


class Tag(NamedTuple):
    role: str  # B, I, E, S, OUTSIDE or UNKNOWN
    label: str = ""


class Row(NamedTuple):
    line: int
    token: str
    tag: str


class Layout(NamedTuple):
    separator: str  # a space stands for any white space
    tag: int
    token: int = 0
    record: int | None = None
    header_line: int = 0


def recognises(text: str) -> bool:
    return _layout(text) is not None


def read(text: str, name: str) -> Iterator[Record]:
    layout = _layout(text) or Layout(" ", tag=-1)
    blocks = list(_blocks(text, name, layout))
    names = {row.tag for block in blocks for row in block}
    pattern = max((_ROLE_FIRST, _ROLE_LAST), key=lambda p: sum(bool(p.fullmatch(n)) for n in names))
    tags = {name: _tag(name, pattern) for name in names}
    marks_ends = any(tag and tag.role == "E" for tag in tags.values())
    # Words of a language with spaces; a Chinese text has no space that its tokens do not hold.
    spaced = not _CHINESE.search(text) and any(len(row.token) > 1 for b in blocks for row in b)
    for block in blocks:
        yield _record(name, block, tags, marks_ends, " " if spaced else "")


def _tag(name: str, pattern: re.Pattern[str]) -> Tag | None:
    if name.upper() in (OUTSIDE, UNKNOWN):
        return Tag(name.upper())
    if match := pattern.fullmatch(name):
        role = match["role"].upper()
        return Tag(_SAME_ROLE.get(role, role), match["label"].strip())
    return None


@lru_cache(maxsize=1024)
def _is_tag(cell: str) -> bool:
    return len(cell) < 100 and any(_tag(cell, pattern) for pattern in (_ROLE_FIRST, _ROLE_LAST))


def _cells(line: str, separator: str) -> list[str]:
    """The first cell may be the separator itself, or white space."""
    line = line.rstrip(_WHITE_SPACE + separator)
    if not line or line.isspace():
        return []
    if separator == " ":
        cells = line.split("\t") if "\t" in line else line.split(" ")
        cells = [unquoted(cell.strip(" ")) for cell in cells if cell.strip(" ")]
        # A tag alone: its token was a space, or a tab if a separator follows that.
        return cells if len(cells) > 1 else ["\t" if line[:2] in ("\t ", "\t\t") else " ", *cells]
    if line.startswith(separator * 2):
        return [separator, *_cells(line[2:], separator)]
    cells = line.split(separator)
    if '"' in line and cells[0] != '"':
        cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
    return [cell.strip(" ") or " " for cell in cells]


def _layout(text: str) -> Layout | None:
    """The separator and column under which most of the first lines have a tag."""
    head = lines_of(text[:_HEAD_CHARS])
    best, most = None, 0
    for separator in " ,;":
        rows = [_cells(line, separator) for line in head]
        filled = [row for row, line in zip(rows, head, strict=True) if row and line[:2] != "# "]
        for column in range(-1, -5, -1):
            tagged = [row for row in filled if len(row) > -column and _is_tag(row[column])]
            if len(tagged) > most and 2 * len(tagged) >= len(filled):
                best, most = _with_header(Layout(separator, column), rows, tagged), len(tagged)
    return best


def _with_header(layout: Layout, rows: list[list[str]], tagged: list[list[str]]) -> Layout:
    first = rows.index(tagged[0])
    above = [number for number, row in enumerate(rows[:first], 1) if row]
    names = [cell.lower() for cell in rows[above[-1] - 1]] if above else []
    if not _TAG_HEADERS.isdisjoint(names) and not _TOKEN_HEADERS.isdisjoint(names):
        token = next(n for n, name in enumerate(names) if name in _TOKEN_HEADERS)
        record = next((n for n, name in enumerate(names) if _RECORD_HEADER.match(name)), None)
        return layout._replace(token=token, record=record, header_line=above[-1])
    numbered = all(len(row) > 1 - layout.tag and row[0].isdigit() for row in tagged)
    # A line that starts with a single character is a row with a bad tag, and no title.
    titled = above and all(len(rows[n - 1][0]) > 1 or rows[n - 1][0] in " #" for n in above)
    return layout._replace(token=int(numbered), header_line=above[-1] if titled else 0)


def _blocks(text: str, name: str, layout: Layout) -> Iterator[list[Row]]:
    block: list[Row] = []
    record_id = ""
    parsed: dict[str, list[str]] = {}  # lines repeat a great deal
    for number, line in enumerate(lines_of(text)[layout.header_line :], layout.header_line + 1):
        if (cells := parsed.get(line)) is None:
            cells = parsed[line] = _row_cells(line, layout, Place(name, number))
        next_id = cells[layout.record].strip() if cells and layout.record is not None else ""
        if block and (not cells or next_id not in ("", record_id)):
            yield block
            block = []
        record_id = next_id or record_id
        if cells:
            token = cells[layout.token]
            block.append(Row(number, _UNESCAPES.get(token, token), cells[layout.tag]))
    if block:
        yield block


def _row_cells(line: str, layout: Layout, place: Place) -> list[str]:
    """No cells for a line between records."""
    cells = _cells(line, layout.separator)
    if not cells or line.startswith("-DOCSTART-") or line == BOM:
        return []
    if len(cells) > max(-layout.tag, layout.token, layout.record or 0) and _is_tag(
        cells[layout.tag]
    ):
        # Files that were joined keep their byte-order marks.
        return [cells[0].removeprefix(BOM) or BOM, *cells[1:]]
    if _COMMENT.fullmatch(line) and len(cells) > 2:
        return []
    raise place.error(f"expected a token and a tag such as B-DRUG or O, not {quoted(line)}.")


def _record(
    name: str, block: list[Row], tags: dict[str, Tag | None], marks_ends: bool, joiner: str
) -> Record:
    claims: list[Claim] = []
    unknown: list[Stretch] = []
    start, is_open = 0, False
    unclosed = "its last tag does not close it" if marks_ends else ""
    for line, token, tag_name in block:
        tag, end = tags[tag_name], start + len(token)
        if tag is None:
            raise Place(name, line).error(f"{quoted(tag_name)} is not written as the other tags.")
        if is_open and tag.role in "IE" and tag.label == claims[-1].label:
            claims[-1] = claims[-1]._replace(end=end)
            if tag.role == "E" and claims[-1].repair == unclosed:
                claims[-1] = claims[-1]._replace(repair="")
        elif tag.label:
            repair = {"B": unclosed, "S": ""}.get(tag.role, f"it starts with the tag {tag_name}")
            claims.append(Claim(start, end, tag.label, line=line, repair=repair))
        elif tag.role == UNKNOWN:
            unknown.append((start, end))
        start, is_open = end + len(joiner), tag.role in "BI"
    text = joiner.join(row.token for row in block)
    place = Place(name, block[0].line)
    return Record(place, text, claims, unit=OffsetUnit.CODE_POINTS, unknown=unknown)
