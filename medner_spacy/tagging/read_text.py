"""Reading the formats that are text: notes, lines, JSON Lines and CSV."""

import csv
import json
import os
import re
from collections.abc import Iterator
from typing import Any, BinaryIO, TextIO

from ..corpus.readers.objects import is_json, json_values
from ..io.textfiles import (
    BOM,
    DAMAGE,
    LONE_SURROGATE,
    MAX_ROW_CHARACTERS,
    decode,
    head_of,
    stream_lines,
    stream_rows,
    undecodable,
)
from ..util.errors import MednerError
from .cells import to_json
from .grids import Row, records_under, split_header
from .tables import Bad, Fields, Numbered, Table
from .text_column import matching

MAX_JSON_CHARACTERS = 200_000_000
# Not strict: real files hold raw tabs in their strings. pandas writes NaN for null.
_DECODER = json.JSONDecoder(strict=False, parse_constant=lambda _: None)
_ESCAPED_SURROGATE = re.compile(r"\\u[dD][89a-fA-F]")
_SPREAD_JSON = re.compile(r"\s*(\[|\{\s*\n)")
_FIRST_LINE = re.compile(r"\s*([^\r\n]*)")
_NO_SEPARATOR = "\x1f"


def looks_like_table(head: str, wanted: str | None) -> bool:
    """Whether a text is JSON, or starts with a header that names the text column."""
    line = _FIRST_LINE.match(head)[1]  # type: ignore[index]
    cells = re.split("[\t,;|]", line[:10_000].replace('"', ""))
    return is_json(head) or bool((len(cells) > 1 or wanted) and matching(cells, wanted))


def small_text(stream: BinaryIO, name: str, encoding: str | None) -> str | Bad:
    if os.fstat(stream.fileno()).st_size > MAX_ROW_CHARACTERS:
        return Bad("too long for one text. If each line is a text, pass --lines.")
    try:
        text = decode(stream.read(), name, encoding)
    except MednerError:
        return Bad(undecodable(encoding))
    # UTF-16 without its byte-order mark, or no text at all.
    return Bad(undecodable(encoding)) if text.count("\0") > 1 + len(text) // 100 else text


def whole_file(text: str | Bad, name: str) -> Table:
    record = text if isinstance(text, Bad) else {"text": text}
    return Table(name, iter([(0, record)]), is_plain_text=True)


def each_line(stream: TextIO, name: str, encoding: str | None) -> Table:
    records = (
        (number, Bad(undecodable(encoding)) if DAMAGE in line else {"text": line.rstrip("\r\n")})
        for number, line in enumerate(stream_lines(stream, name), 1)
        if line.strip()
    )
    return Table(name, records, is_plain_text=True)


def json_table(stream: TextIO, name: str, encoding: str | None) -> Table:
    read = _json_document if _SPREAD_JSON.match(head_of(stream)) else _json_lines
    return Table(name, read(stream, name, encoding))


def _json_lines(stream: TextIO, name: str, encoding: str | None) -> Iterator[Numbered]:
    for number, line in enumerate(stream_lines(stream, name), 1):
        if not (line := line.strip(f" \t\r\n,\x1a{BOM}")):
            continue
        try:
            record = _as_record(_DECODER.decode(line), bool(_ESCAPED_SURROGATE.search(line)))
        except (ValueError, RecursionError):
            record = Bad("not valid JSON.")
        yield number, Bad(undecodable(encoding)) if DAMAGE in line else record


def _json_document(stream: TextIO, name: str, encoding: str | None) -> Iterator[Numbered]:
    """An array, or objects over several lines. A fault in one hides where the next begins."""
    stream.seek(0)
    text = stream.read(MAX_JSON_CHARACTERS)
    if len(text) == MAX_JSON_CHARACTERS:
        raise MednerError(
            f"{name}: past the limit of {MAX_JSON_CHARACTERS:,} characters for a JSON array. "
            "Save it as JSON Lines, which has no limit."
        )
    if DAMAGE in text:
        raise MednerError(f"{name}: {undecodable(encoding)}")
    has_halves = bool(_ESCAPED_SURROGATE.search(text))
    for line, value in json_values(text, name, _DECODER):
        yield line, _as_record(value, has_halves)


def _as_record(value: Any, may_have_halves: bool) -> Fields | Bad:
    if not isinstance(value, dict):
        return Bad("not a JSON object.")
    # Half an emoji fits in no Doc and no file. One character for another keeps the offsets.
    return json.loads(LONE_SURROGATE.sub("\ufffd", to_json(value))) if may_have_halves else value


def csv_table(stream: TextIO, name: str, encoding: str | None, wanted: str | None) -> Table:
    head = head_of(stream)
    if "\0" in head[: head.find("\n") + 2]:  # UTF-16 without its byte-order mark
        raise MednerError(f"{name}: {undecodable(encoding)}")

    def rows(separator: str | None) -> Iterator[Row]:
        for line, row in stream_rows(stream_lines(stream, name), head, separator):
            if isinstance(row, csv.Error):
                yield line, Bad(f"a quoted cell is broken ({row}).")
            else:
                yield line, Bad(undecodable(encoding)) if DAMAGE in "".join(row) else row

    grid = split_header(rows(None), name, wanted)
    if len(grid.header) == 1:
        # In a file of one column, commas and semicolons are punctuation.
        grid = split_header(rows(_NO_SEPARATOR), name, wanted)
    return Table(name, records_under(grid, ragged=False), title_rows=grid.title_rows)
