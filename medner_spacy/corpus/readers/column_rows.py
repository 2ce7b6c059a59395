"""Where the token and the tag stand in a file of tag columns, and its rows."""

import csv
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from ...io.decoding import BOM
from ...io.headings import key_of
from .lines import lines_of
from .tags import UNKNOWN, is_meant_as_tag, is_tag

# Characters that a line cannot hold as they are.
ESCAPES = {"\n": r"\n", "\r": r"\r", "\t": r"\t", BOM: r"\ufeff"}

_UNESCAPES = {escape: character for character, escape in ESCAPES.items()}
_TOKEN_HEADER = re.compile(r"tokens?|words?|char(acter)?s?|text|字符?|词语?", re.IGNORECASE)
_RECORD_HEADER = re.compile(r"(sent|doc|句).*", re.IGNORECASE)
_COMMENT = re.compile(r"# ?[\w.-]+ ?[=:].*|-DOCSTART-.*")
_HEAD_CHARS = 20_000
_MAX_COLUMNS = 12

Row = tuple[int, str, str]  # line, token, tag; a line that has no tag is all token


class Layout(NamedTuple):
    separator: str  # a space stands for any run of spaces and tabs
    tag: int
    token: int = 0
    record_ids: tuple[int, ...] = ()
    header_line: int = 0
    has_other_tags: bool = False


def find_layout(text: str) -> Layout | None:
    """The separator and the column under which most of the first lines have a tag."""
    head = ["" if _COMMENT.fullmatch(line) else line for line in lines_of(text[:_HEAD_CHARS])]
    best, most = None, 0
    for separator in "\t,; ":
        rows = [_split(line, separator) for line in head]
        filled = [row for row in rows if any(row)]
        for column in reversed(range(min(max(map(len, rows)), _MAX_COLUMNS))):
            tagged = [row for row in filled if len(row) > 1 and _has_tag(row, column)]
            meant = sum(
                len(row) > max(column, 1) and is_meant_as_tag(row[column]) for row in filled
            )
            enough = len(tagged) > most and 2 * meant >= len(filled)
            # One line of prose may well hold a blood group or a dash.
            telling = [row for row in tagged if row[column] != UNKNOWN]
            if enough and telling and (len(telling) > 1 or len(telling[0]) == 2):
                best, most = _layout(separator, column, rows, tagged), len(tagged)
    return best


def _layout(separator: str, tag: int, rows: list[list[str]], tagged: list[list[str]]) -> Layout:
    columns = {n: cells for n, cells in enumerate(zip(*tagged, strict=False)) if n != tag}
    wordy = [n for n, cells in columns.items() if not all(c.isdigit() or not c for c in cells)]
    token = min(wordy or columns)
    others = any(all(map(is_tag, cells)) and len(set(cells)) > 1 for cells in columns.values())
    # A number that two rows in a row share counts records, not tokens.
    ids = tuple(n for n, c in columns.items() if n < token and c[0] and c[:1] == c[1:2])
    header_line = 0
    for number, row in enumerate(rows[: rows.index(tagged[0])], 1):
        named = [n for n, cell in enumerate(row) if _TOKEN_HEADER.fullmatch(cell)]
        if named and len(row) > tag and not is_tag(row[-1]):
            ids = tuple(n for n, cell in enumerate(row) if _RECORD_HEADER.fullmatch(cell))
            return Layout(separator, tag, named[0], ids, number, others)
        # A title is passed over, but a single character is a token whose tag is bad or shifted.
        if header_line == number - 1 and not _is_data(row, token):
            header_line = number
    return Layout(separator, tag, token, ids, header_line, others)


def _is_data(row: list[str], token: int) -> bool:
    is_character = len(row) > token and len(row[token]) == 1 and row[token] != "#"
    return is_character or any(map(is_meant_as_tag, row))


def _split(line: str, separator: str) -> list[str]:
    if separator == " ":
        return re.findall("[^ \t]+", line)
    cells = line.split(separator)
    if '"' in line:
        with suppress(csv.Error):  # a quotation mark that is a token, and was not quoted
            cells = next(
                csv.reader([line], delimiter=separator, skipinitialspace=True, strict=True)
            )
    return [cell.strip(" ") for cell in cells]


def _has_tag(cells: list[str], column: int) -> bool:
    return len(cells) > column and is_tag(cells[column])


def blocks(text: str, layout: Layout) -> Iterator[list[Row]]:
    """The rows of each record."""
    block: list[Row] = []
    block_id = ""
    parsed: dict[str, tuple[str, str, str] | None] = {}  # lines repeat a great deal
    lines = lines_of(text)
    for line in lines[: layout.header_line]:  # files that were joined repeat their header
        parsed[line] = parsed[BOM + line] = None
    for number, line in enumerate(lines[layout.header_line :], layout.header_line + 1):
        if line not in parsed:
            parsed[line] = _parse(line, layout)
        row = parsed[line]
        if block and (row[0] not in ("", block_id) if row else not layout.record_ids):
            yield block
            block = []
        if row:
            block_id = row[0] or block_id
            block.append((number, row[1], row[2]))
    if block:
        yield block


def _parse(line: str, layout: Layout) -> tuple[str, str, str] | None:
    """The record's id, the token and the tag, or None for a line between records."""
    cells = _split(line, layout.separator)
    if not "".join(cells).removeprefix(BOM).strip() or _COMMENT.fullmatch(line):
        return None
    at = layout.token
    if not _has_tag(cells, layout.tag) and at < layout.tag:
        if cells[at : at + 2] == ["", ""]:  # the separator is the token
            cells[at : at + 2] = [layout.separator]
        elif _has_tag(cells, layout.tag - 1) and (at or len(cells) == 1 or line[0] in " \t"):
            # White space is the token, and left no cell.
            cells.insert(at, "\t" if line.startswith("\t ") else " ")
    ids = (cells[n] for n in layout.record_ids if n < len(cells) and len(cells) > at)
    record_id = key_of(" ".join(ids))
    if not _has_tag(cells, layout.tag) or len(cells) <= at:
        return record_id, line, ""
    # Files that were joined keep their byte-order marks.
    token = cells[at].removeprefix(BOM) or cells[at] or " "
    return record_id, _UNESCAPES.get(token, token), cells[layout.tag]
